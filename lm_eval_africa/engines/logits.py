"""From a transformers model's logits to the scores of tree edges."""

from collections.abc import Sequence

import torch

from lm_eval_africa.engines.tree import Score


def edge_scores(logits: torch.Tensor, children: Sequence[Sequence[int]]) -> list[Score]:
    """`logits` has a row for each entry of `children`."""
    rows = torch.tensor([row for row, tokens in enumerate(children) for _ in tokens], device=logits.device)
    tokens = torch.tensor([token for tokens in children for token in tokens], device=logits.device)
    chosen = logits[rows, tokens]
    # A few rows at a time, so that there is never a second copy of all the logits.
    totals = torch.cat([block.float().logsumexp(-1) for block in logits.split(32)])
    greedy = chosen == logits.amax(-1)[rows]
    return list(zip((chosen.float() - totals[rows]).tolist(), greedy.tolist(), strict=True))
