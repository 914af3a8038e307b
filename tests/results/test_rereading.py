"""`score RUN`."""

import pytest
from stand_ins import Provider
from support import SMOL, Scripted, erring, noisy, save, saved, server

from lm_eval_africa.results.runs import read_run
from lm_eval_africa.shapes.classification import Classification

TASKS = ["masakhanews_sample_gen", "masakhanews_sample", "massive_sample"]


def assert_same(old, new):
    (old_scores, old_samples), (new_scores, new_samples) = saved(old), saved(new)
    assert new_scores == old_scores and new_samples == old_samples
    assert [(one.identity, one.signature) for one in read_run(new)] == [
        (one.identity, one.signature) for one in read_run(old)
    ]


def test_todays_run_comes_back_the_same_with_no_data(made_up, command, tmp_path, monkeypatch):
    run = save(tmp_path / "old", erring(0.5), [*TASKS, "massive_africa"], num_fewshot=1, limit=20)
    monkeypatch.setenv("LM_EVAL_AFRICA_DATA", str(tmp_path / "nothing"))
    assert command("score", run, "--output_path", tmp_path / "new", "--set", "format=spans")[0] == 0
    assert_same(run, tmp_path / "new")


def test_a_templates_own_marks_and_cut_replies_are_read_as_they_were(command, tmp_path):
    template = "{% for m in messages %}{{ m.content }}\n{% endfor %}{% if add_generation_prompt %}<think>{% endif %}"
    replies = ["It is health.", "Hm, health.</think>sports", "Some say sports but " + "word " * 9000]
    lm = Scripted(lambda request: replies[int(request.doc["id"]) % 3], tokens=SMOL, template=template)
    run = save(tmp_path / "old", lm, TASKS[:1], apply_chat_template=True)
    assert set(read_run(run)[0].outcomes.predicted) == {"sports", "[invalid]"}
    assert command("score", run, "--output_path", tmp_path / "new")[0] == 0
    assert_same(run, tmp_path / "new")


def test_a_servers_run_comes_back_the_same(command, tmp_path):
    with server(Provider("explains first").respond) as url:
        words = ["--model", "local-chat-completions", "--model_args", f"model=m,base_url={url}/v1/chat/completions"]
        words += ["--tasks", TASKS[0], "--apply_chat_template", "--limit", 4, "--log_samples"]
        assert command("run", *words, "--output_path", tmp_path / "old")[0] == 0
    assert command("score", read_run(tmp_path / "old")[0].path, "--output_path", tmp_path / "new")[0] == 0
    assert_same(tmp_path / "old", tmp_path / "new")


def test_a_better_reader_gives_the_scores_of_a_new_run(made_up, command, tmp_path, monkeypatch):
    def run(folder):
        return save(tmp_path / folder, erring(0.7), ["masakhanews_all_gen"], limit=10)

    with monkeypatch.context() as patch:
        patch.setattr(Classification, "read", lambda self, document, text: self.read_label(text.replace("sports", "")))
        old = run("old")
    status, printed, _ = command("score", old, "--output_path", tmp_path / "new")
    assert status == 0 and "rows changed" in printed and saved(old)[0] != saved(tmp_path / "new")[0]
    assert_same(run("fresh"), tmp_path / "new")


def test_other_gold_tags_and_a_name(made_up, command, tmp_path):
    lm = Scripted(lambda request: request.doc["annot_utt"] + " " + request.doc["intent"])
    old, fresh = (save(tmp_path / gold, lm, ["massive_ja-JP"], {"gold": gold}) for gold in ("annotated", "official"))
    assert command("score", old, "--output_path", tmp_path / "new", "--set", "gold=official", "--name", "x")[0] == 0
    [before], [after], [expected] = map(read_run, (old, tmp_path / "new", fresh))
    assert before.scores != after.scores == expected.scores and after.signature == expected.signature
    assert (after.system.name, after.system.fingerprint) == ("x", before.system.fingerprint)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        *(
            (["--set", option], "would change what the model is asked")
            for option in (
                "prompt=question",
                "input=headline",
                "format=tags",
                "labels=all",
                "calibrate=true",
                "gold=official",
                "split=validation",
                "data_dir=x",
            )
        ),
        (["--set", "colour=red"], "Unknown option"),
        (["--tasks", TASKS[0]], "read again whole"),
    ],
)
def test_what_would_need_the_model_is_refused(command, tmp_path, words, message):
    run = save(tmp_path / "old", noisy(3), TASKS, num_fewshot=1, limit=2)
    status, _, errors = command("score", run, "--output_path", tmp_path / "new", *words)
    assert status == 2 and message in errors and not (tmp_path / "new").exists()


def test_without_samples_nothing_is_written(command, tmp_path):
    run = save(tmp_path / "old", noisy(3), TASKS)
    next(run.rglob("samples_massive*")).unlink()
    status, _, errors = command("score", run, "--output_path", tmp_path / "new")
    assert status == 2 and "--log_samples" in errors and not list((tmp_path / "new").iterdir())
