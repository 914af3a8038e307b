"""A hash of a local checkpoint's contents, from a sample of every tensor."""

import hashlib
import json
import math
import zipfile
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from lm_eval_africa.documents import digest

# Weights of up to this size are read whole. Of larger ones about this much is read.
SAMPLE_BYTES = 64 * 2**20
# A tensor is sampled at its start, at its end and evenly between.
_LEAST_PIECE, _MOST_PIECES = 4096, 16
# A file whose tensors we cannot find, such as GGUF, is cut into this many parts that stand in for them.
_PARTS = 1024
# Reads wait for the disk or the network, not for a core.
_READERS = 16

_WEIGHTS = ("*.safetensors", "*.gguf", "*model*.bin", "consolidated*.pth", "*.onnx*", "*.engine")
_SETTINGS = (
    "config.json",
    "params.json",
    *(f"{part}_config.json" for part in ("generation", "adapter", "tokenizer", "*quant*", "*processor")),
)
_TOKENIZER = (
    *("tokenizer.*", "*.model", "*.tiktoken", "tekken.json", "vocab.*", "merges.txt"),
    *("special_tokens_map.json", "added_tokens.json", "chat_template.*"),
)
# Keys of a configuration that record where it was loaded from, and by what.
PROVENANCE = frozenset(
    {"_name_or_path", "name_or_path", "base_model_name_or_path", "_commit_hash", "is_local", "local_files_only"}
    | {"transformers_version", "peft_version", "_from_model_config"}
)


class _Tensor(NamedTuple):
    label: str
    path: Path
    start: int
    size: int


def contents(path: Path) -> str:
    """Of a file, or of the weights, configuration and tokenizer in a folder."""
    if path.is_file():
        return digest(_weights([path]))
    weights, settings, tokenizer = (_matching(path, patterns) for patterns in (_WEIGHTS, _SETTINGS, _TOKENIZER))
    if not (weights or tokenizer):
        # A layout that we do not know, such as Megatron's.
        return digest(_weights(sorted(file for file in path.rglob("*") if file.is_file() and file.suffix != ".md")))
    configuration = {file.name: _configuration(file) for file in settings}
    # A model that brings its own code names it under auto_map.
    code = _matching(path, ("*.py",)) if any("auto_map" in one for one in configuration.values()) else []
    return digest([_weights(weights), configuration, {file.name: _file_digest(file) for file in tokenizer + code}])


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """Not in subfolders, where a trainer keeps other checkpoints."""
    files = [file for file in folder.iterdir() if file.is_file()]
    return sorted(file for file in files if any(fnmatch(file.name, pattern) for pattern in patterns))


def _configuration(path: Path) -> dict[str, Any]:
    return {name: value for name, value in json.loads(path.read_bytes()).items() if name not in PROVENANCE}


def _weights(files: list[Path]) -> list[tuple[str, str]]:
    """The same however the tensors are spread over safetensors files."""
    tensors = [tensor for file in files for tensor in _tensors(file)]
    share = SAMPLE_BYTES / max(1, sum(tensor.size for tensor in tensors))
    with ThreadPoolExecutor(_READERS) as readers:
        return sorted(readers.map(lambda tensor: (tensor.label, _sample(tensor, share)), tensors))


def _tensors(path: Path) -> list[_Tensor]:
    if path.suffix == ".safetensors":
        return _safetensors(path)
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        return _archived_tensors(path, size)
    part = max(1, math.ceil(size / _PARTS))
    return [_Tensor(f"{size} {start}", path, start, min(part, size - start)) for start in range(0, size, part)]


def _safetensors(path: Path) -> list[_Tensor]:
    """The file is the length of a JSON header, the header, and the tensors' bytes."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(length, path.stat().st_size)))
    header.pop("__metadata__", None)
    tensors = []
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        tensors.append(_Tensor(f"{name} {entry['dtype']} {entry['shape']}", path, 8 + length + start, end - start))
    return tensors


def _archived_tensors(path: Path, size: int) -> list[_Tensor]:
    """torch.save writes a zip file with an entry for each tensor, whose checksum covers all of it."""
    with zipfile.ZipFile(path) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.header_offset)
    ends = [entry.header_offset for entry in entries[1:]] + [size]
    return [
        _Tensor(f"{entry.filename} {entry.CRC}", path, entry.header_offset, end - entry.header_offset)
        for entry, end in zip(entries, ends, strict=False)
    ]


def _sample(tensor: _Tensor, share: float) -> str:
    wanted = max(2 * _LEAST_PIECE, int(tensor.size * share))
    if wanted >= tensor.size:
        starts, length = [0], tensor.size
    else:
        pieces = min(_MOST_PIECES, wanted // _LEAST_PIECE)
        length = wanted // pieces
        starts = [(tensor.size - length) * piece // (pieces - 1) for piece in range(pieces)]
    sample = hashlib.sha256()
    with tensor.path.open("rb", buffering=0) as file:
        for start in starts:
            file.seek(tensor.start + start)
            sample.update(file.read(length))
    return sample.hexdigest()
