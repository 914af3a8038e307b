"""Mistakes that a user can mend, and how their messages are worded."""

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """Commands print the message and exit with status 2."""


class MissingSplitError(UserError):
    """A language has no rows in a split."""


class WindowError(UserError):
    """A prompt cannot be made to fit the model."""


class ModelFailureError(UserError):
    """The model gives no answers, so the run stops. What it had answered is kept."""


class InterruptedRunError(KeyboardInterrupt):
    """Ctrl-C while the model was being asked. The message says how to resume."""


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """A sentence that rejects `name` and offers the nearest of `choices`."""
    spelled = {choice.lower(): choice for choice in choices}
    shown = str(name)[:80]
    nearest = difflib.get_close_matches(shown.lower(), spelled, n=1, cutoff=0.0)
    hint = f" Did you mean '{spelled[nearest[0]]}'?" if nearest else ""
    listed = f" Choose from: {', '.join(spelled.values())}." if 0 < len(spelled) <= 20 else ""
    return f"Unknown {what} {shown!r}.{hint}{listed}"


def first_few(items: Iterable[object], count: int = 5) -> str:
    listed = [str(item) for item in items]
    rest = f" and {len(listed) - count:,} more" if len(listed) > count else ""
    return ", ".join(listed[:count]) + rest
