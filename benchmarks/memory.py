"""Peak memory and the size of the samples of `lm_eval --log_samples`, with an instant model and a real tokenizer."""

import argparse
import resource
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

import lm_eval.models  # noqa: F401  (lm-eval fills its registry only while it is empty)
from lm_eval.api.model import LM
from lm_eval.api.registry import register_model
from transformers import AutoTokenizer

from lm_eval_africa.harness.runner import run_command


@register_model("instant")
class Instant(LM):
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    max_length = 8192
    generate_until = loglikelihood_rolling = None

    def __init__(self, **_: Any) -> None:
        super().__init__()

    def loglikelihood(self, requests: list[Any]) -> list[tuple[float, bool]]:
        return [(-zlib.crc32(request.args[1].encode(), request.doc_id) / 1e8 / 3, False) for request in requests]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", default="massive_all_intent")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        run_command(["--model", "instant", "--tasks", args.task, "--log_samples", "--output_path", folder])
        seconds, written = time.perf_counter() - start, sum(one.stat().st_size for one in Path(folder).rglob("*.jsonl"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{seconds:.0f} s, {peak / 1e9:.2f} GB of memory, {written / 1e9:.2f} GB of samples")


if __name__ == "__main__":
    main()
