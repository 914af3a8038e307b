"""The ids that a model gets: its template's own, one BOS where it wants one, and no closing EOS before an answer."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from lm_eval.api.model import TemplateLM

from lm_eval_africa.prompting.tokenizing import Encoder

Bare = Callable[[list[str]], list[list[int]]]

_PROBE = "A probe."
# Characters that only a byte-level vocabulary can spell.
_RARE = "\U000130b8\U0001d11e\U00011aa0"


def tokenizer_of(lm: Any) -> Any:
    # Not a property of lm-eval's own: its dummy model would download one.
    is_lazy = any(is_lm_evals(base) and "tokenizer" in vars(base) for base in type(lm).__mro__)
    tokenizer = vars(lm).get("tokenizer") if is_lazy else getattr(lm, "tokenizer", None)
    # vLLM wraps Mistral's.
    return getattr(tokenizer, "transformers_tokenizer", tokenizer)


def is_lm_evals(code: Any) -> bool:
    return getattr(code, "__module__", "").startswith("lm_eval.")


def is_transformers(tokenizer: Any) -> bool:
    return hasattr(tokenizer, "convert_ids_to_tokens") and hasattr(tokenizer, "name_or_path")


def is_remote(tokenizer: Any) -> bool:
    return hasattr(tokenizer, "_request_with_retries")


def answers_follow(lm: Any) -> bool:
    """Whether the answer goes on from the prompt's tokens. A class of the user's may not say."""
    configuration = getattr(vars(lm).get("model"), "config", None)
    return getattr(lm, "backend", "causal") == "causal" and not getattr(configuration, "is_encoder_decoder", False)


def special_tokens(tokenizer: Any) -> set[str]:
    added = getattr(tokenizer, "added_tokens_decoder", None)
    marked = [token.content for token in added.values() if token.special] if isinstance(added, dict) else []
    return {token for token in (*getattr(tokenizer, "all_special_tokens", ()), *marked) if len(token) > 1}


def any_of(tokens: set[str]) -> re.Pattern[str]:
    longest_first = sorted(tokens, key=lambda token: (-len(token), token))
    return re.compile(f"({'|'.join(map(re.escape, longest_first))})")


def encoder_for(lm: Any, bos: bool | None) -> Encoder | None:
    """`bos` says whether a prompt opens with the tokenizer's BOS. With None it does if the model's class adds one."""
    tokenizer = tokenizer_of(lm)
    own = next(filter(_gives_tokens, [getattr(lm, "tok_encode", None), getattr(tokenizer, "encode", None)]), None)
    if own is None:
        return None
    is_causal = answers_follow(lm)
    if is_transformers(tokenizer):
        bare, usual = _bare(tokenizer), tokenizer.encode
    elif is_remote(tokenizer):
        bare, usual = (lambda texts: list(map(tokenizer.encode, texts))), partial(_remote_with_specials, tokenizer)
    else:
        return _as_it_is(lm, own)
    plain = bare([_PROBE])[0]
    around_own, around_usual = _around(own(_PROBE), plain), _around(usual(_PROBE), plain)
    if around_own is None or around_usual is None:
        return _as_it_is(lm, own)
    lead = {None: around_own[0], True: around_own[0] or around_usual[0], False: []}[bos]
    closing = [] if is_causal else around_own[1]

    def whole(text: str) -> list[int]:
        [ids] = bare([text])
        return (ids if ids[: len(lead)] == lead else lead + ids) + closing

    def token_ends(text: str) -> list[int]:
        found = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        return [end for _, end in found.offset_mapping]

    unknown = getattr(tokenizer, "unk_token_id", None)
    return Encoder(
        whole,
        bare,
        is_causal,
        token_ends=token_ends if getattr(tokenizer, "is_fast", False) else None,
        unknown_id=unknown if unknown is not None and unknown in bare([_RARE])[0] else None,
    )


def _as_it_is(lm: Any, whole: Callable[[str], list[int]]) -> Encoder:
    """For a model that tokenizes in a way of its own."""
    specials = len(whole(""))
    is_causal = isinstance(lm, TemplateLM) and answers_follow(lm)
    return Encoder(whole, lambda texts: [whole(text)[specials:] for text in texts], is_causal, is_the_models=True)


def _gives_tokens(encode: Any) -> bool:
    """A model without a tokenizer may still have tok_encode, which then fails or gives the text back."""
    try:
        return encode is not None and all(isinstance(token, int) for token in encode("a"))
    except NotImplementedError:
        return False


def _around(whole: list[int], plain: list[int]) -> tuple[list[int], list[int]] | None:
    """The special tokens before and after a text's own."""
    for start in range(len(whole) - len(plain) + 1):
        if whole[start : start + len(plain)] == plain:
            return whole[:start], whole[start + len(plain) :]
    return None


def _bare(tokenizer: Any) -> Bare:
    def encode(texts: list[str]) -> list[list[int]]:
        # Not verbose: a text may pass the window before it is cut.
        return tokenizer(texts, add_special_tokens=False, return_attention_mask=False, verbose=False).input_ids

    end = tokenizer.eos_token
    if not end or tokenizer.eos_token_id in encode([end])[0]:
        return encode
    # Mistral's tokenizer reads its control tokens as text. A document's own are broken up before they get here.
    controls = special_tokens(tokenizer)
    control = any_of(controls)

    def with_controls(text: str) -> list[int]:
        ids: list[int] = []
        for part in filter(None, control.split(text)):
            ids += tokenizer.convert_tokens_to_ids([part]) if part in controls else encode([part])[0]
        return ids

    return lambda texts: list(map(with_controls, texts))


def _remote_with_specials(tokenizer: Any, text: str) -> list[int]:
    asked = {"prompt": text, "add_special_tokens": True}
    return tokenizer._request_with_retries("POST", f"{tokenizer.base_url}/tokenize", json=asked).json()["tokens"]
