import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from huggingface_hub import ModelCard, parse_eval_result_entries
from made_up import UTTERANCES
from support import CATALOG, Scripted, news_folder, noisy, read_lines, save

from lm_eval_africa.results.exports.formats import export
from lm_eval_africa.results.exports.hub import Ids
from lm_eval_africa.results.runs import read_run

LIN, LUG = ["masakhanews_lin_gen"], ["masakhanews_lug_gen"]


def test_evalai_scores_the_same_when_read_back(made_up, command, tmp_path):
    run = save(tmp_path / "run", noisy(3), ["massive_paper_t2t"])
    assert command("export", "evalai", run, "-o", tmp_path / "evalai.jsonl")[0] == 0
    rows = read_lines(tmp_path / "evalai.jsonl")
    assert len(rows) == 51 * UTTERANCES and list(rows[0]) == [
        "id",
        "locale",
        "utt",
        "pred_intent",
        "pred_slots",
        "pred_annot_utt",
    ]
    tasks = "massive_africa_t2t,massive_ja-JP_t2t,massive_zh-TW_t2t,massive_th-TH_t2t"
    assert command("score", tmp_path / "evalai.jsonl", "--tasks", tasks, "--output_path", tmp_path / "again")[0] == 0
    first = {result.spec: result.scores for result in read_run(run)}
    for result in read_run(tmp_path / "again"):
        for metric in "intent_acc", "slot_f1", "exact_match":
            assert result.scores[metric] == first[result.spec][metric] and result.scores[metric].value < 0.8


def test_evalai_takes_the_unlabelled_files(command, tmp_path):
    for code in CATALOG.benchmarks["massive"].members["paper"]:
        (tmp_path / f"{code}.jsonl").write_text(json.dumps({"id": "5", "partition": "MMNLU-22", "utt": "at six"}))
    words = ["--model", "dummy", "--tasks", "massive_paper", "--predict_only", "--output_path", tmp_path / "run"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "lm_eval.models.dummy.DummyLM.generate_until", lambda _, requests: ["Other time alarm_set"] * len(requests)
        )
        assert (
            command(
                "run", *words, "--metadata", json.dumps({"africa": {"split": "heldout", "data_dir": str(tmp_path)}})
            )[0]
            == 0
        )
    assert command("export", "evalai", tmp_path / "run", "-o", tmp_path / "out.jsonl")[0] == 0
    rows = read_lines(tmp_path / "out.jsonl")
    assert (
        len(rows) == 51
        and rows[0]["pred_slots"] == [["six", "time"]]
        and rows[0]["pred_annot_utt"] == "at [time : six]"
    )
    assert "no scores (--predict_only)" in command("export", "model-card", tmp_path / "run", "-o", tmp_path / "c.md")[2]
    next((tmp_path / "run").rglob("samples_*")).unlink()
    assert "--log_samples" in command("export", "evalai", tmp_path / "run", "-o", tmp_path / "out.jsonl")[2]


def test_afrobench_merges_a_run_from_several_machines(made_up, command, tmp_path):
    options = {"labels": "all", "input": "headline"}
    a = save(tmp_path / "a", noisy(4), ["masakhanews_africa_gen"], options, model_args={"model": "=m", "batch_size": 2})
    b = save(
        tmp_path / "b", noisy(1), ["masakhanews_eng_gen", "masakhanews_fra_gen"], options, model_args={"model": "=m"}
    )
    assert command("export", "afrobench", a, b, "-o", tmp_path / "board.csv")[0] == 0
    header, row = csv.reader((tmp_path / "board.csv").read_text().splitlines())
    assert ",".join(header) == "model,prompt,eng,fra,amh,hau,ibo,lin,lug,orm,pcm,run,sna,som,swa,tir,xho,yor,avg_score"
    assert row[0] == "'=m" and "masakhanews_gen/definitions" in row[1]
    assert row[2:5] == ["0.0", "0.0", "75.0"] and row[-1] == "74.8"


CARD = """---
license: mit
model-index:
- name: mine
  results:
  - task: {type: translation}
    dataset: {type: flores, name: FLORES}
    metrics: [{type: bleu, value: 20.5}]
---
# My model

Its text --- stays.
"""


@pytest.mark.parametrize("before", [CARD, "# No metadata\n", None])
def test_a_model_card_keeps_what_it_held_and_loads_back(made_up, command, tmp_path, before):
    path = tmp_path / "README.md"
    if before:
        path.write_text(before)
    for every in 2, 5:
        assert command("export", "model-card", save(tmp_path / str(every), noisy(every), LIN), "-o", path)[0] == 0
    card = ModelCard.load(path)
    found = [
        (entry.dataset_config, entry.metric_value)
        for entry in card.data.eval_results
        if entry.metric_type in ("acc", "bleu")
    ]
    assert found == [(None, 20.5)] * (before == CARD) + [("lin", 80.0)]
    assert card.text == ("# My model\n\nIts text --- stays.\n" if before == CARD else before or "")
    assert card.data.license == ("mit" if before == CARD else None)


def test_eval_results_keep_other_entries_and_load_back(made_up, command, tmp_path):
    path = tmp_path / ".eval_results/africa.yaml"
    for name, every, tasks in ("a", 2, LIN + LUG), ("b", 999, LIN):
        assert command("export", "eval-results", save(tmp_path / name, noisy(every), tasks), "-o", path)[0] == 0
    entries = parse_eval_result_entries(yaml.safe_load(path.read_text()))
    assert [(entry.task_id, entry.value > 99) for entry in entries] == [(LUG[0], False), (LIN[0], True)]


def test_eval_results_take_the_ids_of_a_benchmark_on_the_hub(made_up, command, tmp_path):
    path, run = tmp_path / "africa.yaml", save(tmp_path / "run", noisy(2), LIN + LUG)
    for dataset in "some/board", "other/board", "some/board":
        words = ["--dataset_id", dataset, "--task_id", "news-{language}"]
        assert command("export", "eval-results", run, "-o", path, *words)[0] == 0
    entries = parse_eval_result_entries(yaml.safe_load(path.read_text()))
    assert sorted((entry.dataset_id, entry.task_id, entry.dataset_revision) for entry in entries) == [
        (dataset, task, None) for dataset in ("other/board", "some/board") for task in ("news-lin", "news-lug")
    ]
    for form, flag, value, reason in [
        ("eval-results", "--task_id", "news", "gives several tasks one id"),
        ("eval-results", "--task_id", "{lang}", "Unknown placeholder 'lang'"),
        ("eval-results", "--dataset_id", "board", "owner/name"),
        ("model-card", "--task_id", "{task}", "are for eval-results"),
    ]:
        status, _, errors = command("export", form, run, "-o", tmp_path / "out", flag, value)
        assert status == 2 and reason in errors


@pytest.mark.parametrize(
    ("form", "runs", "reason"),
    [
        ("model-card", [{"limit": 5}], "only some rows"),
        ("eval-results", [{"tasks": ["massive_sample"]}], "smoke test"),
        ("model-card", [{"options": {"split": "validation"}}], "validation split"),
        ("model-card", [{"tasks": ["masakhanews_swa_gen"], "options": {"data_dir": "."}}], "not the benchmark's"),
        ("model-card", [{}, {"tasks": LUG, "num_fewshot": 1}], "mixed settings: num_fewshot is 0 and 1"),
        ("model-card", [{}, {"tasks": LUG, "model_args": {"model": "other"}}], "mixed settings: model is m and other"),
        ("model-card", [{}, {"lm": Scripted()}], "different scores"),
        ("afrobench", [{"options": {"labels": "all"}}], "lacks languages that the format needs: amh"),
        ("afrobench", [{}], "labels: all"),
        ("afrobench", [{"tasks": ["massive_sample"]}], "no benchmark of the board"),
        ("evalai", [{"tasks": ["massive_sw-KE"]}], "lacks languages that the format needs: af-ZA"),
        ("evalai", [{}], "must hold massive_paper"),
    ],
)
def test_an_unfit_run_is_refused_and_no_file_is_written(made_up, command, tmp_path, monkeypatch, form, runs, reason):
    monkeypatch.chdir(news_folder(tmp_path))
    folders = [save(tmp_path / str(n), **{"lm": noisy(3), "tasks": LIN} | change) for n, change in enumerate(runs)]
    status, _, errors = command("export", form, *folders, "-o", tmp_path / "out")
    assert status == 2 and reason in errors and not (tmp_path / "out").exists()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_model_card_keeps_every_other_byte_and_its_mode(made_up, command, tmp_path, line_end):
    head, tail = CARD.replace("license: mit", "language: [no, sw]  # both\nversion: 1.10").split("---\n# My")
    head, tail = (text.replace("\n", line_end).encode() for text in (head, f"tags: ['a']\n---\n# My{tail}"))
    path = tmp_path / "model/README.md"
    path.parent.mkdir()
    path.write_bytes(head + tail)
    path.chmod(0o600)
    assert command("export", "model-card", save(tmp_path / "run", noisy(3), LIN), "-o", path)[0] == 0
    written = path.read_bytes()
    assert written.startswith(head) and written.endswith(tail) and b"masakhanews_lin_gen" in written
    assert path.stat().st_mode & 0o777 == 0o600 and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("form", ["model-card", "eval-results"])
def test_exports_at_the_same_time_lose_nothing(made_up, tmp_path, form):
    tasks = [f"masakhanews_{code}_gen" for code in ("lin", "lug", "sna", "pcm", "xho", "tir")]
    run = save(tmp_path / "run", noisy(3), tasks, {"input": "headline"})
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda task: export(form, [run], tmp_path / "out", [task], Ids()), tasks))
    assert all(task in (tmp_path / "out").read_text() for task in tasks)
