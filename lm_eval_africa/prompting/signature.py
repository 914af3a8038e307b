"""All that decides a score apart from the model's weights, as settings and as one line."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from lm_eval_africa import secrets
from lm_eval_africa.catalog.options import OPTION_TYPES, applies
from lm_eval_africa.documents import Document, digest
from lm_eval_africa.prompting.building import Builder
from lm_eval_africa.prompting.plan import Plan
from lm_eval_africa.prompting.shots import SEEDED, distinct_sets

# The version of the keys that we add to lm-eval's results and samples.
RESULTS_FORMAT = 2
# Settings that differ between the tasks of one run.
PER_TASK = ("task", "data", "rows", "shots", "shot_set", "shot_length", "shot_split", "language")
_SHOT_OPTIONS = ("sampler", "shot_language", "shot_words")
_SET_APART = ("data_dir", "fast", "name", "by_language", "split", "prompt", *_SHOT_OPTIONS)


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
    if not plan.spec.benchmark.is_built_in:
        settings |= _definition(plan)
    if run.num_fewshot:
        settings |= _of_shots(builder)
    settings["system"] = digest(run.system_instruction) if run.system_instruction else None
    settings["chat"] = model.chat.digest if model.chat else None
    if not family.ranks:
        settings["generation"] = secrets.public(dict(sorted(run.generation.items())))
        if model.reasons:
            settings["reasoning"] = True
        if run.generation.get("do_sample") or run.generation.get("temperature"):
            settings["sampling_seed"] = model.sampling_seed
    # How many special tokens stand around a prompt: add_bos_token moves scores.
    settings["special_tokens"] = (
        len(model.encoder.whole("a")) - model.encoder.lengths(["a"])[0] if model.encoder else None
    )
    settings["window"] = model.window
    return settings


def _of_shots(builder: Builder) -> dict[str, Any]:
    family, options = builder.plan.spec.family, builder.plan.options
    settings = {name: getattr(options, name) for name in _SHOT_OPTIONS if applies(name, family)}
    if (split := builder.plan.shot_language.learning_split) != "train":
        settings["shot_split"] = split
    if options.sampler in SEEDED:
        settings["seed"] = builder.run.seed
    if applies("shot_words", family):
        settings["shot_length"] = builder.shot_words
    settings["shot_set"] = _shots_digest(builder)
    if builder.model.chat:
        settings["multiturn"] = builder.run.multiturn
    return settings


def _definition(plan: Plan) -> dict[str, str]:
    """What a user's benchmark file says that can move a score. For the built-in ones, the version stands for it."""
    benchmark, language = plan.spec.benchmark, plan.spec.entry
    return {
        "labels_hash": digest(msgspec.to_builtins([benchmark.labels, benchmark.slots, benchmark.scored_by])),
        "language": f"{plan.shape.language_name(language.code)}#{digest([language.labels, language.by_character])}",
    }


def signature(settings: dict[str, Any]) -> str:
    return "|".join(f"{name}:{spelled(value)}" for name, value in settings.items())


def spelled(value: object) -> str:
    if value is None:
        return "none"
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)


def _shots_digest(builder: Builder) -> str:
    sets = distinct_sets(builder.shots)
    rows = {shot["id"]: shot for shots in sets for shot in shots}
    content = {name: digest([row[column] for column in builder.plan.shape.hashed_keys]) for name, row in rows.items()}
    return digest(list(dict.fromkeys(tuple(content[shot["id"]] for shot in shots) for shots in sets)))
