"""The primary metric of tasks on validation rows under a chat template: how the shapes' prompts were checked."""

import argparse
import logging
from statistics import mean

import lm_eval
from lm_eval.models.huggingface import HFLM

from lm_eval_africa.catalog.names import Catalog


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--prompts", nargs="+", required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--shots", type=int, default=0)
    parser.add_argument("--limit", type=int, default=96)
    parser.add_argument("--cap", type=int, default=48, help="tokens for a written answer")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    logging.disable(logging.WARNING)

    specs = Catalog.including().expand(args.tasks)
    lm = HFLM(args.model, device=args.device, dtype="bfloat16", batch_size=32)
    print("prompt", *(spec.name for spec in specs), "mean", sep=" | ")
    for prompt in args.prompts:
        results = lm_eval.simple_evaluate(
            model=lm,
            tasks=args.tasks,
            limit=args.limit,
            num_fewshot=args.shots,
            apply_chat_template=True,
            gen_kwargs={"max_gen_toks": args.cap},
            metadata={"africa": {"split": "validation", "prompt": prompt}},
        )["results"]
        scores = [100 * results[spec.name][f"{spec.family.primary},none"] for spec in specs]
        print(prompt, *(f"{score:.1f}" for score in [*scores, mean(scores)]), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
