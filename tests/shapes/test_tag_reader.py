import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import plan

from lm_eval_africa.results.exports.massive import submission_row
from lm_eval_africa.shapes.slots.tag_reader import Annotation
from lm_eval_africa.shapes.slots.tokens import bracketed

TOKENS = ["six", "to", "six", "on", "friday"]
TAGS = "Other Other time Other date"
GOLD = Annotation("alarm_set", TAGS)
MARKED = "six to [time : six] on [date : friday]"
SHAPES = {form: plan("massive_sample", format=form).shape for form in ("tags", "brackets")}


def read_annotation(answer, tokens, form):
    return SHAPES[form].read({"tokens": " ".join(tokens)}, answer)


@pytest.mark.parametrize("locale", ["sw-KE", "ja-JP", "ar-SA"])
@pytest.mark.parametrize("form", ["tags", "brackets"])
def test_every_reference_style_is_read_as_it_says(reference, form, locale):
    styles = json.loads((reference / "cases/answers.json").read_text())[form]
    for row in plan(f"massive_{locale}").documents[:200]:
        for verdict, listed in styles.items():
            for style in listed:
                answer = style.format(tags=row["tags"], intent=row["intent"], annotated=row["annot_utt"])
                found = read_annotation(answer, row["tokens"].split(), form)
                if verdict == "read":
                    assert found == Annotation(row["intent"], row["tags"]), answer
                else:
                    assert found.fault and found.intent != row["intent"], answer


@pytest.mark.parametrize(
    "answer",
    [
        f"{TAGS} alarm_set".upper(),
        f"**{TAGS} alarm\\_set**",
        TAGS.replace(" ", ", ") + ", alarm_set",
        TAGS.replace(" ", "\n") + "\nalarm_set",
        f"Tags: {TAGS}\nIntent: alarm_set",
        f"**Tags:** {TAGS} | **Intent:** alarm_set",
        f"Intent: alarm_set\nTags: {TAGS}",
        f"Sure, here you go: {TAGS} alarm_set",
        f"Sure! {TAGS} alarm_set",
        f"The answer is {TAGS} alarm_set.",
        f"```text\n{TAGS} alarm_set\n```\nThe third token is a time.",
        json.dumps({"intent": "alarm_set", "tags": TAGS.split()}),
        json.dumps({"answer": f"{TAGS} alarm_set"}),
        f"{TAGS} alarm_set<|im_end|>\nOther",
        f"{TAGS} alarm_set\nAnnotate: a b c d e\nAnswer: Other Other Other Other Other qa_maths",
        f"This looks like alarm_set.\n{TAGS} alarm_set",
    ],
)
def test_tags_are_read_through_their_wrapping(answer):
    assert read_annotation(answer, TOKENS, "tags") == GOLD


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Other time alarm_set", ("alarm_set", "Other time Other Other Other", "", "2 tags for 5 tokens")),
        (f"{TAGS} date alarm_set", ("alarm_set", TAGS, "", "6 tags for 5 tokens")),
        ("car Other time Other date alarm_set", ("alarm_set", "car Other time Other date", "", "unknown tag")),
        (f"{TAGS} wake_up", ("wake_up", TAGS, "", "no known intent")),
        (f"{TAGS} alarm_set\n{TAGS} qa_maths", ("", "Other " * 4 + "Other", "", "several answers")),
    ],
)
def test_faulty_tags_are_still_scored(answer, expected):
    assert read_annotation(answer, TOKENS, "tags") == expected


@pytest.mark.parametrize(
    "answer",
    [
        "six to [time:six] on [ date:  friday ] alarm_set",
        f"{MARKED} alarm_set".upper(),
        f"Here it is:\n\n```\n{MARKED} alarm_set\n```\nI marked [time : six].",
        f"Intent: alarm_set\n{MARKED}",
        f"{MARKED}\nThe intent is alarm_set.",
        "to [time : six] [date : friday.] alarm_set",
        json.dumps({"intent": "alarm_set", "annotation": MARKED}),
    ],
)
def test_brackets_are_aligned_to_the_right_one_of_equal_words(answer):
    assert read_annotation(answer, TOKENS, "brackets") == GOLD


def test_a_list_of_slots_takes_free_places_in_order():
    found = read_annotation("- [date : Friday]\n- [time : six]\n- [time : six]\nalarm_set", TOKENS, "brackets")
    assert found == Annotation("alarm_set", "time Other time Other date")


def test_a_span_outside_the_utterance_is_a_stray():
    found = read_annotation(f"{MARKED} [person : ada] [time : fri] alarm_set", TOKENS, "brackets")
    assert found == GOLD._replace(strays="[person : ada] [time : fri]")


def test_letter_case_is_folded_in_turkish():
    assert (
        read_annotation("[date : YARIN] [place_name : İZMİR] qa_maths", ["yarın", "izmir"], "brackets").tags
        == "date place_name"
    )


def test_an_intent_alone_is_read_unless_there_are_several():
    answers = ["email_querycontact.", f"{TAGS} alarm_set", "alarm_set or qa_maths"]
    assert list(map(SHAPES["tags"].read_label, answers)) == ["email_querycontact", "alarm_set", "[invalid]"]


utterances = st.lists(
    st.tuples(st.sampled_from(["a", "b", "ab", "é"]), st.sampled_from(["Other", "time", "date"])), min_size=1
)


@given(utterances)
def test_brackets_and_submission_rows_give_back_their_tags(pairs):
    tokens, tags = map(list, zip(*pairs, strict=True))
    gold = Annotation("alarm_set", " ".join(tags))
    assert read_annotation(f"{bracketed(tokens, tags)} alarm_set", tokens, "brackets") == gold
    gold = gold._replace(strays="[person : z]")
    row = submission_row({"id": "1", "locale": "en-US", "tokens": " ".join(tokens)}, gold)
    assert read_annotation(json.dumps(row), tokens, "tags") == gold


pieces = st.sampled_from(
    [*'[]:{}\n "', "time", "alarm_set", "Intent:", "six", '{"slots": [[1, 2]]}', '{"slots": {"": 0}}']
)


@given(st.lists(st.text() | pieces), st.sampled_from(["tags", "brackets"]))
def test_no_string_crashes_the_parser(parts, form):
    assert len(read_annotation("".join(parts), TOKENS, form).tags.split()) == len(TOKENS)
