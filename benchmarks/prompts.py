"""Weighted F1 of MasakhaNEWS prompts on validation rows: how the default prompt was chosen."""

import argparse
import logging
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import lm_eval
from lm_eval.models.huggingface import HFLM
from tabulate import tabulate

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.prompting import templates

BENCHMARKS = Catalog.including().benchmarks
MODELS = ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"]


def ours(
    lm: HFLM, args: argparse.Namespace, family: str = "masakhanews", chat: bool = False, **options: Any
) -> list[float]:
    found = Catalog.including().families[family]
    names = [found.task(code) for code in (args.languages if family == "masakhanews" else args.locales)]
    results = lm_eval.simple_evaluate(
        model=lm,
        tasks=names,
        limit=args.limit,
        apply_chat_template=chat,
        metadata={"africa": {"split": "validation", **options}},
    )["results"]
    return [results[name][f"{found.primary},none"] for name in names]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["built-in", "answer-form", "massive"])
    parser.add_argument("--languages", nargs="+", default=["lin", "lug", "pcm", "swa"])
    parser.add_argument("--locales", nargs="+", default=["af-ZA", "en-US"])
    parser.add_argument("--limit", type=int, default=50)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    logging.disable(logging.WARNING)

    rows: dict[str, list[float]] = {}
    for name in args.models:
        lm = HFLM(name, device=args.device, dtype="float32", batch_size=4)
        found: dict[str, list[float]] = {}
        if args.table == "built-in":
            found = {
                prompt: ours(lm, args, prompt=prompt, max_words=40)
                for prompt in templates.built_in(BENCHMARKS["masakhanews"])
            }
        elif args.table == "massive":
            # With a window that every prompt fits.
            lm._max_length = 1024
            listing = [
                prompt for prompt in templates.built_in(BENCHMARKS["massive"]) if prompt not in ("bare", "question")
            ]
            found = {prompt: ours(lm, args, "massive_intent", prompt=prompt) for prompt in listing}
        elif lm.tokenizer.chat_template:
            source = templates.load("default", Catalog.including().families["masakhanews"]).source
            for prefill in "true", "false":
                for capitalize in "true", "false":
                    with tempfile.TemporaryDirectory() as folder:
                        path = Path(folder, "form.jinja")
                        path.write_text(f"{source}{{% set prefill, capitalize = {prefill}, {capitalize} %}}")
                        scores = ours(lm, args, chat=True, prompt=str(path), max_words=40)
                    found[f"prefill {prefill}, capitalize {capitalize}"] = scores
        for prompt, scores in found.items():
            rows.setdefault(prompt, []).extend(scores)
    table = [[prompt, *(100 * score for score in scores), 100 * mean(scores)] for prompt, scores in rows.items()]
    codes = args.locales if args.table == "massive" else args.languages
    print("Models, from left to right:", ", ".join(args.models))
    print(tabulate(table, ["prompt", *codes * ((len(table[0]) - 2) // len(codes)), "mean"], "pipe", floatfmt=".1f"))


if __name__ == "__main__":
    main()
