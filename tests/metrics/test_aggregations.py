import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score
from support import CATALOG, TOPICS, plan

from lm_eval_africa.shapes.shape import INVALID
from lm_eval_africa.shapes.slots.by_tokens import Annotation

topic_values, annotation_values = (plan(task).shape.values for task in ("masakhanews_sample_gen", "massive_sample"))


def scores(family, values):
    aggregations = CATALOG.families[family].aggregations
    return {metric: aggregations[metric]([row[metric] for row in values]) for metric in values[0]}


@given(st.lists(st.tuples(st.sampled_from(TOPICS), st.sampled_from([*TOPICS, INVALID])), min_size=1))
def test_topic_metrics_equal_scikit_learns(pairs):
    gold, said = map(list, zip(*pairs, strict=True))
    found = scores("masakhanews_gen", [topic_values({"category": one}, other) for one, other in pairs])
    for average in "weighted", "macro":
        expected = f1_score(gold, said, average=average, labels=sorted(set(gold)), zero_division=0)
        assert found[f"{average}_f1"] == pytest.approx(expected, abs=1e-12)
    assert found["acc"] == pytest.approx(accuracy_score(gold, said), abs=1e-12)


tag = st.sampled_from(["Other", "time", "date", "car"])


@given(st.lists(st.lists(st.tuples(tag, tag), min_size=1), min_size=1))
def test_slot_metrics_equal_seqevals_and_scikit_learns(rows):
    from seqeval.metrics import f1_score as span_f1

    gold, said = ([[pair[side] for pair in row] for row in rows] for side in (0, 1))
    found = scores(
        "massive",
        [
            annotation_values({"tags": " ".join(one), "intent": "a"}, Annotation("a", " ".join(other)))
            for one, other in zip(gold, said, strict=True)
        ],
    )
    inside = [[["O" if name == "Other" else f"I-{name}" for name in row] for row in side] for side in (gold, said)]
    flat = [[name for row in side for name in row] for side in (gold, said)]
    assert found["slot_f1"] == pytest.approx(span_f1(*inside, zero_division=0), abs=1e-12)
    assert found["slot_token_f1"] == pytest.approx(f1_score(*flat, average="micro"), abs=1e-12)
    assert found["exact_match"] == pytest.approx(sum(map(list.__eq__, gold, said)) / len(rows))


def test_a_stray_span_is_a_false_positive():
    values = annotation_values({"tags": "time", "intent": "a"}, Annotation("a", "time", "[date : never]"))
    assert (values["slot_f1"], values["exact_match"]) == ((1, 1, 0), 0)
