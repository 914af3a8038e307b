"""`score RUN`: a run's stored answers, read again with today's reader into a new run of the same system."""

import json
import logging
import shutil
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from tabulate import tabulate

from lm_eval_africa import secrets
from lm_eval_africa.catalog import options
from lm_eval_africa.documents import Document, digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import Record
from lm_eval_africa.files.writing import check_folder, staging
from lm_eval_africa.identity.system import System
from lm_eval_africa.metrics.resampling import Series, bootstrap, combine, point, stderr
from lm_eval_africa.prompting.replies import from_reply_form, read
from lm_eval_africa.prompting.signature import RESULTS_FORMAT, signature, spelled
from lm_eval_africa.results.finding import read_files
from lm_eval_africa.results.other_tasks import tasks_under
from lm_eval_africa.results.runs import Result, read_run, results_in
from lm_eval_africa.results.samples import decoded, samples_file
from lm_eval_africa.shapes.shape import Shape

logger = logging.getLogger("lm_eval.africa")


def reread(run: Path, given: Mapping[str, Any], output: Path) -> str:
    """Writes the new run, and gives a table of what has changed."""
    every_result = read_run(run)
    options.check(given, [result.spec for result in every_result])
    for result in every_result:
        _check(result, given)
    check_folder(output)
    changes = []
    with staging(output / "run") as stage:
        for path, file in read_files(run):
            folder = stage / (path.parent.relative_to(run) if run.is_dir() else "")
            folder.mkdir(parents=True, exist_ok=True)
            target = folder / f"results_{datetime.now().strftime('%Y-%m-%dT%H-%M-%S.%f')}.json"
            changes += _reread_file(path, file, given, target)
        # A results file appears last, and only beside whole samples.
        for path in sorted(stage.rglob("*.json*"), key=lambda path: path.suffix == ".json"):
            (output / path.parent.relative_to(stage)).mkdir(parents=True, exist_ok=True)
            path.replace(output / path.relative_to(stage))
    if not changes:
        return "The run has no generation task with scores, so it is copied as it is."
    return tabulate(changes, ["task", "metric", "before", "now", "rows changed"], floatfmt=".1f")


def _check(result: Result, given: Mapping[str, Any]) -> None:
    """Only `name` and `gold` leave the prompts as they were."""
    asked = options.options_for(result.spec, given)
    for name in given:
        if name == "name" or not options.applies(name, result.spec.family):
            continue
        value = getattr(asked, name)
        stored = result.prompt_name if name == "prompt" else result.settings.get(name, "")
        if value != stored and (name != "gold" or result.settings["shots"]):
            raise UserError(
                f"{name}={spelled(value)} would change what the model is asked in {result.spec.name}, so its stored "
                "answers would not fit. Run lm_eval again with that option, or remove it."
            )


def _is_read(result: Result) -> bool:
    return bool(result.scores) and not result.spec.family.ranks


def _reread_file(path: Path, file: dict[str, Any], given: Mapping[str, Any], target: Path) -> list[list[Any]]:
    new = deepcopy(file)
    # Format 1 kept a key that was given in --gen_kwargs.
    new["config"] = secrets.hidden(new.get("config", {}))
    series: dict[str, dict[str, Series]] = {}
    changes = []
    results = results_in(path, file)
    for result in results:
        task, asked = result.spec.name, options.options_for(result.spec, given)
        config = new["configs"][task]
        ours = config["metadata"]["africa"]
        if asked.name:
            _rename(ours, result, asked.name)
        if _is_read(result):
            shape = result.shape
            if "gold" in given and "gold" in result.settings:
                shape = replace(shape, options=msgspec.structs.replace(shape.options, gold=asked.gold))
            series[task], changed = _reread_task(result, shape, samples_file(target, task))
            _store(new, task, [series[task]])
            _record_settings(config, result, shape)
            new["versions"][task] = config["metadata"]["version"]
            metric = result.spec.family.primary
            before, now = result.scores[metric].value, point([series[task][metric]])
            changes.append([task, metric, 100 * before, 100 * now, changed])
    for task in file["configs"].keys() - series.keys():
        if samples_file(path, task).is_file():
            shutil.copyfile(samples_file(path, task), samples_file(target, task))
    _score_groups(new, series, {name for result in results for name in result.spec.family.groups})
    target.write_text(json.dumps(new, indent=2, ensure_ascii=False), encoding="utf-8")
    return changes


def _rename(ours: dict[str, Any], result: Result, name: str) -> None:
    # Format 1 has no place for a name, and knows a system by its arguments.
    system = result.system or System(name, digest(result.identity), "unseen")
    ours |= {"format": RESULTS_FORMAT, "system": asdict(system.called(name)), "prompted": result.is_prompted}


def _record_settings(config: dict[str, Any], result: Result, shape: Shape) -> None:
    settings = dict(result.settings)
    if "gold" in settings:
        settings["gold"] = shape.options.gold
    version = result.spec.family.config["metadata"]["version"]
    if settings["version"] != version and result.is_prompted:
        # The answers keep that version's caps and tokens, so this is not yet a run of today's.
        settings.setdefault("asked_at_version", settings["version"])
    settings["version"] = config["metadata"]["version"] = version
    config["metadata"]["africa"] |= {"settings": settings, "signature": signature(settings)}
    config["generation_kwargs"] = secrets.hidden(config.get("generation_kwargs"))


def _reread_task(result: Result, shape: Shape, target: Path) -> tuple[dict[str, Series], int]:
    """Writes the samples. Gives each metric's series, and the number of rows that are now scored otherwise."""
    values: dict[str, dict[str, Any]] = {metric: {} for metric in result.scores}
    changed = 0
    with target.open("wb") as file:
        for sample, has_changed in _reread_samples(result, shape):
            changed += has_changed
            for metric, by_id in values.items():
                by_id[sample["doc"]["id"]] = sample[metric]
            file.write(msgspec.json.encode(sample) + b"\n")
    return {metric: result.spec.series(metric, by_id) for metric, by_id in values.items()}, changed


def _reread_samples(result: Result, shape: Shape) -> Iterator[tuple[dict[str, Any], bool]]:
    # Reading the outcomes refuses samples that are missing or cut short.
    before = result.outcomes
    assert result.samples_path is not None
    model, own_stop = from_reply_form(result.reply_form)
    for number, (sample, _) in enumerate(decoded(result.samples_path, msgspec.json.Decoder()), 1):
        document = sample["doc"]
        if shape.options.gold != result.shape.options.gold:
            document = _with_other_gold(result, shape, Record(result.samples_path, number, document))
            sample |= {"doc": document, "target": shape.answer(document)}
        request = sample["arguments"]["gen_args_0"]
        request["arg_1"] = secrets.hidden(request["arg_1"])
        reply, stop = sample["resps"][0][0], None if request["arg_1"].get("until") else own_stop
        reading = read(shape, model, document, reply, bool(sample.get("cut_off")), stop)
        prediction = shape.read(document, reading.for_the_filter if result.is_prompted else reply)
        logged = shape.logged(prediction, is_refused="refusal" in sample)
        values = shape.values(document, prediction)
        has_changed = shape.label_in(prediction) != before.predicted[number - 1] or any(
            values[metric] != before.values[metric][number - 1] for metric in values.keys() & before.values.keys()
        )
        sample |= {metric: values[metric] for metric in result.scores if metric in values}
        sample |= {"prediction": logged, "filtered_resps": [prediction]}
        sample.pop("cause", None)
        if values["invalid"]:
            sample["cause"] = "refused" if "refusal" in sample else reading.cause
        yield sample, has_changed


def _with_other_gold(result: Result, shape: Shape, stored: Record) -> Document:
    """The stored document has all that its row had."""
    document, language = stored.fields, result.spec.language
    columns = shape.benchmark.columns_by_code[language]
    row = {columns.text: document["utt"], columns.label: document["intent"], columns.spans: document["annot_utt"]}
    return document | shape.document(stored._replace(fields=row), language, is_labelled=True)


def _score_groups(file: dict[str, Any], series: Mapping[str, dict[str, Series]], our_groups: set[str]) -> None:
    for group in file.get("group_subtasks", {}):
        tasks = list(tasks_under(file, group))
        if group in series or series.keys().isdisjoint(tasks):
            continue
        if group in our_groups:
            _store(file, group, [series[task] for task in tasks])
        else:
            # The old scores of a user's group must not pass for new.
            for table in ("results", "groups"):
                file.get(table, {}).pop(group, None)
            logger.warning("The group %s is left without scores, since a run does not say how it was weighted.", group)


def _store(file: dict[str, Any], name: str, members: list[dict[str, Series]]) -> None:
    for metric in members[0]:
        chosen = [member[metric] for member in members]
        error = stderr(combine(chosen, bootstrap(chosen)))
        for table in ("results", "groups"):
            if name in file.get(table, {}):
                file[table][name] |= {f"{metric},none": point(chosen), f"{metric}_stderr,none": error}
