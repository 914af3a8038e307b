import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CATALOG, TOPICS, read_lines

from lm_eval_africa.catalog.benchmark import Label
from lm_eval_africa.shapes.label_reader import LabelReader
from lm_eval_africa.shapes.shape import INVALID

LABELS = CATALOG.benchmarks["masakhanews"].labels
read = LabelReader({topic: topic for topic in TOPICS}, LABELS)


def test_every_reference_style_is_read_as_it_says(reference):
    styles = json.loads((reference / "cases/answers.json").read_text())["topic"]
    for label, other in permutations(TOPICS, 2):
        for verdict, expected in ("read", label), ("invalid", INVALID):
            for style in styles[verdict]:
                answer = style.replace("{label}", label).replace("{Label}", label.title()).replace("{other}", other)
                assert read(answer) == expected, answer


@pytest.mark.parametrize(
    "answer",
    [
        "SPORTS!",
        "sport",
        "__sports__",
        "### Sports",
        "```text\nsports\n```",
        "```sports\n```",
        '```json\n{"reason": "no politics here", "category": "Sports"}\n```',
        "sports<|eot_id|>health",
        "sports<end_of_turn>",
        "[THINK]health?[/THINK]sports",
        "<|channel|>analysis<|message|>health?<|end|><|start|>assistant<|channel|>final<|message|>sports<|return|>",
        "Not about health. <answer>sports</answer>",
        "It mentions health, so \\boxed{\\text{sports}}",
        "The topic is **sports**, though health comes up.",
        "There is some health in it.\n\n**Final answer:** Sports",
        "It has health in it.\nAnswer:\nsports",
        "Health comes up, but the answer is sports.",
        "Topic: sports\nSecondary topic: health",
        "Topic: sports\nReason: health is only an aside",
        "Is it health?\n\n**Sports**",
        "The story covers sports. Sports fans will like it.",
        "Labels: sports.\n\nThe health of the players is discussed.",
        "Sports. It tells of a coach and his business.",
        "Sports rather than health.",
        "I would pick sports rather than business.",
        "Rather than politics, this is about sports.",
        "business: no\nsports: yes\nhealth: no",
        "- [ ] health\n- [x] sports",
        "| health | No |\n| sports | Yes |",
        "A sporting story.",
        "Mostly sports, with a bit of religion.",
        "Sports\n\nIf it had been about hospitals, the answer would be health.",
        '{"business": 0.1, "sports": 0.85, "health": 0.05}',
        "Business ❌\nSports ✅\nHealth ❌",
        "The answer is politics. Sorry, I meant sports.",
        "~~politics~~ sports",
        "Between health and sports, sports is the better fit.",
        "It could be business or sports, but I lean towards sports.",
        " sports\n\nA minister resigns\nTopic: politics",
        "sports\n\nArticle: A clinic opens\nTopic: health",
        "Topic: health\nWait, that is wrong. Topic: sports",
        "One might think the topic is business. However, it is really about sports.",
        "At first I thought the topic is business. But no.\n\nsports",
        "### Business\nNothing on that.\n### Health\nLittle.\n\nTherefore, this article belongs to **sports**.",
        "Of business, health, politics and sports, the best fit is sports.",
        "Here is my thought process: health?\nHere is my response:\nsports",
    ],
)
def test_an_answer_with_one_meaning_is_read(answer):
    assert read(answer) == "sports"


@pytest.mark.parametrize(
    "answer",
    [
        "sports/health",
        "Answer: sports or health",
        "Topic: sports, health",
        "Topic: **sports** and **health**",
        "Topic: sports (or health)",
        "- sports\n- health",
        '{"topic": ["sports", "health"]}',
        "Topic: sports\nTopic: health",
        "This is not about sports.",
        "transports",
        "I can't discuss politics.",
        "Please consult a health professional.",
        "Topic: Crime\n\nThe article describes the robbery of a local business.",
        "It is about health. It is also about sports.",
        "**health** and, further on, **sports**",
        "None of the above, though it has some sports.",
        "healthy",
        "<think>a</think><think>sports",
    ],
)
def test_anything_else_is_invalid(answer):
    assert read(answer) == INVALID


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        (["-1", "0", "1"], {"−1": "-1", "1.0": "1", "0.9": INVALID, "1,000": INVALID, "Label: 0.": "0"}),
        (["hate", "not_hate"], {"Not hate.": "not_hate", "not-hate": "not_hate", "no hate": INVALID}),
        (["science", "science/technology"], {"Science / Technology": "science/technology", "science": "science"}),
    ],
)
def test_numbers_and_labels_that_hold_each_other_are_told_apart(labels, answers):
    own = LabelReader({label: label for label in labels}, list(map(Label, labels)))
    assert {answer: own(answer) for answer in answers} == answers


def test_real_and_hard_replies_are_read_as_they_are_labelled(reference):
    real = [row for row in read_lines(reference / "cases/real_answers.jsonl") if row["benchmark"] == "masakhanews"]
    hard = json.loads((reference / "cases/hard_answers.json").read_text())["topics"]
    for rows, least_right, most_misread in (real, 0.98, 0.01), (hard, 0.9, 0.03):
        found = [LabelReader({one: one for one in row.get("offered", TOPICS)}, LABELS)(row["output"]) for row in rows]
        wrong = [label for label, row in zip(found, rows, strict=True) if label != (row["answer"] or INVALID)]
        assert len(wrong) <= (1 - least_right) * len(rows)
        assert len(wrong) - wrong.count(INVALID) <= most_misread * len(rows)


def test_only_offered_words_count():
    own = LabelReader({"sports": "eré ìdárayá", "health": "A", "politics": "sports"}, LABELS)
    assert [own(answer) for answer in ("ERÉ ÌDÁRAYÁ.", "It is a story: A", "sports")] == [
        "sports",
        "health",
        "politics",
    ]
    assert [own(answer) for answer in ("health", "business", "a")] == [INVALID] * 3


@given(st.lists(st.text() | st.sampled_from([*TOPICS, "Answer:", "\n", "</think>", "<think>", "{", "}", " or "])))
def test_no_string_crashes_the_parser(pieces):
    assert read("".join(pieces)) in (*TOPICS, INVALID)


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        (
            'The word "good" is positive. However, the writer complains, which indicates a negative sentiment.',
            "negative",
        ),
        ("The review starts positive but is overall negative.", "negative"),
        ("It is more negative than positive.", "negative"),
        ('It translates to "negative".', "negative"),
        ("The text lacks any positive sentiment.", INVALID),
        ("This is far from positive.", INVALID),
        ("Hardly positive.", INVALID),
        ("The tone is anything but positive.", INVALID),
        ('The tweet says "I tested positive for covid", which is bad news.', INVALID),
        ("science_technology", "science/technology"),
    ],
)
def test_a_sentiment_is_not_taken_from_its_denial_or_from_the_text(reply, label):
    names = ["positive", "negative", "science/technology"]
    assert LabelReader({name: name for name in names}, list(map(Label, names)))(reply) == label
