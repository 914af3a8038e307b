"""All that decides a score apart from the model's weights, as settings and as one line."""

import json
from collections.abc import Sequence
from typing import Any

from lm_eval_africa import secrets
from lm_eval_africa.documents import Document, digest
from lm_eval_africa.prompting.building import Builder
from lm_eval_africa.prompting.options import OPTION_TYPES, applies
from lm_eval_africa.prompting.shots import SEEDED

# The version of the keys that we add to lm-eval's results and samples.
RESULTS_FORMAT = 2
# Settings that differ between the tasks of one run.
PER_TASK = ("task", "data", "rows", "shots", "shot_set", "shot_length")
_SHOT_OPTIONS = ("sampler", "shot_language", "shot_words")
_SET_APART = ("data_dir", "fast", "name", "split", "prompt", *_SHOT_OPTIONS)


def protocol(builder: Builder, scored: Sequence[Document]) -> dict[str, Any]:
    """A setting that cannot move this run's score, such as the seed without shots, is left out."""
    plan, run, model = builder.plan, builder.run, builder.model
    family, options = plan.spec.family, plan.options
    rows = f"{len(scored)}/{len(plan.documents)}"
    settings: dict[str, Any] = {
        "task": plan.spec.name,
        "version": family.config["metadata"]["version"],
        "data": plan.data_digest,
        "split": options.split,
        "rows": rows if len(scored) == len(plan.documents) else f"{rows}#{digest([row['id'] for row in scored])}",
        "prompt": plan.template.name,
        **{name: getattr(options, name) for name in OPTION_TYPES if applies(name, family) and name not in _SET_APART},
        "num_fewshot": run.num_fewshot,
        "shots": len(builder.shots[plan.documents[0]["id"]]),
    }
    if run.num_fewshot:
        settings |= {name: getattr(options, name) for name in _SHOT_OPTIONS if applies(name, family)}
        settings |= {"seed": run.seed} if options.sampler in SEEDED else {}
        settings |= {"shot_length": builder.shot_words} if applies("shot_words", family) else {}
        settings["shot_set"] = _shots_digest(builder)
        settings |= {"multiturn": run.multiturn} if model.chat else {}
    settings["system"] = digest(run.system_instruction) if run.system_instruction else None
    settings["chat"] = model.chat.digest if model.chat else None
    if not family.ranks:
        settings["generation"] = secrets.public(dict(sorted(run.generation.items())))
        samples = run.generation.get("do_sample") or run.generation.get("temperature")
        settings |= {"reasoning": True} if model.reasons else {}
        settings |= {"sampling_seed": model.sampling_seed} if samples else {}
    # How many special tokens stand round a prompt: add_bos_token moves scores.
    settings["special_tokens"] = (
        len(model.encoder.whole("a")) - model.encoder.lengths(["a"])[0] if model.encoder else None
    )
    settings["window"] = model.window
    return settings


def signature(settings: dict[str, Any]) -> str:
    return "|".join(f"{name}:{spelled(value)}" for name, value in settings.items())


def spelled(value: object) -> str:
    if value is None:
        return "none"
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)


def _shots_digest(builder: Builder) -> str:
    rows = {shot["id"]: shot for shots in builder.shots.values() for shot in shots}
    content = {name: digest([row[column] for column in builder.plan.task.columns]) for name, row in rows.items()}
    return digest(list(dict.fromkeys(tuple(content[shot["id"]] for shot in shots) for shots in builder.shots.values())))
