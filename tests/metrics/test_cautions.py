from collections import Counter

import pytest

from lm_eval_africa.metrics.cautions import Seen, cautions


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("abcd" * 10, "a" * 39 + "b", "a"),
        ("abcd" * 10, "ab" * 20, "a or b"),
        ("abcd" * 10, "abc" * 13, ""),
        ("ab" * 20, "ab" * 20, ""),
        ("ab" * 20, "b" * 40, "b"),
        ("a" * 36 + "bcde", "a" * 40, ""),
        ("abcd", "aaaa", ""),
    ],
)
def test_a_collapse_is_told_from_skewed_gold_and_from_few_rows(gold, predicted, expected):
    found = cautions({"x": Seen({}, Counter(gold), Counter(predicted))})
    assert found == ([f"The model predicts almost only one or two labels: {expected}."] if expected else [])


def test_a_fault_is_named_with_its_languages():
    seen = {code: Seen({"truncated": share}) for code, share in {"a": 0.5, "b": 0.09, "c": 0.1}.items()}
    assert cautions(seen) == ["10% to 50% of the texts were cut to fit the model's window in a, c."]
