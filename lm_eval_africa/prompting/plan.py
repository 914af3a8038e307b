"""A task with its options, data and template checked: all that can be known without a model."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from lm_eval_africa.catalog.benchmark import Language
from lm_eval_africa.catalog.options import applies, check, options_for
from lm_eval_africa.catalog.tasks import Spec
from lm_eval_africa.documents import SAMPLE, Document, digest, interleave, rows_digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting import shots, templates
from lm_eval_africa.prompting.pool import Pool
from lm_eval_africa.shapes.choosing import shape_of, with_labels
from lm_eval_africa.shapes.shape import Shape

T = TypeVar("T")

# A template is tried on a document of these parts, to see which of them it shows.
_FIXED, _BODY, _ANOTHER = "fixed", "body", "another"


class Plan:
    """`memo` lets many plans share their rows and shots."""

    def __init__(self, spec: Spec, given: object = None, memo: dict[object, Any] | None = None) -> None:
        self.options = options_for(spec, given)
        self._for_all = options_for(spec, given, is_for_all_languages=True)
        self.spec = with_labels(spec, self.options)
        self.shape: Shape = shape_of(self.spec, self.options)
        self.shape.check()
        self._memo = {} if memo is None else memo
        self.is_prompted = True
        self._use(templates.load(self.options.prompt, spec.family))
        self.by_language = self._shared_by_language()

    def _shared_by_language(self) -> dict[str, Any]:
        """What all languages have in common: a hash of the map, and the values that it takes the place of."""
        family = self.spec.family

        def as_settings(options: dict[str, Any]) -> dict[str, Any]:
            used = {name: value for name, value in options.items() if applies(name, family) and name != "data_dir"}
            return used | ({"prompt": templates.load(used["prompt"], family).name} if "prompt" in used else {})

        given = (self.options.by_language or {}).items()
        own = {code: as_settings(options) for code, options in given if code in family.benchmark.by_code}
        replaced = {name: getattr(self._for_all, name) for options in own.values() for name in options}
        return as_settings(replaced) | {"by_language": f"#{digest(own)}"} if replaced else {}

    def show_document_alone(self) -> None:
        """For a model that classifies text and reads no prompt."""
        self.is_prompted = False
        self._use(templates.Template(self.shape.document_alone, Path("document")))

    def require_labels(self, remedy: str = "Use test or validation.") -> None:
        if self.options.split == "heldout":
            raise UserError(f"split: heldout has no labels to score against. {remedy}")

    def rows(self, language: str, split: str) -> list[Document]:
        """In the file's order."""
        options = self.options
        key = (self.spec.family, language, split, options.data_dir, options.format, options.gold)
        return self._once(key, lambda: self.shape.documents(language, split))

    @cached_property
    def documents(self) -> list[Document]:
        """The split, in the order in which it is served."""
        return interleave(self.rows(self.spec.language, self.options.split), self.shape.gold_key)

    def scored(self, limit: float | None, places: Sequence[int] | None) -> list[Document]:
        """The documents that lm-eval takes under --limit or --samples. A limit below 1 is a share."""
        if places:
            chosen = set(places)
            return [document for place, document in enumerate(self.documents) if place in chosen]
        if limit and limit < 1:
            return self.documents[: math.ceil(len(self.documents) * limit)]
        return self.documents[: int(limit) if limit else None]

    @cached_property
    def data_digest(self) -> str:
        key = ("digest", self.spec, self.options.split, self.options.data_dir)
        return self._once(key, lambda: rows_digest(self.documents, self.shape.hashed_keys))

    @property
    def is_benchmark(self) -> bool:
        """Whether the rows are the benchmark's own test set. With no hash to go by, its own files are."""
        if self.spec.entry.test_hash:
            return self.data_digest == self.spec.entry.test_hash
        return self.options.split == "test" and self.options.data_dir is None and self.spec.language != SAMPLE

    @property
    def shot_language(self) -> Language:
        if self.spec.language == SAMPLE or not self.options.shot_language:
            return self.spec.entry
        return self.spec.benchmark.by_code[self.options.shot_language]

    def shots(self, count: int, seed: int) -> dict[str, shots.Shots]:
        """Each document's shots, by its id."""
        if count < 0:
            raise UserError(f"--num_fewshot cannot be {count}. Use 0 or more.")
        if count == 0:
            return {document["id"]: () for document in self.documents}
        options = self.options
        of_the_rows = (self.spec, options.data_dir, options.split, options.labels, options.format, options.gold)
        of_the_pool = (*of_the_rows, self.shot_language.code)
        pool = self._once(of_the_pool, lambda: Pool(self.shape, self.shot_language, self.rows, self.documents))
        # Only `nearest` looks at what a row shows.
        draw = seed if options.sampler in shots.SEEDED else options.input
        return self._once(
            (of_the_pool, options.sampler, count, draw), lambda: shots.choose(self.shape, pool, count, seed)
        )

    def _once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = make()
        return self._memo[key]

    def _use(self, template: templates.Template) -> None:
        def variables(fixed: str, body: str) -> dict[str, Any]:
            document = self.shape.stand_in(fixed, body)
            return self.shape.variables(document, *self.shape.parts(document))

        probe = variables(_FIXED, _BODY)
        shown = template.render(probe)
        if slip := re.search(rf"(?<!\{{)\{{ ?({'|'.join(probe)}) ?\}}", "\n".join(shown)):
            line = template.source.count("\n", 0, max(0, template.source.find(slip[0]))) + 1
            raise UserError(f"{template.path}, line {line}: {slip[0]} shows nothing. Write {{{{ {slip[1]} }}}}.")
        self.shows_fixed = template.render(variables(_ANOTHER, _BODY)).asked != shown.asked
        self.shows_body = template.render(variables(_FIXED, _ANOTHER)).asked != shown.asked
        if not (self.shows_fixed or self.shows_body):
            needed = "article" if "article" in probe else "text"
            raise UserError(
                f"{template.path} never shows the document, with these options. "
                f"Put {{{{ {needed} }}}} in it, outside the instruction."
            )
        self.template = template
        self.form = template.form(probe)
        self.shape = replace(self.shape, capitalize=self.form.capitalize)


def plans_for(specs: Sequence[Spec], given: object, memo: dict[object, Any] | None = None) -> list[Plan]:
    if not specs:
        raise UserError("Name at least one task. `lm_eval ls subtasks` lists them.")
    check(given, specs)
    return [Plan(spec, given, memo) for spec in specs]
