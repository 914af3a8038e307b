"""vLLM: a request for each node of the tree that must be scored. The prefix cache shares the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Any, TypeVar

from vllm import SamplingParams

from lm_eval_africa.engines.search import Job, Report, Search
from lm_eval_africa.engines.tree import LabelTree

T = TypeVar("T")

# What is handed over in one call: far more than an engine holds, and a bound on our memory.
TOKENS_PER_CALL, DOCUMENTS_PER_CALL = 8_000_000, 8192
# The same for several replicas, whose engines each call builds anew.
TOKENS_PER_SHARED_CALL = 64_000_000
# The documents that are pruned together must stay in the prefix cache from round to round.
_TOKENS_CACHED, _TOKENS_OF_A_SEARCH = 32_768, 64
# vLLM's limit on logprob_token_ids.
_MOST_IDS = 128

# Takes vLLM's outputs as they finish, each with the place of its prompt.
Receive = Callable[[list[tuple[int, Any]]], None]
Generate = Callable[[list[list[int]], list[SamplingParams], Receive], object]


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
    context, tree = len(job.context), job.tree
    if max(map(len, tree.children)) > _MOST_IDS:
        return False
    uncached = (context - 1) % block + 1
    by_tree = context - uncached + uncached * len(tree.paths) + sum(map(len, tree.paths))
    return job.needs is not None or by_tree <= context * len(tree.edges_taken) + int((tree.edges_taken >= 0).sum())


def tokens_per_call(replicas: int) -> int:
    return TOKENS_PER_SHARED_CALL if replicas > 1 else TOKENS_PER_CALL


def within(items: Sequence[T], cost: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """In batches that each cost no more than the limit, unless one item does."""
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and total + cost(item) > limit:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += cost(item)
    if batch:
        yield batch


def rank(generate: Generate, jobs: Sequence[Job], replicas: int, report: Report) -> None:
    """A batch of whole trees takes one call, and one that is pruned a call for each round."""
    whole = [number for number, job in enumerate(jobs) if job.needs is None]
    pruned = [number for number, job in enumerate(jobs) if job.needs is not None]

    def sent(number: int) -> int:
        return max(len(jobs[number].context) * len(jobs[number].tree.paths), TOKENS_PER_CALL // DOCUMENTS_PER_CALL)

    def cached(number: int) -> int:
        return len(jobs[number].context.own) + _TOKENS_OF_A_SEARCH

    for batch in chain(within(whole, sent, tokens_per_call(replicas)), within(pruned, cached, _TOKENS_CACHED)):
        searches = {number: Search(jobs[number]) for number in batch}
        while searches:
            _round(generate, searches, replicas, report)


def _round(generate: Generate, searches: dict[int, Search], replicas: int, report: Report) -> None:
    """Takes out the searches that it settles."""
    numbers = list(searches)
    # lm-eval deals requests out in turn. This order keeps each document, and so its cache, on one replica.
    hands = [
        [(number, node) for number in numbers[replica::replicas] for node in searches[number].next_nodes()]
        for replica in range(replicas)
    ]
    dealt = [entry for turn in zip_longest(*hands) for entry in turn]
    contexts = {number: search.job.context.ids() for number, search in searches.items()}
    prompts, parameters = [], []
    for entry in dealt:
        number, node = entry or (numbers[0], 0)
        job = searches[number].job
        prompts.append([*contexts[number], *job.tree.paths[node]] if entry else contexts[number][:1])
        parameters.append(_parameters(job.tree, node, may_go_on=job.needs is not None))
    awaited = Counter(entry[0] for entry in dealt if entry)

    def receive(outputs: list[tuple[int, Any]]) -> None:
        settled = []
        for place, output in outputs:
            if entry := dealt[place]:
                number, node = entry
                _take(searches[number], node, output.outputs[0])
                awaited[number] -= 1
                if not awaited[number] and not searches[number].next_nodes():
                    settled.append((number, searches.pop(number).ranking()))
        report(settled)

    generate(prompts, parameters, receive)


@lru_cache(maxsize=4096)
def _parameters(tree: LabelTree, node: int, may_go_on: bool) -> SamplingParams:
    """A step that the model takes down the tree by itself costs one token, and a new request up to a block."""
    start = tree.paths[node]
    below = [other for other, path in enumerate(tree.paths) if path[: len(start)] == start] if may_go_on else [node]
    ids = {token for other in below for token in tree.children[other]}
    if len(ids) > _MOST_IDS:
        below, ids = [node], set(tree.children[node])
    steps = max(len(tree.paths[other]) for other in below) - len(start) + 1
    return SamplingParams(max_tokens=steps, temperature=0, detokenize=False, logprob_token_ids=sorted(ids))


def _take(search: Search, node: int, written: Any) -> None:
    """The scores of each step, for as long as the model stayed on the tree."""
    tree = search.job.tree
    for chosen, scores in zip(written.token_ids, written.logprobs, strict=True):
        search.take(node, [(scores[token].logprob, token == chosen) for token in tree.children[node]])
        path = (*tree.paths[node], chosen)
        if path not in tree.node_of:
            return
        node = tree.node_of[path]
