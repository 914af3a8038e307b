"""What a reader must know before trusting a score."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from lm_eval_africa.errors import first_few

# The share of a language's rows, or tokens, from which a fault is worth a line.
_MANY = 0.1
# A system has collapsed if one or two labels make this share of its answers, and far less of the gold ones.
_NEARLY_ALL, _FAR_LESS, _FEWEST_ANSWERS = 0.95, 0.15, 10
_CASES_NAMED = 4


@dataclass(frozen=True)
class Seen:
    """Of one task. The counts are empty where they are not known."""

    scores: Mapping[str, float]
    gold: Counter[str] = field(default_factory=Counter)
    # Valid answers only.
    predicted: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)


def cautions(by_language: Mapping[str, Seen]) -> list[str]:
    def affected(metric: str) -> dict[str, Seen]:
        return {code: seen for code, seen in by_language.items() if seen.scores.get(metric, 0) >= _MANY}

    def share(metric: str, among: Mapping[str, Seen]) -> str:
        shares = [seen.scores[metric] for seen in among.values()]
        return " to ".join(dict.fromkeys(f"{end:.0%}" for end in (min(shares), max(shares))))

    def where(codes: Collection[str]) -> str:
        if len(by_language) == 1:
            return ""
        return f" in all {len(codes)} languages" if len(codes) == len(by_language) else f" in {first_few(codes)}"

    found = []
    if cut := affected("truncated"):
        found.append(f"{share('truncated', cut)} of the texts were cut to fit the model's window{where(cut)}.")
    if unknown := affected("unknown_tokens"):
        found.append(f"{share('unknown_tokens', unknown)} of the tokens are unknown to the tokenizer{where(unknown)}.")
    if invalid := affected("invalid"):
        causes = sum((seen.causes for seen in invalid.values()), Counter())
        main_cause = f" Main cause: {causes.most_common(1)[0][0]}." if causes else ""
        found.append(f"{share('invalid', invalid)} of the answers are invalid{where(invalid)}.{main_cause}")
    collapsed = defaultdict(list)
    for code, seen in by_language.items():
        if labels := _only_labels(seen):
            collapsed[" or ".join(sorted(labels))].append(code)
    if collapsed:
        cases = [
            f"{labels}{where(codes)}" for labels, codes in sorted(collapsed.items(), key=lambda case: -len(case[1]))
        ]
        more = "; and so on" if cases[_CASES_NAMED:] else ""
        found.append(f"The model predicts almost only one or two labels: {'; '.join(cases[:_CASES_NAMED])}{more}.")
    return found


def _only_labels(seen: Seen) -> list[str]:
    answers = seen.predicted.total()
    if answers < _FEWEST_ANSWERS:
        return []
    for count in (1, 2):
        labels = [label for label, _ in seen.predicted.most_common(count)]
        of_the_answers = sum(seen.predicted[label] for label in labels) / answers
        of_the_gold = sum(seen.gold[label] for label in labels) / seen.gold.total()
        if of_the_answers >= _NEARLY_ALL and of_the_gold <= of_the_answers - _FAR_LESS:
            return labels
    return []
