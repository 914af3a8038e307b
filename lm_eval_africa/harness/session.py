"""What `evaluate` must know of the call that wraps it: how the model was named, and where its answers are kept."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lm_eval_africa.errors import UserError, first_few
from lm_eval_africa.files.store import Store
from lm_eval_africa.identity.fingerprints import Identified, identify

if TYPE_CHECKING:
    from lm_eval_africa.harness.backends.questions import Question

logger = logging.getLogger("lm_eval.africa")

# Our tries of a failing request, which with their waits take six minutes, and lm-eval's default.
PATIENT_ATTEMPTS, _LM_EVALS_ATTEMPTS = 12, 3

_current: ContextVar["Session | None"] = ContextVar("session", default=None)


@dataclass
class Session:
    """One loaded model, for one run or for all the runs of a grid."""

    # As in --model. None where a model object was given.
    backend_name: str | None = None
    model_args: dict[str, Any] = field(default_factory=dict)
    # For a named model, as it was before it loaded.
    identified: Identified | None = None
    # Where answers go: the output folder, unless there is a cache.
    folder: Path | None = None
    use_cache: str | None = None
    # A grid's name for its file in that folder. Any other run is named by its tasks, and removes the file when saved.
    lasting_name: str | None = None
    # Whether nothing but our own saving will read the samples, which then stay packed until they are written.
    only_saves_samples: bool = False
    # Set by the latest run.
    file_to_remove: Path | None = None
    # Whether a model that needs a spot check has passed one.
    is_confirmed: bool = False
    _is_loaded: bool = False
    _heard: set[bytes] = field(default_factory=set)

    @staticmethod
    def current() -> "Session | None":
        return _current.get()

    @contextmanager
    def entered(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def meet(self, lm: Any) -> Identified:
        """The system of the loaded model."""
        if self.backend_name is None or self.identified is None:
            self.identified = identify(lm, self.model_args)
        elif not self._is_loaded and identify(self.backend_name, self.model_args) != self.identified:
            raise UserError(f"{self.identified.system.name} changed while it was being loaded. Start again.")
        self._is_loaded = True
        return self.identified

    def attempts(self, lm: Any) -> int:
        """How often a server's failing request is tried."""
        given = getattr(lm, "max_retries", _LM_EVALS_ATTEMPTS)
        given = self.model_args.get("max_retries", PATIENT_ATTEMPTS if given == _LM_EVALS_ATTEMPTS else given)
        return max(1, int(given))

    def open_store(self, lm: Any, run_key: str) -> Store | None:
        assert self.identified is not None
        self.file_to_remove = None
        if not (self.folder or self.use_cache):
            return None
        if self.identified.reuse == "never":
            logger.warning("No answers are kept or reused: this model cannot be told from another of its class.")
            return None
        files = []
        if self.use_cache:
            files.append(Path(f"{self.use_cache}_africa.db"))
        if self.folder:
            stem = f".answers-{self.identified.system.fingerprint}"
            files.append(self.folder / f"{stem}-{self.lasting_name or run_key}.db")
            self.file_to_remove = None if self.lasting_name else files[-1]
            files += sorted(self.folder.glob(f"{stem}-*.db"))
        own, *others = dict.fromkeys(files)
        # Under tensor parallelism every process is rank 0 and gets the same answers. The first writes them.
        is_copy = lm.world_size == 1 and int(os.environ.get("LOCAL_RANK", "0")) > 0 and not self.lasting_name
        return Store(own, others, writes=not is_copy)

    def heard(self, keys: Iterable[bytes]) -> None:
        """Answers that the model gave in this session need no spot check."""
        if self.needs_check:
            self._heard.update(keys)

    def doubtful(self, reused: Sequence["Question"]) -> list["Question"]:
        return [question for question in reused if question.key not in self._heard] if self.needs_check else []

    @property
    def needs_check(self) -> bool:
        return self.identified is not None and self.identified.reuse == "after a check" and not self.is_confirmed

    def how_to_start_afresh(self, store: Store) -> str:
        if self.lasting_name:
            return "give the grid another --output_path" + (" and use_cache" if self.use_cache else "")
        return f"delete {first_few(store.paths, 20)}. Set the option name, so that reports keep the two apart"


def cache_name(cache_db: str) -> str:
    """The value of --use_cache, from the file of lm-eval's CachingLM."""
    return re.sub(r"(_rank\d+)?\.db$", "", cache_db)


def own_copy(model_args: Mapping[str, Any]) -> dict[str, Any]:
    """lm-eval's vLLM class takes a key out of the chat_template_args that it is given."""
    return {name: dict(value) if isinstance(value, dict) else value for name, value in model_args.items()}
