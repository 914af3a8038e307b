"""Greedy decoding in which each row has its own cap, stops and grammar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import torch

if TYPE_CHECKING:
    from lm_eval_africa.engines.grammar import Grammar


@dataclass(eq=False)
class Writing:
    """One answer, as far as it has come."""

    prompt: list[int]
    cap: int
    has_ended: Callable[[list[int]], bool]
    # Gives its grammar, which is compiled only when its turn has come.
    make_grammar: "Callable[[], Grammar | None]" = lambda: None
    tokens: list[int] = field(default_factory=list)
    is_done: bool = False
    grammar: "Grammar | None" = None

    def take(self, token: int) -> None:
        self.tokens.append(token)
        self.is_done = len(self.tokens) >= self.cap or self.has_ended(self.tokens)
        self.grammar = self.grammar.after(token) if self.grammar and not self.is_done else None

    def take_forced(self) -> list[int]:
        """Where the grammar allows one token only, the model need not be asked."""
        start = len(self.tokens)
        while self.grammar and self.grammar.only_token is not None:
            self.take(self.grammar.only_token)
        return self.tokens[start:]


def choose(writings: Sequence[Writing], logits: torch.Tensor) -> list[int]:
    """Each row's next token."""
    for writing, row in zip(writings, logits, strict=True):
        if not writing.tokens:
            writing.grammar = writing.make_grammar()
        if writing.grammar:
            writing.grammar.restrict(row)
    return logits.argmax(-1).tolist()
