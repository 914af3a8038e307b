"""vLLM's outputs as they finish. Its own call gives them only at the end, and short calls would let it run dry."""

import pickle
import tempfile
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from lm_eval.models import vllm_causallms

from lm_eval_africa.engines.vllm import Receive
from lm_eval_africa.harness.patching import patched

_POLL_SECONDS = 1.0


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

    with _from_replicas(finished) if lm.data_parallel_size > 1 else _from_engine(lm.model.llm_engine, finished):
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


@contextmanager
def _from_replicas(finished: Callable[[list[Any]], None]) -> Iterator[None]:
    """Ray's workers build their own engines, which leave their outputs in a folder for this process to collect."""
    has_ended = threading.Event()
    errors = []

    def collect(folder: Path) -> None:
        try:
            is_last_look = False
            while not is_last_look:
                is_last_look = has_ended.wait(_POLL_SECONDS)
                for path in folder.glob("*.whole"):
                    finished(pickle.loads(path.read_bytes()))
                    path.unlink()
        except Exception as error:  # Raised again in the thread that waits.
            errors.append(error)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        collector = threading.Thread(target=collect, args=[Path(folder)])
        collector.start()
        try:
            with patched(vllm_causallms, LLM=partial(_replica, vllm_causallms.LLM, Path(folder))):
                yield
        finally:
            has_ended.set()
            collector.join()
    if errors:
        raise errors[0]


def _replica(build: Callable[..., Any], folder: Path, **arguments: Any) -> Any:
    def leave(outputs: list[Any]) -> None:
        path = folder / uuid.uuid4().hex
        # A worker on another node has no such folder, and its outputs come at the end.
        with suppress(OSError):
            path.write_bytes(pickle.dumps(outputs))
            path.replace(path.with_suffix(".whole"))

    llm = build(**arguments)
    # vLLM's progress bar divides by zero where bars are disabled.
    llm.generate = partial(llm.generate, use_tqdm=False)
    llm.llm_engine.step = partial(_step_and_tell, llm.llm_engine.step, leave)
    return llm
