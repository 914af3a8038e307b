"""Weighted F1 of MasakhaNEWS prompts on validation rows: how the default prompt was chosen."""

import argparse
import logging
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import datasets
import lm_eval
from lm_eval.models.huggingface import HFLM
from lm_eval.tasks import TaskManager
from lm_eval.tasks._yaml_loader import load_yaml
from tabulate import tabulate

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.harness.backends.hf import Transformers
from lm_eval_africa.harness.backends.questions import ranking_questions
from lm_eval_africa.harness.backends.view import view
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting import templates
from lm_eval_africa.prompting.plan import Plan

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


def keep(replies: Any) -> None:
    for question, scores in replies:
        question.reply = scores


def theirs(lm: HFLM, args: argparse.Namespace, number: int) -> list[float]:
    """One of lm-eval's own tasks, given our rows and, to save time, our scorer."""
    configs = []
    for code in args.languages:
        rows = Plan(Catalog.including().tasks[f"masakhanews_{code}"], {"split": "validation"}).documents[: args.limit]
        folder = Path(lm_eval.__file__).parent / f"tasks/afrobench/masakhanews/prompt_{number}"
        split = datasets.Dataset.from_list(rows)
        data = datasets.DatasetDict(test=split, validation=split)
        configs.append(load_yaml(folder / f"masakhanews_{code}.yaml") | {"custom_dataset": lambda data=data, **_: data})
    engine = Transformers(lm, view(lm, chat=False), keep)

    def rank(requests: list[Any]) -> list[Any]:
        questions = ranking_questions(
            requests, {config["task"]: len(BENCHMARKS["masakhanews"].labels) for config in configs}
        )
        engine.rank(list(dict.fromkeys(questions)), fast=True)
        return [question.response(request) for question, request in zip(questions, requests, strict=True)]

    with patched(lm, loglikelihood=rank):
        results = lm_eval.simple_evaluate(model=lm, tasks=configs, task_manager=TaskManager(include_defaults=False))
    return [results["results"][config["task"]]["f1,none"] for config in configs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["built-in", "lm-eval", "default", "answer-form", "massive"])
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
        elif args.table == "lm-eval":
            found = {f"prompt_{number}": theirs(lm, args, number) for number in range(1, 6)}
        elif args.table == "default":
            found = {"default": ours(lm, args)}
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
