"""vLLM's outputs as they finish. Its own call gives them only at the end, and short calls would let it run dry."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from lm_eval_africa.engines.vllm import Receive
from lm_eval_africa.harness.backends import vllm_replicas
from lm_eval_africa.harness.patching import patched


def generate(
    lm: Any, call: Callable[[], list[Any]], prompts: Sequence[list[int]], parameters: Sequence[Any], receive: Receive
) -> list[Any]:
    """Make lm-eval's `call` for these prompts. `receive` gets each output once, as early as it can."""
    places: dict[int, list[int]] = defaultdict(list)
    for place, prompt in enumerate(prompts):
        places[hash(tuple(prompt))].append(place)
    received: set[int] = set()

    def finished(outputs: list[Any]) -> None:
        placed = []
        for output in outputs:
            same = places[hash(tuple(output.prompt_token_ids))]
            # An output does not say with which parameters it was made, so where they differ it waits for the end.
            if same and all(parameters[place] == parameters[same[0]] for place in same[1:]):
                placed.append((same.pop(0), output))
        received.update(place for place, _ in placed)
        receive(placed)

    is_shared = lm.data_parallel_size > 1
    with vllm_replicas.adapted(_telling, finished) if is_shared else _from_engine(lm.model.llm_engine, finished):
        outputs = call()
    receive([(place, output) for place, output in enumerate(outputs) if place not in received])
    return outputs


def _step_and_tell(step: Callable[[], list[Any]], finished: Callable[[list[Any]], None]) -> list[Any]:
    outputs = step()
    if done := [output for output in outputs if output.finished]:
        finished(done)
    return outputs


@contextmanager
def _from_engine(engine: Any, finished: Callable[[list[Any]], None]) -> Iterator[None]:
    try:
        with patched(engine, step=partial(_step_and_tell, engine.step, finished)):
            yield
    except BaseException:
        # Or the next call, in a notebook, would get the outputs of this one too.
        with suppress(Exception):
            engine.abort_request(list(engine.output_processor.request_states), internal=True)
        raise


def _telling(llm: Any, leave: Callable[[list[Any]], None]) -> None:
    llm.llm_engine.step = partial(_step_and_tell, llm.llm_engine.step, leave)
