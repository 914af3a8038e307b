"""Our speed over lm-eval's own path on the same prompts, measured side by side.

Our side is timed over the whole evaluation. lm-eval's side is timed over its model calls alone, on fewer
documents, at each of a few batch sizes, and its best is scaled up by the prompts' tokens.
"""

import argparse
import logging
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from lm_eval.api.registry import get_model
from measuring import counting, evaluate, measured
from tabulate import tabulate

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting import templates
from lm_eval_africa.prompting.tokenizing import common_length

CUT = {"max_words": 120}
# Or one reply that runs on would decide the time.
CAP = {"max_gen_toks": 96}
# Stands for the default prompt without its prefilled cue, so that topics lose their leading space.
UNFILLED = "unfilled"


@dataclass(frozen=True)
class Work:
    task: str = "masakhanews_swa"
    options: dict[str, Any] = field(default_factory=lambda: CUT)
    shots: int = 0
    chat: bool = False
    documents: int = 40
    # For lm-eval's side: batch sizes, each with the documents that fill it.
    trials: tuple[tuple[int, int], ...] = ((1, 2), (4, 4))
    encoder_decoder: bool = False
    generation: dict[str, Any] | None = None
    # Ours, on transformers.
    batch_size: int | str = "auto"


# The rows that give lm-eval as many documents as us are not scaled.
TABLE = {
    "vllm no options": Work("masakhanews_yor", {}, documents=2, trials=((0, 2),)),
    "vllm zero-shot": Work(documents=16, trials=((0, 2),)),
    "vllm 7 shots": Work(shots=7, documents=24, trials=((0, 1),)),
    "vllm intent": Work("massive_sw-KE_intent", {}, documents=4, trials=((0, 1),)),
    "hf no options": Work("masakhanews_yor", {}, documents=6, trials=((1, 6),), batch_size=1),
    "hf zero-shot, chat, no prefill": Work(options=CUT | {"prompt": UNFILLED}, chat=True, trials=((1, 1), (7, 1))),
    "hf zero-shot, plain": Work(documents=16, trials=((1, 16),)),
    "hf 7 shots": Work(shots=7, documents=24, trials=((1, 2),)),
    "hf paper, 5 per label": Work(options=CUT | {"sampler": "paper"}, shots=5, trials=((1, 1),)),
    "hf 3 nearest shots": Work(options=CUT | {"sampler": "nearest"}, shots=3, documents=8, trials=((1, 2),)),
    "hf encoder-decoder": Work(trials=((1, 2), (14, 4)), encoder_decoder=True),
    "hf intent": Work("massive_sw-KE_intent", {}, documents=80, trials=((4, 1),)),
    "hf slots, zero-shot": Work("massive_sw-KE", {}, chat=True, documents=32, trials=((8, 32),), generation=CAP),
    "hf _gen, chat": Work("masakhanews_swa_gen", chat=True, documents=8, trials=((1, 8), (8, 8)), generation=CAP),
}


def run(lm: Any, work: Work, documents: int, fast: bool) -> list[dict[str, Any]]:
    arguments = {"limit": documents, "num_fewshot": work.shots, "apply_chat_template": work.chat}
    return evaluate(lm, work.task, work.options | {"fast": fast}, gen_kwargs=work.generation, **arguments)


def least_tokens(lm: Any, samples: list[dict[str, Any]]) -> int:
    """The size of the tree of all that must be read: what a method that does not prune has to compute."""

    def tree(sequences: list[list[int]]) -> int:
        ordered = sorted(sequences)
        return sum(len(one) - common_length(one, before) for one, before in zip(ordered, [[], *ordered], strict=False))

    contexts = [sample["arguments"][0][0] for sample in samples]
    if not isinstance(samples[0]["arguments"][0][1], str):
        written = sum(len(lm.tok_encode(sample["resps"][0][0])) for sample in samples)
        return tree(list(map(lm.tok_encode, contexts))) + written
    labels = tree([lm._encode_pair(*pair)[1][:-1] for pair in samples[0]["arguments"]]) * len(samples)
    prompts = [lm.tok_encode(context.rstrip()) for context in contexts]
    return labels + (tree(prompts) if lm.backend == "causal" else sum(map(len, prompts)) + len(samples))


def timed(call: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def timing(*args: Any) -> Any:
        start = time.perf_counter()
        answer = call(*args)
        seconds.append(time.perf_counter() - start)
        return answer

    return timing


def compare(lm: Any, name: str, work: Work, device: str, scale: int) -> list[Any]:
    counts: list[int] = []
    with counting(lm, counts), patched(lm, batch_size_per_gpu=work.batch_size), measured(device) as ours:
        samples = run(lm, work, work.documents * scale, fast=True)
    prompts = [lm.tok_encode(sample["arguments"][0][0]) for sample in samples]
    trials = []
    for size, documents in work.trials:
        seconds: list[float] = []
        calls = {kind: timed(getattr(lm, kind), seconds) for kind in ("loglikelihood", "generate_until")}
        batch = {"batch_size_per_gpu": size * scale} if size else {"batch_size": "auto"}
        with counting(lm, []), patched(lm, **calls, **batch), measured(device) as theirs:
            slow = run(lm, work, documents * scale, fast=False)
        same = all(one["prediction"] == other["prediction"] for one, other in zip(slow, samples, strict=False))
        share = sum(map(len, prompts[: len(slow)])) / sum(map(len, prompts))
        trials.append((sum(seconds) / share, size * scale or "auto", theirs["MiB"], same))
    best, size, memory, _ = min(trials, key=lambda trial: trial[0])
    each = [seconds / len(samples) for seconds in (best, ours["seconds"])]
    tokens = sum(counts) / least_tokens(lm, samples)
    memories = f"{memory:.0f} / {ours['MiB']:.0f}" if name.startswith("hf") else ""
    if name in ("hf no options", "hf zero-shot, plain"):
        with torch.no_grad(), measured(device) as bare:
            for prompt in prompts:
                lm.model(torch.tensor([prompt], device=lm.device), logits_to_keep=1).logits.cpu()
        name += f" ({ours['seconds'] / bare['seconds']:.2f} of a bare forward pass)"
    return [name, size, *each, f"{each[0] / each[1]:.1f}×", tokens, memories, all(trial[3] for trial in trials)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"beginnings of row names (default: all), from: {list(TABLE)}")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--encoder-decoder", default="google/flan-t5-small")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--vllm-args", default="max_model_len=8192,enforce_eager=True,block_size=32")
    parser.add_argument("--scale", type=int, default=1, help="multiplies documents and batch sizes; try 8 on a GPU")
    args = parser.parse_args()
    logging.disable(logging.WARNING)

    rows, loaded, lm = [], None, None
    chosen = {name: work for name, work in TABLE.items() if name.startswith(tuple(args.rows or [""]))}
    with tempfile.TemporaryDirectory() as folder:
        unfilled = Path(folder, "unfilled.jinja")
        source = templates.load("default", Catalog.including().families["masakhanews"]).source
        unfilled.write_text(source + "{% set prefill = false %}")
        # vLLM last: it keeps its memory.
        for name, work in sorted(chosen.items(), key=lambda row: (row[0].split()[0], row[1].encoder_decoder)):
            wanted = name.split()[0], args.encoder_decoder if work.encoder_decoder else args.model
            if wanted != loaded:
                lm = None
                more = args.vllm_args if wanted[0] == "vllm" else f"device={args.device},batch_size=auto"
                lm = get_model(wanted[0]).create_from_arg_string(f"pretrained={wanted[1]},dtype={args.dtype},{more}")
                run(lm, Work("masakhanews_sample"), 2, fast=True)
                loaded = wanted
            if work.options.get("prompt") == UNFILLED:
                work.options["prompt"] = str(unfilled)
            rows.append(compare(lm, name, work, args.device, args.scale))
            print(rows[-1], file=sys.stderr)
    header = [
        "work",
        "their batch",
        "theirs, s/doc",
        "ours, s/doc",
        "speed",
        "tokens / whole tree",
        "MiB, theirs / ours",
    ]
    print(tabulate(rows, [*header, "same answers"], "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
