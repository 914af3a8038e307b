"""What our tasks learn of an lm-eval model: its tokenizer, window and chat template."""

import re
import sys
from collections.abc import Callable
from functools import partial
from os.path import commonprefix
from typing import Any

from lm_eval.api.model import TemplateLM

from lm_eval_africa.answers import REASONING_CLOSES, REASONING_OPENS, is_unfinished_reasoning
from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting.settings import Chat, Messages, ModelView, Reasoning
from lm_eval_africa.prompting.tokenizing import Encoder

_QUESTION, _REPLY = "africa-question", "africa-reply"
_PROBE = [{"role": "user", "content": _QUESTION}]
# Characters that only a byte-level vocabulary can spell.
_RARE = "\U000130b8\U0001d11e\U00011aa0"


def is_instance(lm: Any, module: str, name: str) -> bool:
    """isinstance, without importing a back end that is not in use."""
    return isinstance(lm, getattr(sys.modules.get(f"lm_eval.models.{module}"), name, ()))


def view(lm: Any, chat: bool) -> ModelView:
    encoder = _encoder(lm)
    window = getattr(lm, "max_length", None) if encoder else None
    if window and is_instance(lm, "api_models", "TemplateAPI"):
        # It has taken off the spare token that we take off too.
        window += 1
    tokenizer = _tokenizer(lm)
    added = getattr(tokenizer, "added_tokens_decoder", {}).values()
    special = {
        *getattr(tokenizer, "all_special_tokens", ()),
        *(token.content for token in added if token.special),
    }
    special = {token for token in special if len(token) > 1}
    conversation = _chat(lm) if chat else None
    return ModelView(
        encoder=encoder,
        window=window,
        answers_in_window=getattr(lm, "backend", "causal") == "causal",
        chat=conversation,
        reasoning=_reasoning(lm, conversation),
        special_tokens=re.compile("|".join(map(re.escape, sorted(special)))) if special else None,
        sampling_seed=_sampling_seed(lm),
    )


def _tokenizer(lm: Any) -> Any:
    """Not one that reading it would download, as with lm-eval's dummy model."""
    return vars(lm).get("tokenizer") if is_instance(lm, "dummy", "DummyLM") else getattr(lm, "tokenizer", None)


def _gives_tokens(encode: Any) -> bool:
    """A model without a tokenizer may still have tok_encode, which then fails or gives the text back."""
    try:
        return encode is not None and all(isinstance(token, int) for token in encode("a"))
    except NotImplementedError:
        return False


def _is_transformers(tokenizer: Any) -> bool:
    return hasattr(tokenizer, "convert_ids_to_tokens") and hasattr(tokenizer, "name_or_path")


def _encoder(lm: Any) -> Encoder | None:
    tokenizer = _tokenizer(lm)
    encoders = [getattr(lm, "tok_encode", None), getattr(tokenizer, "encode", None)]
    whole = next(filter(_gives_tokens, encoders), None)
    if whole is None:
        return None

    def continuation(context: str, label: str) -> list[int]:
        return lm._encode_pair(context, label)[1] if isinstance(lm, TemplateLM) else whole(label)

    if not _is_transformers(tokenizer):
        specials = len(whole(""))
        return Encoder(whole, lambda texts: [whole(text)[specials:] for text in texts], continuation)
    # Not verbose: a text may pass the window before it is cut.
    bare = partial(tokenizer, add_special_tokens=False, return_attention_mask=False, verbose=False)

    def token_ends(text: str) -> list[int]:
        return [end for _, end in bare(text, return_offsets_mapping=True).offset_mapping]

    return Encoder(
        whole,
        lambda texts: bare(texts).input_ids,
        continuation,
        token_ends if getattr(tokenizer, "is_fast", False) else None,
        tokenizer.unk_token_id if tokenizer.unk_token_id in bare(_RARE).input_ids else None,
    )


def _chat(lm: Any) -> Chat:
    tokenizer = _tokenizer(lm)
    source = getattr(lm, "hf_chat_template", None) or getattr(tokenizer, "chat_template", None)
    try:
        rendered = lm.apply_chat_template(_PROBE)
    except (ValueError, NotImplementedError) as error:
        raise UserError(f"This model has no usable chat template. Remove --apply_chat_template. ({error})") from None
    # The source and not the rendering, which may hold today's date.
    name = digest([source or rendered, _template_arguments(lm)])
    if isinstance(rendered, str):
        return Chat(lm.apply_chat_template, None, name)
    if isinstance(rendered, list) and hasattr(tokenizer, "apply_chat_template"):
        # lm-eval's remote tokenizer: it would pass the bare list on to be tokenized.
        return Chat(tokenizer.apply_chat_template, None, name)
    if source:
        text = partial(tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True)
        return Chat(text, lm.apply_chat_template, name)
    return Chat(lambda turns: "\n\n".join(turn["content"] for turn in turns), lm.apply_chat_template, "server")


def _template_arguments(lm: Any) -> dict[str, Any]:
    thinking = getattr(lm, "enable_thinking", None)
    return getattr(lm, "chat_template_args", {}) | ({} if thinking is None else {"enable_thinking": thinking})


def _reasoning(lm: Any, chat: Chat | None) -> Reasoning | None:
    end_token = getattr(lm, "think_end_token", None)
    if chat is None:
        return Reasoning() if end_token else None

    def after_question(render: Callable[[Messages], str], messages: Messages = _PROBE) -> str:
        return render(messages).rpartition(_QUESTION)[2].partition(_REPLY)[0]

    lead = after_question(chat.text)
    if is_unfinished_reasoning(lead):
        mark = REASONING_OPENS.findall(lead)[-1]
        close = f"{mark[0]}/{mark[1:]}"
        closing = f"\n{close}\n\n" if REASONING_CLOSES.fullmatch(close) else "<channel|>"
        # With an end token, lm-eval strips the block, so a missing close says nothing.
        return Reasoning(closing, opened=not end_token)
    if REASONING_CLOSES.search(lead):
        return None
    tokenizer = _tokenizer(lm)
    source = str(getattr(tokenizer, "chat_template", None) or "")
    if not (REASONING_OPENS.search(source) or REASONING_CLOSES.search(source)):
        return Reasoning() if end_token else None
    # The template itself shows how to skip the block: with thinking switched off, or before a given reply.
    render = partial(tokenizer.apply_chat_template, tokenize=False)
    for other in (
        after_question(partial(render, add_generation_prompt=True, enable_thinking=False, thinking=False)),
        after_question(render, [*_PROBE, {"role": "assistant", "content": _REPLY}]),
    ):
        if REASONING_CLOSES.search(other):
            return Reasoning(other[len(commonprefix([lead, other])) :])
    return Reasoning()


def _sampling_seed(lm: Any) -> int | None:
    own = getattr(lm, "_seed", None) or getattr(lm, "model_args", {}).get("seed")
    return own if own is not None or "torch" not in sys.modules else sys.modules["torch"].initial_seed()
