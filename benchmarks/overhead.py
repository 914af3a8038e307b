"""The Python round the model: MASSIVE with an instant model and a real tokenizer, against a plain YAML task.

"kept" is "ours" with an output folder, and so with the answer store.
"""

import argparse
import json
import logging
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from tabulate import tabulate


def measure(side: str, group: str) -> dict[str, float]:
    import datasets
    import lm_eval
    import numpy
    from lm_eval import evaluator
    from lm_eval.api.model import LM
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.tasks import TaskManager
    from transformers import AutoTokenizer

    from lm_eval_africa.catalog.names import Catalog
    from lm_eval_africa.harness.patching import patched
    from lm_eval_africa.prompting.plan import plans_for

    class Instant(LM):
        tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
        max_length = 8192
        loglikelihood = loglikelihood_rolling = None

        def __init__(self) -> None:
            super().__init__()
            # Answers are kept only for a model that can be told from another.
            self.weights = numpy.zeros(8)

        def generate_until(self, requests: list[Any]) -> list[str]:
            return [f"{request.doc['tags']} {request.doc['intent']}" for request in requests]

    logging.disable(logging.WARNING)
    tasks: list[Any] = [group]
    if side == "plain":
        tasks = []
        for plan in plans_for(Catalog.including().expand([group]), {}):
            row = plan.documents[0]
            instruction = plan.template.render(plan.shape.variables(row, *plan.shape.parts(row))).instruction
            data = datasets.DatasetDict(test=datasets.Dataset.from_list(plan.documents))
            tasks.append(
                {
                    "task": f"plain_{plan.spec.language}",
                    "custom_dataset": lambda data=data, **_: data,
                    "test_split": "test",
                    "doc_to_text": instruction + "\n\nAnnotate: {{tokens}}\nAnswer:",
                    "doc_to_target": "{{tags}} {{intent}}",
                    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
                }
            )
    with patched(evaluator, add_env_info=lambda _: None), tempfile.TemporaryDirectory() as folder:
        tracker = EvaluationTracker(output_path=folder if side == "kept" else None)
        start = time.perf_counter()
        manager = TaskManager(include_defaults=False)
        lm_eval.simple_evaluate(model=Instant(), tasks=tasks, task_manager=manager, evaluation_tracker=tracker)
        seconds, rows = time.perf_counter() - start, 2974 * len(Catalog.including().expand([group]))
        assert bool(list(Path(folder).iterdir())) == (side == "kept")
    return {
        "rows": rows,
        "ms": 1000 * seconds / rows,
        "GiB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.one:
        print(json.dumps(measure(*args.one)))
        return
    # A process for each, so that peak memory is its own. The plain task's time is linear, so three locales do.
    runs = [("plain", "massive_africa")]
    runs += [(side, group) for group in ("massive_sw-KE", "massive_africa", "massive_all") for side in ("ours", "kept")]
    trials = defaultdict(list)
    for run in runs * 3:
        trials[run].append(json.loads(subprocess.check_output([sys.executable, __file__, "--one", *run])))
    best = {run: min(found, key=lambda one: one["ms"]) for run, found in trials.items()}
    rows = []
    for (side, group), one in best.items():
        ratios = [one["ms"] / best[other]["ms"] for other in (runs[0], ("ours", group))]
        rows.append([side, group, one["rows"], one["ms"], *ratios, one["GiB"]])
    header = ["task", "locales", "rows", "ms a row, best of 3", "over plain", "over ours", "peak GiB"]
    print(tabulate(rows, header, "pipe", floatfmt=".3f"))


if __name__ == "__main__":
    main()
