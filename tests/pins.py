"""Hashes of what each family asks and scores, by its version.

`python tests/pins.py`, with the real data, adds the hashes of versions that have none. It never changes one.
"""

import json
import zlib
from pathlib import Path

from support import FLAN, SMOL, Scripted, evaluate, signature

import lm_eval_africa
from lm_eval_africa.documents import digest

FILE = Path(__file__).with_name("pins.json")
SHOTS, CHAT = {"num_fewshot": 3}, {"apply_chat_template": True}
NEWS_PROMPTS = ["instruction", "labels_last", "options", "question", "sentence"]
MASSIVE_PROMPTS = ["bare", "example", "full_stop", "rules", "instruction", "labels_last", "question", "scenarios"]
FOR_ALL = [
    {},
    SHOTS,
    CHAT,
    SHOTS | CHAT | {"system_instruction": "Be brief."},
    SHOTS | CHAT | {"fewshot_as_multiturn": False},
    SHOTS | {"sampler": "random", "split": "validation", "fewshot_random_seed": 7},
    SHOTS | {"sampler": "nearest"},
    {"tokens": None},
    {"tokens": FLAN},
]
FOR_NEWS = [
    *({"prompt": name} for name in NEWS_PROMPTS),
    {"input": "headline", "labels": "all"},
    SHOTS | {"input": "text", "max_words": 9, "shot_words": 4},
    SHOTS | {"window": 500},
    {"num_fewshot": 1, "sampler": "paper", "input": "headline"},
    {"label_words": {"sports": "games", "health": "games of health"}},
]
FOR_MASSIVE = [{"prompt": name} for name in MASSIVE_PROMPTS]
FOR_SLOTS = [
    SHOTS | {"format": "tags", "prompt": "example"},
    SHOTS | {"format": "brackets"},
    {"format": "brackets", "gold": "official"},
    {"gold": "annotated"},
]
# Each family's tasks, the first on the sample rows, and the settings to try.
FAMILIES = {
    "masakhanews_{}": (["sample", "yor"], [*FOR_ALL, *FOR_NEWS, {"calibrate": True}]),
    "masakhanews_{}_gen": (["sample", "lin"], FOR_ALL + FOR_NEWS),
    "massive_{}": (["sample", "ja-JP"], FOR_ALL + FOR_MASSIVE + FOR_SLOTS),
    "massive_{}_t2t": (["sample", "zh-TW"], FOR_ALL + FOR_SLOTS),
    "massive_{}_intent": (["sample", "sw-KE"], [*FOR_ALL, *FOR_MASSIVE, {"calibrate": True}]),
    "injongo_{}": (["sna"], [*FOR_ALL[:3], {"format": "brackets"}]),
    "injongo_{}_intent": (["eng"], FOR_ALL[:3]),
    "sib200_{}": (["yor_Latn"], FOR_ALL[:3]),
    "afrisenti_{}_gen": (["orm"], FOR_ALL[:3]),
    "nollysenti_{}": (["pcm"], [*FOR_ALL[:3], SHOTS | {"shot_language": "eng"}]),
}
CASES = {family.format(code): cases for family, (codes, cases) in FAMILIES.items() for code in codes}
_OF_THE_RUN = {*SHOTS, *CHAT, "system_instruction", "fewshot_as_multiturn", "fewshot_random_seed"}


def _draw(request):
    return zlib.crc32(repr(request.args[:1] if isinstance(request.args[1], dict) else request.args).encode())


def _write(request):
    row = request.doc
    if "category" in row:
        gold = row["category"]
        forms = [gold, "health", f"**{gold.upper()}**.", f"Not politics.\nAnswer: {gold}", "sport or business", "games"]
    else:
        tags, marked, intent = row["tags"], row["annot_utt"], row["intent"]
        forms = [f"{tags} {intent}", f"date {tags} qa_maths", f"{marked} {intent}", f"Intent: {intent}\nTags: {tags}"]
        forms += [
            f"[time : never] {marked}\n{intent}",
            json.dumps({"intent": intent, "slots": {}}),
            f"{intent} [time : never]",
            "I cannot say.",
        ]
    return forms[_draw(request) % len(forms)]


def measured(task):
    """The task's version, and for each setting the hashes of its prompts, signature, predictions and scores."""
    found = {}
    for case in CASES[task]:
        arguments = {name: value for name, value in case.items() if name in _OF_THE_RUN}
        model = {"tokens": case.get("tokens", SMOL), "window": case.get("window", 4096)}
        options = {name: value for name, value in case.items() if name not in arguments | model}
        lm = Scripted(_write, lambda request: -(_draw(request) % 1000) / 100, **model)
        results = evaluate(lm, task, options, limit=24, **arguments)
        samples = results["samples"][task]
        scores = {name: round(value, 10) for name, value in results["results"][task].items() if "," in name}
        parts = [
            [(sample["doc"], sample["arguments"], sample["target"]) for sample in samples],
            signature(results, task),
            [sample["prediction"] for sample in samples],
            scores,
        ]
        found[" ".join(f"{name}={value}" for name, value in case.items()) or "default"] = " ".join(map(digest, parts))
    return f"{task} at version {results['versions'][task]}", found


if __name__ == "__main__":
    lm_eval_africa.register()
    stored = json.loads(FILE.read_text()) if FILE.exists() else {}
    pins = {key: found | stored.get(key, {}) for key, found in map(measured, CASES)}
    FILE.write_text(json.dumps(pins, indent=1) + "\n")
