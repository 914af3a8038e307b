"""Pinning what a model argument names: a local checkpoint by its contents, and a Hub repository by its commit."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lm_eval_africa.errors import UserError
from lm_eval_africa.identity.checkpoints import contents

# A file that each kind of repository holds.
_LANDMARKS = {
    "peft": "adapter_config.json",
    "lora_local_path": "adapter_config.json",
    "tokenizer": "tokenizer_config.json",
}


class SourceNotFoundError(UserError):
    """Neither on disk nor on the Hub. The back end may still know where to find it."""


class Source(NamedTuple):
    version: object
    # The precision that its configuration names.
    dtype: str | None = None


def pin(name: str, arguments: Mapping[str, Any]) -> Source:
    path = Path(str(arguments[name])).expanduser()
    subfolder = str(arguments.get("subfolder") or "") if name == "pretrained" else ""
    try:
        if not path.exists():
            return _on_hub(name, subfolder, arguments)
        return Source(contents(path / subfolder), _dtype(path / subfolder / "config.json"))
    except SourceNotFoundError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise UserError(f"Cannot read {name}={path} ({error}). Is it still being written?") from None


def _on_hub(name: str, subfolder: str, arguments: Mapping[str, Any]) -> Source:
    from huggingface_hub import hf_hub_download

    gguf_file = arguments.get("gguf_file") if name == "pretrained" else None
    revision = arguments.get("revision")
    if name == "tokenizer":
        revision = arguments.get("tokenizer_revision", revision)
    try:
        # Gives the cached commit when offline, as loading the model does.
        found = hf_hub_download(
            str(arguments[name]),
            gguf_file or _LANDMARKS.get(name, "config.json"),
            subfolder=subfolder,
            revision=str(revision) if revision else None,
            token=arguments.get("token") or arguments.get("hf_token") or None,
            cache_dir=arguments.get("cache_dir"),
            local_files_only=bool(arguments.get("local_files_only")),
        )
    except Exception as error:  # The hub's HTTP client, and so its errors, change between versions.
        reason = str(error).strip().partition("\n")[0]
        raise SourceNotFoundError(
            f"{name}={arguments[name]} is neither a folder nor a model that the Hub serves ({reason})."
        ) from None
    # The cache keeps a file under snapshots/<commit>/.
    commit = next(folder.name for folder in Path(found).parents if folder.parent.name == "snapshots")
    return Source([commit, subfolder], _dtype(Path(found).with_name("config.json")))


def _dtype(path: Path) -> str | None:
    configuration = json.loads(path.read_bytes()) if path.is_file() else {}
    return configuration.get("dtype") or configuration.get("torch_dtype")
