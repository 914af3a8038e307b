"""What a table's reader must be told: the settings that its rows share, and what its marks mean."""

from collections.abc import Iterator

from lm_eval_africa.catalog.options import Options
from lm_eval_africa.errors import first_few
from lm_eval_africa.results import naming
from lm_eval_africa.results.runs import Result
from lm_eval_africa.results.tables.boards import Board
from lm_eval_africa.results.tables.from_samples import LEVEL, has_samples
from lm_eval_africa.results.tables.table import WITHOUT_SOURCE, Table
from lm_eval_africa.results.tidy import MEAN

_OF_THE_INPUT = ("input", "max_words", "labels", "gold")
_OF_THE_PROMPT = (
    "prompt",
    "format",
    "label_words",
    "by_language",
    "calibrate",
    "constrain",
    "system",
    "asked_at_version",
)
_OF_THE_SHOTS = ("sampler", "shot_language", "shot_words", "seed")
_WORDS = {"acc": "accuracy", "f1": "F1"}
# These are named only where they are not the default.
_USUAL = {name: getattr(Options(), name) for name in ("labels", "gold", "shot_words")}


def caption(table: Table) -> str:
    if table.board is None:
        return f"{table.title}, as lm-eval reports them."
    family = table.board.family
    split = table.board.systems[0].first.settings["split"]
    what = f"{metric_name(table.metric)} on {family.benchmark.shown_name} ({family.task('*')}, {table.metric})"
    opening = f"{what}, {split} split, in percent{naming.bracketed(table.marks)}."
    if not table.is_score:
        return opening
    return " ".join([opening, shared_settings(table.board), *legend(table), *_of_marks(table)])


def metric_name(metric: str) -> str:
    """As a paper writes it."""
    words = [_WORDS.get(word, word) for word in metric.split("_")]
    return " ".join([words[0].capitalize(), *words[1:]])


def shared_settings(board: Board) -> str:
    results = [system.first for system in board.systems]
    of_all, of_prompts = _agreed(results, (*_OF_THE_INPUT, "version")), _of_prompts(board)
    if of_prompts and not all(result.is_prompted for result in results):
        return f"Settings: {'; '.join(of_all)}. Where prompted: {'; '.join(of_prompts)}."
    return f"Settings: {'; '.join(of_prompts + of_all)}."


def _of_prompts(board: Board) -> list[str]:
    systems = [system for system in board.systems if system.first.is_prompted]
    if not systems:
        return []
    results = [system.first for system in systems]
    parts = [naming.shots(result for system in systems for result in system.row)] if len(board.blocks) == 1 else []
    parts.append("labels ranked by likelihood" if board.family.ranks else "written answers")
    parts += _agreed(results, _OF_THE_PROMPT)
    if len({result.sampling for result in results}) == 1 and results[0].sampling:
        parts.append(results[0].sampling)
    parts += _agreed([result for result in results if result.settings["shots"]], _OF_THE_SHOTS)
    if all(result.settings["chat"] for result in results):
        parts.append("chat template")
    elif chatting := [entrant.label for entrant in board.entrants if entrant.seeds[0].first.settings["chat"]]:
        parts.append(f"chat template for {first_few(dict.fromkeys(chatting))}")
    return parts


def _agreed(results: list[Result], names: tuple[str, ...]) -> list[str]:
    found = []
    for name in names:
        if len({result.shared_settings.get(name) for result in results}) != 1:
            continue
        value = results[0].shared_values.get(name)
        if value is True:
            found.append(name)
        elif value is not None and value is not False and value != _USUAL.get(name):
            found.append(f"{name} {value.partition('#')[0] if name == 'prompt' else naming.briefly(value)}")
    return found


def legend(table: Table) -> Iterator[str]:
    """Of the columns and figures."""
    assert table.board is not None
    averaged = table.board.averaged
    if MEAN in table.columns:
        how = "pools the spans of" if table.board.family.aggregations[table.metric].pooled else "is over"
        yield f"The mean {how} {len(averaged)} languages."
        yield from left_out(table.board)
    if WITHOUT_SOURCE in table.columns:
        kept = [row.entries[WITHOUT_SOURCE].languages for row in table.rows if WITHOUT_SOURCE in row.entries]
        sources = sorted({code for codes in kept for code in averaged if code not in codes})
        yield f"{WITHOUT_SOURCE} leaves out the source language ({first_few(sources)})."
    if seeds := sorted({len(entrant.seeds) for entrant in table.board.entrants} - {1}):
        yield f"± is the standard deviation over {' or '.join(map(str, seeds))} seeds."


def left_out(board: Board) -> list[str]:
    codes = [code for code in board.languages if code not in board.averaged]
    return [f"The mean leaves out {first_few(codes)}."] if codes else []


def _of_marks(table: Table) -> Iterator[str]:
    entries = [entry for row in table.rows for entry in row.entries.values()]
    if any(entry.is_best for entry in entries):
        yield "Bold: the best system in its column" + (" and block." if len(table.blocks) > 1 else ".")
    if table.is_tested:
        yield f"†: cannot be told from the best (paired test, Holm-corrected, at {LEVEL})."
        if untested := [row.label for row in table.rows if not has_samples(row)]:
            yield f"No test involves {first_few(dict.fromkeys(untested))}, whose samples were not logged."
        if table.untested:
            yield f"So there is none for {', '.join(dict.fromkeys(table.untested))}."
    if table.majority:
        yield "The majority class is each language's commonest label among the scored rows."
