"""From a transformers model's logits to the scores of tree edges."""

from collections.abc import Sequence

import torch

from lm_eval_africa.engines.tree import Score


def edge_scores(logits: torch.Tensor, children: Sequence[Sequence[int]]) -> list[Score]:
    """`logits` has a row for each entry of `children`."""
    rows = torch.tensor([row for row, tokens in enumerate(children) for _ in tokens], device=logits.device)
    tokens = torch.tensor([token for tokens in children for token in tokens], device=logits.device)
    chosen = logits.log_softmax(-1, dtype=torch.float32)[rows, tokens]
    greedy = logits[rows, tokens] == logits.amax(-1)[rows]
    return list(zip(chosen.tolist(), greedy.tolist(), strict=True))
