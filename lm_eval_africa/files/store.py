"""The answer store: SQLite files that map a request's key to what the model said."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

logger = logging.getLogger("lm_eval.africa")

# Other processes hold the file only for the length of one batch's write.
_LOCK_WAIT_SECONDS = 120
_KEYS_PER_QUERY = 500


class Store:
    """Writes to `own`, and reads `others` too. A store that fails says so once, and never ends a run."""

    def __init__(self, own: Path, others: Sequence[Path] = (), writes: bool = True) -> None:
        self.own, self._others, self.writes = own, [path for path in others if path != own], writes
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.own, *self._others) if path.exists()]

    def find(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        wanted = list(keys)
        for path in self.paths:
            answers = _read(path, [key for key in wanted if key not in found])
            if path != self.own:
                # That job may finish, and remove its file, before this one does.
                self.add(answers.items())
            found |= answers
        return found

    def add(self, answers: Iterable[tuple[bytes, bytes]]) -> None:
        """Once this returns, the answers outlive the process."""
        with self._lock:
            if not self.writes:
                return
            try:
                self._connection = self._connection or _open_for_writing(self.own)
                with self._connection:
                    self._connection.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", answers)
            except (sqlite3.Error, OSError) as error:
                self.writes = False
                logger.warning(
                    "Cannot keep answers in %s (%s). The run goes on, but could not resume.", self.own, error
                )

    def close(self) -> None:
        with self._lock:
            self.writes = False
            if self._connection:
                self._connection.close()


def remove(path: Path) -> None:
    for file in path, path.with_name(f"{path.name}-journal"):
        file.unlink(missing_ok=True)


def _open_for_writing(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False)
    # Not write-ahead logging, which fails on network file systems. Nor a wait for the disk after each batch.
    connection.executescript(
        """
        PRAGMA journal_mode = PERSIST;
        PRAGMA synchronous = OFF;
        PRAGMA cache_size = -32000;
        CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer BLOB NOT NULL) WITHOUT ROWID;
        """
    )
    return connection


def _read(path: Path, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", _LOCK_WAIT_SECONDS, uri=True)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                return {}
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT key, answer FROM answers WHERE key IN ({','.join('?' * len(some))})"
                found.update(connection.execute(query, some))
    except sqlite3.Error as error:
        logger.warning("Cannot read the answers in %s (%s). They are asked again.", path, error)
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            # Out of the way, so that new answers can be kept.
            path.replace(path.with_name(f"{path.name}.damaged"))
    return found
