"""Chat templates that reason by default, in the shapes that real ones take."""

import pytest
from support import SMOL, Scripted, evaluate, score

TURNS = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
ASSISTANT = "{% if add_generation_prompt %}<|im_start|>assistant\nREST{% endif %}"
OPENS = TURNS + ASSISTANT.replace("REST", "<think>\n")
SWITCH = TURNS + ASSISTANT.replace("REST", "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}")
CHANNELS = (
    "{% for m in messages %}<|start|>{{ m.role }}{{ '<|channel|>final' if m.role == 'assistant' }}<|message|>"
    "{{ m.content }}<|end|>{% endfor %}{# <|channel|>analysis #}{{ '<|start|>assistant' if add_generation_prompt }}"
)
TASK = "masakhanews_sample"


def run(template, task, write=lambda request: ""):
    lm = Scripted(write, tokens=SMOL, template=template, window=4096)
    return evaluate(lm, task, {"prompt": "question"}, apply_chat_template=True), lm.seen[0].args


@pytest.mark.parametrize(
    ("template", "end"),
    [
        (OPENS, "assistant\n<think>\n\n</think>\n\n"),
        (SWITCH, "assistant\n<think>\n\n</think>\n\n"),
        (CHANNELS, "<|start|>assistant<|channel|>final<|message|>"),
        (TURNS + ASSISTANT.replace("REST", "<think></think>"), "assistant\n<think></think>"),
        (None, "<|im_start|>assistant\n"),
    ],
)
def test_labels_are_ranked_after_the_reasoning_block_has_closed(template, end):
    assert run(template, TASK)[1][0].endswith(end)


@pytest.mark.parametrize("template", [OPENS, SWITCH, CHANNELS])
def test_the_cap_leaves_room_to_reason_and_a_newline_does_not_stop_it(template):
    results, (_, settings) = run(
        template, f"{TASK}_gen", lambda request: f"health?\n\n</think>{request.doc['category']}"
    )
    assert settings["max_gen_toks"] > 3000 and settings["until"] == []
    assert score(results, f"{TASK}_gen", "acc") == 1


def test_reasoning_that_the_prompt_opened_and_the_model_never_closed_is_no_answer():
    results, _ = run(OPENS, f"{TASK}_gen", lambda request: f"It may be {request.doc['category']}")
    assert score(results, f"{TASK}_gen", "invalid") == 1
    assert results["samples"][f"{TASK}_gen"][0]["resps"][0][0].startswith("It may be")
