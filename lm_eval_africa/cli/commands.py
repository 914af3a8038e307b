"""What each command does. Each imports only what it needs, so that the light ones start at once."""

import json
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lm_eval_africa.errors import UserError, unknown

if TYPE_CHECKING:
    from lm_eval_africa.catalog.tasks import Spec


def _options(arguments: Namespace, flag: str) -> dict[str, Any]:
    """Those of --set, and the one that also has a flag of its own."""
    options, flagged = dict(arguments.set), getattr(arguments, flag)
    if flagged is not None and str(options.setdefault(flag, flagged)) != flagged:
        raise UserError(f"--{flag} {flagged} and --set {flag}={options[flag]} disagree. Give one of them.")
    return options


def _specs(arguments: Namespace, names: list[str]) -> "list[Spec]":
    from lm_eval_africa.catalog.names import Catalog, split_names

    return Catalog.including(arguments.include_path).expand(split_names(names))


def run(words: list[str]) -> None:
    from lm_eval_africa.harness.runner import run_command

    run_command(words)


def download(arguments: Namespace) -> None:
    from lm_eval_africa.catalog.names import Catalog
    from lm_eval_africa.data.download import download_all
    from lm_eval_africa.files.writing import check_folder, staging

    catalog = Catalog.including(arguments.include_path)
    benchmarks = {name: benchmark for name, benchmark in catalog.benchmarks.items() if benchmark.source}
    if arguments.benchmark not in (None, *benchmarks):
        raise UserError(
            catalog.faults.get(arguments.benchmark) or unknown("benchmark", arguments.benchmark, benchmarks)
        )
    check_folder(arguments.to)
    files: dict[str, Path] = {}
    for name in [arguments.benchmark] if arguments.benchmark else benchmarks:
        files |= {f"{name}/{short}": path for short, path in download_all(benchmarks[name]).items()}
    for name, path in files.items():
        with staging(arguments.to / name) as stage:
            shutil.copyfile(path, stage / "file").replace(arguments.to / name)
    print(
        f"Wrote {len(files)} files. Use them with LM_EVAL_AFRICA_DATA={arguments.to.resolve()}",
        file=sys.stderr,
    )


def preview(arguments: Namespace) -> None:
    from lm_eval_africa.prompting.building import Builder
    from lm_eval_africa.prompting.plan import plans_for
    from lm_eval_africa.prompting.settings import ModelView, RunSettings

    plan = plans_for(_specs(arguments, [arguments.task]), dict(arguments.set))[0]
    documents = [document for document in plan.documents if arguments.id in (None, document["id"])][:1]
    if not documents:
        raise UserError(f"{plan.spec.name} has no id {arguments.id} in its {plan.options.split} split.")
    if plan.options.sampler == "nearest":
        # A document's neighbours do not depend on the others, so theirs need not be found.
        plan.documents = documents
    settings = RunSettings(arguments.num_fewshot, arguments.seed, arguments.system_instruction)
    print(Builder(plan, settings, ModelView()).prompts(documents)[0].context)
    print(f"--- gold answer ({plan.spec.name}, id {documents[0]['id']}) ---\n{plan.shape.answer(documents[0])}")


def ablate(arguments: Namespace) -> int:
    from lm_eval_africa.ablation import study

    table, has_failed = study.ablate(
        arguments.grid, arguments.include_path, arguments.output_path, arguments.shard, arguments.dry_run
    )
    print(table)
    return int(has_failed)


def compare(arguments: Namespace) -> None:
    from lm_eval_africa.results import compare

    comparison = compare.compare(arguments.runs, arguments.metric, arguments.examples)
    print(json.dumps(comparison, indent=2) if arguments.json else compare.as_table(comparison))


def report(arguments: Namespace) -> None:
    from lm_eval_africa.results.report import forms

    asked = forms.Asked(
        arguments.metric, arguments.source, arguments.figure, not arguments.no_examples, arguments.means
    )
    if arguments.output:
        forms.write(arguments.runs, arguments.output, asked)
        print(f"Wrote {arguments.output}", file=sys.stderr)
    else:
        print(forms.for_the_terminal(arguments.runs, asked))


def score(arguments: Namespace) -> None:
    from lm_eval_africa.results.finding import is_run

    (_score_run if is_run(arguments.file) else _score_file)(arguments, _options(arguments, "name"))


def _score_run(arguments: Namespace, options: dict[str, Any]) -> None:
    from lm_eval_africa.results import rereading

    if arguments.tasks or arguments.partial:
        raise UserError(f"{arguments.file} is a run, and is read again whole. Remove --tasks and --partial.")
    print(rereading.reread(arguments.file, options, arguments.output_path))


def _score_file(arguments: Namespace, options: dict[str, Any]) -> None:
    from lm_eval_africa import scoring
    from lm_eval_africa.catalog.names import split_names
    from lm_eval_africa.harness import summary

    if not arguments.file.exists():
        raise UserError(f"{arguments.file} does not exist. Name a file of predictions, or a run.")
    if not arguments.tasks:
        raise UserError(f"Say with --tasks which task the predictions in {arguments.file} are for.")
    tasks, output = split_names(arguments.tasks), arguments.output_path
    with summary.printed_afterwards():
        print(scoring.score(arguments.file, tasks, arguments.include_path, options, output, arguments.partial))


def export(arguments: Namespace) -> None:
    from lm_eval_africa.catalog.names import split_names
    from lm_eval_africa.results.exports import formats, hub

    ids = hub.Ids(arguments.dataset_id, arguments.task_id)
    for written in formats.export(
        arguments.format, arguments.runs, arguments.output, split_names(arguments.tasks), ids
    ):
        print(f"Wrote {written}", file=sys.stderr)


def pairs(arguments: Namespace) -> None:
    from lm_eval_africa.documents import interleave
    from lm_eval_africa.files.writing import write_text
    from lm_eval_africa.prompting.building import Builder
    from lm_eval_africa.prompting.plan import plans_for
    from lm_eval_africa.prompting.settings import ModelView, RunSettings

    options = _options(arguments, "split")
    split = options.pop("split", "train")
    specs = _specs(arguments, arguments.tasks)
    having = [spec for spec in specs if split not in spec.entry.lacks] or specs
    for spec in specs:
        if spec not in having:
            print(f"{spec.name} has no {split} split, and is left out.", file=sys.stderr)
    # No task is scored on train, so it is not a value of the option.
    plans = plans_for(having, options if split == "train" else options | {"split": split})
    plans[0].require_labels()

    def lines() -> Iterator[str]:
        while plans:
            # Taken off the list, so that one task's rows are held at a time.
            plan = plans.pop(0)
            builder = Builder(plan, RunSettings(), ModelView())
            rows = plan.rows(plan.spec.language, split)
            for row in interleave(rows, plan.shape.gold_key)[: arguments.limit] if arguments.limit else rows:
                pair = {"input": builder.alone(row), "target": plan.shape.answer(row)}
                yield (json.dumps({"id": row["id"], "language": plan.spec.language, **pair}, ensure_ascii=False) + "\n")

    write_text(arguments.output, lines())
    print(f"Wrote {arguments.output}", file=sys.stderr)
