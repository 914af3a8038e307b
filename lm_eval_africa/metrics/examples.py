"""What one example contributes to each metric. These values stand in the logged samples."""

from typing import Any

from lm_eval_africa.documents import Document
from lm_eval_africa.masakhanews.answers import INVALID
from lm_eval_africa.massive.answers import Annotation
from lm_eval_africa.massive.tokens import spans


def topic_values(article: Document, topic: str) -> dict[str, Any]:
    pair = (article["category"], topic)
    return {
        "weighted_f1": pair,
        "macro_f1": pair,
        "acc": float(topic == article["category"]),
        "invalid": float(topic == INVALID),
    }


def intent_values(utterance: Document, intent: str) -> dict[str, Any]:
    return {"intent_acc": float(intent == utterance["intent"]), "invalid": float(intent == INVALID)}


def annotation_values(utterance: Document, annotation: Annotation) -> dict[str, Any]:
    gold, predicted = utterance["tags"].split(), annotation.tags.split()
    gold_spans, predicted_spans = set(spans(gold)), set(spans(predicted))
    found = len(gold_spans & predicted_spans)
    right_intent = annotation.intent == utterance["intent"]
    return {
        "exact_match": float(right_intent and gold == predicted and not annotation.strays),
        "intent_acc": float(right_intent),
        "slot_f1": (
            found,
            len(predicted_spans) - found + annotation.strays.count("["),
            len(gold_spans) - found,
        ),
        # With one tag a token, micro F1 is the share of right tags.
        "slot_token_f1": (sum(map(str.__eq__, gold, predicted)), len(gold)),
        "invalid": float(bool(annotation.fault)),
    }
