"""vLLM: a one-token request for each node of the tree. The prefix cache shares the rest."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from vllm import SamplingParams

from lm_eval_africa.engines.tree import Job, Score

# Prompt tokens handed over in one call: far more than an engine holds, and a bound on our memory.
TOKENS_PER_CALL = 8_000_000

Generate = Callable[[list[list[int]], list[SamplingParams]], list[Any]]


def obstacle(engine_arguments: dict[str, Any], prefix_caching: bool) -> str | None:
    """Why this engine cannot take the fast path, if it cannot."""
    if "logprob_token_ids" not in SamplingParams.__struct_fields__:
        return "this version of vLLM has no logprob_token_ids"
    if not prefix_caching:
        return "its prefix cache is off"
    if engine_arguments.get("logprobs_mode", "raw_logprobs") != "raw_logprobs":
        return "its logprobs_mode is not raw_logprobs"
    if any(engine_arguments.get(name) for name in ("speculative_config", "spec_method", "spec_model")):
        return "it decodes speculatively"
    return None


def score(generate: Generate, jobs: Sequence[Job], replicas: int, jobs_per_call: int) -> Iterator[list[Score]]:
    """Each job's label scores, in order.

    With several replicas there is one call, since each call builds the engines anew.
    """
    batch: list[Job] = []
    tokens = 0
    for context, tree in jobs:
        batch.append((context, tree))
        tokens += len(context) * len(tree.paths)
        if replicas == 1 and (tokens >= TOKENS_PER_CALL or len(batch) >= jobs_per_call):
            yield from _score(generate, batch, replicas)
            batch, tokens = [], 0
    if batch:
        yield from _score(generate, batch, replicas)


def _score(generate: Generate, jobs: Sequence[Job], replicas: int) -> Iterator[list[Score]]:
    # lm-eval deals requests out in turn. This order keeps each document, and so its cache, on one replica.
    hands = [
        [(job, node) for job in range(replica, len(jobs), replicas) for node in range(len(jobs[job][1].paths))]
        for replica in range(replicas)
    ]
    dealt = [entry for turn in zip_longest(*hands) for entry in turn]
    contexts = [context.ids() for context, _ in jobs]
    prompts, asked = [], []
    for entry in dealt:
        job, node = entry or (0, 0)
        tree = jobs[job][1]
        prompts.append([*contexts[job], *tree.paths[node]] if entry else contexts[0][:1])
        asked.append(tree.children[node])
    parameters = {
        children: SamplingParams(max_tokens=1, temperature=0, detokenize=False, logprob_token_ids=list(children))
        for children in set(asked)
    }
    outputs = dict(zip(dealt, generate(prompts, [parameters[children] for children in asked]), strict=True))
    for job, (_, tree) in enumerate(jobs):
        edges = []
        for node, children in enumerate(tree.children):
            step = outputs[job, node].outputs[0]
            edges += [(step.logprobs[0][token].logprob, token == step.token_ids[0]) for token in children]
        yield tree.scores(edges)
