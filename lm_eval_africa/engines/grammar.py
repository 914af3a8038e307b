"""Grammar-constrained decoding for transformers, through llguidance."""

import json
from functools import cached_property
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
    """What a GBNF grammar allows next, at one point of an answer."""

    def __init__(self, matcher: llguidance.LLMatcher, end: int) -> None:
        self._matcher, self._end = matcher, end

    @classmethod
    def of(cls, vocabulary: Vocabulary, gbnf: str) -> "Grammar":
        compiled = llguidance.grammar_from("gbnf", gbnf)
        return cls(llguidance.LLMatcher(vocabulary.tokens, compiled, log_level=0), vocabulary.tokens.eos_token)

    def after(self, token: int) -> "Grammar":
        if token == self._end:
            return self
        matcher = self._matcher.deep_copy()
        matcher.consume_token(token)
        return Grammar(matcher, self._end)

    @cached_property
    def _allowed(self) -> torch.Tensor:
        if self._matcher.is_stopped():
            return torch.tensor([self._end])
        bits = np.unpackbits(np.frombuffer(self._matcher.compute_bitmask(), dtype=np.uint8), bitorder="little")
        if self._matcher.is_error():
            raise UserError(
                "constrain: this model's vocabulary cannot spell the answer. "
                "Use format: tags and labels in Latin letters, or remove the option."
            )
        return torch.from_numpy(np.flatnonzero(bits.view(bool)))

    @property
    def only_token(self) -> int | None:
        return int(self._allowed[0]) if len(self._allowed) == 1 else None

    def restrict(self, logits: torch.Tensor) -> None:
        """One row's, in place."""
        allowed = self._allowed[self._allowed < len(logits)].to(logits.device)
        kept = logits[allowed]
        logits.fill_(-torch.inf)[allowed] = kept

    def processor(self, start: int) -> "_Processor":
        return _Processor(self, start)


class _Processor:
    """For transformers' own `generate`, whose answers begin at `start`."""

    def __init__(self, grammar: Grammar, start: int) -> None:
        self._start = start
        # By what has been written, and not by row, because beam search reorders rows.
        self._grammars: dict[tuple[int, ...], Grammar] = {(): grammar}

    def __call__(self, ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        answers = list(map(tuple, ids[:, self._start :].tolist()))
        if answers[0]:
            self._grammars = {answer: self._grammars[answer[:-1]].after(answer[-1]) for answer in set(answers)}
        for answer, row in zip(answers, logits, strict=True):
            self._grammars[answer].restrict(row)
        return logits
