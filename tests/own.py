"""Benchmarks as a user would write them, from the sample rows."""

import csv
import shutil

from lm_eval.tasks import TaskManager
from support import ROOT, evaluate, plan

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.prompting.plan import Plan

ZULNEWS = """benchmark: zulnews
shape: classification
files: "data/{language}/{split}.tsv"
languages: [zul, xho]
columns: {text: body, label: desk}
labels: [crime, sports, weather]
"""
MPESA = """benchmark: mpesa
shape: slots
files: "{language}_{split}.csv"
languages: [swa]
columns: {text: utt, intent: intent, spans: annotated}
"""
DESKS = ["crime", "sports", "weather"]


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)


def zulnews(folder, definition=ZULNEWS, desks=DESKS):
    """Sorted by label, as most files are."""
    for language in "zul", "xho":
        for split in "train", "dev", "test":
            texts = [row["text"] for row in plan("masakhanews_sample").documents[:4]]
            rows = [
                [f"{text} ({language} {split} {place})", desk] for place, desk in enumerate(desks) for text in texts
            ]
            write_table(folder / f"data/{language}/{split}.tsv", [["body", "desk"], *rows])
    (folder / "zulnews.yaml").write_text(definition, encoding="utf-8")
    return folder


def mpesa(folder, definition=MPESA, rows=None):
    folder.mkdir(exist_ok=True)
    for split in "train", "test":
        path = shutil.copy(ROOT / f"examples/own_data/data/eng/wallet_{split}.csv", folder / f"swa_{split}.csv")
        path.write_text(path.read_text().replace("request,", "utt,"))
    if rows:
        write_table(folder / "swa_test.csv", [["utt", "intent", "annotated"], *rows])
    (folder / "mpesa.yaml").write_text(definition, encoding="utf-8")
    return folder


def own_plan(folder, task, **options):
    return Plan(*Catalog.including(folder).expand([task]), options)


def own_run(folder, lm, tasks, options=None, **arguments):
    manager = TaskManager(include_path=str(folder), include_defaults=False)
    return evaluate(lm, tasks, options, task_manager=manager, **arguments)
