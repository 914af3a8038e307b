"""Watching lm-eval's tracker save a run. It only logs a failure, so we look at the files that it leaves."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec

from lm_eval_africa import secrets
from lm_eval_africa.documents import digest
from lm_eval_africa.files import store
from lm_eval_africa.files.reading import count_lines
from lm_eval_africa.identity.system import System

# File systems allow 255 bytes in a name.
_LONGEST_NAME, _END_KEPT = 255, 200


def output_folder(tracker: Any) -> Path | None:
    if not getattr(tracker, "output_path", None):
        return None
    path = Path(tracker.output_path)
    return path.parent if path.suffix == ".json" else path


class Saving:
    # The latest in this process, for the `lm_eval` command, whose tracker is out of reach.
    latest: "Saving | None" = None
    # Of the samples: true while that command runs with no other logger.
    is_only_reader = False

    def __init__(self, tracker: Any) -> None:
        self._tracker = tracker
        self._own_results, self._own_samples = tracker.save_results_aggregated, tracker.save_results_samples
        tracker.save_results_aggregated, tracker.save_results_samples = self._save_results, self._save_samples
        # What is not whole. Empty if all is well.
        self.failure = ""
        # By the run's start time, which lm-eval puts in its results.
        self._answer_files: dict[float, Path | None] = {}
        self._answer_file: Path | None = None
        self._unsaved_tasks: set[str] = set()
        self._ranking_tasks: set[str] = set()

    @classmethod
    def of(cls, tracker: Any) -> Self:
        if "_africa_saving" not in vars(tracker):
            tracker._africa_saving = cls(tracker)
        Saving.latest = tracker._africa_saving
        return tracker._africa_saving

    def expect(
        self, results: dict[str, Any], system: System, answer_file: Path | None, ranking_tasks: Iterable[str]
    ) -> None:
        """`answer_file` is removed once these results are saved whole."""
        self._answer_files[results["date"]] = answer_file
        self._ranking_tasks |= set(ranking_tasks)
        names = self._tracker.general_config_tracker
        # lm-eval gives a baseline a random name, and takes any other from the model's arguments as they stand.
        if system.kind == "baseline" or secrets.public(names.model_name) != names.model_name:
            names.model_name = system.name
        names.model_name_sanitized = _folder_name(names.model_name)

    def _save_results(self, results: dict[str, Any], samples: dict[str, Any] | None = None) -> None:
        self._tracker.date_id = None
        self._own_results(results, samples)
        if self._tracker.output_path:
            self._answer_file = self._answer_files.get(results.get("date", 0))
            self._unsaved_tasks = set(samples or ())
            self.failure = "" if _is_json(self._written(f"*_{self._tracker.date_id}.json")) else "the results"
            self._finish()

    def _save_samples(self, task_name: str, samples: list[Any]) -> None:
        is_ranking = task_name in self._ranking_tasks and self._tracker.output_path
        if is_ranking:
            self._write_rankings(self._folder / f"samples_{task_name}_{self._tracker.date_id}.jsonl", samples)
        # It also sends the file to the Hub, if it has been told to.
        self._own_samples(task_name, [] if is_ranking else samples)
        if self._tracker.output_path:
            path = self._written(f"samples_{task_name}_{self._tracker.date_id}.jsonl")
            if path is None or count_lines(path) < len(samples):
                self.failure = self.failure or f"the samples of {task_name}"
            self._unsaved_tasks.discard(task_name)
            self._finish()

    @staticmethod
    def _write_rankings(path: Path, samples: list[Any]) -> None:
        from lm_eval_africa.harness.tasks.samples import as_written

        # Like lm-eval's own, a failure shows in the file.
        with suppress(OSError, UnicodeError), path.open("ab") as file:
            file.writelines(msgspec.json.encode(as_written(sample)) + b"\n" for sample in samples)

    def _finish(self) -> None:
        if self._answer_file and not (self.failure or self._unsaved_tasks):
            store.remove(self._answer_file)

    @property
    def _folder(self) -> Path:
        path = Path(self._tracker.output_path)
        model_folder = path / str(self._tracker.general_config_tracker.model_name_sanitized)
        return path.parent if path.suffix == ".json" else model_folder

    def _written(self, pattern: str) -> Path | None:
        return next(self._folder.glob(pattern), None)


def _folder_name(model: str) -> str:
    """lm-eval's, unless it is too long for a folder or, as `..` does, names another."""
    from lm_eval.utils import sanitize_model_name

    name = sanitize_model_name(model)
    if len(name.encode()) <= _LONGEST_NAME and name.strip("."):
        return name
    return f"{digest(model)}-{name.encode()[-_END_KEPT:].decode(errors='ignore')}"


def _is_json(path: Path | None) -> bool:
    try:
        return path is not None and bool(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return False
