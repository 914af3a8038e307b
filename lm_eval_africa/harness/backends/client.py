"""lm-eval's classes for servers, with every HTTP call checked, and tried again while the server is down."""

import logging
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import requests
from tqdm import tqdm

from lm_eval_africa.errors import ModelFailureError
from lm_eval_africa.harness.backends.responses import OutageError, meaning_of
from lm_eval_africa.harness.backends.tokens import is_remote
from lm_eval_africa.harness.patches.contract import verify
from lm_eval_africa.harness.patching import patched

logger = logging.getLogger("lm_eval.africa")

# In seconds. The wait doubles from the first to the longest.
FIRST_WAIT, LONGEST_WAIT = 1.0, 60.0
# A server that asks for a longer wait has run out of quota, and the user should know.
_LONGEST_RETRY_AFTER = 900
# For lm-eval's gguf class, which sets none.
_TIMEOUT = 300


class StoppedError(Exception):
    """Another request has ended the run."""


class Client:
    def __init__(self, lm: Any, attempts: int) -> None:
        self._lm, self._attempts = lm, attempts
        self.concurrency = max(1, getattr(lm, "_concurrent", 1))
        self.batch_size = getattr(lm, "_batch_size", 1)
        self.stopped = threading.Event()

    @contextmanager
    def in_charge_of(self, module_name: str) -> Iterator[Any]:
        """Of the calls that one of lm-eval's modules makes. Gives the connections that they go through."""
        module = sys.modules[f"lm_eval.models.{module_name}"]
        tokenizer: Any = getattr(self._lm, "tokenizer", None)
        verify(module)
        with ExitStack() as changes:
            connections = changes.enter_context(_Connections(self.concurrency))
            changes.enter_context(patched(module, requests=connections, tqdm=_no_progress_bar))
            changes.enter_context(_each_message_once(logging.getLogger(module.__name__)))
            if is_remote(tokenizer):
                # It asks the same server, and is down when that is.
                request = partial(self.patiently, _tokenizer_request, tokenizer._request_with_retries)
                changes.enter_context(patched(tokenizer, _request_with_retries=request))
            yield connections

    def patiently(self, call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        attempt = 0
        while not self.stopped.is_set():
            attempt += 1
            try:
                return call(*args, **kwargs)
            except Exception as error:
                outage = meaning_of(error)
                if not isinstance(outage, OutageError):
                    raise outage from None
                self._wait(outage, attempt)
        raise StoppedError

    def _wait(self, outage: OutageError, attempt: int) -> None:
        if attempt >= self._attempts:
            raise ModelFailureError(f"The server failed {attempt} times on one request ({outage}).") from None
        if outage.retry_after > _LONGEST_RETRY_AFTER:
            raise ModelFailureError(f"The server asks for a wait of {outage.retry_after:,.0f} s ({outage}).") from None
        # Spread, so that concurrent requests do not all come back at once. Not by the generator that lm-eval seeds.
        back_off = min(LONGEST_WAIT, FIRST_WAIT * 2 ** min(attempt - 1, 16)) * random.SystemRandom().uniform(1, 1.2)
        seconds = max(back_off, outage.retry_after)
        logger.warning("%s. Try %d of %d follows in %.0f s.", outage, attempt + 1, self._attempts, seconds)
        self.stopped.wait(seconds)


class _Connections(requests.Session):
    """Stands in for the `requests` module: it keeps connections open, and raises errors that lm-eval lets through."""

    def __init__(self, size: int) -> None:
        super().__init__()
        for scheme in "http://", "https://":
            self.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=size))

    def post(self, url: Any, *args: Any, **kwargs: Any) -> Any:
        kwargs.setdefault("timeout", _TIMEOUT)
        try:
            response = super().post(url, *args, **kwargs)
            response.raise_for_status()
            body = response.json()
        except requests.RequestException as error:
            raise meaning_of(error) from None
        vars(response)["json"] = lambda: body
        return response


def _tokenizer_request(request: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        return request(*args, **kwargs)
    except RuntimeError as error:
        raise OutageError(str(error)) from None


def _no_progress_bar(*args: Any, **kwargs: Any) -> tqdm:
    return tqdm(*args, **(kwargs | {"disable": True}))


@contextmanager
def _each_message_once(source: logging.Logger) -> Iterator[None]:
    """lm-eval logs some lines on every call, and we make a call for each row."""
    said = set()

    def is_new(record: logging.LogRecord) -> bool:
        is_repeated = record.lineno in said
        said.add(record.lineno)
        return not is_repeated

    source.addFilter(is_new)
    try:
        yield
    finally:
        source.removeFilter(is_new)
