"""`lm_eval` as one process of several, on a CPU."""

import os

from lm_eval.__main__ import cli_evaluate
from lm_eval.models.huggingface import HFLM

original = HFLM.__init__


def with_a_rank(self, *args, **kwargs):
    """HFLM sets these only when it sees several GPUs."""
    original(self, *args, **kwargs)
    self._rank, self._world_size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


HFLM.__init__ = with_a_rank
cli_evaluate()
