import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CATALOG, TOPICS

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
        "healthy",
        "<think>a</think><think>sports",
    ],
)
def test_anything_else_is_invalid(answer):
    assert read(answer) == INVALID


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
