"""A fine-tuned Hugging Face sequence classifier."""

from collections.abc import Sequence
from typing import Any

import torch
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from lm_eval_africa.documents import label_key
from lm_eval_africa.errors import UserError, first_few

_HUB_ARGUMENTS = ("revision", "token", "trust_remote_code", "subfolder", "cache_dir")


class Classifier:
    def __init__(
        self,
        pretrained: str,
        labels: Sequence[str] | None,
        device: str | None,
        batch_size: int,
        **loading: Any,
    ) -> None:
        self._batch_size = batch_size
        self.tokenizer = AutoTokenizer.from_pretrained(
            pretrained, **{k: loading[k] for k in _HUB_ARGUMENTS if k in loading}
        )
        model, found = AutoModelForSequenceClassification.from_pretrained(
            pretrained, output_loading_info=True, **loading
        )
        if found["missing_keys"]:
            raise UserError(
                f"{pretrained} has no trained {first_few(sorted(found['missing_keys']))}, so it would answer at "
                "random. Name a checkpoint that was fine-tuned for sequence classification."
            )
        names = labels or [model.config.id2label[number] for number in range(model.config.num_labels)]
        self.labels = list(names)
        is_unnamed = not labels and any(name.lower().startswith("label_") for name in names)
        if is_unnamed or len(set(map(label_key, names))) != model.config.num_labels:
            raise UserError(
                f"{pretrained} has {model.config.num_labels} classes, named {first_few(names)}. Give each its own "
                "label, in class order, in --model_args: labels=business;health;politics;sports"
            )
        # lm-eval's default device is cuda:0, on every machine.
        device = device or "cuda"
        self._model = model.to(device if torch.cuda.is_available() or "cuda" not in device else "cpu").eval()
        # RoBERTa's positions start after the padding index.
        embeddings = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
        offset = 0 if getattr(embeddings, "padding_idx", None) is None else model.config.pad_token_id + 1
        self.window = min(
            self.tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512) - offset
        )

    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> list[dict[str, float]]:
        order = sorted(range(len(texts)), key=lambda place: -len(texts[place]))
        found: dict[int, list[float]] = {}
        for start in tqdm(range(0, len(order), self._batch_size), desc="Classifying", leave=False, delay=2):
            places = order[start : start + self._batch_size]
            batch = self.tokenizer([texts[place] for place in places], padding=len(places) > 1, return_tensors="pt")
            logs = self._model(**batch.to(self._model.device)).logits.float().log_softmax(-1)
            found.update(zip(places, logs.tolist(), strict=True))
        return [dict(zip(self.labels, found[place], strict=True)) for place in range(len(texts))]
