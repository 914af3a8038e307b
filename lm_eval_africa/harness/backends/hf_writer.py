"""The methods that HFLM.generate_until calls while it writes our answers."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

import torch
from lm_eval.api.instance import Instance
from torch.nn.utils.rnn import pad_sequence

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines.causal import CausalTree
from lm_eval_africa.engines.encoder_decoder import EncoderDecoderTree
from lm_eval_africa.engines.greedy import Greedy
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.tokenizing import Encoder

# A checkpoint's generation_config may set these otherwise. vLLM ignores it, and so must greedy decoding here.
_GREEDY = {
    "num_beams": 1,
    "repetition_penalty": 1.0,
    "no_repeat_ngram_size": 0,
    "min_length": 0,
    "stop_strings": None,
    "max_time": None,
}


class Writer:
    """Without a `tree`, transformers' own `generate` writes. `grammar` compiles one from GBNF."""

    def __init__(
        self, lm: Any, encoder: Encoder, tree: CausalTree | EncoderDecoderTree | None, grammar: Callable[[Any], Any]
    ) -> None:
        self._lm, self._encoder, self._tree, self._grammar = lm, encoder, tree, grammar
        self._own_generate, self._own_decode = lm._model_generate, lm.tok_decode
        self._is_causal = lm.backend == "causal"
        ends = lm.model.generation_config.eos_token_id
        self._ends = {lm.eot_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        # The prompts whose answers ran into the cap.
        self._cut_off: set[tuple[int, ...]] = set()

    def write(self, generate_until: Callable[..., list[str]], requests: list[Instance], rows: int) -> list[Answer]:
        changes = {"_model_generate": self._generate, "tok_batch_encode": self._encode, "batch_size_per_gpu": rows}
        if self._is_causal:
            changes["tok_decode"] = self._decode
        self._cut_off.clear()
        with patched(self._lm, **changes):
            texts = generate_until(requests)
        return [
            Answer.of(text, tuple(self.tokens(request.args[0])) in self._cut_off)
            for request, text in zip(requests, texts, strict=True)
        ]

    def tokens(self, prompt: str) -> list[int]:
        return self._encoder.encode([prompt])[0].ids()

    def _encode(self, texts: Sequence[str], **_: Any) -> tuple[torch.Tensor, torch.Tensor]:
        rows = [torch.tensor(self.tokens(text)) for text in texts]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._lm.tokenizer.pad_token_id, padding_side="left")
        return ids, pad_sequence([torch.ones_like(row) for row in rows], batch_first=True, padding_side="left")

    def _decode(self, tokens: Any, **_: Any) -> str:
        """HFLM's own would drop the special tokens that mark reasoning."""
        if not isinstance(tokens, int):
            tokens = list(takewhile(lambda token: token not in self._ends, tokens))
        return self._own_decode(tokens, skip_special_tokens=False)

    def _generate(self, context: torch.Tensor, max_length: int, stop: list[str], **settings: Any) -> torch.Tensor:
        cap = max_length - context.shape[1]
        prompts = [row[mask.bool()].tolist() for row, mask in zip(context, settings["attention_mask"], strict=True)]
        grammar = self._grammar(settings.pop("grammar", None))
        # An encoder-decoder's output opens with one start token.
        start = context.shape[1] if self._is_causal else 1
        if self._tree:
            tail = max(map(len, stop)) + 2
            answers = self._tree.generate(prompts, Greedy(cap, lambda ids: self._has_ended(ids[-tail:], stop), grammar))
            output = self._as_generate_gives_it(context, answers)
        else:
            if grammar:
                settings["logits_processor"] = [lambda ids, logits: grammar(ids[:, start:].tolist(), logits)]
            # Or a row that has ended its turn writes on for as long as its batch does.
            settings.setdefault("eos_token_id", sorted(self._ends))
            # Not max_length: an encoder-decoder's grows with the batch's longest prompt, and a checkpoint's own
            # max_new_tokens would win over it.
            output = self._own_generate(
                context=context, max_length=None, max_new_tokens=cap, stop=stop, **(_GREEDY | settings)
            )
        for prompt, answer in zip(prompts, output[:, start:].tolist(), strict=False):
            if len(answer) >= cap and not self._has_ended(answer, stop):
                self._cut_off.add(tuple(prompt))
        return output

    def _has_ended(self, answer: list[int], stop: list[str]) -> bool:
        text = self._lm.tokenizer.decode(answer)
        return not self._ends.isdisjoint(answer) or any(mark in text for mark in stop if mark)

    def _as_generate_gives_it(self, context: torch.Tensor, answers: list[list[int]]) -> torch.Tensor:
        end = self._lm.eot_token_id
        padded = pad_sequence([context.new_tensor(answer) for answer in answers], batch_first=True, padding_value=end)
        before = context if self._is_causal else torch.full_like(padded[:, :1], end)
        return torch.cat([before, padded], dim=1)
