"""How many tokens an answer may take."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lm_eval_africa.documents import Document
from lm_eval_africa.prompting.composing import Composer

# lm-eval takes the cap under any of these names.
CAP_NAMES = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")
REASONING_TOKENS = 8192
# A reply that our cap cuts off before its answer gets more room, up to this.
MOST_TOKENS = 16_384
# Room for words around the answer. Chat models use more of them.
_PLAIN_SLACK, _CHAT_SLACK = 16, 64
_GOLD_SLACK = 4
# Caps come in steps because lm-eval batches only requests with equal caps.
_STEP = 32


class Cap(NamedTuple):
    # The window must leave this many tokens.
    least: int
    # The answer gets this many if the window has them.
    most: int


def answer_caps(composer: Composer, documents: Sequence[Document]) -> list[Cap]:
    shape, model = composer.shape, composer.model
    given = [composer.run.generation[name] for name in CAP_NAMES if composer.run.generation.get(name)]
    if given:
        return [Cap(int(given[0]), int(given[0]))] * len(documents)

    def in_bytes(word: str) -> int:
        return len(word.encode()) + 1

    @cache
    def in_tokens(word: str) -> int:
        return model.encoder.lengths([f" {word}"])[0] if model.encoder else in_bytes(word)

    # A grammar lets a model spell an answer byte by byte, and ends the answer itself.
    length = in_bytes if shape.options.constrain else in_tokens
    thinking = REASONING_TOKENS if model.reasons and not composer.answers_at_once else 0
    slack = thinking + (_CHAT_SLACK if model.chat else _PLAIN_SLACK)
    caps = []
    for document in documents:
        gold = sum(map(in_tokens, shape.answer(document).split())) + _GOLD_SLACK
        most = math.ceil(max(gold, shape.longest_answer(document, length) + slack) / _STEP) * _STEP
        # An article gives up some of its tail for the whole cap. An utterance has nothing to give.
        share = (model.window or 0) // (2 if thinking else 4) if shape.parts(document)[1] else 0
        caps.append(Cap(max(gold, min(most, share)), most))
    return caps
