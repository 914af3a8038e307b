"""Running lm-eval from our own commands: one configuration, one loaded model, any number of runs."""

import dataclasses
import gc
import logging
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.writing import staging
from lm_eval_africa.harness.hook import install, require_on
from lm_eval_africa.harness.patches import hiding
from lm_eval_africa.harness.patches.saving import Saving
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.session import Session, own_copy
from lm_eval_africa.identity.fingerprints import SERVING_ENGINES, identify

# Keys of lm-eval's --config file that ask for something that our commands do not do.
_UNSUPPORTED = (
    "config",
    "predict_only",
    "check_integrity",
    "wandb_args",
    "trackio_args",
    "hf_hub_log_args",
)
_PASSED_ON = ("batch_size", "max_batch_size", "device", "limit", "samples", "write_out")
_SEEDS = ("random_seed", "numpy_random_seed", "torch_random_seed")
_PROMPTING = ("system_instruction", "apply_chat_template", "fewshot_as_multiturn")


def run_command(words: list[str]) -> None:
    """`lm_eval` itself, with the plugin on."""
    install()
    from lm_eval.__main__ import cli_evaluate

    if words[:1] not in (["run"], ["ls"], ["validate"]):
        words = ["run", *words]
    with patched(sys, argv=["lm_eval", *words]):
        cli_evaluate()


class Runner:
    """`settings` are the keys of lm-eval's --config file."""

    def __init__(self, settings: Mapping[str, Any], lm: Any = None) -> None:
        install()
        from lm_eval.config.evaluate_config import EvaluatorConfig

        require_on()
        known = [field.name for field in dataclasses.fields(EvaluatorConfig)]
        for name, value in settings.items():
            if name not in known:
                raise UserError(unknown("key", name, [*known, "grid", "models", "select_on", "race"]))
            if name in _UNSUPPORTED and value:
                raise UserError(f"The key {name} has no effect in this command. Remove it.")
        self._settings, self._lm = settings, lm
        self.config = self.config_with({})

    def config_with(self, changes: Mapping[str, Any]) -> Any:
        from lm_eval.config.evaluate_config import EvaluatorConfig

        try:
            return EvaluatorConfig(**{**self._settings, **changes, "log_samples": False})._configure()
        except (ValueError, TypeError) as error:
            raise UserError(str(error)) from None

    def check_model(self) -> None:
        import lm_eval.models  # noqa: F401
        from lm_eval.api.registry import model_registry

        if self.config.model not in model_registry:
            raise UserError(unknown("model", self.config.model, model_registry.keys()))
        if self.config.model in ("hf", *SERVING_ENGINES) and not self.config.model_args.get("pretrained"):
            raise UserError(
                "Name the checkpoint, as in `model_args: {pretrained: ./ckpt}`, with a space after each colon."
            )

    @cached_property
    def session(self) -> Session:
        """Knows the system without loading it."""
        config = self.config
        with hiding.from_logs_and_errors(config.model_args):
            identified = identify(config.model, config.model_args, must_exist=True)
        model_args = own_copy(config.model_args)
        return Session(config.model, model_args, identified, use_cache=config.use_cache, only_saves_samples=True)

    @cached_property
    def lm(self) -> Any:
        from lm_eval.api.registry import get_model

        config = self.config
        placement = {name: getattr(config, name) for name in ("batch_size", "max_batch_size", "device")}
        placement = {name: value for name, value in placement.items() if name not in config.model_args}
        with hiding.from_logs_and_errors(config.model_args):
            try:
                return self._lm or get_model(config.model).create_from_arg_obj(dict(config.model_args), placement)
            except (OSError, TypeError, ValueError, ImportError) as error:
                raise UserError(f"Cannot load the model: {error}") from None

    def unload(self) -> None:
        if vars(self).pop("lm", None) is not None:
            gc.collect()
            if torch := sys.modules.get("torch"):
                torch.cuda.empty_cache()

    def evaluate(
        self,
        options: Mapping[str, Any],
        num_fewshot: int = 0,
        seed: int | None = None,
        changes: Mapping[str, Any] | None = None,
    ) -> "Run | None":
        """None on every process but the first."""
        from lm_eval import evaluator
        from lm_eval.loggers import EvaluationTracker
        from lm_eval.tasks import TaskManager

        config = self.config_with(changes) if changes else self.config
        seeds = dict(zip(_SEEDS, config.seed or [None] * len(_SEEDS), strict=False))
        tracker = EvaluationTracker()
        manager = TaskManager(include_path=config.include_path, include_defaults=False)
        once = {"add_env_info": lambda results: results.update(_environment()), "get_git_commit_hash": _commit}
        with self.session.entered(), patched(evaluator, **once):
            results = evaluator.simple_evaluate(
                model=self.lm,
                model_args=dict(config.model_args),
                tasks=list(config.tasks),
                task_manager=manager,
                num_fewshot=num_fewshot,
                metadata={"africa": dict(options)},
                fewshot_random_seed=seed,
                gen_kwargs=config.gen_kwargs or None,
                evaluation_tracker=tracker,
                **seeds,
                **{name: getattr(config, name) for name in (*_PASSED_ON, *_PROMPTING)},
            )
        if results is None:
            return None
        # lm-eval names a model object by its class.
        results["config"]["model"] = tracker.general_config_tracker.model_source = config.model
        return Run(results, tracker)


@cache
def _environment() -> dict[str, Any]:
    """lm-eval lists the installed packages after each run, which takes seconds."""
    from lm_eval.loggers.utils import add_env_info

    found: dict[str, Any] = {}
    add_env_info(found)
    return found


@cache
def _commit() -> str | None:
    """Of the current folder. lm-eval's own call lets git complain where there is none."""
    with suppress(OSError):
        return subprocess.run(["git", "describe", "--always"], capture_output=True, text=True).stdout.strip() or None
    return None


@contextmanager
def without_notices() -> Iterator[None]:
    """lm-eval would repeat its own for each run. Our warnings still show."""
    levels = {logging.getLogger("lm_eval"): logging.ERROR, logging.getLogger("lm_eval.africa"): logging.WARNING}
    with ExitStack() as undo:
        for logger, level in levels.items():
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        yield


def as_map(arguments: str | Mapping[str, Any] | None) -> dict[str, Any]:
    """From either form that lm-eval takes for --model_args."""
    install()
    from lm_eval.utils import simple_parse_args_string

    return simple_parse_args_string(arguments) if isinstance(arguments, str) else dict(arguments or {})


@dataclasses.dataclass
class Run:
    results: dict[str, Any]
    tracker: Any

    @property
    def refused(self) -> int:
        return sum(config["metadata"]["africa"]["refused"] for config in self.results["configs"].values())

    def table(self) -> str:
        from lm_eval.utils import make_table

        return "\n".join(make_table(self.results, part) for part in ("results", "groups") if part in self.results)

    def save(self, folder: Path) -> None:
        """As lm-eval would, except that the results file appears last, and only beside whole samples."""
        samples = self.results.pop("samples")
        with staging(folder / "run") as stage:
            self.tracker.output_path = str(stage)
            self.tracker.save_results_aggregated(self.results, samples)
            for name in self.results["configs"]:
                self.tracker.save_results_samples(name, samples[name])
            if failure := Saving.of(self.tracker).failure:
                raise OSError(f"{failure} were not written whole")
            for path in sorted(stage.glob("*/*"), key=lambda path: path.suffix == ".json"):
                (folder / path.parent.name).mkdir(exist_ok=True)
                path.replace(folder / path.relative_to(stage))
