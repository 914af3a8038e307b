from dataclasses import replace

import pytest
from support import noisy, save

from lm_eval_africa.results.effects import effects
from lm_eval_africa.results.grid import Cell, Grid


def test_an_effect_is_the_mean_paired_gap_and_seeds_that_disagree_widen_it(made_up, tmp_path):
    def effect(*by_seed):
        cells = [Cell({"num_fewshot": 0, "seed": seed}, "test", "2") for seed in range(3)]
        cells += [Cell({"num_fewshot": 5, "seed": seed}, "test", str(every)) for seed, every in enumerate(by_seed)]
        return effects(replace(grid, cells=cells))[0]

    grid = Grid(tmp_path, ["masakhanews_lin_gen"], [], [])
    for every in 2, 4, 50:
        save(tmp_path / str(every), noisy(every), grid.tasks)
    low, middle, high = (grid.score(Cell({}, "test", str(every))) for every in (2, 4, 50))
    steady, varied = effect(4, 4, 4), effect(2, 4, 50)
    assert (steady.factor, steady.level, steady.against) == ("num_fewshot", "5", "0")
    assert steady.value == pytest.approx(middle - low) and steady.low > 0
    assert varied.value == pytest.approx((middle + high - 2 * low) / 3) and varied.low < 0
