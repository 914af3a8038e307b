import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lm_eval_africa.metrics.aggregations import AGGREGATIONS
from lm_eval_africa.metrics.resampling import Series, differences, holm, point
from lm_eval_africa.metrics.ties import Contender, against_the_first, averaged


def system(name, skill, seed, is_parallel=False, rows=150):
    """Two tasks, with uneven labels."""
    found = []
    for task in range(2):
        gold = np.random.default_rng(task).choice(5, rows, p=[0.4, 0.3, 0.2, 0.07, 0.03])
        random = np.random.default_rng([seed, task])
        said = np.where(random.random(rows) < skill, gold, random.integers(5, size=rows))
        values = {
            "africa_mean": (gold == said) * 1.0,
            "africa_span_f1": np.column_stack([gold * (gold == said), said * (gold != said), gold * (gold != said)]),
        }.get(name, list(zip(gold, said, strict=True)))
        population = "all" if is_parallel else str(task)
        found.append(Series.of(population, dict(zip(map(str, range(rows)), values, strict=True)), AGGREGATIONS[name]))
    return found


def alone(series):
    return Contender(series, [point(series)])


@pytest.mark.parametrize("name", ["africa_mean", "africa_weighted_f1", "africa_macro_f1", "africa_span_f1"])
@settings(max_examples=6)
@given(st.integers(0, 1000), st.floats(0.55, 0.7), st.booleans())
def test_p_is_that_of_the_full_swap_test(name, seed, skill, is_parallel):
    first, second, third = (system(name, one, seed + n, is_parallel) for n, one in enumerate((0.7, skill, 0.6)))
    [found] = against_the_first([[alone(first), alone(second), alone(third)]])
    expected = holm([differences(first, other)[-1].p for other in (second, third)])
    assert found == pytest.approx(
        expected, abs=1e-12 if name == "africa_mean" else 0.003, rel=0 if name == "africa_mean" else 0.1
    )


def test_a_system_is_tied_with_itself():
    one = alone(system("africa_weighted_f1", 0.7, 0))
    assert against_the_first([[one, one]]) == [[1]] and against_the_first([]) == []


def test_seeds_that_disagree_leave_a_gap_open():
    def over_seeds(skills):
        runs = [system("africa_mean", skill, round(100 * skill), rows=2000) for skill in skills]
        return Contender([averaged(seeds) for seeds in zip(*runs, strict=True)], list(map(point, runs)))

    steady, unsteady = over_seeds([0.59, 0.6, 0.61]), over_seeds([0.4, 0.6, 0.8])
    [[of_steady], [of_unsteady]] = against_the_first(
        [[over_seeds([0.69, 0.7, 0.71]), other] for other in (steady, unsteady)]
    )
    assert of_steady < 0.01 and of_unsteady > 0.2
