"""Sending our tasks' requests to the right back end, and all others where they went before."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lm_eval.api.instance import Instance

from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.backend import Backend, Engine
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.questions import Keep
from lm_eval_africa.harness.server import ChatServer, Server
from lm_eval_africa.harness.task import AfricaTask
from lm_eval_africa.harness.view import is_instance
from lm_eval_africa.prompting.caps import CAP_NAMES
from lm_eval_africa.prompting.settings import ModelView


def backend_for(lm: Any, model: ModelView, tasks: Mapping[str, AfricaTask], keep: Keep, attempts: int) -> Backend:
    """The model's back end, checked to serve these tasks."""
    backend = Backend(lm, model, keep)
    # The multimodal subclasses prepare their inputs in their own way.
    text_only = not getattr(lm, "MULTIMODAL", False)
    if text_only and is_instance(lm, "huggingface", "HFLM"):
        from lm_eval_africa.harness.hf import Transformers

        backend = Transformers(lm, model, keep)
    elif text_only and is_instance(lm, "vllm_causallms", "VLLM"):
        from lm_eval_africa.harness.vllm import Vllm

        backend = Vllm(lm, model, keep)
    elif is_instance(lm, "openai_completions", "LocalChatCompletion"):
        capped = [name for name, task in tasks.items() if set(task.config.generation_kwargs or ()) & set(CAP_NAMES)]
        backend = ChatServer(lm, model, keep, attempts, capped)
    elif is_instance(lm, "api_models", "TemplateAPI") or is_instance(lm, "gguf", "GGUFLM"):
        backend = Server(lm, model, keep, attempts)
    for task in tasks.values():
        _check(backend, task)
    return backend


def _check(backend: Backend, task: AfricaTask) -> None:
    lm, model, spec = backend.lm, backend.model, task.plan.spec
    if spec.family.ranks:
        by_server = is_instance(lm, "api_models", "TemplateAPI") and (
            not model.encoder or (model.chat and model.chat.request)
        )
        if by_server or isinstance(backend, ChatServer) or getattr(lm, "enable_thinking", None):
            raise UserError(cannot_rank(task))
        words = list(task.plan.task.words.values())
        if model.encoder and len(set(map(tuple, model.encoder.bare(words)))) < len(words):
            raise UserError(f"{spec.name}: this model's tokenizer cannot tell the label_words apart. Choose others.")
    elif isinstance(backend, ChatServer) and not model.chat:
        raise UserError("A chat completions model takes conversations. Add --apply_chat_template.")
    elif task.plan.options.constrain and not isinstance(backend, Engine):
        raise UserError("The option constrain needs --model hf or --model vllm. Remove it for this model.")


def cannot_rank(task: AfricaTask) -> str:
    spec = task.plan.spec
    writing = f"{spec.name}_gen" if spec.family.benchmark == "masakhanews" else spec.name.removesuffix("_intent")
    return f"{spec.name} ranks labels by log-likelihood, which this model cannot do as it is set up. Use {writing}."


@contextmanager
def routed(
    lm: Any, tasks: Mapping[str, AfricaTask], ours: Callable[[list[Instance], bool], list[Any]]
) -> Iterator[None]:
    """`lm` is what lm-eval calls. Under --use_cache that is its own cache, which so never sees our requests."""
    fast = {name: task.plan.options.fast for name, task in tasks.items()}

    def route(own: Callable[..., list[Any]]) -> Any:
        def answer(requests: list[Instance]) -> list[Any]:
            # By `fast`; None for the tasks of others.
            lanes = defaultdict(list)
            for request in requests:
                lanes[fast.get(request.task_name)].append(request)
            answers = {lane: iter(own(share) if lane is None else ours(share, lane)) for lane, share in lanes.items()}
            return [next(answers[fast.get(request.task_name)]) for request in requests]

        return answer

    with patched(lm, loglikelihood=route(lm.loglikelihood), generate_until=route(lm.generate_until)):
        yield
