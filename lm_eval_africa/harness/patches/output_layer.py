"""Keeping HFLM from overwriting an output layer that was loaded as its own weight.

HFLM calls tie_weights(), and transformers 5 marks every T5 as tied. Together they replace the trained
output layer of Flan-T5 and mT5 with the input embedding.
"""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from lm_eval_africa.engines.architectures import without_adapter
from lm_eval_africa.harness.patching import patched

logger = logging.getLogger("lm_eval.africa")


def initialize(original: Callable[..., None], lm: Any, *args: Any, **kwargs: Any) -> None:
    with ExitStack() as guards:

        def guard(model: Any) -> None:
            base = without_adapter(model)
            if _would_lose_output_layer(base):
                logger.warning("Keeping the model's own output layer, which lm-eval would overwrite.")
                guards.enter_context(patched(base, tie_weights=lambda *_, **__: None))

        create = lm._create_model

        def create_and_guard(*given: Any, **named: Any) -> None:
            create(*given, **named)
            guard(lm._model)

        guard(args[0] if args else kwargs.get("pretrained"))
        with patched(lm, _create_model=create_and_guard):
            original(lm, *args, **kwargs)


def _would_lose_output_layer(model: Any) -> bool:
    if not getattr(getattr(model, "config", None), "tie_word_embeddings", False):
        return False
    if not hasattr(model, "get_output_embeddings"):
        return False
    output = getattr(model.get_output_embeddings(), "weight", None)
    embedding = getattr(model.get_input_embeddings(), "weight", None)
    if output is None or embedding is None or output is embedding:
        return False
    # An offloaded weight cannot be read, and from_pretrained has tied whatever should be.
    return output.is_meta or embedding.is_meta or not output.equal(embedding.to(output.device))
