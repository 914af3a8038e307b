"""The start-up hook. It waits for lm-eval's modules to be imported, and imports nothing that Python has not."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# The function in seams.py that adapts each module.
_SEAMS = {
    "lm_eval.tasks._factory": "wrap_factory",
    "lm_eval.tasks.manager": "wrap_manager",
    "lm_eval.models": "register_models",
    "lm_eval.models.huggingface": "keep_output_layers",
    "lm_eval.evaluator": "wrap_evaluation",
    "lm_eval._cli.harness": "wrap_command",
    "lm_eval.config.evaluate_config": "wrap_configuration",
}


class _Finder:
    def __init__(self) -> None:
        self.failed = False

    def find_spec(self, name: str, path: "Sequence[str] | None" = None, target: object = None) -> "ModuleSpec | None":
        if name not in _SEAMS or _disabled():
            return None
        finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path) for finder in finders if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: "ModuleType") -> None:
            execute(module)
            if module.__name__ == name:
                self.adapt(module)

        spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec

    def adapt(self, module: "ModuleType") -> None:
        if self.failed:
            return
        try:
            from lm_eval_africa.harness.patches import seams

            getattr(seams, _SEAMS[module.__name__])(module)
        except Exception as error:  # Whatever went wrong, lm-eval must go on working.
            self.failed = True
            reason = " ".join(f"{type(error).__name__}: {error}".split())
            print(f"lm-eval-africa is off: it cannot adapt {module.__name__} ({reason}).", file=sys.stderr)


def _disabled() -> bool:
    return os.environ.get("LM_EVAL_AFRICA_DISABLE", "").lower() not in ("", "0", "false", "no")


def install() -> None:
    if _disabled() or any(isinstance(finder, _Finder) for finder in sys.meta_path):
        return
    finder = _Finder()
    imported = [sys.modules[name] for name in _SEAMS if name in sys.modules]
    sys.meta_path.insert(0, finder)
    for module in imported:
        finder.adapt(module)


def is_on() -> bool:
    return not _disabled() and any(isinstance(finder, _Finder) and not finder.failed for finder in sys.meta_path)


def require_on() -> None:
    """Half a plugin would give numbers that look right."""
    from lm_eval_africa.errors import UserError

    if not is_on():
        raise UserError("The plugin is off. Unset LM_EVAL_AFRICA_DISABLE, or install lm-eval 0.4.13.")
