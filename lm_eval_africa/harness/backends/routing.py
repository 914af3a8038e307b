"""Which back end serves a model, and sending our tasks' requests to it and all others where they went before."""

import importlib
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lm_eval.api.instance import Instance

from lm_eval_africa.catalog.tasks import families_of
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.backends.backend import Backend
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.tasks.task import AfricaTask

# From lm-eval's class to ours, a subclass before its parent. Neither module is imported unless it is in use.
_BACKENDS = {
    # The multimodal classes prepare their inputs in their own way.
    "hf_vlms.HFMultimodalLM": "backend.Backend",
    "hf_audiolm.HFAUDIOLMQWEN": "backend.Backend",
    "vllm_vlms.VLLM_VLM": "backend.Backend",
    "huggingface.HFLM": "hf.Transformers",
    "vllm_causallms.VLLM": "vllm.Vllm",
    "sglang_causallms.SGLangLM": "backend.Sglang",
    "gguf.GGUFLM": "providers.Gguf",
    "litellm_llms.LiteLLMChatCompletion": "providers.LiteLlm",
    "anthropic_llms.AnthropicChat": "providers.Anthropic",
    "openai_completions.LocalChatCompletion": "providers.ChatCompletions",
    "openai_completions.LocalCompletionsAPI": "providers.Completions",
    "api_models.TemplateAPI": "providers.Api",
}


def backend_class(lm: Any) -> type[Backend]:
    for theirs, ours in _BACKENDS.items():
        module, name = theirs.split(".")
        if isinstance(lm, getattr(sys.modules.get(f"lm_eval.models.{module}"), name, ())):
            module, name = ours.split(".")
            return getattr(importlib.import_module(f"lm_eval_africa.harness.backends.{module}"), name)
    return Backend


def check(backend: Backend, task: AfricaTask) -> None:
    """Refuse a task that this back end cannot serve."""
    model, spec = backend.model, task.plan.spec
    if spec.family.ranks:
        is_conversation = bool(model.chat and model.chat.request)
        if not backend.can_rank or is_conversation or getattr(backend.lm, "enable_thinking", None):
            raise UserError(cannot_rank(task))
        words = list(task.plan.shape.words.values())
        if model.encoder and len(set(map(tuple, model.encoder.bare(words))) - {()}) < len(words):
            raise UserError(f"{spec.name}: this model's tokenizer cannot tell the label_words apart. Choose others.")
    elif backend.takes(backend.lm) == "conversations" and not model.chat:
        raise UserError("A chat completions model takes conversations. Add --apply_chat_template.")
    elif task.plan.options.constrain and not backend.can_constrain:
        raise UserError("The option constrain needs --model hf or --model vllm. Remove it for this model.")


def cannot_rank(task: AfricaTask) -> str:
    spec = task.plan.spec
    writing = next(family for family in families_of(spec.benchmark) if not family.ranks).task(spec.language)
    return f"{spec.name} ranks labels by log-likelihood, which this model cannot do as it is set up. Use {writing}."


@contextmanager
def routed(
    lm: Any, tasks: Mapping[str, AfricaTask], ours: Callable[[list[Instance], bool], list[Any]]
) -> Iterator[None]:
    """`lm` is what lm-eval calls. Under --use_cache that is its own cache, which so never sees our requests."""
    fast = {name: bool(task.plan.options.fast) for name, task in tasks.items()}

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
