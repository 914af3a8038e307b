"""What the page holds, without a browser."""

import json
import re
import shutil
import zlib

import pytest
from support import Scripted, copied, erring, noisy, save

from lm_eval_africa.results.figures import of_grids
from lm_eval_africa.results.grid import Grid
from lm_eval_africa.results.report import examples
from lm_eval_africa.results.runs import read_run


@pytest.fixture
def page(command, tmp_path):
    """The visible part, and the data."""

    def run(*words):
        assert command("report", *words, "-o", tmp_path / "r.html")[0] == 0
        shown, _, rest = (tmp_path / "r.html").read_text().partition('<script type="application/json" id="data">')
        return shown.partition("</style>")[2], json.loads(rest.partition("</script>")[0])

    return run


def cards(data):
    for run in data["runs"]:
        for task in run["tasks"]:
            for place, details in task["details"].items():
                yield data["pools"][task["pool"]][int(place)], data["answers"][task["answers"][int(place)]][0], details


@pytest.mark.parametrize("task", ["masakhanews_sample", "massive_sample_intent"])
def test_label_scores_are_those_that_decided_and_hold_the_gold_label(page, tmp_path, task):
    lm = Scripted(rank=lambda request: -zlib.crc32("".join(request.args).encode()) / 1e9)
    found = list(cards(page(save(tmp_path / "run", lm, [task], {"calibrate": True}))[1]))
    for row, prediction, details in found:
        labels = [line.split()[1].rstrip(".") for line in details["output"].splitlines()]
        assert labels[0] == prediction and row["gold"] in labels and len(labels) in (5, 6, 7)
    assert len(found) > 20


def test_a_prompt_is_put_together_whole(page, tmp_path):

    run = save(tmp_path / "run", noisy(3), ["massive_sample"], num_fewshot=2)
    data = page(run)[1]
    shown = {row["id"]: "".join(data["texts"][place] for place in one["prompt"]) for row, _, one in cards(data)}
    assert shown == {sample.document["id"]: sample.prompt for sample in read_run(run)[0].samples()}


def test_the_top_confusions_keep_their_examples_among_many_runs(made_up, page, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_DETAILED", 1)
    runs = [save(tmp_path / str(n), erring(0.3, n), ["masakhanews_yor_gen"], model_args={"model": n}) for n in (1, 2)]
    data = page(*runs)[1]
    for run in data["runs"]:
        [task] = run["tasks"]
        kept = [
            (row["gold"], data["answers"][one][0]) for row, one in zip(data["pools"][0], task["answers"], strict=True)
        ]
        assert len(kept) < task["rows"] and len(task["details"]) == 12
        assert all(kept.count((gold, said)) >= min(3, count) for gold, said, count in task["errors"]["confused"])


def test_two_limits_in_one_folder_are_two_runs_and_two_tables(made_up, page, tmp_path):
    for limit in 10, 100:
        save(tmp_path / "run", noisy(3), ["masakhanews_lin_gen"], limit=limit)
    shown, data = page(tmp_path / "run")
    assert [len(run["tasks"][0]["details"]) for run in data["runs"]] == [10, 100] and shown.count('class="board"') == 2
    assert "10 rows" in data["runs"][0]["name"] and "100 rows" in data["runs"][1]["name"]


def test_nine_systems_have_a_chart(page, tmp_path):
    run = save(tmp_path / "run", noisy(3), ["masakhanews_sample_gen"])
    shown = page(*(copied(run, tmp_path / str(number), f"s{number}") for number in range(9)))[0]
    assert "s8</text>" in shown.partition('data-kind="languages"')[2]


def test_without_samples_it_shows_what_it_can(made_up, page, tmp_path):
    run = save(tmp_path / "run", noisy(3), ["massive_africa"], limit=30)
    with_samples = re.search(r'<tbody class="block">.*?</tbody>', page(run, "--metric", "slot_f1")[0], re.DOTALL)[0]
    for path in list(run.rglob("samples_*")):
        path.unlink()
    shown, data = page(run, "--metric", "slot_f1")
    assert with_samples in shown and "--log_samples" in shown and data == {"runs": []}


def test_without_a_mean_no_language_decides_the_rank(made_up, page, tmp_path):
    run = save(tmp_path / "run", noisy(3), ["massive_af-ZA", "massive_sw-KE"], limit=30)
    assert "The mean pools the spans of 2 languages" in page(run, "--metric", "slot_f1")[0]
    for path in list(run.rglob("samples_*")):
        path.unlink()
    shown = page(run, "--metric", "slot_f1")[0].partition("</table>")[0]
    assert "no mean without logged samples" in shown and '<td class="rank">1' not in shown


@pytest.fixture
def grid(command, tiny, tmp_path):
    words = {"business": "biashara", "health": "afya", "politics": "siasa", "sports": "michezo"}
    settings = {"model_args": {"pretrained": tiny}, "tasks": "masakhanews_sample", "select_on": "validation"}
    settings["grid"] = {"prompt": ["default", "question"], "label_words": [None, words]}
    (tmp_path / "grid.yaml").write_text(json.dumps(settings))
    assert command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "grid")[0] == 0
    return Grid.read(tmp_path / "grid")


def test_a_grid_has_one_short_name_for_each_level_and_claims_no_more_than_has_run(grid, page):
    shown = page(grid.folder)[0].partition('id="signatures"')[0]
    assert "definitions" in shown and "default" not in shown and "biashara" in shown and "michezo" not in shown
    assert "Chosen on validation and scored on test" in shown
    shutil.rmtree(grid.folder / grid.selected()[0].run)
    assert "Chosen on validation, with no score on test yet" in page(grid.folder)[0]

    shutil.rmtree(grid.folder / grid.cells[3].run)
    grid = Grid.read(grid.folder)
    points = of_grids.prompts(grid).spec["data"]["values"]
    assert [point["value"] for point in points] == [100 * grid.score(grid.cells[place]) for place in (0, 2)]
