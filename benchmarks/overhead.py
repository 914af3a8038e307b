"""The Python round the model: MASSIVE with an instant model and a real tokenizer, against a plain YAML task."""

import argparse
import json
import logging
import resource
import subprocess
import sys
import time
from typing import Any

from tabulate import tabulate


def measure(side: str, group: str) -> dict[str, float]:
    import datasets
    import lm_eval
    from lm_eval import evaluator
    from lm_eval.api.model import LM
    from lm_eval.tasks import TaskManager
    from transformers import AutoTokenizer

    from lm_eval_africa.harness.patching import patched
    from lm_eval_africa.prompting import catalog
    from lm_eval_africa.prompting.plan import plans_for

    class Instant(LM):
        tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
        max_length = 8192
        loglikelihood = loglikelihood_rolling = None

        def generate_until(self, requests: list[Any]) -> list[str]:
            return [f"{request.doc['tags']} {request.doc['intent']}" for request in requests]

    logging.disable(logging.WARNING)
    tasks: list[Any] = [group]
    if side == "plain":
        tasks = []
        for plan in plans_for([group], {}):
            row = plan.documents[0]
            instruction = plan.template.render(plan.task.variables(row, *plan.task.parts(row))).instruction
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
    start = time.perf_counter()
    with patched(evaluator, add_env_info=lambda _: None):
        lm_eval.simple_evaluate(model=Instant(), tasks=tasks, task_manager=TaskManager(include_defaults=False))
    seconds, rows = time.perf_counter() - start, 2974 * len(catalog.expand([group]))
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
    runs = [("plain", "massive_africa"), ("ours", "massive_sw-KE"), ("ours", "massive_africa"), ("ours", "massive_all")]
    found = [json.loads(subprocess.check_output([sys.executable, __file__, "--one", *run])) for run in runs]
    rows = [
        [*run, one["rows"], one["ms"], one["ms"] / found[0]["ms"], one["GiB"]]
        for run, one in zip(runs, found, strict=True)
    ]
    print(tabulate(rows, ["task", "locales", "rows", "ms a row", "over plain", "peak GiB"], "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
