import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from support import TOPICS

from lm_eval_africa.metrics import resampling
from lm_eval_africa.metrics.aggregations import AGGREGATIONS
from lm_eval_africa.metrics.resampling import Series, bootstrap, combine, differences, holm, interval, point, stderr

MEAN, F1 = AGGREGATIONS["africa_mean"], AGGREGATIONS["africa_weighted_f1"]
TRIALS = 1000


def series(values, aggregation=MEAN, population="p"):
    return Series.of(population, {str(number): value for number, value in enumerate(values)}, aggregation)


def error(*members):
    return stderr(combine(members, bootstrap(members)))


def answers(random, gold, right):
    return np.where(random.random(len(gold)) < right, gold, random.integers(4, size=len(gold)))


def topics(gold, said):
    names = np.array(TOPICS)
    return series(list(zip(names[gold], names[said], strict=True)), F1)


def simulated(random, rows, metric, rights):
    gold = random.choice(4, size=rows, p=[0.4, 0.3, 0.2, 0.1])
    systems = [answers(random, gold, right) for right in rights]
    return [topics(gold, said) if metric == "f1" else series(said == gold) for said in systems]


@pytest.mark.parametrize("rows", [175, 2974])
@pytest.mark.parametrize(("metric", "right"), [("accuracy", 0.6), ("accuracy", 0.93), ("f1", 0.6)])
def test_intervals_cover_the_truth(rows, metric, right):
    random = np.random.default_rng(0)
    truth = point(simulated(random, 1_000_000, metric, [right]))
    trials = [simulated(random, rows, metric, [right])[0] for _ in range(TRIALS)]
    totals = [total for start in range(0, TRIALS, 100) for total in bootstrap(trials[start : start + 100])]
    found = [
        interval(point([one]), stderr(combine([one], [total])), rows) for one, total in zip(trials, totals, strict=True)
    ]
    coverage = np.mean([low <= truth <= high for low, high in found])
    print(f"coverage {metric} {right} n={rows}: {coverage}")
    assert 0.93 <= coverage <= 0.97


@pytest.mark.parametrize("rows", [175, 2974])
@pytest.mark.parametrize("metric", ["accuracy", "f1"])
def test_a_true_null_is_rejected_at_the_stated_rate(rows, metric, monkeypatch):
    monkeypatch.setattr(resampling, "PERMUTATIONS", 2000)
    random = np.random.default_rng(0)
    found = []
    for _ in range(TRIALS // 100):
        first, second = zip(*(simulated(random, rows, metric, [0.6, 0.6]) for _ in range(100)), strict=True)
        found += differences(first, second)[:-1]
    rejected, covered = np.mean([one.p <= 0.05 for one in found]), np.mean([one.low <= 0 <= one.high for one in found])
    print(f"null {metric} n={rows}: rejected {rejected}, covered {covered}")
    assert 0.03 <= rejected <= 0.07 and 0.93 <= covered <= 0.97


def test_p_values_agree_with_scipy():
    random = np.random.default_rng(1)
    gold = random.integers(4, size=175)
    a, b = answers(random, gold, 0.55), answers(random, gold, 0.65)
    wins, losses = int(np.sum((b == gold) & (a != gold))), int(np.sum((a == gold) & (b != gold)))
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert differences([series(a == gold)], [series(b == gold)])[0].p == pytest.approx(exact, abs=0.015)

    def gap(one, other):
        return f1_score(gold, other, average="weighted") - f1_score(gold, one, average="weighted")

    swapped = stats.permutation_test((a, b), gap, permutation_type="samples", n_resamples=1500, rng=0).pvalue
    assert differences([topics(gold, a)], [topics(gold, b)])[0].p == pytest.approx(swapped, abs=0.04)


def test_a_system_does_not_differ_from_itself():
    [one] = simulated(np.random.default_rng(2), 175, "f1", [0.6])
    assert {(found.value, found.low, found.high, found.p) for found in differences([one], [one])} == {(0, 0, 0, 1)}


def test_translations_are_resampled_together_and_other_languages_apart():
    values = np.random.default_rng(3).random(400) < 0.5
    assert error(series(values)) == pytest.approx(0.025, rel=0.05)
    assert error(series(values), series(values)) == pytest.approx(error(series(values)))
    assert error(series(values), series(values, population="q")) == pytest.approx(0.025 / 2**0.5, rel=0.05)


def test_the_interval_is_wilsons_for_a_share_and_has_a_width_at_zero():
    for right in 0, 30:
        share = right / 175
        expected = stats.binomtest(right, 175).proportion_ci(method="wilson")
        assert interval(share, (share * (1 - share) / 175) ** 0.5, 175) == pytest.approx(tuple(expected))


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
