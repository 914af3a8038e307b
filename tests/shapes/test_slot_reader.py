import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import plan

from lm_eval_africa.results.exports.massive import submission_row
from lm_eval_africa.shapes.slots.by_tokens import Annotation
from lm_eval_africa.shapes.slots.tokens import bracketed, tagged

TOKENS = ["six", "to", "six", "on", "friday"]
TAGS = "Other Other time Other date"
GOLD = Annotation("alarm_set", TAGS)
MARKED = "six to [time : six] on [date : friday]"
SHAPES = {form: plan("massive_sample", format=form).shape for form in ("tags", "brackets", "spans")}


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


PER_TOKEN = list(zip(TOKENS, TAGS.split(), strict=True))


@pytest.mark.parametrize("form", SHAPES)
@pytest.mark.parametrize(
    "answer",
    [
        "alarm_set [time : six] [date : friday]",
        "Alarm set: [six : time], [friday : date]",
        "alarm_set\n[time = six]\n[date = friday]",
        "six to [six](time) on [friday](date) alarm_set",
        "O O B-time O B-date alarm_set",
        "alarm_set Other Other time Other date",
        "\n".join(f"{token}\t{tag}" for token, tag in PER_TOKEN) + "\nalarm_set",
        "| Token | Tag |\n|---|---|\n"
        + "\n".join(f"| {a} | {b} |" for a, b in PER_TOKEN)
        + "\n\n**Intent:** alarm_set",
        "Intent: alarm_set\nSlots: time: six, date: friday",
        "time: six\ndate: friday\nperson: none\nintent: alarm_set",
        '{"intent": "alarm_set", "slots": {"time": ["six"], "date": {"value": "friday"}, "person": null}}',
        '{"slots": [{"type": "time", "value": "six"}, {"slot": "date", "text": "friday"}], "intent": "alarm_set"}',
        '{"intent": "alarm_set", "time": "six", "date": "friday"}',
        'Intent: alarm_set\n[{"name": "time", "value": "six"}, {"name": "date", "value": "friday"}]',
        "At first I considered [person : friday], but no.\nLabel: alarm_set [time : six] [date : friday]",
        "alarm_query [time : six]\nWait, that is wrong.\nalarm_set [time : six] [date : friday]",
        "- six: time\n- friday: person\n\nLabel: alarm_set [time : six] [date : friday]",
        "Annotate: is it windy\nLabel: weather_query [weather_descriptor : windy]\n\n"
        "Annotate: six to six on friday\nLabel: alarm_set [time : six] [date : friday]",
        "alarm_set [time : six] [date : friday]\n\nAnnotate: is it windy\nLabel: weather_query",
        "alarm_set [time : six] [date : friday]\nHere [time : six] is the hour, as in [slot : words].",
        "The intent is alarm_set, and the slots are [time : six] and [date : friday].",
        "{'intent': 'alarm_set', 'slots': {'time': 'six', 'date': 'friday', 'person': None}}",
        'alarm_set(time="six", date="friday")',
        "Intent: alarm_set\nsix to <time>six</time> on <date>friday</date>",
        'The intent is alarm_set. The time is "six" and the date is "friday".',
        "| intent | time | date |\n|---|---|---|\n| alarm_set | six | friday |",
        "\n".join(f"{token} {tag}" for token, tag in PER_TOKEN) + "\n# intent = alarm_set",
        f"Tokens: six to six on friday\nTags: {TAGS}\nIntent: alarm_set",
        "calendar_set [time : six] [date : friday]\n\nActually, the intent should be alarm_set.",
        "alarm_set [time : six] [date : friday]\nNot: alarm_set [time : six on friday]",
        " ".join(f"{token} ({tag})" for token, tag in PER_TOKEN) + "\nIntent: alarm_set",
        "Intent: alarm_set\n- six (time)\n- friday (date)",
        f"So the labelling is {TAGS} alarm_set",
    ],
)
def test_one_reader_takes_the_final_answer_in_any_form(answer, form):
    assert SHAPES[form].read({"tokens": " ".join(TOKENS), "tags": TAGS}, answer) == GOLD


@pytest.mark.parametrize("form", SHAPES)
def test_the_hard_replies_are_read_whatever_format_was_asked_for(reference, form):
    cases = json.loads((reference / "cases/hard_answers.json").read_text())
    tokens, tags = tagged(cases["annot_utt"], by_character=False)
    found = [read_annotation(row["output"], tokens, form) for row in cases["slots"]]
    assert found == [Annotation(cases["intent"], " ".join(tags))] * len(found)


@pytest.mark.parametrize("form", SHAPES)
@pytest.mark.parametrize(
    "answer", ["six to six on friday alarm_set", "Sorry, no idea about six.", "alarm_set [six : on]"]
)
def test_words_of_the_utterance_or_of_prose_never_become_slot_types(answer, form):
    found = read_annotation(answer, TOKENS, form)
    assert set(found.tags.split()) <= {"Other", "?"} and not found.strays


@given(
    st.lists(st.sampled_from(["Other", "time", "date", "car", "x_y"]), max_size=6),
    st.sampled_from(["alarm_set", "wake_up", "date"]),
    st.sampled_from(list(SHAPES)),
)
def test_a_bare_line_of_tags_is_cut_or_padded_under_any_format(tags, intent, form):
    tags = [*tags, "Other"]
    found = read_annotation(" ".join([*tags, intent]), TOKENS, form)
    assert (found.intent, found.tags.split()) == (intent, [*tags, *["Other"] * 5][:5])
    assert bool(found.fault) == (intent != "alarm_set" or len(tags) != 5 or bool({"car", "x_y"} & set(tags)))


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


@given(st.lists(st.text() | pieces), st.sampled_from(list(SHAPES)))
def test_no_string_crashes_the_parser(parts, form):
    assert len(read_annotation("".join(parts), TOKENS, form).tags.split()) == len(TOKENS)
