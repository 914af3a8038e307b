"""Checking every cell of a grid and naming its run, before the model loads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lm_eval_africa.ablation.grid_file import GridFile, beside
from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.catalog.options import check_placement
from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.runner import Runner
from lm_eval_africa.prompting.building import Builder
from lm_eval_africa.prompting.plan import Plan, plans_for
from lm_eval_africa.prompting.settings import DEFAULT_SEED, Chat, ModelView, RunSettings
from lm_eval_africa.prompting.signature import protocol
from lm_eval_africa.results.grid import Cell, Grid


@dataclass(frozen=True)
class PlannedRun:
    """One run, which serves every cell that has its requests."""

    options: dict[str, Any]
    num_fewshot: int
    seed: int
    requests: int
    # By task, the settings that follow from the files as they were checked.
    protocols: dict[str, dict[str, Any]]


class Planner:
    def __init__(self, file: GridFile, runner: Runner) -> None:
        self._file, self._config = file, runner.config
        self._specs = Catalog.including(self._config.include_path).expand(self._config.tasks)
        self._memo: dict[object, Any] = {}
        self._options = self._config.metadata.get("africa") or {}
        if not isinstance(self._options, dict):
            raise UserError("metadata.africa must be a map of options.")
        if file.selects and "split" in {**self._options, **file.factors}:
            raise UserError("select_on chooses the splits itself. Remove the option split.")
        check_placement(self._config.metadata, self._config.model_args)
        assert runner.session.identified is not None
        self._model = [self._config.model, runner.session.identified.system.fingerprint]
        self.runs: dict[str, PlannedRun] = {}

    def grid(self, folder: Path) -> Grid:
        combinations = self._file.combinations()
        selects = self._file.selects
        return Grid(
            folder,
            [spec.name for spec in self._specs],
            [self._cell(levels, {"split": "validation"} if selects else {}) for levels in combinations],
            [self._cell(levels, {"split": "test"}) for levels in combinations if selects],
        )

    def _cell(self, levels: dict[str, Any], split: dict[str, str]) -> Cell:
        config = self._config
        options: dict[str, Any] = self._options | levels | split
        num_fewshot = options.pop("num_fewshot") if "num_fewshot" in levels else config.num_fewshot or 0
        usual_seed = config.seed[3] if config.seed and config.seed[3] is not None else DEFAULT_SEED
        seed = options.pop("seed") if "seed" in levels else usual_seed
        if options.get("data_dir") is not None:
            options["data_dir"] = beside(self._file.path, options["data_dir"])
        if Path(str(options.get("prompt"))).suffix:
            options["prompt"] = beside(self._file.path, options["prompt"])
        key = ("plans", digest(options))
        if key not in self._memo:
            self._memo[key] = plans_for(self._specs, options, self._memo)
        plans: list[Plan] = self._memo[key]
        plans[0].require_labels()
        # The model's own part in a prompt is the same in every cell, and is covered by its fingerprint.
        model = ModelView(
            chat=Chat(str, str, digest=str(config.apply_chat_template)) if config.apply_chat_template else None
        )
        protocols = {}
        for plan in plans:
            generation = plan.spec.family.config.get("generation_kwargs", {}) | (config.gen_kwargs or {})
            run = RunSettings(
                num_fewshot, seed, config.system_instruction, bool(config.fewshot_as_multiturn), generation
            )
            protocols[plan.spec.name] = protocol(Builder(plan, run, model), plan.documents)
        run_name = f"cells/{digest([self._model, protocols, config.limit, config.samples, (config.seed or [])[:3]])}"
        self.runs.setdefault(
            run_name, PlannedRun(options, num_fewshot, seed, sum(map(self._requests, plans)), protocols)
        )
        return Cell(levels, plans[0].options.split, run_name)

    def _requests(self, plan: Plan) -> int:
        rows = len(plan.scored(self._config.limit, (self._config.samples or {}).get(plan.spec.name)))
        if not plan.spec.family.ranks:
            return rows
        prompts = 2 if plan.options.calibrate else 1
        return rows * prompts * len(plan.shape.words)
