"""Several models, named levels and races, on a back end whose skill is an argument."""

import csv
import json
import re
import zlib
from statistics import fmean, stdev
from typing import ClassVar

import lm_eval.models  # noqa: F401  (lm-eval fills its registry only while it is empty)
import pytest
from lm_eval.api.model import LM
from lm_eval.api.registry import model_registry
from support import checkpoint, process

from lm_eval_africa.identity.steps import Step, step_of
from lm_eval_africa.results.grid import Grid
from lm_eval_africa.results.runs import read_run
from lm_eval_africa.results.sensitivity import spreads

TASKS = ["masakhanews_lin", "masakhanews_swa"]


class Skilled(LM):
    """Right on `skill` percent of the rows, and on as many points fewer as its prompt has stars."""

    loads: ClassVar[list] = []
    alive, asked, stop_after = 0, [], None
    generate_until = loglikelihood_rolling = None

    def __init__(self, skill, fails=None, **_):
        super().__init__()
        Skilled.alive += 1
        Skilled.loads.append((skill, Skilled.alive))
        self.skill, self.fails = skill, fails
        if fails == "loading":
            raise MemoryError("out of memory")

    def __del__(self):
        Skilled.alive -= 1

    def loglikelihood(self, requests):
        if self.fails == "running":
            raise RuntimeError("device lost")
        if Skilled.stop_after and len(Skilled.asked) >= Skilled.stop_after:
            raise KeyboardInterrupt
        Skilled.asked += [(self.skill, *request.args) for request in requests]
        return [(float(self._is_chosen(request)), False) for request in requests]

    def _is_chosen(self, request):
        context, row = request.args[0], request.doc
        luck = 0.8 * (zlib.crc32(row["headline"].encode()) % 100) + 0.2 * (zlib.crc32(context.encode()) % 100)
        is_right = luck < self.skill - context.rpartition("Story")[2].count("*")
        return (request.args[1].strip() == row["category"]) == is_right


@pytest.fixture
def study(made_up, command, tmp_path, monkeypatch):
    """Runs a grid, and gives the exit status, the output, and the rows of cells.csv for the primary metric."""
    if "skilled" not in model_registry:
        model_registry.register("skilled", target=Skilled)
    monkeypatch.setattr("lm_eval_africa.harness.session.Session.needs_check", False)
    for name, value in {"loads": [], "asked": [], "stop_after": None}.items():
        monkeypatch.setattr(Skilled, name, value)
    for stars in range(0, 60, 5):
        (tmp_path / f"{stars}.jinja").write_text(f"Story {'*' * stars} {{{{ headline }}}}")

    def run(*words, folder="out", **settings):
        (tmp_path / "grid.yaml").write_text(json.dumps({"model": "skilled", "tasks": TASKS} | settings))
        status, printed, errors = command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / folder, *words)
        path = tmp_path / folder / "cells.csv"
        rows = list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []
        return status, printed + errors, [row for row in rows if row["metric"] in ("weighted_f1", "")]

    return run


def models(**skills):
    return {name: {"model_args": {"skill": skill}} for name, skill in skills.items()}


def test_models_load_once_and_in_turn_and_a_later_one_costs_only_its_cells(study):
    grid = {"grid": {"prompt": ["30.jinja", "0.jinja"]}, "select_on": "validation"}
    status, _, rows = study(models=models(weak=50, strong=90), **grid)
    assert status == 0 and Skilled.loads == [(50, 1), (90, 1)]
    assert {(row["model"], row["prompt"]) for row in rows if row["split"] == "test"} == {
        ("weak", "0.jinja"),
        ("strong", "0.jinja"),
    }
    assert study(models=models(weak=50, middling=70, strong=90), **grid)[0] == 0 and Skilled.loads[2:] == [(70, 1)]


def test_a_model_that_fails_is_recorded_and_the_others_go_on(study, command, tmp_path):
    entries = {
        "big": {"model_args": {"skill": 1, "fails": "loading"}},
        "lost": {"model_args": "skill=2,fails=running"},
        "gone": {"model": "hf", "model_args": {"pretrained": "/no/model"}},
    }
    status, _, rows = study(models=entries | models(good=90), limit=10)
    found = {row["model"]: (row["status"], row["reason"]) for row in rows}
    assert status == 1 and found["good"] == ("done", "") and found["lost"] == ("failed", "RuntimeError: device lost")
    assert "out of memory" in found["big"][1] and "neither a folder" in found["gone"][1]
    assert command("report", tmp_path / "out", "-o", tmp_path / "r.html")[0] == 0
    assert "out of memory" in command("compare", tmp_path / "out")[2]
    assert "device lost" in (tmp_path / "r.html").read_text()
    assert study(models=models(lost=2, good=90), limit=10)[0] == 0


@pytest.mark.parametrize(("shards", "loads"), [(2, [[1, 3], [2]]), (4, [[1], [2], [3], [1]])])
def test_shards_keep_a_models_cells_together(study, shards, loads):
    for number, expected in enumerate(loads, 1):
        Skilled.loads.clear()
        settings = {"models": models(a=1, b=2, c=3), "grid": {"num_fewshot": [0, 1]}, "limit": 2}
        rows = study("--shard", f"{number}/{shards}", **settings)[2]
        assert [skill for skill, _ in Skilled.loads] == expected
    assert {row["status"] for row in rows} == {"done"}


def test_sensitivity_and_the_difference_between_models(study, command, tmp_path):
    grid = {"prompt": ["0.jinja", "10.jinja", "20.jinja"], "num_fewshot": [0, 2], "seed": [1, 2]}
    _, printed, rows = study(models=models(weak=45, strong=80), grid=grid, limit=40)

    def mean(**levels):
        return fmean(float(row["value"]) for row in rows if levels.items() <= row.items())

    by_prompt, by_seed = spreads(Grid.read(tmp_path / "out"))[:2]
    means = [mean(model="weak", prompt=prompt) for prompt in grid["prompt"]]
    assert [value for _, value in by_prompt.levels] == pytest.approx(means)
    assert re.search(rf"weak +prompt \(\d\) +{100 * fmean(means):.1f} +{100 * stdev(means):.1f} ", printed)
    assert fmean(value for _, value in by_seed.levels) == pytest.approx(mean(model="weak", num_fewshot="2"))
    [overall] = json.loads(command("compare", tmp_path / "out", "--json")[1])["overall"]
    assert 0 < overall["ci_low"] < overall["difference"] == pytest.approx(mean(model="strong") - mean(model="weak"))
    assert (overall["settings"], overall["b_wins"]) == (6, 1) and f"{100 * overall['ci_low']:+.1f}" in printed
    study(model_args={"skill": 80}, grid=grid, limit=40, folder="alone")
    words = ["compare", tmp_path / "out", tmp_path / "alone", "--json", "--examples", tmp_path / "rows.csv"]
    pairs = json.loads(command(*words)[1])["pairs"]
    assert [pair["overall"][0]["difference"] for pair in pairs] == pytest.approx([*[overall["difference"]] * 2, 0])
    assert pairs[0]["overall"][0]["p_holm"] == pytest.approx(3 * overall["p"]) and pairs[2]["overall"][0]["p"] == 1
    assert "seed=2" in (tmp_path / "rows.csv").read_text()


def test_a_race_spares_requests_and_ends_alike_however_it_is_broken_up(study, tmp_path):
    settings = {"model_args": {"skill": 85}, "tasks": ["masakhanews_all"], "select_on": "validation", "race": True}
    settings["grid"] = {"prompt": [f"{stars}.jinja" for stars in (55, 40, 0, 5, 50)]}
    status, printed, rows = study(**settings)
    assert status == 0 and len(Skilled.asked) == len(set(Skilled.asked)) and "Without the race" in printed
    ends = {(row["prompt"], row["split"], row["status"], row["rows"]) for row in rows if row["task"] == TASKS[0]}
    assert {("55.jinja", "validation", "dropped", "4"), ("0.jinja", "test", "done", "145")} < ends
    assert all(cell.levels["prompt"] in ("0.jinja", "5.jinja") for cell in Grid.read(tmp_path / "out").finished())
    Skilled.asked, Skilled.stop_after = [], 900
    assert study("--shard", "1/2", folder="broken", **settings)[0] == 130
    Skilled.stop_after = None
    assert study("--shard", "2/2", folder="broken", **settings)[0] == 0
    assert len(Skilled.asked) == len(set(Skilled.asked))
    assert (tmp_path / "broken/cells.csv").read_bytes() == (tmp_path / "out/cells.csv").read_bytes()


def test_named_levels_are_what_tables_show_and_a_cell_prints_one_line(made_up, command, tiny, tmp_path):
    local = {"by_language": {"swa": {"label_words": {"sports": "michezo"}}}}
    chat = {"apply_chat_template": True, "system_instruction": "Be brief."}
    grid = {"models": {"mine": {"model_args": {"pretrained": tiny}}}, "tasks": TASKS, "limit": 2}
    grid |= {"grid": {"words": {"english": {}, "local": local}, "style": {"plain": None, "chatty": chat}}}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid | {"metadata": {"africa": {"input": "headline"}}}))
    run = process("lm-eval-africa", "ablate", "grid.yaml", "--output_path", "out", cwd=tmp_path)
    lines = [line for line in run.stderr.splitlines() if line.strip() and "Loading weights" not in line]
    assert run.returncode == 0 and len(lines) == 4
    assert lines[3] == "Run 4 of 4 on test: model=mine, words=local, style=chatty"
    lingala, swahili = read_run(tmp_path / "out" / Grid.read(tmp_path / "out").cells[3].run)
    in_lingala, in_swahili = (next(result.samples()).prompt for result in (lingala, swahili))
    assert "michezo" in in_swahili and "michezo" not in in_lingala and "system\nBe brief." in in_lingala
    assert command("report", tmp_path / "out", "-o", tmp_path / "r.md")[0] == 0
    table = (tmp_path / "r.md").read_text()
    assert table.count("| mine (") == 4 and "mine (words local, style chatty)" in table


def test_a_levels_by_language_adds_to_the_top_level_one(study, tmp_path):
    metadata = {"africa": {"by_language": {"lin": {"prompt": "question"}, "swa": {"max_words": 5}}}}
    grid = {"words": {"local": {"by_language": {"swa": {"label_words": {"health": "afya"}}}}}}
    assert study(model_args={"skill": 1}, metadata=metadata, grid=grid, limit=1)[0] == 0
    lingala, swahili = (result.settings for result in read_run(tmp_path / "out"))
    assert lingala["prompt"].startswith("question") and swahili["max_words"] == 5 and swahili["label_words"]


def test_names_stay_as_they_are_written_and_a_baseline_is_a_model_too(made_up, command, tmp_path):
    text = "model: africa-baseline\ntasks: masakhanews_lin\ngrid: {cut: {off: {}, on: {max_words: 3}}}\n"
    text += "models: {1.10: {}, 1.1: {model_args: {train_language: lug}}}"
    (tmp_path / "grid.yaml").write_text(text)
    assert command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "out")[0] == 0
    found = [list(cell.levels.values()) for cell in Grid.read(tmp_path / "out").finished()]
    assert found == [["1.10", "off"], ["1.10", "on"], ["1.1", "off"], ["1.1", "on"]]


def test_checkpoints_are_ordered_by_their_step(made_up, command, tmp_path):
    folders = {f"at {step}": checkpoint(tmp_path / f"run/checkpoint-{step}", step) for step in (1000, 500, 20)}
    entries = {name: {"model_args": {"pretrained": folder}} for name, folder in folders.items()}
    (tmp_path / "grid.yaml").write_text(json.dumps({"models": entries, "tasks": "masakhanews_sample", "limit": 2}))
    assert command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "out")[0] == 0
    grid = Grid.read(tmp_path / "out")
    assert grid.models == ["at 20", "at 500", "at 1000"]
    runs = [grid.folder / cell.run for cell in grid.cells[::-1]]
    assert re.findall(r"^at \d+", command("report", *runs)[1], re.MULTILINE) == grid.models
    assert command("report", *runs, "-o", tmp_path / "r.svg", "--figure", "checkpoints")[0] == 0
    assert re.findall(r'aria-label="step: ([\d,]+)', (tmp_path / "r.svg").read_text()) == ["20", "500", "1,000"]


@pytest.mark.parametrize(
    ("name", "arguments", "step"),
    [
        ("m", {"pretrained": "org/pythia-1b", "revision": "step1000"}, Step("org/pythia-1b", 1000)),
        ("m", {"pretrained": "org/olmo", "revision": "stage1-step20-tokens5B"}, Step("org/olmo stage1", 20)),
        ("m", {"pretrained": "base", "peft": "runs/global_step_7"}, Step("runs/global", 7)),
        ("mine-step-50K", {}, Step("mine", 50_000)),
        ("org/footstep3-7b", {}, None),
    ],
)
def test_a_step_is_found_in_a_revision_a_path_or_a_name(name, arguments, step):
    assert step_of(name, arguments) == step


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": {"a": {"pretrained": "x"}}}, "goes under model_args"),
        ({"models": {"a": {"tasks": ["x"]}}}, "key of the model a"),
        ({"models": ["a", "b"]}, "Write it as in `models: {"),
        ({"models": {"a": {"model": "vlm"}}}, "model a: Unknown model"),
        ({"grid": {"model": ["a", "b"]}}, "go under `models:`"),
        ({"grid": {"words": {"a": {"label_word": {}}}}}, "Did you mean 'label_words'"),
        ({"grid": {"words": {"a": "b"}}}, "must be a map of options"),
        ({"grid": {"status": {"a": {}}}}, "has a column status"),
        ({"grid": {"prompt": ["default"], "style": {"a": {"prompt": "question"}}}}, "both set prompt"),
        ({"grid": {"by_language": [{"swh": {"max_words": 3}}]}}, "Did you mean 'swa'"),
        ({"grid": {"split": ["test"]}, "race": True}, "Remove the option split"),
        ({"models": {"a": {"apply_chat_template": "false"}}}, "at `apply_chat_template`"),
        ({"models": {"a": {"batch_size": "eight"}}}, "at `batch_size`"),
        ({"models": {"a": {"model": "hf"}}}, "Name the checkpoint"),
        ({"model": {"a": {}}, "grid": {"seed": [1]}}, "Several go under `models:`"),
        ({"grid": {"race": True}}, "beside grid"),
        ({"grid": {"style": [{"plain": {}}]}}, "Named levels are a map"),
        ({}, "Give `grid`, `models` or both"),
    ],
)
def test_a_study_is_checked_before_any_model_loads(study, settings, message):
    status, printed, _ = study(model_args={"skill": 1}, **settings)
    assert status == 2 and message in printed and not Skilled.loads
