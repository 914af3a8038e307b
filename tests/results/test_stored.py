"""What the first release stored opens whole."""

import csv
import json
import shutil

import pytest
from huggingface_hub import ModelCard

import lm_eval_africa
from lm_eval_africa.results.finding import results_files
from lm_eval_africa.results.runs import read_run


@pytest.fixture
def stored(data):
    if not (data / "stored/7077b84").is_dir():
        pytest.skip("needs the first release's runs in stored/ under LM_EVAL_AFRICA_DATA")
    return data / "stored/7077b84"


def primary_scores(folder):
    for path in results_files(folder):
        file = json.loads(path.read_text())
        for task, config in file["configs"].items():
            metric = config["metric_list"][0]["metric"]
            yield path, task, metric, file["results"][task][f"{metric},none"]


@pytest.mark.parametrize(("name", "count"), [("demo", 2), ("grid", 20), ("intents", 3), ("slots", 1)])
def test_every_stored_score_is_reported_and_compared(stored, command, tmp_path, name, count):
    assert command("report", stored / name, "-o", tmp_path / "r.html")[0] == 0
    assert command("report", stored / name, "-o", tmp_path / "r.md")[0] == 0
    scores = list(primary_scores(stored / name))
    frame = lm_eval_africa.scores(stored / name)
    assert sorted(frame[frame.primary].value) == sorted(value for *_, value in scores)
    assert len(scores) == count
    for path, task, _, value in scores:
        assert f"{100 * value:.1f}" in (tmp_path / "r.html").read_text().partition("<script")[0]
        compared = json.loads(command("compare", path, path, "--json")[1])["tasks"]
        assert [row["a"] for row in compared if row["task"] == task] == [pytest.approx(value, abs=1e-12)]


@pytest.mark.parametrize("name", ["demo", "slots"])
def test_a_stored_run_is_read_again_as_the_same_system(stored, command, tmp_path, name):
    assert command("score", stored / name, "--output_path", tmp_path)[0] == 0
    for old, new in zip(read_run(stored / name), read_run(tmp_path), strict=True):
        assert new.identity == old.identity and new.scores == old.scores
        assert new.settings["version"] == (1 if new.spec.family.ranks else 2)


def test_a_stored_run_is_exported_with_its_scores_and_signature(stored, command, tmp_path):
    assert command("export", "model-card", stored / "slots", "-o", tmp_path / "card.md")[0] == 0
    [(path, task, metric, value)] = primary_scores(stored / "slots")
    [entry] = [one for one in ModelCard.load(tmp_path / "card.md").data.eval_results if one.metric_type == metric]
    assert entry.metric_value == round(100 * value, 2)
    assert (
        entry.metric_args["signature"]
        == json.loads(path.read_text())["configs"][task]["metadata"]["africa"]["signature"]
    )


def test_ablating_into_a_stored_grid_destroys_nothing(stored, command, tiny, tmp_path):
    folder = shutil.copytree(stored / "grid", tmp_path / "grid")
    command("report", folder, "-o", tmp_path / "before.md")
    runs = {path: path.read_bytes() for path in folder.glob("cells/*/*/*")}
    grid = {"model_args": {"pretrained": tiny}, "tasks": "masakhanews_sample", "grid": {"num_fewshot": [0]}}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    assert [command("ablate", tmp_path / "grid.yaml", "--output_path", folder)[0] for _ in range(2)] == [0, 0]
    assert len(runs) == 30 and all(path.read_bytes() == before for path, before in runs.items())
    assert (folder / "format-1/cells.csv").read_bytes() == (stored / "grid/cells.csv").read_bytes()
    assert {row["task"] for row in csv.DictReader((folder / "cells.csv").read_text().splitlines())} == {
        "masakhanews_sample"
    }
    command("report", folder / "format-1", "-o", tmp_path / "after.md")
    assert (tmp_path / "after.md").read_text() == (tmp_path / "before.md").read_text()
    command("report", folder, "-o", tmp_path / "both.md")
    assert all(part in (tmp_path / "both.md").read_text() for part in (" 47.3 ", "43.0–51.7", "sample rows"))
