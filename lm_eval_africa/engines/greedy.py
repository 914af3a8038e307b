"""Greedy decoding in which a finished row leaves the batch. In transformers' own loop it runs on as padding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

# From the places of the rows that go on, and their newest tokens, to their next logits.
Step = Callable[[list[int], list[int]], torch.Tensor]


@dataclass(frozen=True)
class Greedy:
    cap: int
    is_done: Callable[[list[int]], bool]
    # Masks the logits, given what each row has written.
    restrict: Callable[[Sequence[list[int]], torch.Tensor], torch.Tensor] | None = None

    def answers(self, logits: torch.Tensor, step: Step) -> list[list[int]]:
        answers: list[list[int]] = [[] for _ in logits]
        going = answers
        while True:
            if self.restrict:
                logits = self.restrict(going, logits)
            for answer, token in zip(going, logits.argmax(-1).tolist(), strict=True):
                answer.append(token)
            places = [
                place for place, answer in enumerate(going) if len(answer) < self.cap and not self.is_done(answer)
            ]
            if not places:
                return answers
            going = [going[place] for place in places]
            logits = step(places, [answer[-1] for answer in going])
