import pytest
from support import SMOL, Scripted, evaluate

from lm_eval_africa.answers import Answer

NEWS, SLOTS = "masakhanews_sample_gen", "massive_sample"


@pytest.mark.parametrize(
    ("task", "reply", "cause"),
    [
        (NEWS, "sports", None),
        (NEWS, " ", "empty"),
        (NEWS, None, "refused"),
        (NEWS, Answer.of("It may be sports, and", cut_off=True), "cut off"),
        (NEWS, "<think>sports", "cut off"),
        (NEWS, "I cannot read this language.", "no label"),
        (NEWS, "sports or health", "several labels"),
        (NEWS, "Topic: crime", "unknown label"),
        (SLOTS, "alarm_set", None),
        (SLOTS, "", "empty"),
        (SLOTS, "I cannot read this language.", "no label"),
        (SLOTS, "alarm_set [time : a]\nalarm_query [time : a]", "several labels"),
        (SLOTS, "wake_up [time : a]", "unknown label"),
        (SLOTS, "alarm_set [hour : a]", "unknown label"),
        (SLOTS, "Other alarm_set", "wrong length"),
    ],
)
def test_an_invalid_answer_has_its_cause_in_its_sample(task, reply, cause):
    lm = Scripted(lambda request: reply if request.doc_id else "sports alarm_set", tokens=SMOL)
    sample = evaluate(lm, task, limit=2, apply_chat_template=True, gen_kwargs="max_gen_toks=99")["samples"][task][1]
    assert (sample.get("cause"), sample["invalid"]) == (cause, bool(cause))
