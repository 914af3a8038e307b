"""From a transformers model's logits to the scores of tree edges."""

from collections.abc import Sequence
from itertools import islice

import torch

from lm_eval_africa.engines.tree import Score


def edge_scores(logits: torch.Tensor, children: Sequence[Sequence[int]]) -> list[list[Score]]:
    """`logits` has a row for each entry of `children`, and so has the result."""
    rows = torch.tensor([row for row, tokens in enumerate(children) for _ in tokens], device=logits.device)
    tokens = torch.tensor([token for tokens in children for token in tokens], device=logits.device)
    chosen = logits[rows, tokens]
    # A few rows at a time, so that there is never a second copy of all the logits.
    totals = torch.cat([block.float().logsumexp(-1) for block in logits.split(32)])
    greedy = chosen == logits.amax(-1)[rows]
    scores = zip((chosen.float() - totals[rows]).tolist(), greedy.tolist(), strict=True)
    return [list(islice(scores, len(tokens))) for tokens in children]
