"""Fitting prompts to the model's window: first the shots' bodies, then the article's tail."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lm_eval_africa.documents import Document
from lm_eval_africa.prompting.caps import Cap, answer_caps
from lm_eval_africa.prompting.composing import Composer, Example
from lm_eval_africa.prompting.shots import Shots, distinct_sets


@dataclass(slots=True)
class Draft:
    document: Document
    body: str
    examples: list[Example]
    cap: Cap | None = None
    text: str = ""
    # Tokens that the window has left after the prompt and the least answer.
    spare: int = 0
    cut: bool = False


def fit(composer: Composer, drafts: Sequence[Draft]) -> None:
    """Write each draft's text, cutting its body as far as needed. One that cannot fit keeps a negative `spare`."""
    if not composer.shape.spec.family.ranks:
        for draft, cap in zip(drafts, answer_caps(composer, [draft.document for draft in drafts]), strict=True):
            draft.cap = draft.cap or cap
    while drafts:
        _measure(composer, drafts)
        drafts = [draft for draft in drafts if draft.spare < 0 and draft.body and _shorten(composer, draft)]


def _shorten(composer: Composer, draft: Draft) -> bool:
    """Cut the body by about the tokens that are too many, and say whether that could be done."""
    assert composer.model.encoder is not None
    shorter = composer.model.encoder.without_last(draft.body, -draft.spare)
    # Without a headline, an empty body would leave nothing to classify.
    if not (shorter or composer.shape.parts(draft.document)[0]):
        return False
    draft.body, draft.cut = shorter, True
    return True


def _measure(composer: Composer, drafts: Sequence[Draft]) -> None:
    model = composer.model
    for draft in drafts:
        draft.text = composer.text(draft.document, draft.body, draft.examples)
    if model.encoder is None or model.window is None:
        return
    ranks = composer.shape.spec.family.ranks
    prompts = model.encoder.encode(
        [model.encoder.before_labels(draft.text) if ranks else draft.text for draft in drafts]
    )
    for draft, prompt in zip(drafts, prompts, strict=True):
        draft.spare = model.window - len(prompt)
        if model.answers_in_window:
            answer = draft.cap.least if draft.cap else max(map(len, model.encoder.labels(draft.text, composer.labels)))
            # vLLM needs one token to spare. Every engine leaves it, so that all see the same prompts.
            draft.spare -= answer + 1


def shot_words(composer: Composer, documents: Sequence[Document], shots: Mapping[str, Shots]) -> int:
    """The longest shot body, in words, that leaves the split's documents half the window."""
    shape, encoder, window = composer.shape, composer.model.encoder, composer.model.window
    sets = distinct_sets(shots)
    rows = tuple({shot["id"]: shot for chosen in sets for shot in chosen}.values())
    longest = max((len(shape.parts(row)[1].split()) for row in rows), default=0)
    if encoder is None or window is None or not longest:
        return shape.options.shot_words
    fixed = encoder.lengths([shape.parts(document)[0] for document in documents])
    widest = documents[fixed.index(max(fixed))]
    alone = Draft(widest, "", [])
    fit(composer, [alone])
    answer = alone.cap.least if alone.cap and composer.model.answers_in_window else 0

    def too_long(words: int) -> bool:
        lengths = encoder.lengths([f"{shot.body} {answer}" for shot, answer in composer.examples(rows, words)])
        cost = dict(zip((row["id"] for row in rows), lengths, strict=True))
        heaviest = max(sets, key=lambda chosen: sum(cost[shot["id"]] for shot in chosen))
        shown = Draft(widest, "", composer.examples(heaviest, words))
        fit(composer, [shown])
        return shown.spare < 0 or alone.spare - shown.spare > (window - answer) // 2

    if not too_long(shape.options.shot_words):
        return shape.options.shot_words
    # A shot without a headline keeps a word at least.
    least = min(shape.options.shot_words, int(shape.options.input == "text"))
    return max(least, bisect_left(range(min(longest, shape.options.shot_words)), True, key=too_long) - 1)
