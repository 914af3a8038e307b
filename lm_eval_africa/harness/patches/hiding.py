"""The one place where a run's secrets are kept out of what is logged, raised, printed and saved."""

import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from lm_eval_africa import secrets
from lm_eval_africa.errors import UserError


@contextmanager
def from_logs_and_errors(*arguments: Any) -> Iterator[secrets.Scrubber]:
    """For every logger, and any exception."""
    scrub = secrets.Scrubber(*arguments)
    make_record = logging.getLogRecordFactory()

    def make_clean_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            # The logging module reports a malformed call itself.
            return record
        if record.exc_info and record.exc_info[1]:
            message += "\n" + "".join(traceback.format_exception(record.exc_info[1]))
        if scrub(message) != message:
            record.msg, record.args, record.exc_info = scrub(message), (), None
        return record

    logging.setLogRecordFactory(make_clean_record)
    try:
        yield scrub
    except Exception as error:
        shown = "".join(traceback.format_exception(error))
        if scrub(shown) == shown:
            raise
        if isinstance(error, UserError):
            raise type(error)(scrub(str(error))) from None
        raise RuntimeError(f"This error is repeated with its secrets hidden.\n{scrub(shown)}") from None
    finally:
        logging.setLogRecordFactory(make_record)


def from_tasks(results: dict[str, Any], scrub: secrets.Scrubber) -> None:
    """Of every task in the run: lm-eval copies the model's arguments into each one's metadata."""
    for name, config in results["configs"].items():
        settings = config.get("generation_kwargs")
        has_secret_settings = secrets.hidden(settings) != settings
        config.update({key: secrets.hidden(config[key]) for key in ("metadata", "generation_kwargs") if key in config})
        for sample in results.get("samples", {}).get(name, []):
            if has_secret_settings:
                sample["arguments"] = [(context, *secrets.hidden(rest)) for context, *rest in sample["arguments"]]
            if "refusal" in sample:
                sample["refusal"] = scrub(sample["refusal"])


def from_run_settings(config: dict[str, Any]) -> None:
    written = config["model_args"]
    if isinstance(written, str):
        pairs = [secrets.hidden(dict([pair.partition("=")[::2]])).popitem() for pair in written.split(",") if pair]
        config["model_args"] = ",".join(f"{name}={value}" for name, value in pairs)
    config.update(secrets.hidden(config))


class _Printable(dict[str, Any]):
    def __repr__(self) -> str:
        return repr(secrets.hidden(self))


def from_printing(settings: Any) -> None:
    """The `lm_eval` command prints its arguments, some before it knows whether a task of ours is among them."""
    for name in ("model_args", "gen_kwargs", "metadata", "hf_hub_log_args"):
        value = getattr(settings, name, None)
        if isinstance(value, Mapping) and secrets.hidden(value) != value:
            setattr(settings, name, _Printable(value))
