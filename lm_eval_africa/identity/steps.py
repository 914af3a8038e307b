"""The training step in a checkpoint's name."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from lm_eval_africa.identity.arguments import SOURCES, VERSIONS

T = TypeVar("T")

_STEP = re.compile(r"(?<![a-z])(?:checkpoint|ckpt|step|iter(?:ation)?)s?[-_=]?(\d+)(k(?![a-z]))?", re.IGNORECASE)


class Step(NamedTuple):
    # What the checkpoints of one training run have in common.
    series: str
    number: int


def step_of(name: str, arguments: Mapping[str, Any]) -> Step | None:
    """A revision's step wins over that of a path, and both over that of the name."""
    versions, sources = ([str(arguments[key]) for key in keys if arguments.get(key)] for keys in (VERSIONS, SOURCES))
    for text in [*versions, *reversed(sources), name]:
        if found := list(_STEP.finditer(text)):
            # Such as "stage1-step1000-tokens5B", whose end changes with the step too.
            series = text[: found[-1].start()]
            if text in versions:
                series = " ".join([*sources, series])
            return Step(series.strip(" /-_"), int(found[-1][1]) * (1000 if found[-1][2] else 1))
    return None


def in_step_order(items: Iterable[T], step: Callable[[T], Step | None]) -> list[T]:
    """A series of checkpoints stands where its first one stood. All else keeps its order."""
    first_place: dict[object, int] = {}
    keyed = []
    for place, item in enumerate(items):
        found = step(item)
        keyed.append(((first_place.setdefault(found.series, place), found.number) if found else (place, 0), item))
    return [item for _, item in sorted(keyed, key=lambda pair: pair[0])]
