"""A 12-cell grid against twelve `lm_eval` calls with `fast: false`, checking that each cell equals its call.

Before that, the time of `--dry-run` for 500 cells on all of MasakhaNEWS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lm_eval_africa.results.grid import Grid
from lm_eval_africa.results.runs import read_run


def seconds(program: str, *words: object) -> float:
    start = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name(program), *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - start


def dry_run(model: str, folder: Path) -> float:
    factors = {
        "prompt": ["definitions", "instruction", "labels_last", "options", "question"],
        "num_fewshot": [0, 1, 3, 5, 7],
        "seed": [1, 2, 3, 4, 5],
        "input": ["headline", "headline_text"],
        "labels": ["language", "all"],
    }
    grid = {"model_args": {"pretrained": model}, "tasks": ["masakhanews_all"], "grid": factors}
    (folder / "large.yaml").write_text(json.dumps(grid))
    return seconds("lm-eval-africa", "ablate", folder / "large.yaml", "--dry-run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--limit", type=int, default=8)
    parser.add_argument("--dry-run", action="store_true", help="time only that")
    args = parser.parse_args()
    options = {"max_words": 30, "shot_words": 20}
    common = {
        "model_args": {"pretrained": args.model, "dtype": "float32"},
        "device": args.device,
        "tasks": ["masakhanews_pcm"],
        "limit": args.limit,
    }
    factors = {"prompt": ["default", "labels_last"], "num_fewshot": [0, 5], "seed": [1, 2, 3]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"--dry-run of 500 cells: {dry_run(args.model, folder):.1f} s", flush=True)
        if args.dry_run:
            return
        (folder / "grid.yaml").write_text(json.dumps(common | {"metadata": {"africa": options}, "grid": factors}))
        together = seconds("lm-eval-africa", "ablate", folder / "grid.yaml", "--output_path", folder / "grid")
        grid, apart, equal = Grid.read(folder / "grid"), 0.0, 0
        for number, cell in enumerate(grid.cells):
            own = {
                "metadata": {"africa": options | {"prompt": cell.levels["prompt"], "fast": False}},
                "num_fewshot": cell.levels["num_fewshot"],
                "seed": [0, 1234, 1234, cell.levels["seed"]],
                "output_path": str(folder / str(number)),
                "log_samples": True,
            }
            (folder / "run.yaml").write_text(json.dumps(common | own))
            apart += seconds("lm_eval", "--config", folder / "run.yaml")
            [alone], [ours] = read_run(folder / str(number)), grid.results(cell)
            equal += (alone.signature, alone.scores) == (ours.signature, ours.scores)
    print(
        f"ablate {together:.0f} s, lm_eval calls {apart:.0f} s: {apart / together:.1f}×. {equal} of 12 cells are equal."
    )


if __name__ == "__main__":
    main()
