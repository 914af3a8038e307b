"""Seconds and peak memory of `report` on many runs of a model that makes seeded mistakes."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any


def write_runs(folder: Path, task: str, count: int) -> None:
    from lm_eval.api.model import LM

    from lm_eval_africa.catalog.names import Catalog
    from lm_eval_africa.harness.runner import Runner
    from lm_eval_africa.shapes.choosing import shape_of

    shapes = {spec.name: shape_of(spec) for spec in Catalog.including().expand([task])}

    class Erring(LM):
        loglikelihood = loglikelihood_rolling = None

        def __init__(self, number: int) -> None:
            super().__init__()
            self.number = number

        def generate_until(self, requests: list[Any]) -> list[str]:
            chance = random.Random(self.number)
            answers = [shapes[request.task_name].answer(request.doc) for request in requests]
            skill = 0.85 - 0.5 * self.number / count
            return [
                one if chance.random() < skill else chance.choice([chance.choice(answers)] * 9 + ["Hm."])
                for one in answers
            ]

    for number in range(count):
        if not (folder / str(number)).exists():
            settings = {"model": "erring", "model_args": {"model": f"lab/model-{number}"}, "tasks": [task]}
            Runner(settings, Erring(number)).evaluate({}).save(folder / str(number))


def measure(words: list[str]) -> tuple[float, float]:
    """Seconds, and the GB of its largest process."""
    start = time.perf_counter()
    command = [str(Path(sys.executable).with_name("lm-eval-africa")), *words]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the runs, which are kept")
    parser.add_argument("--task", default="masakhanews_all_gen")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--only_write", action="store_true")
    args = parser.parse_args()
    if args.only_write:
        write_runs(args.folder, args.task, args.runs)
        sys.exit()
    # In a process of its own, since a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, *sys.argv, "--only_write"], check=True)
    runs = [str(args.folder / str(number)) for number in range(args.runs)]
    start = time.perf_counter()
    size = sum(len(path.read_bytes()) for run in runs for path in Path(run).rglob("*.json*"))
    reading = time.perf_counter() - start
    print(f"Reading their {size / 1e9:.1f} GB takes {reading:.1f} s.")
    print(f"compare of two: {measure(['compare', *runs[:2]])[0]:.1f} s")
    with tempfile.TemporaryDirectory() as out:
        for form in ("", "csv", "tex", "pdf", "html"):
            seconds, memory = measure(["report", *runs, *(["-o", f"{out}/report.{form}"] if form else [])])
            print(
                f"{form or 'terminal':9}{seconds:5.1f} s  {seconds / reading:5.1f} times the reading  {memory:.2f} GB"
            )
