"""A table of one metric: a row for each system, and a column for each language and mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from lm_eval_africa.results import tidy
from lm_eval_africa.results.naming import bracketed
from lm_eval_africa.results.other_tasks import OtherResult
from lm_eval_africa.results.tables.boards import Board, Entrant
from lm_eval_africa.results.tidy import MEAN, Score

WITHOUT_SOURCE = "AVG^src"


@dataclass
class Entry:
    # One for each seed. A share is in percent.
    values: list[float]
    interval: tuple[float, float] | None = None
    # Those that it is the mean of.
    languages: Sequence[str] = ()
    decimals: int = 1
    is_best: bool = False
    # Whether a paired test cannot tell it from the best.
    is_tied: bool = False

    @classmethod
    def of(cls, seeds: Sequence[Score], languages: Sequence[str] = (), is_share: bool = True) -> "Entry":
        scale, (low, high) = 100 if is_share else 1, (seeds[0].ci_low, seeds[0].ci_high)
        # One seed's interval would leave out how much the seeds differ.
        interval = None if len(seeds) > 1 or low is None or high is None else (scale * low, scale * high)
        return cls([scale * score.value for score in seeds], interval, languages, 1 if is_share else 3)

    @property
    def value(self) -> float:
        return fmean(self.values)

    @property
    def number(self) -> str:
        return f"{self.value:.{self.decimals}f}"

    @property
    def deviation(self) -> str:
        return f"{stdev(self.values):.1f}" if len(self.values) > 1 else ""

    @property
    def text(self) -> str:
        return f"{self.number} ± {self.deviation}" if self.deviation else self.number

    @property
    def range(self) -> str:
        return "–".join(f"{end:.{self.decimals}f}" for end in self.interval or ())


@dataclass(eq=False)
class Row:
    label: str
    entries: dict[str, Entry]
    marks: list[str] = field(default_factory=list)
    entrant: Entrant | None = None

    @property
    def name(self) -> str:
        """On one line, with its marks."""
        text = self.label + bracketed(self.marks)
        return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


@dataclass
class Table:
    title: str
    metric: str
    # The first is the one that ranks the systems.
    columns: list[str]
    # By heading.
    blocks: dict[str, list[Row]]
    # None for lm-eval's other tasks.
    board: Board | None = None
    majority: Row | None = None
    is_tested: bool = False
    # The columns whose best has no samples to be tested with.
    untested: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[Row]:
        return [row for block in self.blocks.values() for row in block]

    @property
    def marks(self) -> list[str]:
        return self.board.marks if self.board else []

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, [self.title, self.metric])) + bracketed(self.marks)

    @property
    def is_score(self) -> bool:
        """Whether it is of our tasks, and its metric says how good the answers are."""
        return self.board is not None and self.metric in self.board.family.scores

    @property
    def is_ranked(self) -> bool:
        """Whether its first column is a score over all the languages that count."""
        if self.board is None or not self.is_score:
            return False
        return self.columns[0] == MEAN or len(self.board.averaged) == 1

    def ranked(self, rows: Sequence[Row]) -> list[Row]:
        """The best first, and last those that lack a language of the mean."""
        lead = self.columns[0] if self.is_ranked else ""
        return sorted(rows, key=lambda row: -row.entries[lead].value if lead in row.entries else 1)

    def rank(self, row: Row, among: Sequence[Row]) -> str:
        """Equal scores share a rank."""
        values = {one: one.entries[self.columns[0]].value for one in among if self.columns[0] in one.entries}
        if not (self.is_ranked and row in values):
            return ""
        return str(1 + sum(value > values[row] + 1e-9 for value in values.values()))

    def contests(self) -> Iterator[tuple[str, list[Row]]]:
        """Each column of each block, with the rows that can be compared in it."""
        for block in self.blocks.values():
            for column in self.columns:
                rows = [row for row in block if column in row.entries]
                if len(rows) > 1 and len({tuple(row.entries[column].languages) for row in rows}) == 1:
                    yield column, rows


def table(board: Board, metric: str, source: str | None = None) -> Table:
    family = board.family
    is_score = metric in family.scores
    means = _means(board) if is_score else {}
    each = {code: [code] for code in board.languages}

    def row(entrant: Entrant) -> Row:
        columns = means | each
        left_out = _source(entrant, source)
        if MEAN in means and left_out in board.averaged:
            columns[WITHOUT_SOURCE] = [code for code in board.averaged if code != left_out]
        return _row(board, entrant, metric, columns)

    blocks = {heading: list(map(row, entrants)) for heading, entrants in board.blocks.items()}
    filled = {name for block in blocks.values() for one in block for name in one.entries}
    order = [*means, WITHOUT_SOURCE, *each] if MEAN in means else [*board.averaged, *means, *each]
    columns = [name for name in dict.fromkeys(order) if name in filled]
    found = Table(f"{family.benchmark.shown_name} ({family.task('*')})", metric, columns, blocks, board)
    for column, rows in found.contests() if is_score else ():
        best = max(one.entries[column].value for one in rows)
        for one in rows:
            one.entries[column].is_best = one.entries[column].value >= best - 1e-9
    return found


def _means(board: Board) -> dict[str, list[str]]:
    """A group of just the mean's languages would repeat it."""
    groups = {name: sorted(codes) for name, codes in board.family.benchmark.members.items()}
    means = {MEAN: board.averaged} | {name: codes for name, codes in groups.items() if codes != board.averaged}
    return {name: codes for name, codes in means.items() if len(codes) > 1}


def _source(entrant: Entrant, given: str | None) -> str | None:
    first = entrant.seeds[0].first
    return given or first.shared_values.get("shot_language") or first.model_arguments.get("train_language")


def _row(board: Board, entrant: Entrant, metric: str, columns: dict[str, list[str]]) -> Row:
    entries = {}
    for name, codes in columns.items():
        scores = [score for system in entrant.seeds if (score := tidy.score(system, metric, name, codes))]
        if len(scores) == len(entrant.seeds):
            entries[name] = Entry.of(scores, codes)
    marks = [mark for system in entrant.seeds for mark in system.marks if mark not in board.marks]
    held = len(entrant.seeds[0].results.keys() & board.averaged)
    if held < len(board.averaged) and MEAN in columns:
        marks.append(f"{held} of {len(board.averaged)} languages")
    elif MEAN in columns and MEAN not in entries:
        marks.append("no mean without logged samples")
    return Row(entrant.label, entries, list(dict.fromkeys(marks)), entrant)


def of_other_tasks(others: dict[str, dict[str, OtherResult]], names: dict[str, str], metric: str | None) -> Table:
    """A group stands for its tasks. Runs with other shots or rows get another column."""
    cells = [
        (label, result, metric if metric in result.scores else next(iter(result.scores)))
        for label, row in others.items()
        for result in row.values()
        if not result.is_in_a_scored_group
    ]
    not_shares = {(result.name, name) for _, result, name in cells if not result.is_share(name)}
    rows = {label: Row(names[label], {}) for label in others}
    for label, result, name in cells:
        is_share = (result.name, name) not in not_shares
        parts = [f"{name} %" if is_share else name, f"{result.shots}-shot"]
        if result.is_partial:
            parts.append(f"partial: {result.rows:,} rows")
        parts += [mark for mark in result.marks if mark != "partial"]
        column = f"{result.name} ({', '.join(parts)})"
        rows[label].entries[column] = Entry.of([tidy.of_other(label, result, name)], is_share=is_share)
    columns = sorted({column for row in rows.values() for column in row.entries})
    return Table("Other lm-eval tasks", "", columns, {"": [row for row in rows.values() if row.entries]})


def published(table: Table) -> dict[str, list[Row]]:
    """The papers' figures, by a heading that names their source."""
    found: dict[str, list[Row]] = {}
    for paper in table.board.family.benchmark.published if table.board else ():
        heading = f"Another protocol than ours, published in {paper.source}. {paper.note}".strip()
        for system in paper.systems:
            scores = system.scores.get(table.metric, {})
            if entries := {name: Entry([value]) for name, value in scores.items() if name in table.columns}:
                found.setdefault(heading, []).append(
                    Row(", ".join(filter(None, [system.name, system.setting])), entries)
                )
    return found
