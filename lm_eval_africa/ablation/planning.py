"""Checking every cell of a grid and naming its run, before any model loads."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lm_eval_africa.ablation.factors import PROMPTING, Level
from lm_eval_africa.ablation.grid_file import GridFile, beside
from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.catalog.options import check_placement, merged_options
from lm_eval_africa.documents import digest, rows_digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.runner import Runner
from lm_eval_africa.identity.sources import SourceNotFoundError
from lm_eval_africa.metrics.studies import race_shares
from lm_eval_africa.prompting.building import Builder
from lm_eval_africa.prompting.plan import Plan, plans_for
from lm_eval_africa.prompting.settings import DEFAULT_SEED, Chat, ModelView, RunSettings
from lm_eval_africa.prompting.signature import protocol
from lm_eval_africa.results.cells import Cell


@dataclass(frozen=True)
class PlannedRun:
    """One run, which serves every cell that has its requests."""

    options: dict[str, Any]
    num_fewshot: int
    seed: int
    # To the keys of lm-eval's --config file.
    changes: dict[str, Any]
    requests: int
    # By task, the settings that follow from the files as they were checked.
    protocols: dict[str, dict[str, Any]]


class Planner:
    """Of one model's cells. `memo` lets all models share their rows and shots."""

    def __init__(self, file: GridFile, model: str, memo: dict[object, Any]) -> None:
        self._file, self.model, self._memo = file, model, memo
        self.runner = Runner(file.models[model])
        self.runner.check_model()
        self._config = config = self.runner.config
        self.specs = Catalog.including(config.include_path).expand(config.tasks)
        self._options = config.metadata.get("africa") or {}
        if not isinstance(self._options, dict):
            raise UserError("metadata.africa must be a map of options.")
        on_validation = file.selects or file.races
        if on_validation and "split" in [*self._options, *(key for one in file.factors.values() for key in one.keys)]:
            raise UserError("select_on and race choose the splits themselves. Remove the option split.")
        check_placement(config.metadata, config.model_args)
        # Why the model cannot be run, if that is known already.
        self.failure = ""
        self._system = self._fingerprint()
        self.runs: dict[str, PlannedRun] = {}
        # Those that this process has made. One with refused rows is made once in each.
        self.tried: set[str] = set()
        combinations = file.combinations()
        split = {"split": "validation"} if on_validation else {}
        self.cells = [self._cell(levels, split, file.races) for levels in combinations]
        self.finals = [self._cell(levels, {"split": "test"}, False) for levels in combinations if file.selects]

    def _fingerprint(self) -> str:
        try:
            identified = self.runner.session.identified
        except SourceNotFoundError as error:
            if not self.model:
                raise
            self.failure = str(error)
            return f"not found: {self.model}"
        assert identified is not None
        return identified.system.fingerprint

    def _cell(self, levels: dict[str, Level], split: dict[str, str], races: bool) -> Cell:
        given = {key: value for level in levels.values() for key, value in level.settings.items()}
        changes = {key: given.pop(key) for key in PROMPTING if key in given}
        config = self.runner.config_with(changes)
        num_fewshot = given.pop("num_fewshot", config.num_fewshot or 0)
        seed = given.pop("seed", config.seed[3] if config.seed and config.seed[3] is not None else DEFAULT_SEED)
        options = self._with_paths(merged_options(self._options, given) | split)
        plans = self._plans(options)
        # The model's own part in a prompt is the same in every cell, and is covered by its fingerprint.
        chat = Chat(str, str, digest=str(config.apply_chat_template)) if config.apply_chat_template else None
        protocols = {}
        for plan in plans:
            generation = plan.spec.family.config.get("generation_kwargs", {}) | (config.gen_kwargs or {})
            run = RunSettings(
                num_fewshot, seed, config.system_instruction, bool(config.fewshot_as_multiturn), generation
            )
            protocols[plan.spec.name] = protocol(Builder(plan, run, ModelView(chat=chat)), plan.documents)
        by_language, seeds = [plan.by_language for plan in plans if plan.by_language], (config.seed or [])[:3]
        system = [self._system, list(map(self._training, plans))]
        name = digest([config.model, system, protocols, by_language, config.limit, config.samples, seeds])

        def planned(folder: str, places: Mapping[str, list[int]], more: dict[str, Any]) -> str:
            requests = sum(len(places[plan.spec.name]) * _requests_of_a_row(plan) for plan in plans)
            self.runs.setdefault(folder, PlannedRun(options, num_fewshot, seed, changes | more, requests, protocols))
            return folder

        scored, rounds = {plan.spec.name: self._places(plan) for plan in plans}, []
        for number, share in enumerate(race_shares(sum(map(len, scored.values()))) if races else [], 1):
            first = {task: places[: math.ceil(share * len(places))] for task, places in scored.items()}
            rounds.append(planned(f"race/{name}-{number}", first, {"samples": first, "limit": None}))
        shown = ({"model": self.model} if self.model else {}) | {key: level.shown for key, level in levels.items()}
        return Cell(shown, plans[0].options.split, planned(f"cells/{name}", scored, {}), rounds)

    def _training(self, plan: Plan) -> str:
        """The hash of the rows that a baseline learns from, which its fingerprint leaves out."""
        code = self._config.model_args.get("train_language") or plan.spec.language
        if self._config.model != "africa-baseline" or code not in plan.spec.benchmark.by_code:
            return ""
        return rows_digest(plan.rows(code, plan.spec.benchmark.by_code[code].learning_split), plan.shape.hashed_keys)

    def _with_paths(self, options: dict[str, Any]) -> dict[str, Any]:
        options = dict(options)
        if options.get("data_dir") is not None:
            options["data_dir"] = beside(self._file.path, options["data_dir"])
        if Path(str(options.get("prompt"))).suffix:
            options["prompt"] = beside(self._file.path, options["prompt"])
        if isinstance(options.get("by_language"), dict):
            each = options["by_language"].items()
            options["by_language"] = {
                code: self._with_paths(own) if isinstance(own, dict) else own for code, own in each
            }
        return options

    def _plans(self, options: dict[str, Any]) -> list[Plan]:
        key = ("plans", digest(options | {"name": None}))
        if key not in self._memo:
            self._memo[key] = plans_for(self.specs, options, self._memo)
            self._memo[key][0].require_labels()
        return self._memo[key]

    def _places(self, plan: Plan) -> list[int]:
        """Of the rows that are scored, in the order served."""
        chosen = (self._config.samples or {}).get(plan.spec.name)
        return sorted(set(chosen)) if chosen else list(range(len(plan.scored(self._config.limit, None))))


def _requests_of_a_row(plan: Plan) -> int:
    if not plan.spec.family.ranks:
        return 1
    return len(plan.shape.words) * (2 if plan.options.calibrate else 1)
