"""Wraps the `lm_eval` command."""

import io
import sys
from collections.abc import Callable
from typing import Any

from lm_eval_africa.errors import InterruptedRunError, UserError, unknown
from lm_eval_africa.harness.patches import hiding
from lm_eval_africa.harness.patches.saving import Saving
from lm_eval_africa.prompting import catalog


def execute(original: Callable[..., None], cli: Any, args: Any) -> None:
    hiding.from_printing(args)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # lm-eval's table has arrows, which an encoding such as cp1252 lacks.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    Saving.latest = None
    try:
        original(cli, args)
        _check_saved()
    except UserError as error:
        print(f"lm-eval-africa: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    except InterruptedRunError as interruption:
        print(f"lm-eval-africa: {interruption}", file=sys.stderr)
        raise SystemExit(130) from None


def _check_saved() -> None:
    if Saving.latest and Saving.latest.failure:
        raise UserError(
            f"The run could not be saved whole under --output_path ({Saving.latest.failure} were cut short). "
            "Its scores are above. Free some space and run the same command, which reuses the answers that were kept."
        )


def configure(original: Callable[..., Any], config: Any) -> Any:
    original(config)
    hiding.from_printing(config)
    return config


def process_tasks(original: Callable[..., Any], config: Any, metadata: dict[str, Any] | None = None) -> Any:
    from lm_eval.tasks import TaskManager

    names = catalog.split_names(config.tasks)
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
