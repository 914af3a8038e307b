"""What counts as a secret among a run's arguments, and how it is taken out."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

HIDDEN = "<hidden>"
# A shorter secret, such as the placeholder "x", is also an ordinary word. It is hidden only after its name.
_SHORTEST_HIDDEN_ANYWHERE = 6

_SECRET_NAME = re.compile(
    r"token$|(\b|_|api|access|private|subscription)key(_id)?$|secret|passw(or)?d|credential|authorization|cookie"
    r"|^auth$|headers?$",
    re.IGNORECASE,
)
_HEADERS = re.compile(r"headers?$", re.IGNORECASE)
_QUOTED_PAIR = re.compile(r"""(?P<start>['"](?P<name>[\w-]+)['"]: ?)(?P<value>'[^']*'|"[^"]*"|\d+)""")
_VOCABULARY_TOKEN = re.compile(r"(bos|eos|eot|pad|unk|sep|cls|mask|start|stop|end|prefix)_token$")
_URL_LOGIN = re.compile(r"(?<=://)[^/\s'\"]+(?=@)")
_URL_PARAMETER = re.compile(
    r"(?P<name>[?&][\w-]*(?:key|token|secret|sig|signature|code|password|auth)=)(?P<value>[^&\s'\",]+)", re.IGNORECASE
)


def is_secret(name: object, value: object) -> bool:
    if value is None or isinstance(value, bool):
        return False
    return bool(_SECRET_NAME.search(str(name))) and not _VOCABULARY_TOKEN.search(str(name))


def _hidden_in_addresses(text: str) -> str:
    return _URL_PARAMETER.sub(rf"\g<name>{HIDDEN}", _URL_LOGIN.sub(HIDDEN, text))


def hidden(value: Any) -> Any:
    """A copy of arguments, nested or not, with `HIDDEN` in the place of each secret."""
    if isinstance(value, Mapping):
        return {name: HIDDEN if is_secret(name, item) else hidden(item) for name, item in value.items()}
    if isinstance(value, list):
        return [hidden(item) for item in value]
    return _hidden_in_addresses(value) if isinstance(value, str) else value


def public(value: Any) -> Any:
    """A copy with no trace of the secrets, which so is the same whether a key is given, changed or left out."""
    if isinstance(value, Mapping):
        kept = {name: public(item) for name, item in value.items() if not is_secret(name, item)}
        return kept | {name: routing for name, item in value.items() if (routing := _routing_headers(name, item))}
    if isinstance(value, list):
        return [public(item) for item in value]
    if not (isinstance(value, str) and "://" in value):
        return value
    address, _, query = _hidden_in_addresses(value).replace(f"{HIDDEN}@", "").partition("?")
    parameters = "&".join(parameter for parameter in query.split("&") if HIDDEN not in parameter)
    return f"{address}?{parameters}" if parameters else address


def _routing_headers(name: object, value: object) -> str:
    """A header may choose the model, or may be a key under a name that we do not know. So a hash stands for it."""
    if not (_HEADERS.search(str(name)) and isinstance(value, Mapping)):
        return ""
    others = {str(key).lower(): str(item) for key, item in value.items() if not is_secret(key, item)}
    return hashlib.sha256(repr(sorted(others.items())).encode()).hexdigest()[:12] if others else ""


class Scrubber:
    """Takes the secrets of some arguments, and of the environment, out of free text such as a server's error."""

    def __init__(self, *arguments: Any) -> None:
        found = [pair for given in arguments for pair in _secrets_in(given)]
        found += [(name, value) for name, value in os.environ.items() if is_secret(name, value)]
        # The longest first, since one may hold another.
        values = sorted({value for _, value in found if len(value) >= _SHORTEST_HIDDEN_ANYWHERE}, key=len, reverse=True)
        self._anywhere = values
        self._after_name = [
            re.compile(rf"({re.escape(name)}['\"]?\s*[=:]\s*['\"]?){re.escape(value)}(?!\w)")
            for name, value in found
            if 0 < len(value) < _SHORTEST_HIDDEN_ANYWHERE
        ]

    def __call__(self, text: str) -> str:
        text = _QUOTED_PAIR.sub(_hidden_pair, _hidden_in_addresses(text))
        for value in self._anywhere:
            text = text.replace(value, HIDDEN)
        for pattern in self._after_name:
            text = pattern.sub(rf"\1{HIDDEN}", text)
        return text


def _hidden_pair(pair: re.Match[str]) -> str:
    """In a printed map, such as the settings of a task that has not been built yet."""
    return f"{pair['start']}'{HIDDEN}'" if is_secret(pair["name"], pair["value"]) else pair[0]


def _secrets_in(value: Any, name: str = "", within_secret: bool = False) -> Iterator[tuple[str, str]]:
    """Each secret as text, with the name that it was given under."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _secrets_in(item, str(key), within_secret or is_secret(key, item))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets_in(item, name, within_secret)
    elif within_secret:
        yield name, str(value).removeprefix("Bearer ")
    elif isinstance(value, str) and "://" in value:
        passwords = [login.rpartition(":")[2] for login in _URL_LOGIN.findall(value)]
        keys = [found["value"] for found in _URL_PARAMETER.finditer(value)]
        # As an Authorization header spells it.
        logins = [base64.b64encode(unquote(login).encode()).decode() for login in _URL_LOGIN.findall(value)]
        for secret in passwords + keys + logins:
            yield name, secret
            yield name, unquote(secret)
