"""What the hook does to each of lm-eval's modules. Our own heavier modules load only when they are needed."""

import functools
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from lm_eval_africa.harness.patches.contract import verify

MODELS = {"africa-baseline": "BaselineModel", "africa-classifier": "ClassifierModel"}


def _wrap(owner: Any, name: str, wrapper: str) -> None:
    """Send calls of `owner.name` to the harness function `wrapper`, which gets the original first."""
    original = getattr(owner, name)
    module, function = wrapper.split(".")

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        ours = getattr(importlib.import_module(f"lm_eval_africa.harness.patches.{module}"), function)
        return ours(original, *args, **kwargs)

    setattr(owner, name, wrapped)


def index_tasks(module: ModuleType) -> None:
    verify(module)
    build: Callable[..., dict[str, Any]] = module.TaskIndex.build
    built_in = Path(str(module.__file__)).parent

    @functools.wraps(build)
    def build_with_ours(*args: Any, **kwargs: Any) -> dict[str, Any]:
        from lm_eval_africa.harness.hook import is_on

        index = build(*args, **kwargs)
        if is_on():
            from lm_eval_africa.harness.patches.index import entries

            for name, entry in entries().items():
                # A task under --include_path wins over ours.
                if name not in index or built_in in (index[name].yaml_path or Path()).parents:
                    index[name] = entry
        return index

    module.TaskIndex.build = staticmethod(build_with_ours)


def wrap_factory(module: ModuleType) -> None:
    verify(module)
    _wrap(module.TaskFactory, "_load_full_config", "factory.load_config")
    _wrap(module.TaskFactory, "_build_group", "factory.build_group")
    _wrap(module.TaskFactory, "_build_task", "factory.build_task")


def register_models(module: ModuleType) -> None:
    from lm_eval.api.registry import model_registry

    for name, model in MODELS.items():
        model_registry.register(name, target=f"lm_eval_africa.harness.backends.models:{model}")


def keep_output_layers(module: ModuleType) -> None:
    verify(module)
    _wrap(module.HFLM, "__init__", "output_layer.initialize")


def wrap_evaluation(module: ModuleType) -> None:
    for name in ("lm_eval.api.task", "lm_eval.api.model", "lm_eval.tasks.manager"):
        verify(sys.modules[name])
    verify(module)
    _wrap(module, "evaluate", "evaluation.evaluate")
    _wrap(module, "simple_evaluate", "preflight.simple_evaluate")


def wrap_command(module: ModuleType) -> None:
    verify(module)
    _wrap(module.HarnessCLI, "execute", "command.execute")


def wrap_configuration(module: ModuleType) -> None:
    verify(module)
    _wrap(module.EvaluatorConfig, "_configure", "command.configure")
    _wrap(module.EvaluatorConfig, "process_tasks", "command.process_tasks")
