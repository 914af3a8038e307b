"""Wraps the `lm_eval` command."""

import io
import sys
from collections.abc import Callable
from typing import Any

from lm_eval_africa.catalog.names import Catalog, split_names
from lm_eval_africa.errors import InterruptedRunError, UserError
from lm_eval_africa.harness import summary
from lm_eval_africa.harness.patches import hiding
from lm_eval_africa.harness.patches.saving import Saving


def execute(original: Callable[..., None], cli: Any, args: Any) -> None:
    hiding.from_printing(args)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # lm-eval's table has arrows, which an encoding such as cp1252 lacks.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    Saving.latest, Saving.is_only_reader = None, True
    try:
        with summary.printed_afterwards():
            original(cli, args)
        _check_saved()
    except UserError as error:
        print(f"lm-eval-africa: {error}", file=sys.stderr)
        raise SystemExit(2) from None
    except InterruptedRunError as interruption:
        print(f"lm-eval-africa: {interruption}", file=sys.stderr)
        raise SystemExit(130) from None
    finally:
        Saving.is_only_reader = False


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
    from lm_eval_africa.harness.patches.index import manager_for

    if config.wandb_args or getattr(config, "trackio_args", None):
        Saving.is_only_reader = False
    names = split_names(config.tasks)
    manager = manager_for(names, config.include_path, metadata or config.metadata) if names else None
    if manager:
        config.tasks, config.metadata = list(dict.fromkeys(names)), metadata or config.metadata
        return manager
    try:
        return original(config, metadata)
    except ValueError as error:
        # lm-eval has no class for this error.
        missing = str(error).removeprefix("Tasks not found: ").split(", ")[0]
        catalog = Catalog.including(config.include_path)
        if missing in names and missing.startswith(tuple(catalog.benchmarks)):
            raise catalog.unknown(missing) from None
        raise
