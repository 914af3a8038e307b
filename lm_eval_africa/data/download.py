"""Fetching a benchmark's files from its pinned source, and verifying them."""

import hashlib
import os
import re
import shutil
import tarfile
import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lm_eval_africa.catalog.benchmark import Benchmark, Source
from lm_eval_africa.data.cache import cached
from lm_eval_africa.errors import MissingSplitError, UserError, first_few
from lm_eval_africa.files.reading import MAX_FILE_BYTES

if TYPE_CHECKING:
    import requests


def download(benchmark: Benchmark, language: str, split: str) -> Path:
    """Where the split's file lies in the cache. An archive may not hold it."""
    source = benchmark.source
    assert source is not None
    name, short = (benchmark.file_names(one, language, split)[0] for one in (benchmark.files, benchmark.short_files))
    if source.hub:
        return cached(f"{benchmark.name}/{source.revision}/{name}", lambda stage: _from_the_hub(source, name, stage))
    address = os.environ.get(f"LM_EVAL_AFRICA_{benchmark.name.upper()}_URL", source.url or source.archive)
    if source.archive:

        def unpacked(stage: Path) -> Path:
            return _extract(benchmark, _fetch(address, source.sha256, benchmark.shown_name, stage), stage)

        return cached(f"{benchmark.name}/{source.sha256}", unpacked) / short
    if short not in source.hashes:
        otherwise = "" if split == "test" else f", or give {language} `lacks: [{split}]`"
        raise MissingSplitError(
            f"{benchmark.path} has no hash under the name {short}. Add it under source{otherwise}. "
            f"It has: {first_few(source.hashes)}."
        )
    url, sha256 = f"{address.rstrip('/')}/{name}", source.hashes[short]
    described = f"{benchmark.shown_name} {short}"
    return cached(f"{benchmark.name}/{sha256}/{Path(name).name}", lambda stage: _fetch(url, sha256, described, stage))


def download_all(benchmark: Benchmark) -> dict[str, Path]:
    """Each file in the cache, by its name in a data folder."""
    files = {}
    for language in benchmark.codes:
        for split in benchmark.splits_of(language):
            files[benchmark.file_names(benchmark.short_files, language, split)[0]] = download(
                benchmark, language, split
            )
    return {name: path for name, path in files.items() if path.exists()}


def unpack(benchmark: Benchmark, archive: Path) -> Path:
    """The folder of the files in an archive that the user has."""
    return cached(f"{benchmark.name}/{_sha256(archive)}", lambda stage: _extract(benchmark, archive, stage))


def _from_the_hub(source: Source, name: str, stage: Path) -> Path:
    import huggingface_hub as hub

    described, place = f"{name} of {source.hub}", {"repo_type": "dataset", "revision": source.revision}
    try:
        listed = hub.get_hf_file_metadata(hub.hf_hub_url(source.hub, name, **place), retry_on_errors=True)
        path = Path(hub.hf_hub_download(source.hub, name, local_dir=stage, **place))  # type: ignore[call-overload]
    except Exception as error:  # The hub's HTTP client, and so its errors, change between versions.
        raise _failed(described, error) from None
    # The hub's client checks the size alone. The ETag is the file's SHA-256 (LFS) or its Git blob id.
    content = path.read_bytes()
    hashes = hashlib.sha256(content), hashlib.sha1(b"blob %d\0%b" % (len(content), content))
    if re.sub(r"\W", "", listed.etag or "") not in [found.hexdigest() for found in hashes]:
        raise _failed(described, "its content does not match the Hub's hash.")
    return path


@cache
def _session() -> "requests.Session":
    """One for all files, which then share a connection."""
    import requests
    from urllib3.util import Retry

    session = requests.Session()
    busy = Retry(total=5, connect=1, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504))
    for scheme in "http://", "https://":
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=busy))
    return session


def _fetch(url: str, sha256: str, described: str, stage: Path) -> Path:
    import requests
    from huggingface_hub import constants
    from tqdm import tqdm

    if constants.HF_HUB_OFFLINE:
        raise _failed(url, "it is not cached, and HF_HUB_OFFLINE is set.")
    path = stage / "download"
    try:
        with (
            _session().get(url, stream=True, timeout=60) as response,
            path.open("wb") as file,
            tqdm(desc=described, unit="B", unit_scale=True, leave=False) as progress,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                progress.update(file.write(chunk))
                if file.tell() > MAX_FILE_BYTES:
                    raise _failed(url, f"it passes the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    except requests.RequestException as error:
        raise _failed(url, error) from None
    if _sha256(path) != sha256:
        raise _failed(url, "its content does not match the pinned SHA-256.")
    return path


def _extract(benchmark: Benchmark, archive: Path, stage: Path) -> Path:
    folder = stage / "data"
    folder.mkdir()
    # Only the end of a member's path counts, so that no member decides where it is written.
    wanted = re.compile(
        r"(?:.*/)?(" + r"[\w-]+".join(map(re.escape, re.split(r"\{\w+\}", benchmark.short_files))) + ")"
    )
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                if member.size > MAX_FILE_BYTES:
                    raise UserError(f"{archive}: {member.name} passes the limit of {MAX_FILE_BYTES // 2**20} MiB.")
                found = wanted.fullmatch(member.name)
                content = members.extractfile(member) if found and member.isfile() else None
                if found and content:
                    (folder / found[1]).parent.mkdir(parents=True, exist_ok=True)
                    with (folder / found[1]).open("wb") as target:
                        shutil.copyfileobj(content, target)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise UserError(f"{archive} is not a whole tar archive ({error}). Download it again.") from None
    return folder


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _failed(source: str, reason: object) -> UserError:
    return UserError(
        f"Could not download {source}: {reason}\n"
        "Try again, or run `lm-eval-africa download --to DIR` on a machine that is online "
        "and set LM_EVAL_AFRICA_DATA=DIR (or the data_dir option) here."
    )
