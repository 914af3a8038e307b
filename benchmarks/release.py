"""This checkout against a released commit, each in a process of its own and on the same documents."""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate

ROOT = Path(__file__).parents[1]
# Both versions give these the same prompts.
INTENTS, SLOTS = {"prompt": "example"}, {"prompt": "example", "format": "brackets"}


class Work(NamedTuple):
    task: str
    options: dict[str, Any]
    shots: int
    documents: int


TABLE = {
    "hf intents, 16 shots, en-US": Work("massive_en-US_intent", INTENTS, 16, 80),
    "hf intents, 16 shots, sw-KE": Work("massive_sw-KE_intent", INTENTS, 16, 80),
    "hf intents, zero-shot, sw-KE": Work("massive_sw-KE_intent", INTENTS, 0, 60),
    "hf intents, zero-shot, sw-KE, each version's default prompt": Work("massive_sw-KE_intent", {}, 0, 60),
    "hf slots, 16 shots": Work("massive_en-US", SLOTS, 16, 48),
    "hf slots, 16 shots, constrain": Work("massive_en-US", SLOTS | {"constrain": True}, 16, 48),
    "vllm intents, 16 shots, en-US": Work("massive_en-US_intent", INTENTS, 16, 8),
    "vllm intents, 16 shots, sw-KE": Work("massive_sw-KE_intent", INTENTS, 16, 8),
    "vllm intents, zero-shot, sw-KE": Work("massive_sw-KE_intent", INTENTS, 0, 6),
}


def measure(names: list[str], args: argparse.Namespace) -> None:
    """Prints a line of JSON for each row. All rows are of one engine."""
    from lm_eval.api.registry import get_model
    from measuring import counting, evaluate, measured

    logging.disable(logging.WARNING)
    engine = names[0].split()[0]
    more = args.vllm_args if engine == "vllm" else f"device={args.device},batch_size=auto"
    lm = get_model(engine).create_from_arg_string(f"pretrained={args.model},dtype={args.dtype},{more}")
    evaluate(lm, "masakhanews_sample", {}, limit=2)
    for name in names:
        work, counts = TABLE[name], list[int]()
        # A cap of our own, since the versions' differ.
        arguments = {
            "num_fewshot": work.shots,
            "limit": work.documents * args.scale,
            "gen_kwargs": {"max_gen_toks": 64},
        }
        with counting(lm, counts), measured(args.device) as found:
            samples = evaluate(lm, work.task, work.options, **arguments)
        answers = [row["prediction"] if "intent" in work.task else row["resps"][0][0] for row in samples]
        print("measured", json.dumps(found | {"tokens": sum(counts), "answers": answers}), flush=True)


def in_a_process(code: Path, names: list[str]) -> list[dict[str, Any]]:
    words = [sys.executable, __file__, *sys.argv[1:], "--measure", *names]
    lines = subprocess.check_output(words, env=os.environ | {"PYTHONPATH": str(code)}, text=True).splitlines()
    return [json.loads(line.removeprefix("measured")) for line in lines if line.startswith("measured")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"beginnings of row names (default: all), from: {list(TABLE)}")
    parser.add_argument("--commit", default="7077b84")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--vllm-args", default="max_model_len=2048,enforce_eager=True,block_size=32")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the documents")
    parser.add_argument("--measure", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        measure(args.measure, args)
        return

    chosen = [name for name in TABLE if name.startswith(tuple(args.rows or [""]))]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", args.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for names in filter(None, ([name for name in chosen if name.startswith(one)] for one in ("hf", "vllm"))):
            for name, old, new in zip(names, in_a_process(Path(folder), names), in_a_process(ROOT, names), strict=True):
                count = len(new["answers"])
                same = sum(map(str.__eq__, old["answers"], new["answers"]))
                each = [side[key] / count for key in ("seconds", "tokens") for side in (old, new)]
                rows.append([name, *each, f"{old['seconds'] / new['seconds']:.1f}×", f"{same} of {count}"])
    header = ["work", "release, s/doc", "now, s/doc", "release, tokens/doc", "now, tokens/doc", "speed", "same answers"]
    print(tabulate(rows, header, "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
