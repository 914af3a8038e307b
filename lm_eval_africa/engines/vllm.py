"""vLLM: a one-token request for each node of the tree. The prefix cache shares the rest."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from vllm import SamplingParams

from lm_eval_africa.engines.tree import Job, Score

# What is handed over in one call: far more than an engine holds, and a bound on our memory.
TOKENS_PER_CALL, DOCUMENTS_PER_CALL = 8_000_000, 8192

# Takes vLLM's outputs as they finish, each with the place of its prompt.
Receive = Callable[[list[tuple[int, Any]]], None]
Generate = Callable[[list[list[int]], list[SamplingParams], Receive], object]
# Takes label scores as they are finished, each with the number of its job.
Report = Callable[[list[tuple[int, list[Score]]]], None]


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


def tree_is_cheaper(job: Job, block: int) -> bool:
    """Than lm-eval's request for each label. Each node's request computes again what lies past the last whole block."""
    context, tree = len(job[0]), job[1]
    uncached = (context - 1) % block + 1
    by_tree = context - uncached + sum(uncached + len(path) for path in tree.paths)
    return by_tree <= sum(context + len(route) for route in tree.routes)


def score(generate: Generate, jobs: Sequence[Job], replicas: int, report: Report) -> None:
    """With several replicas there is one call, since each call builds the engines anew."""
    batch: dict[int, Job] = {}
    tokens = 0
    for number, (context, tree) in enumerate(jobs):
        batch[number] = context, tree
        tokens += len(context) * len(tree.paths)
        if replicas == 1 and (tokens >= TOKENS_PER_CALL or len(batch) >= DOCUMENTS_PER_CALL):
            _score(generate, batch, replicas, report)
            batch, tokens = {}, 0
    if batch:
        _score(generate, batch, replicas, report)


def _score(generate: Generate, jobs: dict[int, Job], replicas: int, report: Report) -> None:
    numbers = list(jobs)
    trees = {job: tree for job, (_, tree) in jobs.items()}
    contexts = {job: context.ids() for job, (context, _) in jobs.items()}
    # lm-eval deals requests out in turn. This order keeps each document, and so its cache, on one replica.
    hands = [
        [(job, node) for job in numbers[replica::replicas] for node in range(len(trees[job].paths))]
        for replica in range(replicas)
    ]
    dealt = [entry for turn in zip_longest(*hands) for entry in turn]
    prompts, asked = [], []
    for entry in dealt:
        job, node = entry or (numbers[0], 0)
        prompts.append([*contexts[job], *trees[job].paths[node]] if entry else contexts[job][:1])
        asked.append(trees[job].children[node])
    parameters = {
        children: SamplingParams(max_tokens=1, temperature=0, detokenize=False, logprob_token_ids=list(children))
        for children in set(asked)
    }
    # By job and node, until the job has them all.
    edges: dict[int, dict[int, list[Score]]] = defaultdict(dict)

    def receive(outputs: list[tuple[int, Any]]) -> None:
        finished = []
        for place, output in outputs:
            entry = dealt[place]
            if entry is None:
                continue
            job, node = entry
            step = output.outputs[0]
            edges[job][node] = [(step.logprobs[0][token].logprob, token == step.token_ids[0]) for token in asked[place]]
            if len(edges[job]) == len(trees[job].paths):
                by_node = edges.pop(job)
                finished.append((job, trees[job].scores([edge for node in sorted(by_node) for edge in by_node[node]])))
        report(finished)

    generate(prompts, [parameters[children] for children in asked], receive)
