"""MASSIVE generation on validation rows under a chat template: how the default format and prompt were chosen."""

import argparse
import json
import logging
import time
from itertools import product
from pathlib import Path

import lm_eval
from lm_eval.models.huggingface import HFLM

MODELS = ["HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct"]
METRICS = ["intent_acc", "slot_f1", "exact_match", "invalid"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("candidates", nargs="+", metavar="FORMAT:PROMPT")
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--shots", nargs="+", type=int, default=[0, 16])
    parser.add_argument("--locales", nargs="+", default=["en-US", "af-ZA"])
    parser.add_argument("--limit", type=int, default=150)
    parser.add_argument("--cap", type=int, default=48, help="tokens for an answer; 0 for the task's own cap")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--samples", type=Path, help="a JSON Lines file to which the answers are added")
    args = parser.parse_args()
    logging.disable(logging.WARNING)

    print("model", "shots", "locale", "candidate", *METRICS, "seconds", sep=" | ")
    for model in args.models:
        lm = HFLM(model, device=args.device, dtype="bfloat16", batch_size=32)
        for shots, locale, candidate in product(args.shots, args.locales, args.candidates):
            form, _, prompt = candidate.partition(":")
            task, start = f"massive_{locale}", time.perf_counter()
            run = lm_eval.simple_evaluate(
                model=lm,
                tasks=[task],
                limit=args.limit,
                num_fewshot=shots,
                apply_chat_template=True,
                gen_kwargs={"max_gen_toks": args.cap} if args.cap else None,
                metadata={"africa": {"split": "validation", "format": form, "prompt": prompt}},
            )
            cell = [model.rpartition("/")[2], shots, locale, candidate]
            scores = [f"{100 * run['results'][task][f'{metric},none']:.1f}" for metric in METRICS]
            print(*cell, *scores, round(time.perf_counter() - start), sep=" | ", flush=True)
            if args.samples:
                with args.samples.open("a", encoding="utf-8") as file:
                    for sample in run["samples"][task]:
                        print(json.dumps({"cell": cell} | sample, default=str), file=file)


if __name__ == "__main__":
    main()
