"""The well-formed answers of each format, in GBNF."""

from collections.abc import Iterable, Sequence

from lm_eval_africa.shapes.shape import literal, one_of
from lm_eval_africa.shapes.slots.tokens import OTHER


def of_tags(tokens: Sequence[str], intents: Iterable[str], slots: Sequence[str]) -> str:
    root = 'root ::= " "?' + ' tag " "' * len(tokens) + " intent"
    return "\n".join([root, f"tag ::= {one_of([OTHER, *slots])}", f"intent ::= {one_of(intents)}"])


def of_brackets(units: Sequence[str], gap: str, intents: Iterable[str], slots: Sequence[str]) -> str:
    """A span holds whole units, between which stands `gap`, in GBNF too."""
    rules = ['root ::= " "? out0', f"slot ::= {one_of(slots)}", f"intent ::= {one_of(intents)}"]
    rules.append(f"out{len(units)} ::= intent")
    for place, unit in enumerate(map(literal, units)):
        is_last = place + 1 == len(units)
        onward = f"{literal(' ') if is_last else gap} out{place + 1}"
        inward = "" if is_last else f" | {unit} {gap} in{place + 1}"
        rules.append(f'out{place} ::= {unit} {onward} | "[" slot " : " in{place}')
        rules.append(f'in{place} ::= {unit} "]" {onward}{inward}')
    return "\n".join(rules)


def of_spans_in_order(units: Sequence[str], gap: str, intents: Iterable[str], slots: Sequence[str]) -> str:
    """Spans of whole units, from left to right, so that none comes twice."""
    rules = ['root ::= " "? intent next0', f"slot ::= {one_of(slots)}", f"intent ::= {one_of(intents)}"]
    for place, unit in enumerate(map(literal, units)):
        is_last = place + 1 == len(units)
        rules.append(f'next{place} ::= (" [" slot " : " from{place})?')
        rules.append(f"from{place} ::= in{place}" + ("" if is_last else f" | from{place + 1}"))
        rules.append(
            f'in{place} ::= {unit} "]"' + ("" if is_last else f" next{place + 1} | {unit} {gap} in{place + 1}")
        )
    return "\n".join(rules)


def of_any_spans(text: str, most: int, intents: Iterable[str], slots: Sequence[str]) -> str:
    """Up to `most` spans, each any stretch of the text: they may overlap."""
    starts = " | ".join(f"at{place}" for place, character in enumerate(text) if character != " ")
    rules = [f'root ::= " "? intent (" [" slot " : " words "]"){{0,{most}}}', f"words ::= {starts}"]
    rules += [f"slot ::= {one_of(slots)}", f"intent ::= {one_of(intents)}"]
    for place, character in enumerate(map(literal, text)):
        onward = f" at{place + 1}?" if place + 1 < len(text) else ""
        rules.append(f"at{place} ::= {character}{onward}")
    return "\n".join(rules)
