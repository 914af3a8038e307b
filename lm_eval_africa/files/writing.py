"""Writing so that a file is either whole or absent."""

import csv
import io
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lm_eval_africa.errors import UserError

STAGE_PREFIX = ".partial-"
_LOCK_WAIT_SECONDS = 60


def check_folder(folder: Path) -> None:
    """Fail now if `folder` cannot take a file, and not after hours of model time."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"x")
    except OSError as error:
        raise _unwritable(folder, error) from None


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`, in which to finish a file before it is moved into place."""
    stage = target.parent / f"{STAGE_PREFIX}{uuid.uuid4().hex}"
    try:
        stage.mkdir(parents=True)
        yield stage
    except OSError as error:
        raise _unwritable(target, error) from None
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def write_text(path: Path, pieces: str | Iterable[str]) -> None:
    write_bytes(path, (piece.encode(errors="replace") for piece in ([pieces] if isinstance(pieces, str) else pieces)))


def write_bytes(path: Path, pieces: Iterable[bytes]) -> None:
    # Through a link, not over it.
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise UserError(f"Cannot write {path}: it is not a regular file. Name a file.")
    with staging(target) as stage:
        with (stage / "file").open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, stage / "file")
        (stage / "file").replace(target)


def update_text(path: Path, change: Callable[[str], str]) -> None:
    """Rewrite a file, or start one, with no other update in between. `change` gets its text as it stands."""
    from filelock import SoftFileLock, Timeout

    target = path.resolve()
    check_folder(target.parent)
    # This kind of lock leaves no file behind in a folder that is about to be uploaded.
    lock = target.with_name(f".{target.name}.lock")
    try:
        with SoftFileLock(lock, timeout=_LOCK_WAIT_SECONDS):
            write_text(path, change(target.read_bytes().decode() if target.is_file() else ""))
    except Timeout:
        raise UserError(f"Another export is writing {path}. If none is running, delete {lock}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8. Save the file as UTF-8.") from None


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text cell runs as a formula in a spreadsheet."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot write {path}: {error.strerror or error}. Free some space or choose another path.")
