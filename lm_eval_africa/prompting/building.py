"""A plan's final prompts for one model, with what each left out."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lm_eval_africa.documents import Document, first_words
from lm_eval_africa.errors import WindowError
from lm_eval_africa.prompting import fitting
from lm_eval_africa.prompting.caps import Cap
from lm_eval_africa.prompting.composing import Composer
from lm_eval_africa.prompting.fitting import Draft
from lm_eval_africa.prompting.plan import Plan
from lm_eval_africa.prompting.settings import ModelView, RunSettings
from lm_eval_africa.prompting.shots import Shots

# What `calibrate` puts in the document's place.
CONTENT_FREE = "N/A"


@dataclass(frozen=True, slots=True)
class Prompt:
    # Text, or a conversation for a server.
    context: Any
    # For generation.
    cap: int | None
    # For `calibrate`: the same prompt with a content-free document.
    baseline: str | None
    diagnostics: dict[str, Any]


class Builder:
    def __init__(self, plan: Plan, run: RunSettings, model: ModelView) -> None:
        self.plan, self.run, self.model = plan, run, model
        self.composer = Composer(plan.shape, plan.template, plan.form, run, model)

    @cached_property
    def shots(self) -> dict[str, Shots]:
        return self.plan.shots(self.run.num_fewshot, self.run.seed)

    @cached_property
    def shot_words(self) -> int:
        return fitting.shot_words(self.composer, self.plan.documents, self.shots)

    def prompts(self, documents: Sequence[Document]) -> list[Prompt]:
        drafts = self._fitted(documents)
        worst = min(drafts, key=lambda draft: draft.spare)
        if worst.spare < 0:
            raise WindowError(self._what_would_fit(worst))
        return self._finished(drafts)

    def with_cap(self, document: Document, cap: int, shorten: bool = False) -> Prompt:
        """A document's prompt with as much of this cap as fits. To `shorten` gives up to half the article for it."""
        [draft] = self._fitted([document])
        assert draft.cap is not None
        least = draft.cap.least
        if shorten and self.model.encoder:
            least = min(cap, least + draft.spare + self.model.encoder.lengths([draft.body])[0] // 2)
        draft.cap = Cap(least, cap)
        fitting.fit(self.composer, [draft])
        return self._finished([draft])[0]

    def with_share(self, document: Document, cap: int | None, share: float) -> Prompt:
        """A document's prompt with only this share of its article, for a window that we cannot measure."""
        [draft] = self._fitted([document])
        shorter = draft.body[: int(len(draft.body) * share)].rstrip()
        draft.body, draft.cut = shorter, shorter != draft.body
        fitting.fit(self.composer, [draft])
        return replace(self._finished([draft])[0], cap=cap)

    def _finished(self, drafts: Sequence[Draft]) -> list[Prompt]:
        baselines = self._baselines(drafts) if self.plan.options.calibrate else [None] * len(drafts)
        return [
            Prompt(
                self.composer.request(draft.document, draft.body, draft.examples, draft.text),
                self._cap(draft),
                baseline,
                diagnostics,
            )
            for draft, baseline, diagnostics in zip(drafts, baselines, self._diagnostics(drafts), strict=True)
        ]

    def alone(self, document: Document) -> str:
        """The prompt of any row, without shots and uncut."""
        return self.composer.text(document, self._body(document), [])

    def _body(self, document: Document) -> str:
        if not self.plan.shows_body:
            return ""
        return first_words(self.plan.shape.parts(document)[1], self.plan.options.max_words)

    def _fitted(self, documents: Sequence[Document]) -> list[Draft]:
        drafts = [
            Draft(
                document,
                self._body(document),
                self.composer.examples(self.shots[document["id"]], self.shot_words),
            )
            for document in documents
        ]
        fitting.fit(self.composer, drafts)
        return drafts

    def _cap(self, draft: Draft) -> int | None:
        if draft.cap is None:
            return None
        bounded = self.model.window is not None and self.model.answers_in_window
        return min(draft.cap.most, draft.cap.least + draft.spare) if bounded else draft.cap.most

    def _baselines(self, drafts: Sequence[Draft]) -> list[Any]:
        blank = self.plan.shape.stand_in(CONTENT_FREE, CONTENT_FREE)
        empty = {
            tuple(draft.examples): Draft(blank, self.plan.shape.parts(blank)[1], draft.examples) for draft in drafts
        }
        fitting.fit(self.composer, list(empty.values()))
        return [empty[tuple(draft.examples)].text for draft in drafts]

    def _diagnostics(self, drafts: Sequence[Draft]) -> list[dict[str, Any]]:
        encoder = self.model.encoder
        if not self.model.has_diagnostics:
            return [{} for _ in drafts]
        parts = [self.plan.shape.parts(draft.document) for draft in drafts]
        seen = [
            (fixed if self.plan.shows_fixed else "", draft.body)
            for (fixed, _), draft in zip(parts, drafts, strict=True)
        ]
        unknown = [(0, 1)] * len(drafts)
        if encoder and encoder.unknown_id is not None:
            unknown = [(ids.count(encoder.unknown_id), len(ids)) for ids in encoder.bare(list(map(" ".join, seen)))]
        return [
            {
                "truncated": float(draft.cut),
                "article_kept": sum(map(len, shown)) / sum(map(len, whole)) if any(whole) else 1.0,
            }
            | ({"unknown_tokens": counts} if encoder else {})
            for draft, whole, shown, counts in zip(drafts, parts, seen, unknown, strict=True)
        ]

    def _what_would_fit(self, draft: Draft) -> str:
        window, asked = self.model.window or 0, self.run.num_fewshot

        def fails(count: int) -> bool:
            fewer = replace(self.run, num_fewshot=count)
            return Builder(self.plan, fewer, self.model)._fitted([draft.document])[0].spare < 0

        fitting_shots = bisect_left(range(asked), True, key=fails) - 1
        remedy = f"--num_fewshot {fitting_shots} would fit" if fitting_shots >= 0 else "A shorter prompt would fit"
        return (
            f"{self.plan.spec.name}, id {draft.document['id']}: with --num_fewshot {asked}, the prompt and its answer "
            f"do not fit the window of {window:,} tokens, even with all cut that may be. {remedy}, as would a window "
            f"of {window - draft.spare:,} (max_length in --model_args, if the model allows)."
        )
