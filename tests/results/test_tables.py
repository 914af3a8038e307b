"""Tables for the terminal and for papers, and figures."""

import json
import re
import shutil
import subprocess
from statistics import fmean, stdev

import pytest
from sklearn.metrics import f1_score
from support import Scripted, copied, erring, noisy, plan, save

from lm_eval_africa.harness.runner import Runner
from lm_eval_africa.results.naming import short_names
from lm_eval_africa.results.runs import read_run

NEWS = ["masakhanews_amh_gen", "masakhanews_lin_gen", "masakhanews_pcm_gen"]
HEADLINES = {"input": "headline"}


@pytest.fixture
def system(made_up, tmp_path):
    def run(name, skill=0.7, tasks=NEWS, options=None, shots=0, seed=0, **settings):
        folder = tmp_path / "runs" / str(len(list(tmp_path.glob("runs/*"))))
        options = HEADLINES | (options or {})
        return save(folder, erring(skill, seed), tasks, options, shots, model_args={"model": name}, **settings)

    return run


@pytest.fixture
def markdown(command, tmp_path):
    """Each row's cells by column, and the whole text."""

    def run(*words):
        status, _, errors = command("report", *words, "-o", tmp_path / "t.md")
        assert status == 0, errors
        text, rows = (tmp_path / "t.md").read_text(), {}
        for panel in (part for part in text.split("\n\n") if part.startswith("|")):
            header, _, *lines = (
                [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in panel.splitlines()
            )
            for name, *cells in lines:
                rows.setdefault(name, {}).update(zip(header[1:], cells, strict=True))
        return rows, text

    return run


def percents(run, metric="weighted_f1"):
    return {result.spec.language: 100 * result.scores[metric].value for result in read_run(run)}


def test_a_row_holds_the_scores_and_their_means(system, markdown, command):
    run = system("a|b_c&", options={"shot_language": "pcm"}, shots=1)
    amh, lin, pcm = percents(run).values()
    rows, text = markdown(run)
    expected = {"mean": (amh + lin + pcm) / 3, "AVG^src": (amh + lin) / 2, "amh": amh, "lin": lin, "pcm": pcm}
    assert rows[r"a\|b\_c\&"].items() >= {name: f"{value:.1f}" for name, value in expected.items()}.items()
    assert all(part in text for part in ("1-shot", "input headline", "prompt definitions", "source language (pcm)"))
    status, printed, _ = command("report", run)
    [line] = [line for line in printed.splitlines() if line.startswith("a|b_c&")]
    assert status == 0 and line.split()[1:] == list(rows[r"a\|b\_c\&"].values())


def test_the_best_is_bold_and_a_tie_is_what_compare_cannot_tell_apart(system, markdown, command):
    runs = [system("best", 0.8), system("near", 0.795), system("far", 0.4, seed=2)]
    rows, text = markdown(*runs)
    assert rows["best"]["mean"].startswith("**") and rows["near"]["mean"].endswith("†") and "Holm" in text
    assert not any("†" in cell or "*" in cell for cell in rows["far"].values())
    assert json.loads(command("compare", *runs[:2], "--json")[1])["overall"][0]["p"] > 0.05
    for path in runs[1].rglob("samples_*"):
        path.unlink()
    rows, text = markdown(*runs)
    assert "†" not in rows["near"]["mean"] and "No test involves near" in text and "So there is none" not in text
    assert "So there is none for mean" in markdown(*runs[1:], system("perfect", 1, tasks=NEWS[:1]))[1]


def test_seeds_are_one_row_and_shots_are_blocks(made_up, markdown, command, tmp_path):

    settings = {"model": "scripted", "model_args": {"model": "m"}, "tasks": NEWS[1:2]}
    for shots, seed, skill in (0, 1, 0.9), (2, 1, 0.5), (2, 2, 0.6), (2, 3, 0.7):
        Runner(settings, erring(skill)).evaluate(HEADLINES, shots, seed).save(tmp_path / f"{shots}-{seed}")

    values = [percents(run)["lin"] for run in sorted(tmp_path.glob("2-*"))]
    rows, text = markdown(*sorted(tmp_path.glob("?-?")))
    assert (
        list(rows) == ["*0-shot*", "m", "*2-shot*", "*No model*", "Majority class"]
        and "over 3 seeds" in text
        and "**" not in text
    )
    assert rows["m"] == {"lin": f"{fmean(values):.1f} ± {stdev(values):.1f}", "95% CI": ""}
    assert command("report", *tmp_path.glob("?-?"), "-o", tmp_path / "f.svg", "--figure", "shots")[0] == 0
    assert "a faint dot for each seed" in (tmp_path / "f.svg").read_text()
    Runner(settings | {"tasks": NEWS}, erring(0.5)).evaluate(HEADLINES, 2, 4).save(tmp_path / "more")
    rows, _ = markdown(*sorted(tmp_path.glob("2-?")), tmp_path / "more")
    assert list(rows)[:2] == [r"m, seed 1/2/3 \[1 of 3 languages\]", "m, seed 4"]


def test_the_majority_row_is_what_that_answer_scores(made_up, system, markdown, tmp_path):
    gold = [row["category"] for row in plan(NEWS[1]).documents]
    expected = f1_score(gold, [max(gold, key=gold.count)] * len(gold), average="weighted")
    assert markdown(system("m"))[0]["Majority class"]["lin"] == f"{100 * expected:.1f}"
    intents = [row["intent"] for row in plan("massive_ja-JP").documents]
    run = save(tmp_path / "constant", Scripted(lambda _: max(sorted(intents), key=intents.count)), ["massive_ja-JP"])
    for metric in "exact_match", "intent_acc", "slot_f1", "slot_token_f1":
        rows, _ = markdown(run, "--metric", metric)
        assert rows["Majority class"]["ja-JP"] == rows["m"]["ja-JP"]


def test_a_mean_is_over_the_same_languages_for_every_row(system, markdown, command, tmp_path):
    a, b, c = system("a"), system("b", tasks=NEWS[:2]), system("c", 0.99, tasks=NEWS[:1])
    rows, text = markdown(a, b, c)
    assert rows["a"]["mean"].strip("*†") == f"{(percents(a)['amh'] + percents(a)['lin']) / 2:.1f}"
    assert rows[r"c \[1 of 2 languages\]"]["mean"] == "" and "The mean leaves out pcm" in text
    assert command("report", a, b, c, "-o", tmp_path / "f.svg")[0] == 0
    assert "The mean leaves out pcm" in (tmp_path / "f.svg").read_text()


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        ({"limit": 20}, "partial, 20 rows"),
        ({"options": {"split": "validation"}}, "validation split"),
        ({"options": {"labels": "all"}}, "labels all"),
    ],
)
def test_other_protocols_get_other_tables(system, markdown, change, mark):
    text = markdown(system("odd", 0.99, **change), system("usual"))[1]
    assert text.count("Settings:") == 2 and mark in text and "**" not in text


def test_runs_that_differ_only_in_their_rows_or_scores_are_told_apart(system, markdown):
    text = markdown(*(system("m", tasks=NEWS[:1], samples={NEWS[0]: [0, place]}) for place in (1, 2)))[1]
    assert len(set(re.findall(r"rows #\w+", text))) == 2
    assert list(markdown(system("m", 0.5), system("m", 0.6))[0])[:2] == ["m in 2", "m in 3"]


def test_options_for_one_language_keep_a_run_in_one_row_and_name_no_source(system, markdown):
    options = {"by_language": {"amh": {"shot_language": "pcm"}, "lin": {"sampler": "nearest"}}}
    rows, _ = markdown(system("m", options=options, shots=2))
    assert list(rows) == ["m", "Majority class"] and list(rows["m"]) == ["mean", "95% CI", "amh", "lin", "pcm"]


def test_sampled_answers_are_called_so(system, markdown):
    hot = system("hot", gen_kwargs={"do_sample": True, "temperature": 1.5})
    assert "written answers; prompt definitions; sampled at temperature 1.5" in markdown(hot)[1]
    assert list(markdown(hot, system("cold"))[0])[:2] == ["hot (sampled at temperature 1.5)", "cold"]


def test_rows_are_labelled_with_the_settings_in_which_they_differ(system, markdown):
    rows, text = markdown(system("lab/a"), system("lab/b", options={"prompt": "question"}))
    assert list(rows)[:2] == ["a (prompt definitions)", "b (prompt question)"] and "0-shot" in text


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["org/a", "./b/", "africa-baseline-mlp"], ["a", "b", "mlp"]),
        (["x/run1/ckpt", "x/run2/ckpt", "ckpt"], ["run1/ckpt", "run2/ckpt", "ckpt"]),
        (["a", "a/", "/"], ["a", "a/", "/"]),
    ],
)
def test_short_names_stay_distinct(names, short):
    assert list(short_names(names).values()) == short


def test_the_terminal_wraps_languages_and_cautions(made_up, command, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    printed = command("report", save(tmp_path / "run", Scripted(), ["massive_all"], limit=1))[1]
    assert max(map(len, printed.splitlines())) <= 80 and len(set(re.findall(r"\b\w\w-[A-Z]{2}\b", printed))) == 52
    assert "100% of the answers are invalid in all 52 languages" in printed


@pytest.fixture
def compiled(command, tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex with booktabs, and pdftotext")

    def run(*runs):
        """The number of floats, and the text of the PDF."""
        assert command("report", *runs, "-o", tmp_path / "scores.tex")[0] == 0
        for size in "10pt", "12pt":
            source = r"{article}\usepackage{booktabs}\begin{document}\input{scores}\end{document}"
            (tmp_path / "paper.tex").write_text(rf"\documentclass[{size}]{source}")
            done = subprocess.run(
                ["pdflatex", "-halt-on-error", "paper"],
                cwd=tmp_path,
                capture_output=True,
                text=True,
                stdin=subprocess.DEVNULL,
            )
            assert done.returncode == 0 and not re.search("Overfull|too large", done.stdout), done.stdout
        text = subprocess.run(
            ["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path, capture_output=True, text=True
        ).stdout
        return (tmp_path / "scores.tex").read_text().count(r"\caption"), text

    return run


@pytest.mark.parametrize(("task", "metric"), [("masakhanews_all_gen", "weighted_f1"), ("massive_all", "exact_match")])
def test_five_systems_fit_a_page_and_fifty_fit_several(made_up, compiled, tmp_path, task, metric):
    runs = [
        save(tmp_path / str(n), erring(skill, n), [task], limit=30, model_args={"model": n})
        for n, skill in ((1, 0.6), (2, 0.5))
    ]
    odd = [r"[a]_b&c%d#e$f{g}~h^\i*", "Llama-3.1-70B-Instruct-AWQ-INT4-step-100000", "Ọ̀yọ́ Yorùbá <7B> --x"]
    runs += [copied(runs[1], tmp_path / f"odd{number}", name) for number, name in enumerate(odd)]
    floats, text = compiled(*runs)
    assert floats == 1 and "Majority class" in text and "&c%d#e$f{g}" in text
    for run in runs[:2]:
        assert all(code in text and f"{value:.1f}" in text for code, value in percents(run, metric).items())
    runs += [copied(runs[1], tmp_path / f"more{number}", f"system-{number}") for number in range(45)]
    floats, text = compiled(*runs)
    assert floats > 1 and "system-44" in text and "continued" in text


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<svg")])
def test_a_figure_is_written_in_each_form(command, tmp_path, suffix, start):
    run = save(tmp_path / "run", noisy(3), ["masakhanews_sample_gen", "massive_sample"])
    assert command("report", run, "-o", tmp_path / f"f.{suffix}")[0] == 0
    assert (tmp_path / f"f.{suffix}").read_bytes().startswith(start)


def test_figures_show_the_results_numbers_and_keep_names_as_text(system, command, tmp_path):
    runs = [system("<i>'m'&", 0.5), system("<i>'m'&", 0.8, shots=2)]

    def drawn(*words):
        assert command("report", *runs, "-o", tmp_path / "f.svg", *words)[0] == 0
        text = (tmp_path / "f.svg").read_text()
        assert "&lt;i&gt;'m'&amp;" in text and "<i>" not in text
        return [float(number) for number in re.findall(r"aria-label=\"[^\"]*\(%\): ([\d.]+)", text)]

    scores = [list(percents(run).values()) for run in runs]
    means = [sum(of_one_run) / 3 for of_one_run in scores]
    assert sorted(drawn()) == pytest.approx(sorted(means + scores[0] + scores[1]), abs=1e-3)
    assert drawn("--figure", "shots") == pytest.approx(means, abs=1e-3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "r.docx"], "End its name in"),
        (["--figure", "shots"], "--figure needs -o"),
        (["-o", "r.pdf", "--figure", "effects"], "needs the folder of a grid"),
        (["-o", "r.pdf", "--figure", "checkpoints"], "checkpoint-500"),
        (["-o", "r.md", "--means"], "--means is for"),
        (["--metric", "f1"], "Did you mean"),
        (["--source", "sw"], "Unknown --source"),
    ],
)
def test_what_cannot_be_made_is_refused(command, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    status, _, errors = command("report", save("run", noisy(3), ["massive_sample"]), *words)
    assert status == 2 and message in errors and [path.name for path in tmp_path.iterdir()] == ["run"]
