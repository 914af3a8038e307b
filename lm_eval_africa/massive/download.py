"""Fetching and unpacking the pinned MASSIVE archive."""

import hashlib
import os
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath

from lm_eval_africa.errors import UserError
from lm_eval_africa.files.cache import cached, download_failed
from lm_eval_africa.files.reading import MAX_FILE_BYTES
from lm_eval_africa.massive.locales import LOCALES

URL = "https://amazon-massive-nlu-dataset.s3.amazonaws.com/amazon-massive-dataset-1.1.tar.gz"
SHA256 = "4cba5faa11c71437928e17cb1b9b3d8b8e727e7ea363a3a9a8045e19c0491577"
SIZE = 40_251_390


def download() -> Path:
    """The folder of `<locale>.jsonl` files."""
    return cached(f"massive/{SHA256}", lambda stage: _extract(_fetch(stage), stage))


def unpack(archive: Path) -> Path:
    """The same folder for an archive that the user has."""
    return cached(f"massive/{_sha256(archive)}", lambda stage: _extract(archive, stage))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fetch(stage: Path) -> Path:
    import requests
    from huggingface_hub import constants
    from tqdm import tqdm
    from urllib3.util import Retry

    url = os.environ.get("LM_EVAL_AFRICA_MASSIVE_URL", URL)
    if constants.HF_HUB_OFFLINE:
        raise download_failed(url, "it is not cached, and HF_HUB_OFFLINE is set.")
    archive, session = stage / "archive", requests.Session()
    busy = Retry(total=5, connect=1, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504))
    session.mount(url, requests.adapters.HTTPAdapter(max_retries=busy))
    try:
        with (
            session,
            session.get(url, stream=True, timeout=60) as response,
            archive.open("wb") as file,
            tqdm(total=SIZE, desc="MASSIVE 1.1", unit="B", unit_scale=True) as progress,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                progress.update(file.write(chunk))
                if file.tell() > SIZE:
                    break
    except requests.RequestException as error:
        raise download_failed(url, error) from None
    if _sha256(archive) != SHA256:
        raise download_failed(url, "its content does not match the pinned SHA-256.")
    return archive


def _extract(archive: Path, stage: Path) -> Path:
    folder = stage / "data"
    folder.mkdir()
    wanted = {f"{code}.jsonl" for code in LOCALES}
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                if member.size > MAX_FILE_BYTES:
                    raise UserError(f"{archive}: {member.name} passes the limit of {MAX_FILE_BYTES // 2**20} MiB.")
                # By base name alone, so that no member decides where it is written.
                name = PurePosixPath(member.name).name
                if name in wanted and member.isfile() and (source := members.extractfile(member)):
                    with (folder / name).open("wb") as target:
                        shutil.copyfileobj(source, target)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise UserError(f"{archive} is not a whole tar archive ({error}). Download it again.") from None
    return folder
