"""What a server's reply is: an answer, a refusal of one row, an outage to wait out, or a fault that no wait mends."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from lm_eval_africa.answers import Answer
from lm_eval_africa.errors import ModelFailureError
from lm_eval_africa.surrogates import encodable

# A content filter, or a prompt that is too long. A server that means every row is caught by its refusing them all.
_REFUSING = (400, 403, 413, 422, 451)
_BUSY = (408, 409, 425, 429)
_NETWORK_ERRORS = (
    requests.ConnectionError,
    requests.Timeout,
    requests.JSONDecodeError,
    requests.exceptions.ChunkedEncodingError,
    requests.exceptions.ContentDecodingError,
    ConnectionError,
    TimeoutError,
)
# The fields in which lm-eval's own classes look for an answer.
_ANSWER_FIELDS = {"choices", "content", "text", "meta_info"}
# Neither OpenAI nor Anthropic gives this a code of its own.
_OUT_OF_ROOM = re.compile(r"(max_tokens|output limit)[\w ]* reached|greater than .?thinking.budget", re.IGNORECASE)
_PASSING = re.compile(r"<html|rate.?limit|overloaded|temporarily", re.IGNORECASE)
_ENDED = (None, "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "function_call")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_QUOTED_CHARACTERS = 2000


class OutageError(Exception):
    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class RefusedError(Exception):
    """The server will not answer this row."""


class OutOfRoomError(Exception):
    """The cap ran out before the model wrote any text."""


def meaning_of(error: Exception) -> Exception:
    """Our class for the error of an HTTP client or a provider's library. Any other error stays as it is."""
    response = getattr(error, "response", None)
    status = getattr(error, "status_code", None) or getattr(response, "status_code", None)
    if isinstance(error, _NETWORK_ERRORS):
        return OutageError(_quoted(f"{type(error).__name__}: {error}"))
    if not isinstance(status, int):
        is_misdirected = isinstance(error, requests.RequestException)
        return ModelFailureError(f"Cannot reach the server ({_quoted(error)}).") if is_misdirected else error
    said = getattr(response, "text", "") if isinstance(error, requests.HTTPError) else error
    reason = _quoted(f"HTTP {status}: {said}")
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None) or {}
    # LiteLLM makes up this status, with no headers, for an error inside a reply of 200.
    if status == 422 and not headers:
        return OutageError(reason)
    # A proxy or a firewall, and not the model's server, answers with a page. Some providers call a rate limit 400.
    if status in _REFUSING and _PASSING.search(reason):
        return OutageError(reason, _retry_after(headers))
    if status == 400 and _OUT_OF_ROOM.search(reason):
        return OutOfRoomError(reason)
    if status in _REFUSING:
        return RefusedError(reason)
    if 400 <= status < 500 and status not in _BUSY:
        return ModelFailureError(f"The server rejects the request ({reason}).")
    return OutageError(reason, _retry_after(headers))


def _retry_after(headers: Mapping[str, str]) -> float:
    given = str(headers.get("retry-after", ""))
    if given.replace(".", "", 1).isdecimal():
        return float(given)
    try:
        return Retry().parse_retry_after(given)
    except InvalidHeader:
        return 0


def check(reply: Any, prompts: int, has_usual_form: bool) -> None:
    """Raise unless a reply with status 200 holds answers, and leave those in the form that lm-eval reads."""
    for part in reply if isinstance(reply, list) and reply else [reply]:
        fields = part if isinstance(part, dict) else {}
        is_error = fields.get("error") or "error" in (fields.get("object"), fields.get("type"))
        if is_error or (has_usual_form and not fields.keys() & _ANSWER_FIELDS):
            raise OutageError(f"HTTP 200 with no answer: {_quoted(part)}")
        if has_usual_form and "choices" in fields:
            if not fields["choices"] and _PASSING.search(_quoted(part)):
                raise OutageError(f"HTTP 200 with no answer: {_quoted(part)}")
            _check_choices(fields["choices"], prompts)
        elif has_usual_form and isinstance(fields.get("content"), list):
            if fields.get("stop_reason") == "refusal":
                raise RefusedError("stop_reason is refusal")
            fields["content"] = [{"text": _text_of(fields["content"])}]


def _check_choices(choices: Any, prompts: int) -> None:
    if not isinstance(choices, list) or not all(isinstance(choice, dict) for choice in choices):
        raise OutageError(f"HTTP 200 with no answer: choices is {_quoted(choices)}")
    if len(choices) < prompts:
        raise RefusedError("the reply has no choices")
    for place, choice in enumerate(choices):
        choice.setdefault("index", place)
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        if not isinstance(message, dict) or choice.get("error") or finish in _BROKEN_OFF:
            raise OutageError(f"HTTP 200 with no answer: {_quoted(choice)}")
        if finish == "content_filter" or message.get("refusal"):
            raise RefusedError(_quoted(message.get("refusal") or "finish_reason is content_filter"))
        if finish not in (*_ENDED, *_CUT_OFF) and not (message.get("content") or choice.get("text")):
            raise OutageError(f"HTTP 200 with no answer: {_quoted(choice)}")
        if isinstance(message.get("content"), list):
            message["content"] = _text_of(message["content"])
        if message.get("content") is None and choice.get("text") is None and not choice.get("logprobs"):
            has_reasoned = message.get("reasoning") or message.get("reasoning_content")
            if not (has_reasoned or finish in _CUT_OFF):
                raise RefusedError("the reply holds no text")
            choice.update(text="", message={"content": ""})


def answers(reply: Any, texts: Sequence[str | None]) -> list[Answer]:
    """The texts of a checked reply, each with what the reply says of it."""
    reasons = []
    for part in reply if isinstance(reply, list) else [reply]:
        if "choices" in part:
            reasons += [one.get("finish_reason") for one in sorted(part["choices"], key=lambda one: one["index"])]
        else:
            of_sglang = (part.get("meta_info") or {}).get("finish_reason")
            reasons.append(of_sglang.get("type") if isinstance(of_sglang, dict) else part.get("stop_reason"))
    tokens = _tokens_written(reply) if len(texts) == 1 else None
    return [
        Answer.of(text or "", reason in _CUT_OFF if reason else None, tokens)
        for text, reason in zip(texts, reasons, strict=True)
    ]


def _tokens_written(reply: Any) -> int | None:
    """Some providers leave reasoning out of completion_tokens, and not out of the total."""
    match reply:
        case {"usage": {"total_tokens": int(total), "prompt_tokens": int(prompt)}} if total > prompt:
            return total - prompt
        case {"usage": {"output_tokens": int(written)}}:
            return written
    return None


def has_prompt_scores(reply: Any) -> bool:
    """A server that ignores `echo` scores only the token that it writes, and every label would tie."""
    choices = reply.get("choices", []) if isinstance(reply, dict) else []
    return all(len((choice.get("logprobs") or {}).get("token_logprobs") or ()) > 2 for choice in choices)


def _text_of(parts: list[Any]) -> str:
    """Without the parts that hold reasoning or a tool's call."""
    return "".join(part.get("text") or "" for part in parts if part.get("type", "text") == "text")


def _quoted(value: object) -> str:
    text = json.dumps(value, default=str) if isinstance(value, dict | list) or value is None else str(value)
    return encodable(" ".join(text.split())[:_QUOTED_CHARACTERS])
