"""The methods that HFLM.generate_until calls while it writes our answers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.utils import handle_stop_sequences, normalize_gen_kwargs
from torch.nn.utils.rnn import pad_sequence

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines.causal import CausalEngine
from lm_eval_africa.engines.encoder_decoder import EncoderDecoderEngine
from lm_eval_africa.engines.greedy import Writing
from lm_eval_africa.harness.backends.questions import Question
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


class _Order(NamedTuple):
    """All that decides an answer."""

    prompt: tuple[int, ...]
    cap: int
    stop: frozenset[str]
    gbnf: str | None


class Writer:
    """Without an `engine`, transformers' own `generate` writes. `grammar` compiles one from GBNF."""

    def __init__(
        self,
        lm: Any,
        encoder: Encoder,
        engine: CausalEngine | EncoderDecoderEngine | None,
        grammar: Callable[[Any], Any],
        rows: int,
    ) -> None:
        self._lm, self._encoder, self._engine, self._grammar, self._rows = lm, encoder, engine, grammar, rows
        self._own_generate, self._own_decode = lm._model_generate, lm.tok_decode
        self._is_causal = lm.backend == "causal"
        ends = lm.model.generation_config.eos_token_id
        self._ends = {lm.eot_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self._written: dict[_Order, list[int]] = {}
        # The prompts whose answers ran into the cap.
        self._cut_off: set[tuple[int, ...]] = set()

    def write_ahead(self, questions: Sequence[Question]) -> None:
        """lm-eval would ask for each cap and grammar apart. It now finds their answers written."""
        end = self._own_decode(self._lm.eot_token_id, skip_special_tokens=False)
        orders = []
        for question in questions:
            settings = normalize_gen_kwargs(question.settings, self._lm.max_gen_toks)
            stop = frozenset(handle_stop_sequences(settings["until"], eos=end))
            prompt = tuple(self.tokens(question.context))
            orders.append(_Order(prompt, settings["max_gen_toks"], stop, settings.get("grammar")))
        self._by_the_engine(orders)

    def write(self, generate_until: Callable[..., list[str]], requests: list[Instance]) -> list[Answer]:
        changes = {"_model_generate": self._generate, "tok_batch_encode": self._encode}
        if self._is_causal:
            changes["tok_decode"] = self._decode
        with patched(self._lm, batch_size_per_gpu=self._rows, **changes):
            texts = generate_until(requests)
        cut_off, self._cut_off, self._written = self._cut_off, set(), {}
        return [
            Answer.of(text, tuple(self.tokens(request.args[0])) in cut_off)
            for request, text in zip(requests, texts, strict=True)
        ]

    def _by_the_engine(self, orders: Sequence[_Order]) -> list[list[int]]:
        assert self._engine is not None
        new = {order: self._writing(order) for order in orders if order not in self._written}
        if new:
            self._engine.write(list(new.values()), self._rows)
            self._written |= {order: writing.tokens for order, writing in new.items()}
        return [self._written[order] for order in orders]

    def _writing(self, order: _Order) -> Writing:
        tail = max(map(len, order.stop)) + 2
        return Writing(
            list(order.prompt),
            order.cap,
            has_ended=lambda ids: self._has_ended(ids[-tail:], order.stop),
            make_grammar=lambda: self._grammar(order.gbnf),
        )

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
        gbnf = settings.pop("grammar", None)
        # An encoder-decoder's output opens with one start token.
        start = context.shape[1] if self._is_causal else 1
        if self._engine:
            answers = self._by_the_engine([_Order(tuple(prompt), cap, frozenset(stop), gbnf) for prompt in prompts])
            output = self._as_generate_gives_it(context, answers)
        else:
            if gbnf:
                settings["logits_processor"] = [self._grammar(gbnf).processor(start)]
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

    def _has_ended(self, answer: list[int], stop: Iterable[str]) -> bool:
        text = self._lm.tokenizer.decode(answer)
        return not self._ends.isdisjoint(answer) or any(mark in text for mark in stop if mark)

    def _as_generate_gives_it(self, context: torch.Tensor, answers: list[list[int]]) -> torch.Tensor:
        end = self._lm.eot_token_id
        padded = pad_sequence([context.new_tensor(answer) for answer in answers], batch_first=True, padding_value=end)
        before = context if self._is_causal else torch.full_like(padded[:, :1], end)
        return torch.cat([before, padded], dim=1)
