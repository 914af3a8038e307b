"""A model's chat template, rendered in one way whatever the back end."""

import logging
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from jinja2.sandbox import ImmutableSandboxedEnvironment

from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.backends.tokens import is_lm_evals, is_remote, is_transformers, tokenizer_of
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.chat import PROBE, ChatTemplate, Messages, Render
from lm_eval_africa.prompting.tokenizing import Encoder

# What a template is told when it asks for the time, so that prompts do not change from day to day.
TODAY = datetime(2026, 6, 1, 12)

# Mistral's tokenizer warns on each rendering that the text may not give its ids. We check that it does.
logging.getLogger("transformers.tokenization_mistral_common").addFilter(
    lambda record: "tokenize=False" not in str(record.msg)
)


def template_variables(lm: Any, model_args: Mapping[str, Any]) -> dict[str, Any]:
    """lm-eval's vLLM class drops enable_thinking from chat_template_args, and passes None for it if it is unset."""
    given = {**(model_args.get("chat_template_args") or {}), **(getattr(lm, "chat_template_args", None) or {})}
    thinking = getattr(lm, "enable_thinking", None)
    return given if thinking is None else given | {"enable_thinking": thinking}


def _on_a_fixed_day() -> AbstractContextManager[None]:
    """transformers passes no function on to a template, so its own clock is stopped."""
    if "transformers" not in sys.modules:
        return nullcontext()
    from transformers.utils import chat_template_utils

    return patched(chat_template_utils, datetime=SimpleNamespace(now=lambda: TODAY))


def _source(lm: Any, name: bool | str) -> str | None:
    tokenizer = tokenizer_of(lm)
    if is_remote(tokenizer):
        return tokenizer.tokenizer_info.get("chat_template")
    sources = getattr(tokenizer, "chat_template", None)
    if isinstance(sources, dict):
        return sources.get(name if isinstance(name, str) else "default")
    return sources or getattr(lm, "hf_chat_template", None)


def renderer(lm: Any, model_args: Mapping[str, Any], name: bool | str) -> tuple[Render, str] | None:
    """The way to render this model's template, and its hash. None if the template is out of our reach."""
    tokenizer, source, variables = tokenizer_of(lm), _source(lm, name), template_variables(lm, model_args)
    if is_remote(tokenizer) and source:
        return _renderer_of_source(source, tokenizer, variables), digest([source, variables])
    if not is_transformers(tokenizer):
        return _as_the_model_renders(lm, variables)
    fixed = {"tokenize": False} | ({"chat_template": source} if source else {})

    def render(messages: Messages, opens_turn: bool, **switch: Any) -> str:
        with _on_a_fixed_day():
            given = fixed | variables | switch
            return tokenizer.apply_chat_template(messages, add_generation_prompt=opens_turn, **given)

    if not (is_lm_evals(lm.apply_chat_template) or _renders_alike(lm, render)):
        return _as_the_model_renders(lm, variables)
    return render, digest([source or _probe_or_nothing(render), variables])


def _renderer_of_source(source: str, tokenizer: Any, variables: dict[str, Any]) -> Render:
    """For a server's own tokenizer, with Jinja set up as transformers does it. lm-eval's set-up keeps more space."""
    jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    fixed = {"bos_token": tokenizer.bos_token or "", "eos_token": tokenizer.eos_token or ""}
    fixed |= {"strftime_now": TODAY.strftime, "tools": None}
    compiled = cache(partial(jinja.from_string, source))

    def render(messages: Messages, opens_turn: bool, **switch: Any) -> str:
        return compiled().render(fixed | variables | switch, messages=messages, add_generation_prompt=opens_turn)

    return render


def _probe_or_nothing(render: Render) -> str | None:
    try:
        return render(PROBE, True)
    except Exception:  # ChatTemplate reports why.
        return None


def _own_rendering(lm: Any, messages: Messages) -> Any:
    with _on_a_fixed_day():
        return lm.apply_chat_template(messages)


def _renders_alike(lm: Any, render: Render) -> bool:
    """Whether a model class of the user's only calls its tokenizer."""
    own = _probe_or_nothing(lambda messages, _: _own_rendering(lm, messages))
    return own is None or own == _probe_or_nothing(render)


def _as_the_model_renders(lm: Any, variables: dict[str, Any]) -> tuple[Render, str] | None:
    try:
        probe = _own_rendering(lm, PROBE)
    except (ValueError, NotImplementedError) as error:
        raise UserError(f"This model has no usable chat template. Remove --apply_chat_template. ({error})") from None

    def render(messages: Messages, opens_turn: bool, **_: Any) -> str:
        if not opens_turn:
            raise NotImplementedError
        return _own_rendering(lm, messages)

    return (render, digest([probe, variables])) if isinstance(probe, str) else None


def check_ids(lm: Any, template: ChatTemplate, encoder: Encoder, model_args: Mapping[str, Any]) -> None:
    """A tokenizer with no Jinja template builds its ids directly, and its text may not give them back."""
    tokenizer = tokenizer_of(lm)
    if not is_transformers(tokenizer) or _source(lm, True) or getattr(tokenizer, "chat_template", None):
        return
    messages = [
        {"role": "user", "content": "A question,\n\nin two parts."},
        {"role": "assistant", "content": "Yes"},
        *PROBE,
    ]
    variables = template_variables(lm, model_args)
    own = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False, **variables)
    if encoder.bare([template.prompt(messages)]) != [own]:
        raise UserError(
            "This model's chat template cannot be written as text that gives its own token ids. In --model_args, "
            "set tokenizer to a folder with tokenizer.json and a chat template, or on vLLM tokenizer_mode=hf."
        )
