"""Whether a model that we cannot look into, such as a server, still gives the answers that were stored for it."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from lm_eval_africa.answers import Answer, Refusal, final_text
from lm_eval_africa.engines.tree import Ranking
from lm_eval_africa.errors import ModelFailureError
from lm_eval_africa.harness.backends.questions import Question, Reply
from lm_eval_africa.harness.tasks.task import AfricaTask

logger = logging.getLogger("lm_eval.africa")

QUESTIONS = 5
# The questions are chosen among this many, so that a large store is not parsed whole.
_CANDIDATES = 200
# Half precision and other batches move a label's log-probability by less than this.
_NOISE = {"abs_tol": 0.5, "rel_tol": 0.05}


def has_changed(
    stored: Sequence[Question], tasks: Mapping[str, AfricaTask], ask: Callable[[list[Question]], None]
) -> bool:
    """True if most questions get another answer now, and get that one twice. A server that samples does not."""

    def meaning(question: Question, reply: Reply | None) -> object:
        """Not the wording, which varies between calls, unless there is nothing else to go by."""
        if isinstance(reply, Ranking):
            return int(reply.log_probabilities.argmax())
        if not isinstance(reply, Answer):
            return None
        task, request = tasks[question.task_name], question.request
        shape, text = task.plan.shape, task.reading(request, reply).for_the_filter
        prediction = shape.read(request.doc, text)
        return final_text(reply) if shape.values(request.doc, prediction)["invalid"] else repr(prediction)

    def agree(question: Question, one: Reply | None, other: Reply | None) -> bool:
        if isinstance(one, Ranking) and isinstance(other, Ranking):
            first, second = one.log_probabilities, other.log_probabilities
            scored = set(range(len(first))) - {*one.pruned, *other.pruned}
            if not all(math.isclose(first[place], second[place], **_NOISE) for place in scored):
                return False
        return meaning(question, one) == meaning(question, other)

    def ask_again(questions: Sequence[Question]) -> dict[Question, Reply | None]:
        copies = [replace(question, key=b"", reply=None) for question in questions]
        ask(copies)
        return {question: copy.reply for question, copy in zip(questions, copies, strict=True)}

    # As many different answers as there are, or a model that always gives the commonest would pass.
    alike = defaultdict(list)
    for question in stored[:_CANDIDATES]:
        alike[meaning(question, question.reply)].append(question)
    chosen = list(islice(filter(None, chain.from_iterable(zip_longest(*alike.values()))), QUESTIONS))

    now = ask_again(chosen)
    # A refusal says nothing of the weights.
    answered = [question for question in chosen if not isinstance(now[question], Refusal)]
    if not answered:
        raise ModelFailureError("The model now refuses rows that it answered before.")
    changed = [question for question in answered if not agree(question, question.reply, now[question])]
    if 2 * len(changed) <= len(chosen):
        return False
    again = ask_again(changed)
    if 2 * sum(agree(question, now[question], again[question]) for question in changed) > len(chosen):
        return True
    logger.warning("The model's answers vary from call to call, so whether it has changed cannot be checked.")
    return False
