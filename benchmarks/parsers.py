"""Whether the parsers are linear: their time on hostile answers of 1 MB over that on 100 kB."""

import time
from collections.abc import Callable
from functools import partial

from tabulate import tabulate

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.slots.reader import SlotReader

NEWS, MASSIVE = (Catalog.including().benchmarks[name] for name in ("masakhanews", "massive"))
INTENTS = {one.name: one.name for one in MASSIVE.labels}
TEXT = "six to six on friday"
PARSERS: dict[str, Callable[[str], object]] = {
    "label": LabelReader({one.name: one.name for one in NEWS.labels}, NEWS.labels),
    "slots": partial(SlotReader(INTENTS, MASSIVE.labels, MASSIVE.slots, "spans"), tokens=TEXT.split()),
}
UNITS = ["a", " ", "\n", "[", "[a:", "[time : six] ", "{", "<think>", "</think>", "<|", "*", ":", "Other ", "intent "]
UNITS += ["sports health ", "Answer: sports or ", "not sports ", "alarm_set\n", "Intent: alarm_set ", "a\u0301\u0323"]
UNITS += [
    "- six: time\n",
    "[time : six]\n",
    "six/time ",
    "time: six, ",
    "| a ",
    " (",
    "wait sports. ",
    "### sports\n",
    "[a:[b]",
]


def seconds(parse: Callable[[str], object], unit: str, size: int) -> float:
    answer = f"x {unit * (size // len(unit))} x"
    start = time.perf_counter()
    parse(answer)
    return time.perf_counter() - start


def main() -> None:
    rows = []
    for name, parse in PARSERS.items():
        large, unit = max((seconds(parse, unit, 10**6), unit) for unit in UNITS)
        rows.append([name, repr(unit), large, large / seconds(parse, unit, 10**5)])
    print(tabulate(rows, ["parser", "slowest input", "seconds for 1 MB", "over 100 kB"], "pipe", floatfmt=".1f"))


if __name__ == "__main__":
    main()
