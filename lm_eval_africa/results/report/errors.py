"""Where a system goes wrong: confusions, F1 by label and by slot, and the causes of invalid answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from lm_eval_africa.metrics.aggregations import f1
from lm_eval_africa.metrics.cautions import Seen, cautions
from lm_eval_africa.results.parallel import of_each_file
from lm_eval_africa.results.runs import Result
from lm_eval_africa.results.samples import read_samples
from lm_eval_africa.results.tables.table import Table
from lm_eval_africa.shapes.shape import INVALID, Shape

CONFUSIONS_SHOWN = 15
# With more classes than this, a confusion matrix cannot be read.
_MOST_IN_A_MATRIX = 20


@dataclass
class Tally:
    """Counts that add up over languages."""

    # By gold and predicted label.
    labels: Counter[tuple[str, str]] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    # Spans, by slot.
    right: Counter[str] = field(default_factory=Counter)
    gold: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)

    def add(self, other: Self) -> None:
        for one in fields(self):
            getattr(self, one.name).update(getattr(other, one.name))

    @property
    def confusions(self) -> list[tuple[str, str]]:
        """The commonest first."""
        return [(gold, said) for (gold, said), _ in self.labels.most_common() if gold != said]

    @property
    def slots(self) -> list[list[Any]]:
        """Each slot with its F1 and its gold spans, the worst first."""
        return _by_f1(self.right, self.gold, self.predicted) if self.gold else []

    def for_the_page(self) -> dict[str, Any]:
        gold: Counter[str] = Counter()
        said: Counter[str] = Counter()
        for (one, other), count in self.labels.items():
            gold[one] += count
            said[other] += count
        shown = {
            "confused": [[*pair, self.labels[pair]] for pair in self.confusions[:CONFUSIONS_SHOWN]],
            "causes": self.causes.most_common(),
            "slots": self.slots,
        }
        if len(gold) > _MOST_IN_A_MATRIX:
            return shown
        answers = sorted(gold) + sorted(said.keys() - gold.keys())
        counts = [[self.labels[one, other] for other in answers] for one in sorted(gold)]
        right = Counter({label: self.labels[label, label] for label in gold})
        return shown | {"matrix": {"answers": answers, "counts": counts}, "classes": _by_f1(right, gold, said)}


def _by_f1(right: Counter[str], gold: Counter[str], predicted: Counter[str]) -> list[list[Any]]:
    names = [name for name, _ in gold.most_common()]
    scores = f1(*([counts[name] for name in names] for counts in (right, gold, predicted))).tolist()
    rows = [[name, round(100 * score, 1), gold[name]] for name, score in zip(names, scores, strict=True)]
    return sorted(rows, key=lambda row: row[1])


@dataclass(frozen=True)
class Errors:
    """Of one task."""

    result: Result
    tally: Tally
    # For each sample, the slots of which a span was missed or made up.
    wrong_slots: list[tuple[str, ...]]


def errors_of(results: Sequence[Result]) -> dict[Result, Errors]:
    """Of those that have samples."""
    logged = {result: result.samples_path for result in results if result.samples_path}
    jobs = {one: (path, one.shape) for one, path in logged.items() if one.spec.family.writes_slots}
    of_slots = dict(zip(jobs, of_each_file(_slot_errors, list(jobs.values())), strict=True))
    found = {}
    for result in logged:
        tally, wrong_slots = of_slots.get(result) or (Tally(), [()] * result.rows)
        tally.labels.update(zip(result.outcomes.gold, result.outcomes.predicted, strict=True))
        tally.causes.update(filter(None, result.outcomes.causes))
        found[result] = Errors(result, tally, wrong_slots)
    return found


def _slot_errors(path: Path, shape: Shape) -> tuple[Tally, list[tuple[str, ...]]]:
    tally = Tally()
    wrong_slots = []
    known: dict[tuple[str, ...], tuple[str, ...]] = {}
    for sample in read_samples(path):
        gold, predicted = shape.items(sample.document, shape.restored(sample.prediction))
        wrong = set()
        for item in (*gold, *(item for item in predicted if item not in gold)):
            slot, wanted, given = item[0], gold[item], predicted[item]
            tally.gold[slot] += wanted
            tally.predicted[slot] += given
            tally.right[slot] += min(wanted, given)
            if wanted != given:
                wrong.add(slot)
        slots = tuple(sorted(wrong))
        wrong_slots.append(known.setdefault(slots, slots))
    # Without the slots that only the model has named.
    tally.gold = +tally.gold
    return tally, wrong_slots


def cautions_of(table: Table, with_samples: bool = False) -> list[str]:
    """For each row, what a reader must know. Under several seeds, that of the first."""
    found = []
    for heading, rows in table.blocks.items():
        for row in rows:
            results = row.entrant.seeds[0].results if row.entrant else {}
            seen = {code: _seen(result, with_samples) for code, result in results.items()}
            name = f"{row.name}, {heading}" if heading else row.name
            if lines := cautions(seen):
                found.append(f"{name}: {' '.join(lines)}")
    return found


def _seen(result: Result, with_samples: bool) -> Seen:
    scores = {metric: estimate.value for metric, estimate in result.scores.items()}
    if not (with_samples and result.samples_path):
        return Seen(scores)
    outcomes = result.outcomes
    predicted, causes = Counter(outcomes.predicted), Counter(outcomes.causes)
    del predicted[INVALID], causes[""], causes["unknown"]
    return Seen(scores, Counter(outcomes.gold), predicted, causes)
