"""Which systems may be ranked together: those that were given the same rows, in the same form."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from lm_eval_africa.catalog.tasks import Family
from lm_eval_africa.documents import digest
from lm_eval_africa.results import naming
from lm_eval_africa.results.runs import Result
from lm_eval_africa.results.systems import SystemRow

# These say what is asked and how it is scored. Any other setting is part of a system.
PROTOCOL = ("split", "input", "max_words", "labels", "gold", "version", "labels_hash")
SEEDS = ("seed", "sampling_seed")

# One system under each of its seeds.
Seeds = list[SystemRow]


@dataclass(frozen=True)
class Entrant:
    label: str
    seeds: Seeds


@dataclass(frozen=True)
class Board:
    family: Family
    # By heading. There are several where the systems were given different numbers of shots.
    blocks: dict[str, list[Entrant]]
    # What tells it from the family's other boards, and why its figures are not benchmark scores.
    marks: list[str]

    @cached_property
    def entrants(self) -> list[Entrant]:
        return [entrant for block in self.blocks.values() for entrant in block]

    @cached_property
    def systems(self) -> list[SystemRow]:
        return [system for entrant in self.entrants for system in entrant.seeds]

    @cached_property
    def languages(self) -> list[str]:
        return sorted({code for system in self.systems for code in system.results})

    @cached_property
    def averaged(self) -> list[str]:
        """The languages of the mean. Of the sets that were run, the one that fills the most cells."""
        sets = Counter(frozenset(entrant.seeds[0].results) for entrant in self.entrants)

        def cells(codes: frozenset[str]) -> tuple[int, int]:
            return len(codes) * sum(count for held, count in sets.items() if codes <= held), len(codes)

        return sorted(max(sets, key=cells))


def short_names(systems: Iterable[SystemRow]) -> dict[str, str]:
    results = [result for system in systems for result in system.row]
    chosen = {result.system_name for result in results if result.system and result.system.named}
    return naming.short_names({result.system_name for result in results}, chosen)


def settings_of_all_seeds(result: Result, apart_from: Iterable[str] = ()) -> object:
    """Equal for runs that differ only in their seeds, and in the settings `apart_from`."""
    left_out = {*apart_from, *SEEDS}
    return tuple(item for item in result.shared_settings.items() if item[0] not in left_out)


def boards(family: Family, systems: Sequence[SystemRow]) -> list[Board]:
    """Benchmark scores come first."""
    groups: list[list[SystemRow]] = []
    for system in systems:
        group = next((group for group in groups if all(_is_comparable(system, other) for other in group)), None)
        if group is None:
            groups.append([system])
        else:
            group.append(system)
    groups.sort(key=lambda group: len(_shared_marks(group)))
    # The split has a mark of its own.
    real = [group[0] for group in groups if not group[0].first.is_sample] or [group[0] for group in groups]
    varied = [name for name in PROTOCOL[1:] if len({_setting(system, name) for system in real}) > 1]
    names = short_names(systems)
    marks = [_marks(group) + [f"{name} {_setting(group[0], name)}" for name in varied] for group in groups]
    found = []
    for group, own in zip(groups, marks, strict=True):
        other_rows = [f"rows #{_rows_digest(group[0])}"] if marks.count(own) > 1 else []
        found.append(Board(family, _blocks(group, names), own + other_rows))
    return found


def _rows_digest(system: SystemRow) -> str:
    return digest([[result.settings.get(name) for name in ("data", "rows", *PROTOCOL)] for result in system.row])[:6]


def _setting(system: SystemRow, name: str) -> str:
    return system.first.shared_settings.get(name, "none")


def _is_comparable(one: SystemRow, other: SystemRow) -> bool:
    def kind(system: SystemRow) -> object:
        return system.first.is_sample, system.first.is_partial, "other data" in system.marks

    both = [(result, other.results[code]) for code, result in one.results.items() if code in other.results]
    return (
        kind(one) == kind(other)
        and all(_setting(one, name) == _setting(other, name) for name in PROTOCOL)
        and all(a.settings.get(name) == b.settings.get(name) for a, b in both for name in ("data", "rows", *PROTOCOL))
    )


def _shared_marks(group: Sequence[SystemRow]) -> list[str]:
    return [mark for mark in group[0].marks if all(mark in system.marks for system in group)]


def _marks(group: Sequence[SystemRow]) -> list[str]:
    marks = _shared_marks(group)
    if group[0].first.is_partial:
        rows = sorted({result.rows for system in group for result in system.row})
        marks.append(f"{rows[0]:,} rows" if len(rows) == 1 else f"{rows[0]:,} to {rows[-1]:,} rows")
    return marks


def _blocks(systems: Sequence[SystemRow], names: dict[str, str]) -> dict[str, list[Entrant]]:
    entrants = _by_seeds(systems)
    by_shots: dict[tuple[bool, int, bool], list[int]] = defaultdict(list)
    for place, (first, *_) in enumerate(entrants):
        settings = first.first.shared_values
        by_shots[not first.first.is_prompted, settings["num_fewshot"], settings.get("sampler") == "paper"].append(place)
    is_split = sum(not is_unprompted for is_unprompted, _, _ in by_shots) > 1
    # The shots stand in a heading or in the caption, unless prompted systems are ranked with others.
    unsaid = [*SEEDS, "shots"] if is_split or len(by_shots) == 1 else SEEDS
    rows = [seeds[0].row for seeds in entrants]
    labels = naming.described(rows, names, unsaid)

    def block(places: Sequence[int]) -> list[Entrant]:
        seeded = naming.with_suffixes(
            [labels[place] for place in places], [entrants[place] for place in places], [_seeds]
        )
        distinct = naming.told_apart(seeded, [rows[place] for place in places])
        return [Entrant(label, entrants[place]) for label, place in zip(distinct, places, strict=True)]

    if not is_split:
        return {"": block(range(len(entrants)))}
    headings: dict[str, list[int]] = defaultdict(list)
    for (is_unprompted, _, _), places in sorted(by_shots.items()):
        heading = "No prompt" if is_unprompted else naming.shots(result for place in places for result in rows[place])
        headings[heading] += places
    return {heading: block(places) for heading, places in headings.items()}


def _seeds(entrant: Seeds) -> str:
    """Seeds that were run on other languages are other rows."""
    seeds = (system.first.shared_settings.get(name) for system in entrant for name in SEEDS)
    numbers = list(dict.fromkeys(filter(None, seeds)))
    return f", seed {'/'.join(numbers)}" if numbers else ""


def _by_seeds(systems: Sequence[SystemRow]) -> list[Seeds]:
    """Two runs under one seed stay apart: something else has made them differ."""
    entrants: dict[object, Seeds] = defaultdict(list)
    repeats: Counter[object] = Counter()
    for system in systems:
        first = system.first
        key = first.identity, first.given_name, settings_of_all_seeds(first), frozenset(system.results)
        seeds = tuple(first.shared_settings.get(name) for name in SEEDS)
        entrants[key, repeats[key, seeds]].append(system)
        repeats[key, seeds] += 1
    return list(entrants.values())
