"""Which examples a page keeps: first those that show a system's errors."""

from collections import defaultdict
from collections.abc import Container, Sequence

from lm_eval_africa.results.report.errors import Errors

# Of each confusion, slot and cause.
_EXAMPLES_EACH = 3
# A kind's next example is worth as much as the first of the kind that is this many places further down.
_STEP = 3


def covering(errors: Errors, kept_anyway: Container[str]) -> list[int]:
    """Places in the samples, the most telling first. Rows that a page holds anyway are preferred."""
    outcomes, tally = errors.result.outcomes, errors.tally
    by_labels, by_slot, by_cause, right = (defaultdict(list) for _ in range(4))
    for place in sorted(range(len(outcomes.ids)), key=lambda place: outcomes.ids[place] not in kept_anyway):
        gold, predicted, slots = outcomes.gold[place], outcomes.predicted[place], errors.wrong_slots[place]
        if gold == predicted and not slots:
            right[gold].append(place)
        by_labels[gold, predicted].append(place)
        by_cause[outcomes.causes[place]].append(place)
        for slot in slots:
            by_slot[slot].append(place)
    # In each list the worst stands first.
    lists: list[Sequence[list[int]]] = [
        [by_labels[pair] for pair in tally.confusions],
        [by_slot[slot] for slot, _, _ in tally.slots],
        [by_cause[cause] for cause, _ in tally.causes.most_common()],
        list(right.values()),
    ]
    ranked = [
        (rank + _STEP * number, place)
        for kinds in lists
        for rank, places in enumerate(kinds)
        for number, place in enumerate(places[:_EXAMPLES_EACH])
    ]
    return list(dict.fromkeys(place for _, place in sorted(ranked, key=lambda pair: pair[0])))
