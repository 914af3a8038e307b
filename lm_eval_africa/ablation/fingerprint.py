"""Telling one model from another without loading it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.secrets import HIDDEN, redact, scrub

# The model arguments that name weights or a tokenizer, each with a file that such a repository holds.
_SOURCES = {
    "pretrained": "config.json",
    "delta": "config.json",
    "peft": "adapter_config.json",
    "lora_local_path": "adapter_config.json",
    "tokenizer": "tokenizer_config.json",
}


def fingerprint(model: str, arguments: Mapping[str, Any]) -> str:
    """Changes with the arguments, a local checkpoint's files, or a Hub repository's commit."""
    # For a server, `pretrained` is only what it calls its model.
    sources = [name for name in _SOURCES if arguments.get(name) and "base_url" not in arguments]
    shown = {name: value for name, value in redact(arguments).items() if value != HIDDEN}
    return digest([model, shown, [_version(name, arguments) for name in sources]])


def _version(name: str, arguments: Mapping[str, Any]) -> object:
    source = str(arguments[name])
    path = Path(source).expanduser()
    if path.exists():
        folder = path / (arguments.get("subfolder") or "") if name == "pretrained" else path
        files = sorted(file for file in (folder.iterdir() if folder.is_dir() else [path]) if file.is_file())
        return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]

    from huggingface_hub import hf_hub_download

    own = name == "pretrained"
    file = (own and arguments.get("gguf_file")) or _SOURCES[name]
    try:
        # Gives the cached commit when offline, as loading the model does.
        found = hf_hub_download(
            source,
            file,
            subfolder=arguments.get("subfolder") if own else None,
            revision=str(arguments["revision"]) if arguments.get("revision") else None,
            token=arguments.get("token") or arguments.get("hf_token"),
            cache_dir=arguments.get("cache_dir"),
        )
    except Exception as error:  # The hub's HTTP client, and so its errors, change between versions.
        reason = scrub(str(error).strip().splitlines()[0], arguments)
        raise UserError(f"{name}={source} is neither a folder nor a model that the Hub serves ({reason}).") from None
    parts = Path(found).parts
    return parts[len(parts) - parts[::-1].index("snapshots")]
