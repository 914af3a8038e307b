"""What our tasks learn of an lm-eval model: its tokenizer, window and chat template."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.backends.backend import Backend
from lm_eval_africa.harness.backends.chat import check_ids, renderer
from lm_eval_africa.harness.backends.routing import backend_class
from lm_eval_africa.harness.backends.tokens import (
    answers_follow,
    any_of,
    encoder_for,
    is_lm_evals,
    is_transformers,
    special_tokens,
    tokenizer_of,
)
from lm_eval_africa.prompting.caps import CAP_NAMES
from lm_eval_africa.prompting.chat import ChatTemplate, Messages
from lm_eval_africa.prompting.settings import Chat, ModelView

# lm-eval's cap where the user gives none.
_LM_EVALS_CAP = 256


def view(lm: Any, chat: bool | str, model_args: Mapping[str, Any] | None = None) -> ModelView:
    arguments, backend = model_args or {}, backend_class(lm)
    encoder = encoder_for(lm, backend.bos(lm, bool(chat), arguments))
    special = special_tokens(tokenizer_of(lm))
    strips_reasoning = bool(getattr(lm, "think_end_token", None))
    model = ModelView(
        encoder=encoder,
        window=backend.window(lm, arguments) if encoder else None,
        answers_in_window=answers_follow(lm),
        reasons=strips_reasoning,
        shows_reasoning=not strips_reasoning and backend.takes(lm) != "conversations",
        special_tokens=any_of(special) if special else None,
        sampling_seed=_sampling_seed(lm) if backend.takes_a_seed else None,
        users_cap=_users_cap(lm, arguments),
        has_diagnostics=encoder is not None or backend.says_why_it_stopped,
    )
    return _with_chat(model, lm, backend, arguments, chat) if chat else model


def _with_chat(
    model: ModelView, lm: Any, backend: type[Backend], arguments: Mapping[str, Any], name: bool | str
) -> ModelView:
    found, takes = renderer(lm, arguments, name), backend.takes(lm)
    has_own_template = bool(getattr(tokenizer_of(lm), "chat_template", True))
    if found is None or (takes == "conversations" and not has_own_template):
        if takes == "text":
            raise UserError(
                "A completions server takes text, and there is no tokenizer whose template could write it. "
                "Add tokenizer=NAME to --model_args, or use --model local-chat-completions."
            )
        return replace(model, chat=Chat(_joined, _joined, lm.apply_chat_template, "server"))
    render, digest = found
    template = ChatTemplate(render)
    if model.encoder and is_lm_evals(lm.apply_chat_template):
        check_ids(lm, template, model.encoder, arguments)
    chat = Chat(template.prompt, template.prompt_at_answer, None, digest)
    if takes == "conversations":
        chat = replace(chat, request=lambda messages: lm.apply_chat_template(template.with_system_kept(messages)))
    elif added := _bos_that_the_server_adds(lm, backend):
        chat = replace(
            chat,
            text=lambda messages: template.prompt(messages).removeprefix(added),
            text_at_answer=lambda messages: template.prompt_at_answer(messages).removeprefix(added),
        )
    return replace(model, chat=chat, marks=template.marks, reasons=model.reasons or template.reasons)


def _joined(messages: Messages) -> str:
    return "\n\n".join(message["content"] for message in messages)


def _bos_that_the_server_adds(lm: Any, backend: type[Backend]) -> str:
    tokenizer = tokenizer_of(lm)
    adds = backend.sends_text(lm) and is_transformers(tokenizer) and tokenizer.bos_token_id in tokenizer.encode("a")
    return tokenizer.bos_token if adds else ""


def _users_cap(lm: Any, arguments: Mapping[str, Any]) -> int | None:
    given = [arguments[name] for name in CAP_NAMES if arguments.get(name)]
    on_the_object = getattr(lm, "_max_gen_toks", _LM_EVALS_CAP)
    if given or on_the_object not in (None, _LM_EVALS_CAP):
        return int(given[0] if given else on_the_object)
    return None


def _sampling_seed(lm: Any) -> int | None:
    own = getattr(lm, "_seed", getattr(lm, "model_args", {}).get("seed"))
    return own if own is not None or "torch" not in sys.modules else sys.modules["torch"].initial_seed()
