"""What the hook does to each of lm-eval's modules. Our own heavier modules load only when they are needed."""

import functools
import importlib
import sys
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


def wrap_manager(module: ModuleType) -> None:
    verify(sys.modules["lm_eval.tasks._index"])
    verify(module)
    _wrap(module.TaskManager, "__init__", "index.initialize")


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
    for name in ("lm_eval.api.task", "lm_eval.api.model"):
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
