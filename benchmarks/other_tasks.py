"""lm-eval's own multiple-choice tasks with and without `fast: all`, on the same rows from LM_EVAL_AFRICA_DATA."""

import argparse
import logging
import os
from pathlib import Path
from typing import Any

import datasets
import lm_eval.tasks
import pandas as pd
from lm_eval.api.registry import get_model
from lm_eval.tasks._yaml_loader import load_yaml
from measuring import counting, evaluate, measured
from tabulate import tabulate

AFROBENCH = Path(lm_eval.tasks.__file__).with_name("afrobench")
# Each task's file, and its folder of data.
TASKS = {"sib/prompt_1/sib_swa.yaml": "sib200/swh_Latn", "afrisenti/prompt_1/afrisenti_swa.yaml": "afrisenti/swa"}
SPLITS = {"train": "train", "validation": "dev", "test": "test"}


def with_local_rows(file: str, folder: str) -> dict[str, Any]:
    root = Path(os.environ["LM_EVAL_AFRICA_DATA"], folder)
    tables = {split: pd.read_csv(root / f"{name}.tsv", sep="\t") for split, name in SPLITS.items()}
    rows = datasets.DatasetDict({split: datasets.Dataset.from_pandas(table) for split, table in tables.items()})
    return load_yaml(AFROBENCH / file, resolve_func=True) | {"custom_dataset": lambda **_: rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["vllm", "hf"])
    parser.add_argument("--model-args", default="pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32")
    parser.add_argument("--vllm-args", default="max_model_len=2048,enforce_eager=True,block_size=32,batch_size=auto")
    parser.add_argument("--hf-args", default="device=cpu,batch_size=8")
    parser.add_argument("--limit", type=int, default=12)
    args = parser.parse_args()
    logging.disable(logging.WARNING)

    more = args.vllm_args if args.engine == "vllm" else args.hf_args
    lm = get_model(args.engine).create_from_arg_string(f"{args.model_args},{more}")
    evaluate(lm, "masakhanews_sample", {}, limit=2)
    manager, rows = lm_eval.tasks.TaskManager(include_defaults=False), []
    for file, folder in TASKS.items():
        seconds, best = [], []
        for options in {}, {"fast": "all"}:
            with counting(lm, []), measured(str(lm.device)) as found:
                samples = evaluate(lm, with_local_rows(file, folder), options, limit=args.limit, task_manager=manager)
            seconds.append(found["seconds"] / args.limit)
            best.append([row["filtered_resps"].index(max(row["filtered_resps"])) for row in samples])
        rows.append([file, len(samples[0]["resps"]), *seconds, f"{seconds[0] / seconds[1]:.1f}×", best[0] == best[1]])
    header = ["task", "choices", "lm-eval, s/doc", "fast: all, s/doc", "speed", "same answers"]
    print(tabulate(rows, header, "pipe", floatfmt=".2f"))


if __name__ == "__main__":
    main()
