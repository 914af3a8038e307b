"""The lines that follow lm-eval's table."""

import re

from support import SMOL, Scripted, evaluate, score

from lm_eval_africa.harness import summary

NEWS = ["masakhanews_amh_gen", "masakhanews_lin_gen"]


def test_the_command_ends_with_the_score_and_its_mean(made_up, command, tiny, tmp_path):
    words = [
        "--model_args",
        f"pretrained={tiny},max_length=300",
        "--device",
        "cpu",
        "--limit",
        12,
        "--output_path",
        tmp_path,
    ]
    status, table, errors = command("run", *words, "--tasks", "masakhanews_amh,masakhanews_lin")
    values = [100 * float(number) for number in re.findall(r"weighted_f1 *\|.\s*\|\s*([\d.]+)", table)]
    lines = errors[errors.index("masakhanews_*: ") :].splitlines()
    assert status == 0 and f"weighted_f1 {sum(values) / 2:.1f} (" in lines[0] and "mean of 2 languages" in lines[0]
    assert lines[1:3] == [
        f"  amh={values[0]:.1f} lin={values[1]:.1f}",
        "  Not a benchmark score: only some rows were scored.",
    ]
    low, high = re.search(r"([\d.]+) to ([\d.]+)", lines[0]).groups()
    assert f" {low}–{high} " in command("report", tmp_path)[1]
    assert "of the texts were cut" in lines[3] and len(lines) < 7


def test_causes_and_collapse_are_found_without_logged_samples(made_up, capsys):
    lm = Scripted(lambda request: "sports" if int(request.doc["id"]) % 2 else "health or politics", tokens=SMOL)
    with summary.printed_afterwards():
        evaluate(lm, NEWS[1], {"input": "headline"}, log_samples=False)
    errors = capsys.readouterr().err.rpartition(f"{NEWS[1]}: ")[2]
    assert "50% of the answers are invalid. Main cause: several labels." in errors
    assert (
        "almost only one or two labels: sports." in errors and "Not a benchmark" not in errors and "cut" not in errors
    )


def test_a_sound_run_gets_one_line_and_python_none(made_up, capsys):
    lm = Scripted(lambda request: request.doc["category"])
    assert (
        score(evaluate(lm, NEWS[1]), NEWS[1], "acc") == 1 and f"{NEWS[1]}: weighted_f1" not in capsys.readouterr().err
    )
    with summary.printed_afterwards():
        evaluate(lm, NEWS[1])
    assert capsys.readouterr().err.splitlines()[-1] == f"{NEWS[1]}: weighted_f1 100.0 (95% interval 97.4 to 100.0)"
