"""Grammar-constrained decoding for transformers, through llguidance."""

import json
from collections.abc import Sequence
from typing import Any

import llguidance
import numpy as np
import torch

from lm_eval_africa.errors import UserError


class Vocabulary:
    """A tokenizer as llguidance reads it. Building one takes about a second."""

    def __init__(self, tokenizer: Any) -> None:
        try:
            description = json.loads(tokenizer.backend_tokenizer.to_str()) | {"padding": None, "truncation": None}
            if (decoder := description["decoder"] or {}).get("type") == "Metaspace":
                # T5's tokenizer, in the spelling that llguidance knows, and adding no space to a piece of a word.
                space = {"type": "Replace", "pattern": {"String": decoder["replacement"]}, "content": " "}
                description["decoder"] = {"type": "Sequence", "decoders": [space, {"type": "ByteFallback"}]}
                description |= {"normalizer": None, "pre_tokenizer": decoder | {"prepend_scheme": "never"}}
            self.tokens = llguidance.LLTokenizer(json.dumps(description), eos_token=tokenizer.eos_token_id)
        except (AttributeError, ValueError) as error:
            raise UserError(f"constrain cannot read this model's tokenizer ({error}). Remove the option.") from None


class Grammar:
    """Masks the logits of tokens that would take an answer outside a GBNF grammar."""

    def __init__(self, vocabulary: Vocabulary, gbnf: str) -> None:
        self._end = vocabulary.tokens.eos_token
        self._start = llguidance.LLMatcher(vocabulary.tokens, llguidance.grammar_from("gbnf", gbnf), log_level=0)
        # By what has been written, and not by row, because beam search reorders rows.
        self._matchers: dict[tuple[int, ...], llguidance.LLMatcher] = {(): self._start}

    def __call__(self, answers: Sequence[Sequence[int]], logits: torch.Tensor) -> torch.Tensor:
        allowed = np.zeros(logits.shape, dtype=bool)
        self._matchers = {answer: self._after(answer) for answer in map(tuple, answers)}
        for row, answer in zip(allowed, map(tuple, answers), strict=True):
            matcher = self._matchers[answer]
            if self._end in answer or matcher.is_stopped():
                row[self._end] = True
                continue
            bits = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), dtype=np.uint8), bitorder="little")
            row[: len(bits)] = bits[: len(row)]
            if matcher.is_error():
                raise UserError(
                    "constrain: this model's vocabulary cannot spell the answer. "
                    "Use format: tags and labels in Latin letters, or remove the option."
                )
        return logits.masked_fill(~torch.from_numpy(allowed).to(logits.device), -torch.inf)

    def _after(self, answer: tuple[int, ...]) -> llguidance.LLMatcher:
        if not answer:
            return self._start
        matcher = self._matchers[answer[:-1]].deep_copy()
        matcher.consume_token(answer[-1])
        return matcher
