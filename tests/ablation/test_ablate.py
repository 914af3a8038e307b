import csv
import json
import os
import shutil
import signal
import subprocess
import time
from statistics import fmean

import pytest
from lm_eval.models.huggingface import HFLM
from support import BIN, SMOL, checkpoint, evaluate, hflm, news_folder, score, signature, tokenizer

from lm_eval_africa.engines.causal import CausalEngine
from lm_eval_africa.harness.runner import Runner
from lm_eval_africa.results.finding import results_files
from lm_eval_africa.results.runs import read_run

TASK = "masakhanews_swa"


@pytest.fixture
def grid(tiny, tmp_path):
    """Writes a grid file, beside a template and a data folder that it names."""
    (tmp_path / "=mine.jinja").write_text("{{ article }}\nTopic:")
    news_folder(tmp_path / "data")

    def write(**changes):
        settings = {"model_args": {"pretrained": tiny}, "tasks": [TASK], "metadata": {"africa": {"data_dir": "data"}}}
        settings["grid"] = {"prompt": ["default", "=mine.jinja"], "num_fewshot": [0, 2], "seed": [1, 2]}
        (tmp_path / "grid.yaml").write_text(json.dumps(settings | changes))
        return tmp_path / "grid.yaml"

    return write


@pytest.fixture
def runs(monkeypatch):
    """The model of each run that is made."""
    models, original = [], Runner.evaluate
    monkeypatch.setattr(Runner, "evaluate", lambda self, *given: models.append(self.lm) or original(self, *given))
    return models


@pytest.fixture
def loads(monkeypatch):
    """The name of each model that is loaded."""
    names, original = [], HFLM._create_model
    monkeypatch.setattr(
        HFLM, "_create_model", lambda lm, **given: names.append(given["pretrained"]) or original(lm, **given)
    )
    return names


def table(folder):
    return list(csv.DictReader((folder / "cells.csv").read_text().splitlines()))


def test_each_cell_equals_its_own_run_and_equal_cells_run_once(command, grid, runs, loads, tiny, tmp_path):
    assert command("ablate", grid(), "--output_path", tmp_path / "out")[0] == 0
    assert len(runs) == 6 and loads == [tiny]
    rows = [row for row in table(tmp_path / "out") if row["metric"] == "weighted_f1"]
    assert [row["prompt"] for row in rows] == ["default"] * 4 + ["'=mine.jinja"] * 4
    for row in rows:
        options = {"data_dir": tmp_path / "data", "prompt": row["prompt"].replace("'", f"{tmp_path}/"), "fast": False}
        alone = evaluate(
            hflm(tiny), TASK, options, num_fewshot=int(row["num_fewshot"]), fewshot_random_seed=int(row["seed"])
        )
        [stored] = read_run(tmp_path / "out" / row["run"])
        assert stored.signature == signature(alone, TASK) and len(stored.outcomes.ids) == 28
        assert float(row["ci_low"]) <= float(row["value"]) == pytest.approx(score(alone, TASK, "weighted_f1"))


def test_dry_run_counts_requests_and_loads_nothing(command, grid, loads):
    status, printed, _ = command("ablate", grid(), "--dry-run")
    assert status == 0 and not loads and f"8 cells, 6 runs, {6 * 28 * 7:,} requests" in printed


def test_a_changed_template_data_set_or_model_is_not_a_finished_cell(command, grid, runs, tiny, tmp_path):
    model = shutil.copytree(tiny, tmp_path / "model")
    factors = {"prompt": ["default", "=mine.jinja"], "num_fewshot": [0, 1]}
    path = grid(model_args={"pretrained": str(model)}, grid=factors)

    def new_runs():
        runs.clear()
        assert command("ablate", path, "--output_path", tmp_path / "out")[0] == 0
        return len(runs)

    assert [new_runs(), new_runs()] == [4, 0]
    (tmp_path / "=mine.jinja").write_text("{{ article }}\nSection:")
    assert new_runs() == 2
    for split, expected in ("train", 2), ("test", 4):
        rows = tmp_path / f"data/swa/{split}.tsv"
        rows.write_text(rows.read_text().replace(".\n", "!\n"))
        assert new_runs() == expected
    os.utime(model / "model.safetensors")
    (model / "README.md").write_text("# Mine")
    path = grid(model_args={"pretrained": str(model.rename(tmp_path / "moved")), "batch_size": 2}, grid=factors)
    assert new_runs() == 0
    checkpoint(tmp_path / "moved", seed=1)
    assert new_runs() == 4


def test_a_cell_that_cannot_fit_is_skipped_and_the_rest_go_on(command, grid, tiny, tmp_path):
    path = grid(model_args={"pretrained": tiny, "max_length": 200}, grid={"num_fewshot": [14, 1]})
    assert command("ablate", path, "--output_path", tmp_path / "out")[0] == 0
    first, *rest = table(tmp_path / "out")
    assert (
        first["status"] == "skipped" and "would fit" in first["reason"] and {row["status"] for row in rest} == {"done"}
    )


def test_only_the_best_setting_on_validation_is_scored_on_test(command, grid, tmp_path):
    for shard in "0/2", "1/2":
        assert (
            command("ablate", grid(select_on="validation"), "--output_path", tmp_path / "out", "--shard", shard)[0] == 0
        )
    rows = [row for row in table(tmp_path / "out") if row["metric"] == "weighted_f1"]
    scores = {"validation": {}, "test": {}}
    for row in rows:
        scores[row["split"]].setdefault((row["prompt"], row["num_fewshot"]), []).append(float(row["value"]))
    assert list(scores["test"]) == [max(scores["validation"], key=lambda key: fmean(scores["validation"][key]))]
    assert [len(values) for values in scores["test"].values()] == [2]


def test_kills_interrupts_and_shards_give_the_table_of_an_unbroken_run(command, grid, tmp_path):
    path = grid()
    command("ablate", path, "--output_path", tmp_path / "whole")

    def start(folder, *more):
        words = [BIN / "lm-eval-africa", "ablate", path, "--output_path", tmp_path / folder, *more]
        return subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | {"OMP_NUM_THREADS": "1"}
        )

    broken = tmp_path / "broken"
    moments = [
        (signal.SIGKILL, lambda: any(broken.glob("cells/*/.partial-*")) or results_files(broken)),
        (signal.SIGINT, lambda: len(results_files(broken)) >= 2),
        (signal.SIGKILL, lambda: len(results_files(broken)) >= 4),
    ]
    finished = set()
    for stop, has_come in moments:
        with start("broken") as running:
            while running.poll() is None and not has_come():
                time.sleep(0.002)
            running.send_signal(stop)
        assert running.returncode in (-9, 130) and finished <= set(results_files(broken))
        finished = set(results_files(broken))
    command("ablate", path, "--output_path", broken)
    assert [shard.wait() for shard in [start("shards", "--shard", f"{n}/2") for n in (1, 2)]] == [0, 0]
    for folder in broken, tmp_path / "shards":
        assert (folder / "cells.csv").read_bytes() == (tmp_path / "whole/cells.csv").read_bytes()
        assert len(results_files(folder)) == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {"promt": ["default"]}}, "Did you mean 'prompt'"),
        ({"grid": {"input": ["headline", "txt"]}}, "Did you mean 'text'"),
        ({"grid": {"prompt": ["default", "gone.jinja"]}}, "gone.jinja"),
        ({"grid": {"num_fewshot": [0, 99]}}, "not 99"),
        ({"grid": {"seed": [1, 1]}}, "has a level twice"),
        ({"grid": {"num_fewshot": "0, 5"}}, "whole numbers"),
        ({"grid": {"seed": list(range(1000)), "max_words": list(range(1, 1000))}}, "limit of 10,000"),
        ({"grid": {}}, "Write it as in `grid: {"),
        ({"modle": "hf"}, "Did you mean 'model'"),
        ({"model": "vlm"}, "Unknown model"),
        ({"model_args": {"pretrained": "/no/model"}}, "neither a folder"),
        ({"tasks": ["masakhanews_yo"]}, "Did you mean 'masakhanews_yor'"),
        ({"select_on": "test"}, "`select_on: validation`"),
        ({"num_fewshot": 2.5}, "got `float` - at `num_fewshot`"),
        ({"metadata": {"labels": "all"}}, 'must stand under "africa"'),
        ({"limit": "ten"}, "`limit: 40`"),
        ({"output_path": "/dev/null/out"}, "Cannot write"),
    ],
)
def test_the_whole_grid_is_checked_before_the_model_loads(command, grid, loads, tmp_path, change, message):
    status, _, errors = command("ablate", grid(**{"output_path": str(tmp_path / "out")} | change))
    assert status == 2 and message in errors and not loads and not (tmp_path / "out").exists()


def test_a_grid_file_as_people_type_it(command, tiny, tmp_path):
    clean = (
        f"model_args: {{pretrained: {tiny}}}\ntasks: [masakhanews_sample]\ngrid:\n  num_fewshot: [0, 1]\n  seed: [3]\n"
    )
    typed = f"\ufeff# Mine\n\nModel_Args: pretrained={tiny}\nTASKS: masakhanews_sample\n"
    typed += "Grid:\n  Num_Fewshot: [0, 1]\n  seed: 3\n"
    found = []
    for text in clean, typed.replace("\n", "\r\n"), clean + "  seed: [4]\n", clean.replace("1]", "1"):
        (tmp_path / "g.yaml").write_bytes(text.encode())
        found.append(command("ablate", tmp_path / "g.yaml", "--dry-run"))
    assert found[0][:2] == found[1][:2] and found[0][0] == 0
    assert "g.yaml, line 6: the key seed stands twice" in found[2][2] and "g.yaml, line 4" in found[3][2]


def test_whole_numbers_may_be_written_with_a_point(command, grid):
    whole = command("ablate", grid(num_fewshot=2, grid={"seed": [1, 2]}), "--dry-run")
    assert (
        whole[0] == 0 and command("ablate", grid(num_fewshot=2.0, grid={"seed": [1.0, 2]}), "--dry-run")[1] == whole[1]
    )


def test_a_checkpoint_in_the_current_folder_is_run_once_and_selected(command, grid, runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checkpoint("ckpt")
    path = grid(model_args={"pretrained": "./ckpt"}, grid={"num_fewshot": [0, 1]}, select_on="validation")
    assert [command("ablate", path, "--output_path", "out")[0] for _ in range(2)] == [0, 0]
    assert len(runs) == 3
    assert {(row["split"], row["status"]) for row in table(tmp_path / "out")} == {
        ("validation", "done"),
        ("test", "done"),
    }


def test_calibration_costs_only_the_content_free_prompt(command, grid, tmp_path, monkeypatch):
    asked, original = [], CausalEngine.rank
    monkeypatch.setattr(CausalEngine, "rank", lambda self, jobs: asked.extend(jobs) or original(self, jobs))
    assert command("ablate", grid(grid={"calibrate": [False, True]}), "--output_path", tmp_path / "out")[0] == 0
    assert len(asked) == 28 + 1 and "N/A" in tokenizer(SMOL).decode(asked[-1].context.ids())
    assert list((tmp_path / "out").glob(".answers-*.db"))
