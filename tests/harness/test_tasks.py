import json
import math

import pytest
from lm_eval.tasks import TaskManager
from support import (
    CATALOG,
    FLAN,
    GPT2,
    SAMPLED,
    SMOL,
    Scripted,
    evaluate,
    noisy,
    read_lines,
    score,
    signature,
    tokenizer,
)

from lm_eval_africa.errors import UserError


def test_the_reference_outputs_get_the_reference_scores(reference):
    for task, expected in json.loads((reference / "expected/scores.json").read_text()).items():
        outputs = {row["id"]: row["output"] for row in read_lines(reference / "expected" / expected.pop("outputs"))}
        results = evaluate(Scripted(lambda request, outputs=outputs: outputs[request.doc["id"]]), task)
        assert {metric: score(results, task, metric) for metric in expected} == pytest.approx(expected, abs=1e-9)
        assert all(0 < score(results, task, f"{metric}_stderr") < 0.03 for metric in expected)


def test_a_model_that_prefers_the_gold_intent_token_by_token_gets_every_one(made_up):
    def rank(request):
        said, wanted = (tokenizer(GPT2).encode(text) for text in (request.args[1], f" {request.doc['intent']}."))
        return sum(-0.1 if said[: place + 1] == wanted[: place + 1] else -9 for place in range(len(said)))

    results = evaluate(Scripted(rank=rank), "massive_sw-KE_intent", limit=100)
    assert "email_querycontact" in {row["doc"]["intent"] for row in results["samples"]["massive_sw-KE_intent"]}
    assert score(results, "massive_sw-KE_intent", "intent_acc") == 1


def test_the_index_has_every_task_and_group():
    manager = TaskManager(include_defaults=False)
    assert len(manager.all_subtasks) == 2 * 17 + 3 * 53 + 2 * (17 + 59 + 14 + 5)
    sizes = {name: len(specs) for name, specs in CATALOG.groups.items() if name.count("_") == 1}
    assert sizes == {"masakhanews_africa": 14, "masakhanews_all": 16, "massive_africa": 3} | {
        "massive_transfer": 50,
        "massive_paper": 51,
        "massive_all": 52,
        "injongo_africa": 16,
        "injongo_all": 17,
        "sib200_africa": 56,
        "sib200_all": 59,
        "afrisenti_all": 14,
        "nollysenti_africa": 4,
        "nollysenti_all": 5,
    }


def test_include_path_wins(tmp_path):
    (tmp_path / "mine.yaml").write_text("task: masakhanews_yor\n")
    assert TaskManager(include_defaults=False, include_path=tmp_path).task_index["masakhanews_yor"].yaml_path


def test_a_wide_group_reports_the_narrow_one_and_unweighted_means(made_up):
    results = evaluate(noisy(3), ["masakhanews_all_gen", "masakhanews_africa_gen"], {"input": "headline"})
    for group in "masakhanews_all_gen", "masakhanews_africa_gen":
        names = [spec.name for spec in CATALOG.groups[group]]
        values, errors = (
            [score(results, name, key) for name in names] for key in ("weighted_f1", "weighted_f1_stderr")
        )
        assert results["groups"][group]["weighted_f1,none"] == pytest.approx(sum(values) / len(names))
        assert score(results, group, "weighted_f1_stderr") == pytest.approx(math.hypot(*errors) / len(names), rel=0.06)


def test_a_massive_group_pools_spans_and_resamples_ids(made_up):
    results = evaluate(noisy(3), "massive_africa")
    # The same ids are wrong in each locale, so three locales are no surer than one.
    assert score(results, "massive_africa", "exact_match_stderr") == pytest.approx(
        score(results, "massive_sw-KE", "exact_match_stderr")
    )
    counts = [row["slot_f1"] for rows in results["samples"].values() for row in rows]
    right, extra, missed = map(sum, zip(*counts, strict=True))
    assert score(results, "massive_africa", "slot_f1") == pytest.approx(
        2 * right / (2 * right + extra + missed), abs=1e-12
    )


def test_every_metric_has_a_numeric_error_and_every_task_its_own_signature():
    tasks = [family.task("sample") for family in SAMPLED.values()]
    results = evaluate(Scripted(tokens=SMOL), tasks, limit=1, log_samples=False, bootstrap_iters=0)
    for task in tasks:
        assert signature(results, task).startswith(f"task:{task}|")
        for metric in CATALOG.tasks[task].family.aggregations:
            assert isinstance(score(results, task, f"{metric}_stderr"), float)


def test_samples_are_logged_under_their_own_numbers():
    every = evaluate(noisy(3), "massive_sample")["samples"]["massive_sample"]
    some = evaluate(noisy(3), "massive_sample", samples={"massive_sample": [7, 2]})["samples"]["massive_sample"]
    assert some == [every[2], every[7]]


def test_cache_requests_never_serves_old_prompts(tmp_path, monkeypatch):
    monkeypatch.setattr("lm_eval.caching.cache.PATH", str(tmp_path))
    changes = [{}, {"options": {"prompt": "question"}}, {"fewshot_random_seed": 5}, {"gen_kwargs": {"max_gen_toks": 3}}]
    for change in [*changes, {"window": 230}]:
        window = change.pop("window", 2048)
        cached, fresh = (
            evaluate(
                Scripted(tokens=SMOL, window=window),
                "masakhanews_sample_gen",
                num_fewshot=2,
                cache_requests=on,
                **change,
            )
            for on in (True, False)
        )
        assert cached["samples"] == fresh["samples"]


def test_nan_is_an_error_and_not_a_prediction():
    with pytest.raises(UserError, match="NaN"):
        evaluate(Scripted(rank=lambda request: math.nan), "masakhanews_sample")


def test_heldout_needs_predict_only(tmp_path):
    (tmp_path / "ja-JP.jsonl").write_text(json.dumps({"id": "1", "partition": "MMNLU-22", "utt": "zoom を開く"}))
    options = {"data_dir": tmp_path, "split": "heldout"}
    with pytest.raises(UserError, match="--predict_only"):
        evaluate(Scripted(), "massive_ja-JP", options)
    results = evaluate(
        Scripted(lambda _: "app_name Other Other Other qa_maths"), "massive_ja-JP", options, predict_only=True
    )
    assert results["samples"]["massive_ja-JP"][0]["prediction"]["fault"] == ""


def test_a_users_group_gets_error_bars_and_cannot_set_a_key_that_would_be_ignored():
    def run(**member):
        group = {"group": "mine", "task": [{"task": "massive_sample", **member}]}
        group["aggregate_metric_list"] = [{"metric": "slot_f1"}]
        return evaluate(noisy(3), [group], task_manager=TaskManager(include_defaults=False))

    results = run(num_fewshot=2)
    assert results["n-shot"]["massive_sample"] == 2
    assert score(results, "mine", "slot_f1_stderr") == score(results, "massive_sample", "slot_f1_stderr") > 0
    with pytest.raises(UserError, match="does not take the key doc_to_text"):
        run(doc_to_text="{{utt}}")


def test_label_words_that_the_tokenizer_cannot_tell_apart_are_refused():
    with pytest.raises(UserError, match="cannot tell the label_words apart"):
        evaluate(Scripted(tokens=FLAN), "masakhanews_sample", {"label_words": {"sports": "ሀሁ", "health": "ለሉ"}})
