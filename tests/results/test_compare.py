import csv
import json

import pytest
from support import Scripted, noisy, save

TASKS = ["masakhanews_lin_gen", "masakhanews_lug_gen"]


def test_a_run_against_itself_gives_p_of_one(command, tmp_path):
    run = save(tmp_path, noisy(3), ["massive_sample"])
    found = json.loads(command("compare", run, run, "--json")[1])
    assert {(row["difference"], row["p"], row["p_holm"]) for row in found["tasks"] + found["overall"]} == {(0, 1, 1)}


def test_a_real_difference_is_found_and_settings_are_listed(made_up, command, tmp_path):
    a = save(tmp_path / "a", noisy(2), TASKS)
    b = save(tmp_path / "b", noisy(10), [*TASKS, "massive_sample"], {"input": "headline"})
    found = json.loads(command("compare", a, b, "--json", "--metric", "acc")[1])
    for row in found["tasks"] + found["overall"]:
        assert 0.3 < row["ci_low"] < row["difference"] == pytest.approx(0.4, abs=0.01) and row["p_holm"] < 0.001
    assert found["tasks"][0]["p_holm"] == 2 * found["tasks"][0]["p"]
    assert found["settings_that_differ"] == {"input": ["headline_text", "headline"]}
    table = command("compare", a, b)[1]
    assert "input differs" in table and "Not compared: massive_sample" in table


def test_more_locales_with_the_same_mistakes_are_no_more_evidence(made_up, command, tmp_path):
    a, b = (save(tmp_path / str(every), noisy(every), ["massive_africa"], limit=100) for every in (3, 4))
    found = json.loads(command("compare", a, b, "--json")[1])
    assert all(found["overall"][0][key] == pytest.approx(found["tasks"][0][key]) for key in ("ci_low", "p"))


def test_a_ranking_run_can_be_held_against_a_generation_run(command, tmp_path):
    a, b = (
        save(tmp_path / "a", Scripted(), ["masakhanews_sample"]),
        save(tmp_path / "b", noisy(99), ["masakhanews_sample_gen"]),
    )
    assert json.loads(command("compare", a, b, "--json")[1])["tasks"][0]["difference"] > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"limit": 5}, "different rows (rows"),
        ({"options": {"split": "validation"}}, "different rows (split"),
        ({"tasks": ["masakhanews_sample_gen"]}, "no task in common"),
    ],
)
def test_runs_on_different_rows_are_refused(command, tmp_path, change, message):
    a, b = (
        save(tmp_path / "a", noisy(3), ["massive_sample"]),
        save(tmp_path / "b", noisy(3), **{"tasks": ["massive_sample"]} | change),
    )
    status, printed, errors = command("compare", a, b)
    assert (status, printed) == (2, "") and message in errors


def test_a_damaged_or_ambiguous_run_is_refused(command, tmp_path):
    run = save(tmp_path, noisy(3), ["massive_sample"])
    [samples], [results] = run.rglob("samples_*"), run.rglob("results_*")
    samples.write_text("".join(samples.read_text().splitlines(keepends=True)[:-1]))
    assert "23 of 24 samples" in command("compare", run, run)[2]
    samples.unlink()
    assert "--log_samples" in command("compare", run, run)[2]
    save(run, noisy(3), ["massive_sample"], {"format": "brackets"})
    assert "more than once, with other format" in command("compare", run, run)[2]
    results.write_text(results.read_text()[:-9])
    assert "not a whole results file" in command("compare", run, run)[2]


def test_several_runs_are_corrected_over_all_pairs_and_their_differing_rows_are_listed(command, tmp_path):
    tasks = ["masakhanews_sample_gen", "massive_sample"]
    runs = [save(tmp_path / str(every), noisy(every), tasks) for every in (2, 4, 99)]
    pairs = json.loads(command("compare", *runs, "--json")[1])["pairs"]
    best = min((row for pair in pairs for row in pair["tasks"]), key=lambda row: row["p"])
    assert len(pairs) == 3 and best["p_holm"] == 6 * best["p"] and command("compare", *runs)[1].count("B - A") == 3
    assert command("compare", *runs[:2], "--examples", tmp_path / "rows.csv")[0] == 0
    with (tmp_path / "rows.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {(int(row["id"]) % 4, row["a_is_right"], row["b_is_right"]) for row in rows} == {(2, "0", "1")}
    assert len(rows) == 7 + 6 and all(row["b_prediction"] == row["gold"] for row in rows)
    assert "two runs or more" in command("compare", runs[0])[2]
