"""The command's arguments and help."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

_RUN_HELP = "a folder that was given to --output_path, or one results file"
FIGURES = ("languages", "shots", "checkpoints", "effects", "sensitivity", "prompts")


def _count(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d*", text):
        raise argparse.ArgumentTypeError(f"write {text!r} as a whole number from 1")
    return int(text)


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as KEY=VALUE")
    try:
        return name, json.loads(value)
    except json.JSONDecodeError:
        return name, value


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/([1-9]\d*)", text)
    if not found or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError(f"write {text!r} as I/N with I at most N, such as 1/4")
    return int(found[1]), int(found[2])


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        prog="lm-eval-africa",
        description="African-language benchmarks for lm-eval. Evaluate with `lm_eval --tasks TASK`.",
        epilog="Exit status: 0 done, 1 a model failed, 2 a mistake in the input or a refusal, 130 interrupted.",
    )
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, options: bool = False, output: str = "") -> argparse.ArgumentParser:
        one = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        hint = "a folder with your own benchmarks' files. A stored run needs none"
        one.add_argument("--include_path", type=Path, action="append", default=[], metavar="DIR", help=hint)
        if options:
            hint = "an option, such as input=headline or data_dir=DIR; may be repeated"
            one.add_argument("--set", type=_option, action="append", default=[], metavar="KEY=VALUE", help=hint)
        if output:
            one.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=output)
        return one

    command(
        "run",
        "run lm_eval with the plugin on, where Python reads no start-up files; takes lm_eval's arguments",
    )

    one = command("download", "fetch the data for machines that are offline")
    one.add_argument("benchmark", nargs="?", help="its name (default: all that have a source)")
    one.add_argument("--to", type=Path, required=True, metavar="DIR", help="the folder for LM_EVAL_AFRICA_DATA")

    one = command("preview", "print a prompt and its gold answer, with no model", options=True)
    one.add_argument("task", metavar="TASK", help="as `lm_eval ls subtasks` lists them")
    one.add_argument("--num_fewshot", type=int, default=0, metavar="N", help="shots (default: 0)")
    one.add_argument("--seed", type=int, default=1234, help="the few-shot seed (default: 1234, as in lm_eval)")
    one.add_argument("--id", help="the document's id (default: the first that is served)")
    one.add_argument("--system_instruction", metavar="TEXT", help="as in lm_eval")

    one = command("ablate", "run a grid of models, prompts, shots, seeds and options, loading each model once")
    one.add_argument("grid", type=Path, metavar="GRID.yaml", help="lm-eval's --config keys, and `grid` or `models`")
    one.add_argument(
        "--output_path", type=Path, metavar="DIR", help="for the runs and cells.csv; finished cells are kept"
    )
    one.add_argument(
        "--shard", type=_shard, default=(1, 1), metavar="I/N", help="run share I of N, counted from 0 or 1"
    )
    one.add_argument("--dry-run", action="store_true", help="check the grid and list its cells and request counts")

    one = command("compare", "test whether runs differ: each later one less each earlier one, by task and overall")
    hint = f"{_RUN_HELP}, made with --log_samples on the same rows; or grids with the same cells"
    one.add_argument("runs", type=Path, nargs="+", metavar="RUN", help=hint)
    one.add_argument(
        "--examples", type=Path, metavar="FILE.csv", help="also write the rows on which two systems differ"
    )
    one.add_argument("--metric", help="default: each task's primary metric")
    one.add_argument("--json", action="store_true", help="print JSON with fractions, not a table in percent")

    one = command("report", "print the scores of runs and ablations, or write them as a page, a table or a figure")
    one.add_argument("runs", type=Path, nargs="+", metavar="RUN", help=_RUN_HELP)
    hint = "a page (.html), paper tables (.md, .tex), all scores (.csv, .json) or a figure (.pdf, .svg, .png)"
    one.add_argument("-o", "--output", type=Path, metavar="FILE", help=hint)
    one.add_argument("--metric", help="of tables and figures (default: each task's primary metric)")
    one.add_argument(
        "--source", metavar="LANG", help="the language that AVG^src leaves out (default: that of the shots)"
    )
    one.add_argument("--figure", choices=FIGURES, help="what a figure shows (default: languages)")
    one.add_argument("--no-examples", action="store_true", help="leave all benchmark rows out of the page")
    one.add_argument("--means", action="store_true", help="add the means over languages to the .csv or .json")

    purpose = "score predictions that were made elsewhere, or read a run's answers again, into an ordinary run"
    one = command("score", purpose, options=True)
    hint = f"JSON Lines, CSV or TSV with id and output, or what `export evalai` writes; or {_RUN_HELP}"
    one.add_argument("file", type=Path, metavar="FILE|RUN", help=hint)
    one.add_argument("--tasks", nargs="+", default=[], help="for a file: task or group names")
    one.add_argument("--partial", action="store_true", help="score only the ids that are in the file")
    one.add_argument("--output_path", type=Path, required=True, metavar="DIR", help="for the run")
    one.add_argument(
        "--name", help="what to call the system; files with one name count as one (default: the file's name)"
    )

    one = command(
        "export",
        "write a leaderboard's file, or refuse a run that is unfit",
        output="a model card is updated; for afrobench with several benchmarks, a folder",
    )
    one.add_argument("format", choices=["evalai", "afrobench", "model-card", "eval-results"], help="what to write")
    one.add_argument("runs", type=Path, nargs="+", metavar="RUN", help=f"{_RUN_HELP}; several are merged")
    one.add_argument("--tasks", nargs="+", default=[], help="only these tasks or groups of the run")
    one.add_argument("--dataset_id", default="", metavar="OWNER/NAME", help="eval-results: the benchmark on the Hub")
    one.add_argument(
        "--task_id", default="", metavar="ID", help="eval-results: as in its eval.yaml; may hold {language} and {task}"
    )

    one = command("pairs", "write inputs and targets for fine-tuning", options=True, output="JSON Lines")
    one.add_argument("tasks", nargs="+", metavar="TASKS", help="task or group names")
    one.add_argument("--split", choices=["train", "validation", "test"], help="default: train")
    hint = "only each task's first N rows in the order served, which are those of lm_eval --limit N"
    one.add_argument("--limit", type=_count, metavar="N", help=hint)
    return main
