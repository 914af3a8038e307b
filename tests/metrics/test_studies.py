"""The simulations of benchmarks/studies.py, on fewer draws."""

import runpy

import numpy as np
from support import ROOT

from lm_eval_africa.metrics.studies import is_behind, race_shares

simulations = runpy.run_path(str(ROOT / "benchmarks/studies.py"))


def test_a_race_is_cheap_and_ends_near_the_best():
    shares, losses = np.array([simulations["race"](seed, 0.25) for seed in range(60)]).T
    assert shares.mean() < 0.25 and (losses <= 0.01).mean() >= 0.95


def test_the_interval_covers_the_true_difference_when_prompts_vary():
    assert 0.92 <= simulations["coverage"](5, 2, 200, 0.12, 0.04, 250) <= 0.98


def test_rounds_double_and_a_tie_is_never_behind():
    assert race_shares(1600) == [0.04, 0.08, 0.16, 0.32, 0.64] and race_shares(90) == []
    assert is_behind(np.array([[0.5, 0.4, 0.6], [0.5, 0.4, 0.6], [0.4, 0.3, 0.5]])).tolist() == [False, False, True]
