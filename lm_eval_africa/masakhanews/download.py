"""Fetching one file of the pinned revision from the Hugging Face Hub."""

import hashlib
import re
from pathlib import Path

from lm_eval_africa.files.cache import cached, download_failed

REPOSITORY = "masakhane/masakhanews"
REVISION = "fa3b5fff8a91d187bf0c5900a39c4271d08cf7fe"
FILES = {"train": "train.tsv", "validation": "dev.tsv", "test": "test.tsv"}


def download(language: str, split: str) -> Path:
    name = f"data/{language}/{FILES[split]}"
    return cached(f"masakhanews/{REVISION}/{name}", lambda stage: _fetch(name, stage))


def _fetch(name: str, stage: Path) -> Path:
    import huggingface_hub as hub

    source = f"{name} of {REPOSITORY}"
    try:
        url = hub.hf_hub_url(REPOSITORY, name, repo_type="dataset", revision=REVISION)
        listed = hub.get_hf_file_metadata(url, retry_on_errors=True)
        path = Path(hub.hf_hub_download(REPOSITORY, name, repo_type="dataset", revision=REVISION, local_dir=stage))
    except Exception as error:  # The hub's HTTP client, and so its errors, change between versions.
        raise download_failed(source, error) from None
    # The hub's client checks the size alone. The ETag is the file's SHA-256 (LFS) or its Git blob id.
    content = path.read_bytes()
    hashes = hashlib.sha256(content), hashlib.sha1(b"blob %d\0%b" % (len(content), content))
    if re.sub(r"\W", "", listed.etag or "") not in [found.hexdigest() for found in hashes]:
        raise download_failed(source, "its content does not match the Hub's hash.")
    return path
