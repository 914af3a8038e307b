"""Keeping tokens and API keys in model arguments out of files and logs."""

import re
from collections.abc import Mapping
from typing import Any

HIDDEN = "<hidden>"

_SECRET_NAME = re.compile(
    r"(?<!bos_)(?<!eos_)(?<!end_)(?<!pad_)token$|key$|secret|password|credential|authorization|^auth$|headers?$",
    re.IGNORECASE,
)
_URL_LOGIN = re.compile(r"(?<=://)[^/@\s'\"]+(?=@)")
_URL_PARAMETER = re.compile(r"([?&][\w-]*(?:key|token|secret|sig|code)=)[^&\s'\",]+", re.IGNORECASE)


def redact(value: Any) -> Any:
    """A copy of model arguments, nested or not, without their secrets."""
    if isinstance(value, Mapping):
        return {
            key: HIDDEN if _SECRET_NAME.search(str(key)) and not isinstance(item, bool) else redact(item)
            for key, item in value.items()
        }
    if isinstance(value, str):
        return _URL_PARAMETER.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub(HIDDEN, value))
    return value


def scrub(text: str, arguments: Mapping[str, Any]) -> str:
    """`text` without the secrets that `arguments` hold."""
    for value, shown in zip(arguments.values(), redact(arguments).values(), strict=True):
        if isinstance(value, Mapping):
            text = scrub(text, {f"{key}_token": item for key, item in value.items()} if shown == HIDDEN else value)
        elif isinstance(value, str) and value and value != shown:
            # As a whole word: a placeholder key such as "x" is also part of other names.
            text = shown.join(re.split(rf"(?<![\w/.-]){re.escape(value)}(?![\w/-])", text))
    return text
