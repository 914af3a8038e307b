"""The time to fingerprint a 15 GB checkpoint that is not in the page cache, against reading it whole. Linux only."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tabulate import tabulate

from lm_eval_africa.identity.fingerprints import identify

BYTES, SHARDS = 15 * 10**9, 4


def write_checkpoint(folder: Path, tensors: int) -> None:
    size = BYTES // tensors
    block = os.urandom(size)
    for shard in range(SHARDS):
        header = {
            f"layer.{shard}.{n}": {"dtype": "U8", "shape": [size], "data_offsets": [n * size, (n + 1) * size]}
            for n in range(tensors // SHARDS)
        }
        text = json.dumps(header).encode()
        with (folder / f"model-{shard}.safetensors").open("wb") as file:
            file.writelines([len(text).to_bytes(8, "little"), text, *[block] * len(header)])
            os.fsync(file.fileno())


def from_cold(folder: Path, work: Callable[[Path], object]) -> float:
    for path in folder.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    start = time.perf_counter()
    work(folder)
    return time.perf_counter() - start


def read_whole(folder: Path) -> None:
    for path in folder.iterdir():
        with path.open("rb") as file:
            while file.read(2**24):
                pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", help="where to write the checkpoint (default: the temporary folder)")
    args = parser.parse_args()
    rows = []
    # A dense 7B model, and a mixture of experts.
    for tensors in 292, 10_000:
        with tempfile.TemporaryDirectory(dir=args.dir) as name:
            write_checkpoint(Path(name), tensors)
            ours = from_cold(Path(name), lambda folder: identify("hf", {"pretrained": str(folder)}))
            rows.append([tensors, ours, ours / from_cold(Path(name), read_whole)])
    print(tabulate(rows, ["tensors", "seconds", "over reading it whole"], "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
