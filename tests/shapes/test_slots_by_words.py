import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_africa.catalog.benchmark import Benchmark, Label, Language
from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.catalog.options import Options
from lm_eval_africa.shapes.choosing import shape_of
from lm_eval_africa.shapes.slots.tokens import Span, marked

INTENTS = ["balance", "send money", "time"]
TEXT = "send my balance to Juma at 3:00"
SPANS = [("person", "Juma"), ("TIME", "3:00")]
LISTED, MARKED = "[person : Juma] [TIME : 3:00]", "send my balance to [person : Juma] at [TIME : 3:00]"


def shape(form):
    labels, slots = tuple(map(Label, INTENTS)), (Label("person"), Label("TIME"))
    benchmark = Benchmark("mine", "slots", "rows.csv", (Language("eng"),), labels=labels, slots=slots)
    return shape_of(Catalog([benchmark]).tasks["mine_eng"], Options(format=form))


def read(answer, form="spans"):
    return shape(form).read({"utt": TEXT, "tokens": TEXT}, answer)


@pytest.mark.parametrize("form", ["spans", "brackets", "tags"])
@pytest.mark.parametrize(
    "answer",
    [
        f"send money {LISTED}",
        f"{LISTED} send money",
        f"{MARKED} send money",
        "Other Other Other Other person Other TIME send money",
        "**Send Money** [Person: Juma] [time:3:00].",
        f"Answer: send money {LISTED}\nI marked [person : Juma], and it is not about a balance.",
        "Intent: send money\nSlots:\n- [person : Juma]\n- [TIME : 3:00]",
        "send money\nperson: Juma $$ TIME: 3:00",
        f"{MARKED}\nThe intent is send money.",
        f"<think>balance [person : my]</think>send money {LISTED}",
        f"send money {LISTED}\nAnnotate: what is left\nAnswer: balance",
        json.dumps({"intent": "send money", "slots": {"person": "Juma", "TIME": "3:00"}}),
    ],
)
def test_an_answer_is_read_in_any_format(answer, form):
    assert read(answer, form) == ("send money", SPANS, "")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (MARKED, ("", SPANS, "no known intent")),
        (f"{MARKED} pay_bill", ("pay_bill", SPANS, "no known intent")),
        (f"balance or send money {LISTED}", ("", SPANS, "no known intent")),
        ("send money [place : Lamu]", ("send money", [("place", "Lamu")], "unknown tag")),
        ("send money [person : ] [Other : my]", ("send money", [], "")),
        ("person send money", ("send money", [("person", "send")], "1 tags for 7 tokens")),
    ],
)
def test_a_faulty_answer_is_still_scored(answer, expected):
    assert read(answer) == expected


@pytest.mark.parametrize(
    ("line", "is_whole"),
    [(f"send money {LISTED}", True), ("send money [pers", True), ("It may be send money", False), (MARKED, False)],
)
def test_a_mention_is_not_a_whole_answer(line, is_whole):
    assert bool(shape("spans").given_answer({"tokens": TEXT}, line)) == is_whole


@given(st.lists(st.tuples(st.sampled_from(["person", "TIME"]), st.integers(0, 25), st.integers(2, 6)), max_size=5))
def test_any_spans_come_back_from_either_format(drawn):
    spans = sorted((Span(slot, start, start + length) for slot, start, length in drawn), key=lambda span: span.start)
    quoted = sorted((slot, TEXT[start:end].strip()) for slot, start, end in spans)
    listed = " ".join(f"[{slot} : {words}]" for slot, words in quoted)
    for form, answer in ("spans", f"time {listed}"), ("brackets", f"{marked(TEXT, spans)} time"):
        found = read(answer, form)
        assert (found.intent, sorted(found.spans), found.fault) == ("time", quoted, "")


pieces = st.sampled_from([*'[]:{}\n "', "TIME", "time", "Other", "Intent:", "Juma", '{"slots": [[1, 2]]}'])


@given(st.lists(st.text() | pieces))
def test_no_string_crashes_the_parser(parts):
    found = read("".join(parts))
    assert found.intent in INTENTS or found.fault


def test_a_comma_inside_a_slot_does_not_end_it():
    text = "pay Juma on May 5, 2024"
    found = shape("spans").read({"utt": text, "tokens": text}, "send money\nTIME: May 5, 2024, person: Juma")
    assert found.spans == [("TIME", "May 5, 2024"), ("person", "Juma")]
