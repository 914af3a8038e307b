"""Round the `lm_eval` command, when it is asked for one of our tasks."""

import fnmatch
import logging
import sys
from collections.abc import Callable
from typing import Any

from lm_eval_africa import secrets
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.prompting import catalog


class _Arguments(dict[str, Any]):
    """Model arguments that lm-eval can print."""

    def __repr__(self) -> str:
        return repr(secrets.redact(self))


class _SaveWatcher(logging.Handler):
    """lm-eval only logs it when it cannot save a run, and exits with 0."""

    failed = False

    def emit(self, record: logging.LogRecord) -> None:
        self.failed |= record.getMessage().startswith("Could not save")


_watcher = _SaveWatcher(logging.WARNING)


def execute(original: Callable[..., None], cli: Any, args: Any) -> None:
    if isinstance(getattr(args, "model_args", None), dict) and (args.config or _selects_ours(args.tasks)):
        args.model_args = _Arguments(args.model_args)
    try:
        original(cli, args)
        if _watcher.failed:
            raise UserError("The run could not be saved whole under --output_path. Its scores are above.")
    except UserError as error:
        print(f"lm-eval-africa: {error}", file=sys.stderr)
        raise SystemExit(2) from None


def configure(original: Callable[..., Any], config: Any) -> Any:
    original(config)
    if _selects_ours(config.tasks):
        config.model_args, config.metadata = _Arguments(config.model_args), _Arguments(config.metadata)
    return config


def process_tasks(original: Callable[..., Any], config: Any, metadata: dict[str, Any] | None = None) -> Any:
    from lm_eval.tasks import TaskManager

    names = catalog.split_names(config.tasks)
    if _selects_ours(names):
        _watcher.failed = False
        logging.getLogger("lm_eval.loggers.evaluation_tracker").addHandler(_watcher)
    if names and all(map(catalog.is_ours, names)) and not config.include_path:
        # lm-eval's own 14,000 tasks take ten seconds to index.
        config.tasks, config.metadata = list(dict.fromkeys(names)), metadata or config.metadata
        return TaskManager(include_defaults=False, metadata=config.metadata)
    try:
        return original(config, metadata)
    except ValueError as error:
        missing = str(error).removeprefix("Tasks not found: ").split(", ")[0]
        if missing in names and missing.startswith(tuple(catalog.TITLES)):
            raise UserError(unknown("task", missing, [*catalog.tasks(), *catalog.groups()])) from None
        raise


def _selects_ours(tasks: Any) -> bool:
    return any(fnmatch.filter([*catalog.tasks(), *catalog.groups()], name) for name in catalog.split_names(tasks or []))
