"""The rows of the official predictions file, which eval.ai takes."""

from typing import Any

from lm_eval_africa.documents import Document
from lm_eval_africa.massive.answers import Annotation
from lm_eval_africa.massive.tokens import SPAN, bracketed, spans


def submission_row(utterance: Document, annotation: Annotation) -> dict[str, Any]:
    tokens, tags = utterance["tokens"].split(), annotation.tags.split()
    slots = [[" ".join(tokens[start:end]), slot] for slot, start, end in spans(tags)]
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
