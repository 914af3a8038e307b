"""Whether the parsers are linear: their time on hostile answers of 1 MB over that on 100 kB."""

import time
from collections.abc import Callable

from tabulate import tabulate

from lm_eval_africa.masakhanews.answers import TopicReader
from lm_eval_africa.masakhanews.languages import TOPICS
from lm_eval_africa.massive.answers import read_annotation

TOKENS = ["six", "to", "six", "on", "friday"]
PARSERS: dict[str, Callable[[str], object]] = {
    "topic": TopicReader({topic: topic for topic in TOPICS}),
    "tags": lambda answer: read_annotation(answer, TOKENS, "tags"),
    "brackets": lambda answer: read_annotation(answer, TOKENS, "brackets"),
}
UNITS = ["a", " ", "\n", "[", "[a:", "[time : six] ", "{", "<think>", "</think>", "<|", "*", ":", "Other ", "intent "]
UNITS += ["sports health ", "Answer: sports or ", "not sports ", "alarm_set\n", "Intent: alarm_set ", "a\u0301\u0323"]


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
