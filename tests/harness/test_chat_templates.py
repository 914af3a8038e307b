"""Every chat template for inference that trl ships. They are read from its package."""

import importlib.util
import re
from datetime import datetime
from pathlib import Path

import pytest
from support import SMOL, Scripted, evaluate, plan, score, tokenizer

from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.backends.view import view

FOLDER = Path(importlib.util.find_spec("trl").origin).with_name("chat_templates")
NAMES = sorted(path.stem for path in FOLDER.glob("*.jinja") if not path.stem.endswith("_training"))
RANK, GEN = "masakhanews_sample", "masakhanews_sample_gen"
# These leave reasoning out of a finished turn, so they do not show how it is closed.
CLOSED_BY_US = re.compile(r"deepseek_r1_distill.*|deepseekv3|deepseekv3_v2|olmo3_think.*|lfm2_2_5_v[35]")
# This has no reply without reasoning, unless it is switched off.
SWITCHED_OFF = {"smollm3": {"enable_thinking": False}}


@pytest.fixture(scope="module")
def model():
    """A scripted model, to be given each template in turn."""
    lm = Scripted(tokens=SMOL, template="unset", window=4096)

    def with_template(name, write=None):
        lm.tokenizer.chat_template, lm.write, lm.seen = (FOLDER / f"{name}.jinja").read_text(), write, []
        return lm

    return with_template


def after_question(lm, reply=None, **variables):
    """What the template itself writes after a user's words."""
    messages = [{"role": "user", "content": "QUESTION"}] + ([{"role": "assistant"} | reply] if reply else [])
    for form in messages, [one | {"content": [{"type": "text", "text": one["content"]}]} for one in messages]:
        try:
            text = lm.tokenizer.apply_chat_template(form, tokenize=False, add_generation_prompt=not reply, **variables)
        except Exception:
            continue
        if "QUESTION" in text:
            return text.rpartition("QUESTION")[2]
    raise AssertionError("the template shows no question")


def test_trl_has_its_templates():
    assert len(NAMES) >= 118


@pytest.mark.parametrize("shots", [0, 2])
@pytest.mark.parametrize("name", NAMES)
def test_labels_are_ranked_where_the_answer_starts(model, name, shots):
    lm = model(name)
    evaluate(lm, RANK, {"input": "headline"}, limit=1, apply_chat_template=True, num_fewshot=shots)
    found = lm.seen[0].args[0].rpartition(plan(RANK).documents[0]["headline"])[2].removesuffix("Topic:")
    switch = SWITCHED_OFF.get(name.removesuffix("_v2"), {})
    opening, before_answer = after_question(lm), after_question(lm, {"content": "ANSWER"}, **switch).split("ANSWER")[0]
    if CLOSED_BY_US.fullmatch(name):
        assert found.startswith(opening) and re.search(r"<think>\s*</think>\s*$", found) and found.count("<think>") == 1
    else:
        # Gemma 4's larger models are given an empty thought, which a finished turn leaves out.
        assert found == (opening if opening.endswith("<channel|>") else before_answer)


@pytest.mark.parametrize("name", NAMES)
def test_a_reply_in_the_templates_own_form_is_read_and_its_reasoning_is_not(model, name):
    lm = model(name)
    opening, thought = after_question(lm), "Answer: politics\npolitics\nOr perhaps not."
    shown = after_question(lm, {"content": "ANSWER"} | dict.fromkeys(["reasoning_content", "thinking"], thought))
    plain = after_question(lm, {"content": "ANSWER"})
    end = plain.partition("ANSWER")[2]
    is_opened = opening.rstrip().endswith("<think>")
    if thought in shown and shown.startswith(opening.rstrip()):
        reasoned = shown.removeprefix(opening.rstrip())
    else:
        reasoned = f"{'' if is_opened else '<think>'}{thought}</think>ANSWER{end}"
    unreasoned = plain.removeprefix(opening) if plain.startswith(opening) else f"{'</think>' * is_opened}ANSWER{end}"
    unfinished = reasoned.partition(thought)[0] + thought
    for reply, right in (reasoned, 1), (unreasoned, 1), (unfinished, 0):

        def write(request, reply=reply):
            row = request.doc
            return reply.replace("ANSWER", row.get("category") or f"{row['tags']} {row['intent']}")

        results = evaluate(model(name, write), [GEN, "massive_sample_t2t"], limit=2, apply_chat_template=True)
        assert [score(results, GEN, "acc"), score(results, "massive_sample_t2t", "exact_match")] == [right] * 2, reply
        assert score(results, GEN, "invalid") == 1 - right


@pytest.mark.parametrize("name", NAMES)
def test_a_system_instruction_reaches_the_model_once(model, name):
    lm = model(name)
    evaluate(lm, RANK, limit=1, apply_chat_template=True, num_fewshot=1, system_instruction="Be a librarian.")
    assert lm.seen[0].args[0].count("Be a librarian.") == 1


@pytest.mark.parametrize(
    ("name", "reasons"),
    [
        *((name, True) for name in ("qwen3", "deepseekv3_v2", "muse_spark", "inkling", "glm4moe", "gptoss", "smollm3")),
        *((name, False) for name in ("gemma4", "gemma4_v5", "gemma4_v6", "qwen3_5_nothink", "deepseekv3_v5", "llama3")),
        ("mistral_medium_3_5", False),
    ],
)
def test_whether_a_model_reasons_as_it_is_set_up(model, name, reasons):
    assert view(model(name), True).reasons == reasons


def test_gemma_4_with_thinking_off_keeps_its_whole_window(made_up, model):
    def truncated(name):
        results = evaluate(model(name, lambda _: "sports"), "masakhanews_yor_gen", apply_chat_template=True)
        return score(results, "masakhanews_yor_gen", "truncated")

    assert 0 < truncated("gemma4") == pytest.approx(truncated("gemma3"), abs=0.01)


@pytest.mark.parametrize("name", ["gptoss", "llama3_2", "smollm3", "muse_glimmer"])
def test_the_date_is_fixed(model, name, monkeypatch):
    def prompt():
        evaluate(lm := model(name), RANK, limit=1, apply_chat_template=True)
        return lm.seen[0].args[0]

    today = prompt()
    later = type("Later", (datetime,), {"now": classmethod(lambda cls: datetime(2040, 2, 2))})
    monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", later)
    assert prompt() == today and "2026" in today


def test_marks_that_no_list_knows_are_found_from_the_template():
    template = (
        "{% for m in messages %}<{{ m.role }}>"
        "{% if m.reasoning_content %}<muse>{{ m.reasoning_content }}</muse>{% endif %}"
        "{{ m.content }}<over>{% endfor %}{{ '<assistant><muse>' if add_generation_prompt }}"
    )
    lm = Scripted(
        lambda request: f"health\n</muse>{request.doc['category']}<over>health", tokens=SMOL, template=template
    )
    assert score(evaluate(lm, [RANK, GEN], apply_chat_template=True), GEN, "acc") == 1
    assert lm.seen[0].args[0].endswith("<assistant><muse>\n</muse>\n\nTopic:")


def test_a_model_with_no_template_is_told_so():
    lm = Scripted(tokens="distilbert/distilgpt2")
    assert not tokenizer("distilbert/distilgpt2").chat_template
    with pytest.raises(UserError, match="Remove --apply_chat_template"):
        evaluate(lm, RANK, apply_chat_template=True)
