"""The logged samples of our tasks: what they gain, and the forms that a ranking has in Python and in a file."""

from typing import Any

from lm_eval_africa.engines.tree import Ranking
from lm_eval_africa.harness.tasks.task import AfricaTask

Sample = dict[str, Any]


def finish(samples: list[Sample], task: AfricaTask, may_stay_packed: bool) -> None:
    for sample in samples:
        predicted = task.prediction(sample["filtered_resps"])
        if reason := task.refusals.get(sample["doc"]["id"]):
            sample["refusal"] = f"refused: {reason}"
        sample["prediction"] = task.plan.shape.logged(predicted, is_refused=bool(reason))
        if sample.get("invalid"):
            sample["cause"] = task.cause(
                sample["doc"], sample["arguments"][0][1], sample["resps"][0][0], bool(sample.get("cut_off"))
            )
        if not may_stay_packed:
            sample.update(unpacked(sample))
    # In one order for any number of processes.
    samples.sort(key=lambda sample: sample["doc_id"])


def unpacked(sample: Sample) -> Sample:
    """With an entry for each label, as lm-eval's own tasks have."""
    rankings = sample["filtered_resps"]
    if not isinstance(rankings[0], Ranking):
        return sample
    scores = [score for ranking in rankings for score in ranking.scores()]
    return sample | {
        "arguments": [(context, label) for context, labels in sample["arguments"] for label in labels],
        "resps": [[score] for score in scores],
        "filtered_resps": scores,
        "pruned": rankings[0].pruned,
    }


def as_written(sample: Sample) -> Sample:
    """A ranking's sample as lm-eval would write it, but with each prompt once."""
    sample = unpacked(sample)
    arguments, previous = {}, None
    for place, (context, label) in enumerate(sample["arguments"]):
        arguments[f"gen_args_{place}"] = {"arg_1": label} if context == previous else {"arg_0": context, "arg_1": label}
        previous = context
    scores = [[str(number), str(greedy)] for number, greedy in sample["filtered_resps"]]
    return sample | {"arguments": arguments, "resps": [[score] for score in scores], "filtered_resps": scores}
