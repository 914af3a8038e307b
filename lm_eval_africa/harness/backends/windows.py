"""The window of a model behind a server. lm-eval takes every one to be 2,048 tokens."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from lm_eval.models.utils import resolve_max_length

from lm_eval_africa.harness.backends.tokens import is_transformers, tokenizer_of

_LM_EVALS_WINDOW = 2048
_TIMEOUT = 10
_ENDPOINT = re.compile(r"(/v1)?/((chat/)?completions|generate)/?$|/$")


def served_window(lm: Any, model_args: Mapping[str, Any]) -> int | None:
    """The user's, or else the server's, or else the model's own. None if nothing says."""
    # lm-eval has taken off the spare token that we take off too.
    given = lm.max_length + 1
    if "max_length" in model_args or given != _LM_EVALS_WINDOW:
        return given
    return _from_the_server(lm) or _from_the_configuration(tokenizer_of(lm))


def _from_the_server(lm: Any) -> int | None:
    def get(path: str) -> Any:
        address = urlsplit(lm.base_url)
        url = address._replace(path=_ENDPOINT.sub("", address.path) + path).geturl()
        return requests.get(url, headers=lm.header, verify=lm.verify_certificate, timeout=_TIMEOUT).json()

    def of_vllm_or_sglang() -> int:
        models = get("/v1/models")["data"]
        served = next((model for model in models if model["id"] == lm.model), models[0])
        # An adapter has the window of its base model.
        base = next((model for model in models if model["id"] == served.get("parent")), served)
        return base["max_model_len"]

    def of_llama_cpp() -> int:
        return get("/props")["default_generation_settings"]["n_ctx"]

    for ask in (of_vllm_or_sglang, of_llama_cpp) if lm.base_url else ():
        # Any other server answers in some other way.
        with suppress(requests.RequestException, LookupError, TypeError, ValueError, AttributeError):
            return int(ask())
    return None


def _from_the_configuration(tokenizer: Any) -> int | None:
    if not is_transformers(tokenizer):
        return None
    from transformers import AutoConfig

    try:
        configuration = AutoConfig.from_pretrained(tokenizer.name_or_path, trust_remote_code=False)
    except (OSError, ValueError):
        configuration = None
    return resolve_max_length(configuration, tokenizer, default=0) or None
