"""A task with its options, data and template checked: all that can be known without a model."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lm_eval_africa.documents import SAMPLE, Document, interleave, rows_digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting import shots, templates
from lm_eval_africa.prompting.catalog import LANGUAGES, Spec, expand
from lm_eval_africa.prompting.formulation import Formulation
from lm_eval_africa.prompting.news import News
from lm_eval_africa.prompting.options import check, options_for
from lm_eval_africa.prompting.utterances import Utterances

T = TypeVar("T")

_FORMULATIONS: dict[str, type[News | Utterances]] = {"masakhanews": News, "massive": Utterances}
_DOCUMENT_ALONE = {"masakhanews": "{{ headline }} {{ text }}", "massive": "{{ text }}"}


class Plan:
    """`memo` lets many plans share their rows and shots."""

    def __init__(self, spec: Spec, given: object = None, memo: dict[object, Any] | None = None) -> None:
        self.spec = spec
        self.options = options_for(spec, given)
        self._memo = {} if memo is None else memo
        self.is_prompted = True
        self._use(templates.load(self.options.prompt, spec.family))

    def show_document_alone(self) -> None:
        """For a model that classifies text and reads no prompt."""
        self.is_prompted = False
        self._use(templates.Template(_DOCUMENT_ALONE[self.spec.family.benchmark], Path("document")))

    def require_labels(self, remedy: str = "Use test or validation.") -> None:
        if self.options.split == "heldout":
            raise UserError(f"split: heldout has no labels to score against. {remedy}")

    def rows(self, language: str, split: str) -> list[Document]:
        key = (self.spec.family.benchmark, language, split, self.options.data_dir, self.options.gold)
        return self._once(key, lambda: self.task.read(language, split))

    @cached_property
    def documents(self) -> list[Document]:
        """The split, in the order in which it is served."""
        return interleave(self.rows(self.spec.language, self.options.split), self.task.label_column)

    @cached_property
    def data_digest(self) -> str:
        key = ("digest", self.spec, self.options.split, self.options.data_dir)
        return self._once(key, lambda: rows_digest(self.documents, self.task.columns))

    @property
    def is_benchmark(self) -> bool:
        """Whether the rows are the benchmark's own test set."""
        return self.data_digest == LANGUAGES[self.spec.family.benchmark][self.spec.language].test_digest

    def shots(self, count: int, seed: int) -> dict[str, shots.Shots]:
        """Each document's shots, by its id."""
        if count < 0:
            raise UserError(f"--num_fewshot cannot be {count}. Use 0 or more.")
        if count == 0:
            return {document["id"]: () for document in self.documents}
        options = self.options
        language = self.spec.language if self.spec.language == SAMPLE else options.shot_language or self.spec.language
        key = (
            self.spec,
            options.data_dir,
            options.split,
            options.sampler,
            language,
            options.labels,
            options.input,
        )
        return self._once(
            (*key, options.format, options.gold, count, seed if options.sampler in shots.SEEDED else None),
            lambda: shots.choose(self.task, self.rows(language, "train"), self.documents, count, seed),
        )

    def _once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = make()
        return self._memo[key]

    def _use(self, template: templates.Template) -> None:
        task = _FORMULATIONS[self.spec.family.benchmark](self.spec, self.options)

        def variables(first: str, rest: str) -> dict[str, Any]:
            document = task.stand_in(first, rest)
            return task.variables(document, *task.parts(document))

        probe = variables("one", "two")
        shown = template.render(probe)
        if slip := re.search(rf"(?<!\{{)\{{ ?({'|'.join(probe)}) ?\}}", "\n".join(shown)):
            line = template.source.count("\n", 0, max(0, template.source.find(slip[0]))) + 1
            raise UserError(f"{template.path}, line {line}: {slip[0]} shows nothing. Write {{{{ {slip[1]} }}}}.")
        self.shows_fixed = template.render(variables("six", "two")).asked != shown.asked
        self.shows_body = template.render(variables("one", "ten")).asked != shown.asked
        if not (self.shows_fixed or self.shows_body):
            needed = "article" if "article" in probe else "text"
            raise UserError(
                f"{template.path} never shows the document, with these options. "
                f"Put {{{{ {needed} }}}} in it, outside the instruction."
            )
        self.template = template
        self.form = template.form(probe)
        self.task: Formulation = replace(task, capitalize=self.form.capitalize)


def plans_for(names: Iterable[str], given: object, memo: dict[object, Any] | None = None) -> list[Plan]:
    """The checked plans of task and group names."""
    specs = expand(names)
    if not specs:
        raise UserError("Name at least one task, such as masakhanews_yor.")
    check(given, specs)
    return [Plan(spec, given, memo) for spec in specs]
