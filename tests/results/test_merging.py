"""Which results share a row of a table, or an export."""

import csv
import json
import shutil

import pytest
from support import checkpoint, noisy, plan, save

from lm_eval_africa.results.finding import results_files
from lm_eval_africa.results.runs import read_run
from lm_eval_africa.results.systems import by_family

LIN, LUG, SNA = (f"masakhanews_{code}_gen" for code in ("lin", "lug", "sna"))


def rows(*runs):
    """Each row's label, marks and languages."""
    [systems] = by_family(result for run in runs for result in read_run(run)).values()
    assert len({system.label for system in systems}) == len(systems)
    return [(system.label, system.marks, sorted(system.results)) for system in systems]


def languages(*runs):
    return [codes for _, _, codes in rows(*runs)]


@pytest.fixture
def export(command, tmp_path):
    """The errors of an export, which are none if it passes."""

    def run(*runs):
        status, _, errors = command("export", "model-card", *runs, "-o", tmp_path / "card.md")
        return errors if status else ""

    return run


@pytest.fixture
def run_checkpoint(made_up, command, tmp_path):
    def run(path, codes, *more, **options):
        words = ["--model_args", f"pretrained={path}", "--tasks", ",".join(f"masakhanews_{code}" for code in codes)]
        words += ["--metadata", json.dumps({"africa": {"input": "headline", "prompt": "question"} | options})]
        assert command("run", *words, *more, "--output_path", tmp_path / "runs")[0] == 0
        return tmp_path / "runs"

    return run


def test_two_checkpoints_at_one_path_are_two_systems_whatever_their_name(run_checkpoint, export, tmp_path):
    run_checkpoint(checkpoint(tmp_path / "ckpt"), ["lin", "lug"], name="mine")
    runs = run_checkpoint(checkpoint(tmp_path / "ckpt", seed=1), ["lug", "sna"], name="mine")
    assert languages(runs) == [["lin", "lug"], ["lug", "sna"]] and "several systems" in export(runs)


def test_the_same_weights_at_another_path_and_batch_size_are_one(run_checkpoint, export, tiny, tmp_path):
    run_checkpoint(tiny, ["lin", "lug"])
    runs = run_checkpoint(shutil.copytree(tiny, tmp_path / "copy"), ["lug", "sna"], "--batch_size", 4, name=500)
    assert rows(runs) == [("500 (0-shot)", [], ["lin", "lug", "sna"])] and not export(runs)


def served(folder, port, tasks, every=3, **options):
    model_args = {"model": "m", "base_url": f"http://127.0.0.1:{port}"}
    return save(folder, noisy(every), tasks, options, model_args=model_args)


def test_two_servers_are_two_systems_unless_they_are_given_one_name(made_up, export, tmp_path):
    for port, task in (1, LIN), (2, LUG):
        served(tmp_path / "plain", port, [task])
        served(tmp_path / "named", port, [task], name="ours")
    assert languages(tmp_path / "plain") == [["lin"], ["lug"]] and "the same `name`" in export(tmp_path / "plain")
    assert rows(tmp_path / "named") == [("ours (0-shot)", [], ["lin", "lug"])] and not export(tmp_path / "named")


def test_two_names_at_one_address_are_two_systems(made_up, tmp_path):
    served(tmp_path, 1, [LIN], name="step 100")
    assert languages(served(tmp_path, 1, [LUG], name="step 200")) == [["lin"], ["lug"]]


def test_an_address_that_gave_two_scores_for_one_task_is_not_trusted(made_up, export, tmp_path):
    served(tmp_path, 1, [LIN, LUG])
    served(tmp_path, 1, [LUG], every=2)
    served(tmp_path, 1, [SNA], every=2)
    assert languages(tmp_path) == [["lin", "lug"], ["lug"], ["sna"]] and "different scores" in export(tmp_path)


def test_a_run_that_is_repeated_counts_once_by_its_whole_samples(made_up, command, export, tmp_path):
    for _ in range(2):
        served(tmp_path / "runs", 1, [LIN])
    newest = max((tmp_path / "runs").rglob("samples_*"))
    newest.write_bytes(newest.read_bytes()[:5000])
    assert languages(tmp_path / "runs") == [["lin"]] and not export(tmp_path / "runs")
    assert command("compare", tmp_path / "runs", tmp_path / "runs")[0] == 0


def test_two_api_objects_are_two_systems():
    from lm_eval.models.openai_completions import LocalChatCompletion

    from lm_eval_africa.identity.fingerprints import identify

    def system(model, port, **more):
        return identify(LocalChatCompletion(model=model, base_url=f"http://127.0.0.1:{port}", **more), {}).system

    assert len({system("a", 1).identity, system("b", 1).identity, system("a", 2).identity}) == 3
    assert system("a", 1) == system("a", 1, num_concurrent=4, auth_token="t") and system("a", 1).name == "a"


def test_two_predictions_files_with_one_file_name_are_two_systems(made_up, command, export, tmp_path):
    for folder, task in ("a", LIN), ("b", LUG):
        (tmp_path / folder).mkdir()
        with (tmp_path / folder / "predictions.csv").open("w") as file:
            csv.writer(file).writerows([("id", "output"), *((r["id"], r["category"]) for r in plan(task).documents)])
        words = ["score", tmp_path / folder / "predictions.csv", "--tasks", task, "--output_path"]
        command(*words, tmp_path / "plain")
        command(*words, tmp_path / "named", *(["--name", "setfit"] if folder == "a" else ["--set", "name=setfit"]))
    assert languages(tmp_path / "plain") == [["lin"], ["lug"]] and export(tmp_path / "plain")
    assert rows(tmp_path / "named") == [("setfit", [], ["lin", "lug"])] and not export(tmp_path / "named")


def test_a_baseline_trained_on_other_rows_does_not_replace_the_first(command, tmp_path):
    from support import news_folder

    train = news_folder(tmp_path / "data") / "swa/train.tsv"
    words = ["--model", "africa-baseline", "--tasks", "masakhanews_swa", "--output_path", tmp_path / "runs"]
    for _ in range(2):
        command("run", *words, "--metadata", json.dumps({"africa": {"data_dir": str(tmp_path / "data")}}))
        train.write_text(train.read_text().replace(".\n", "!\n", 1))
    assert languages(tmp_path / "runs") == [["swa"], ["swa"]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_partial_result_never_joins_or_displaces_a_whole_one(made_up, export, tmp_path, order):
    runs = [save(tmp_path / "try", noisy(3), [LIN], limit=10), save(tmp_path / "full", noisy(3), [LIN, LUG, SNA])]
    assert sorted(rows(*runs[::order])) == [
        ("m (0-shot)", [], ["lin", "lug", "sna"]),
        ("m (0-shot), 10 rows", ["partial"], ["lin"]),
    ]
    assert not export(*runs[::order]) and "rows:145/145" in (tmp_path / "card.md").read_text()
    assert "rows:10/" not in (tmp_path / "card.md").read_text()


def test_a_prompt_named_document_is_an_ordinary_prompt(tmp_path):
    (tmp_path / "document.jinja").write_text("{{ headline }} {{ text }}")
    run = save(tmp_path / "run", noisy(3), ["masakhanews_sample_gen"], {"prompt": tmp_path / "document.jinja"}, 2)
    assert rows(run)[0][0] == "m (2-shot)"


def as_format_1(folder):
    for path in results_files(folder):
        stored = json.loads(path.read_text())
        for config in stored["configs"].values():
            ours = config["metadata"]["africa"]
            ours |= {"format": 1, "signature": ours["signature"] + "|s3cr3t"}
            ours["settings"]["generation"]["api_key"] = "s3cr3t"
            del ours["system"], ours["prompted"]
        path.write_text(json.dumps(stored))
    return folder


def test_format_1_results_merge_by_their_arguments_unless_their_scores_disagree(made_up, export, tmp_path):
    a, b, c = (
        as_format_1(served(tmp_path / name, port, tasks, every))
        for name, port, tasks, every in [("a", 1, [LIN, LUG], 3), ("b", 2, [SNA], 3), ("c", 1, [LUG, SNA], 2)]
    )
    assert languages(a, b) == [["lin", "lug", "sna"]] and not export(a, b)
    assert "s3cr3t" not in (tmp_path / "card.md").read_text()
    assert languages(a, c) == [["lin", "lug"], ["lug", "sna"]] and "different scores" in export(a, c)
    new = served(tmp_path / "new", 1, [SNA])
    assert len(rows(a, new)) == 2 and "format 1" in export(a, new)
