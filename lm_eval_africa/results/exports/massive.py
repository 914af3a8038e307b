"""MASSIVE's official predictions file, which eval.ai takes."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lm_eval_africa.documents import Document
from lm_eval_africa.files.writing import write_text
from lm_eval_africa.results.exports.checks import by_family, missing, names, objections, unless
from lm_eval_africa.results.runs import Result
from lm_eval_africa.shapes.slots.by_tokens import Annotation
from lm_eval_africa.shapes.slots.tokens import SPAN, bracketed, runs


def evalai(results: Sequence[Result], output: Path) -> None:
    results = [
        result
        for result in results
        if result.spec.benchmark.is_built_in
        and result.spec.benchmark.name == "massive"
        and not result.spec.family.ranks
    ]
    reasons = objections(results, needs_scores=False)
    families = by_family(results)
    if len(families) != 1:
        reasons.append("it must hold massive_paper or massive_paper_t2t, and just one (choose with --tasks)")
    for family in families:
        reasons += missing(family, family[0].spec.benchmark.members["paper"])
    if bare := [result for result in results if not result.samples_path]:
        reasons.append(f"the predictions were not logged (--log_samples): {names(bare)}")
    write_text(output, _lines(unless(reasons, results)))


def _lines(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        if result.spec.language in result.spec.benchmark.members["paper"]:
            for sample in result.samples():
                row = submission_row(sample.document, Annotation(**sample.prediction))
                yield json.dumps(row, ensure_ascii=False) + "\n"


def submission_row(utterance: Document, annotation: Annotation) -> dict[str, Any]:
    tokens, tags = utterance["tokens"].split(), annotation.tags.split()
    slots = [[" ".join(tokens[start:end]), slot] for slot, start, end in runs(tags)]
    # Spans that are not in the utterance stay false positives.
    slots += [[words.strip(), slot.strip()] for slot, words in SPAN.findall(annotation.strays)]
    return {
        "id": utterance["id"],
        "locale": utterance["locale"],
        "utt": tokens,
        "pred_intent": annotation.intent,
        "pred_slots": slots,
        "pred_annot_utt": bracketed(tokens, tags),
    }
