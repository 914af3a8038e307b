"""Finding a Jinja template and rendering one document with it, in a sandbox."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from lm_eval_africa.catalog.benchmark import Benchmark, shipped
from lm_eval_africa.catalog.tasks import Family
from lm_eval_africa.documents import digest
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.reading import read_text

MAX_TEMPLATE_BYTES = 2**20
MAX_PROMPT_CHARACTERS = 10_000_000
# A step of range() costs about as much time as this many characters of output.
_STEP = 100


class Turn(NamedTuple):
    # Shown once, before the shots.
    instruction: str
    # Shown for every shot and for the document.
    body: str
    # The words that lead into the answer, such as "Topic:".
    cue: str

    @property
    def asked(self) -> str:
        return f"{self.body}\n{self.cue}".strip()


@dataclass(frozen=True)
class AnswerForm:
    """What a template says of the answer, by setting these names."""

    # Under a chat template, a ranking task's cue opens the assistant's turn.
    prefill: bool = False
    capitalize: bool = False


class _Sandbox(ImmutableSandboxedEnvironment):
    """Counts what a render produces. Jinja's own sandbox would hang on a large power, or on nested ranges."""

    intercepted_binops = frozenset({"*", "**"})

    def __init__(self) -> None:
        super().__init__(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        self.spent = 0
        self.finalize = self._shown
        # lipsum and random would give other prompts on every run.
        self.globals = {"range": self._range, "dict": dict, "namespace": self.globals["namespace"]}
        del self.filters["random"]

    def spend(self, characters: float) -> None:
        self.spent += int(characters)
        if self.spent > MAX_PROMPT_CHARACTERS:
            raise OverflowError(f"the prompt passes the limit of {MAX_PROMPT_CHARACTERS:,} characters")

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**":
            self.spend(abs(right) * len(str(left)) * _STEP)
        for repeated, times in (left, right), (right, left):
            if operator == "*" and isinstance(repeated, str | list | tuple):
                self.spend(len(repeated) * max(times, 0))
        return super().call_binop(context, operator, left, right)

    def _shown(self, value: object) -> object:
        self.spend(len(value) if isinstance(value, str) else 1)
        return value

    def _range(self, *bounds: int) -> range:
        self.spend(len(range(*bounds)) * _STEP)
        return range(*bounds)


class Template:
    def __init__(self, source: str, path: Path) -> None:
        self.path = path
        self.source = source
        self.name = f"{path.stem}#{digest(source.strip())}"
        self._sandbox = _Sandbox()
        try:
            self._compiled = self._sandbox.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            raise UserError(f"{path}, line {error.lineno}: {error.message}") from None

    def render(self, variables: Mapping[str, Any]) -> Turn:
        body, names = self._run(variables)
        return Turn(str(names.get("instruction", "")).strip(), body.strip(), str(names.get("cue", "")).strip())

    def form(self, variables: Mapping[str, Any]) -> AnswerForm:
        _, names = self._run(variables)
        has_cue = bool(str(names.get("cue", "")).strip())
        return AnswerForm(has_cue and bool(names.get("prefill")), bool(names.get("capitalize")))

    def _run(self, variables: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        self._sandbox.spent = 0
        context = self._compiled.new_context(dict(variables))
        try:
            body = "".join(self._compiled.root_render_func(context))
            self._sandbox.spent = 0
            self._sandbox.spend(len(body))
        except Exception as error:  # A template can fail in any way that Python can.
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno or 1 for frame in frames if frame.filename == "<template>"]
            line = self._compiled.get_corresponding_lineno(lines[-1]) if lines else 1
            hint = f" The variables are: {', '.join(variables)}." if isinstance(error, jinja2.UndefinedError) else ""
            raise UserError(f"{self.path}, line {line}: {str(error) or type(error).__name__}.{hint}") from None
        return body, context.get_exported()


def built_in(benchmark: Benchmark) -> dict[str, Path]:
    """The shape's prompts, and in their place or beside them the benchmark's own."""
    folders = [shipped("prompts") / name for name in (benchmark.shape, benchmark.name)]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.jinja"))}


def load(prompt: str, family: Family) -> Template:
    """The template that the `prompt` option names. A benchmark's own default is looked for beside its file."""
    known, folder = built_in(family.benchmark), Path()
    if prompt == "default":
        prompt, folder = family.config["doc_to_text"], family.benchmark.folder
    path = known.get(prompt, folder / Path(prompt).expanduser())
    if prompt not in known and not path.suffix:
        what = f"{family.benchmark.name} prompt"
        raise UserError(f"{unknown(what, prompt, ['default', *known])} A file's name must end in .jinja.")
    return Template(read_text(path, MAX_TEMPLATE_BYTES), path)
