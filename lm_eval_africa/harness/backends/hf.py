"""lm-eval's HFLM on the fast path. Its generate_until still decodes and trims the answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import takewhile
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from lm_eval.models.mistral3 import Mistral3LM
from torch.nn.utils.rnn import pad_sequence

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines import architectures
from lm_eval_africa.engines.causal import CausalTree
from lm_eval_africa.engines.encoder_decoder import EncoderDecoderTree
from lm_eval_africa.engines.greedy import Greedy
from lm_eval_africa.harness.backends.backend import Engine, batches, by_task, quietly, requests_of, twins
from lm_eval_africa.harness.backends.questions import Question, unanswered
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.tokenizing import Tokens

# Tokens in one forward pass. A CPU is full with few, and pays for all the attention that the mask discards.
LEAST_CHUNK, CPU_CHUNK, GPU_CHUNK = 256, 512, 2048
# Rows under `--batch_size auto`. lm-eval's own probe assumes prompts as long as the window.
AUTO_ROWS = 8
# The most answers that are written at a time after one shared prefix.
ANSWER_ROWS = 64

# A checkpoint's generation_config may switch these on. vLLM ignores it, and so must greedy decoding here.
_GREEDY = {"num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0, "min_length": 0}
_OTHER_RULES = (
    "bad_words_ids",
    "suppress_tokens",
    "begin_suppress_tokens",
    "sequence_bias",
    "min_new_tokens",
)
_FORCED = ("forced_bos_token_id", "forced_eos_token_id")
_PLAIN_SETTINGS = {"until", "do_sample", "temperature", "max_gen_toks", "grammar"}


class Transformers(Engine):
    @property
    def _causal(self) -> bool:
        return self.lm.backend == "causal"

    @property
    def _rows(self) -> int:
        return (
            min(AUTO_ROWS, self.lm.max_batch_size or AUTO_ROWS) if self.lm.batch_size == "auto" else self.lm.batch_size
        )

    def obstacle(self) -> str | None:
        # lm-eval's class for Mistral 3 has its own _model_call, which only calls the model.
        usual = Mistral3LM if isinstance(self.lm, Mistral3LM) else HFLM
        own = self.overridden(usual, "_model_call", "_model_generate", "_loglikelihood_tokens")
        return own or architectures.obstacle(self.lm.model, not self._causal)

    def rank(self, questions: list[Question], fast: bool) -> None:
        with self._inference():
            if fast and self.can_be_fast():
                # Apart, so that a row's scores are the same to the last bit with and without `calibrate`.
                self._rank_by_tree([question for question in questions if not question.content_free])
                self._rank_by_tree([question for question in questions if question.content_free])
            elif self.overridden(HFLM, "loglikelihood", "_loglikelihood_tokens"):
                super().rank(questions, fast)
            else:
                with self._alone():
                    self.ask(self.own_loglikelihood, unanswered(questions))

    def _rank_by_tree(self, questions: list[Question]) -> None:
        if not unanswered(questions):
            return
        everything = sorted(twins(questions), key=lambda same: self._order(same[0].context))
        tree = self._tree([self.encoder.context(same[0].context) for same in everything])
        done = list(takewhile(lambda same: not unanswered(same), everything))
        left = [same for same in everything if unanswered(same)]
        waiting = iter(left)
        with self.progress(questions, "Ranking labels") as progress:
            for finished in tree.score([self.job(same[0]) for same in done + left], len(done)):
                replies = [(question, scores) for scores in finished for question in unanswered(next(waiting))]
                self.keep(replies)
                progress.update(len(replies))

    def _order(self, context: str) -> Any:
        """The key that makes neighbours of the contexts that gain from it."""
        return context if self._causal else (-len(self.encoder.context(context)), context)

    def generate(self, questions: list[Question], fast: bool) -> None:
        rows = self._rows
        if not fast and self.lm.batch_size == "auto":
            with self._alone():
                rows = self.lm._detect_batch_size()
        with self.progress(questions, "Writing answers") as progress:
            # Task by task, since each has its own prefix.
            for same_task in by_task(questions):
                for replies in self._answers(same_task, fast, rows):
                    self.keep(replies)
                    progress.update(len(replies))

    def _answers(self, questions: list[Question], fast: bool, rows: int) -> Iterator[list[tuple[Question, Answer]]]:
        if not unanswered(questions):
            return
        prompts = self.encoder.encode([question.context for question in questions])
        tree = None
        if fast and self._is_plain_greedy(questions[0].settings) and self.can_be_fast():
            tree = self._tree(prompts)
            rows = self._shared_rows(questions, prompts) if self._causal else rows
        cut_off: set[tuple[int, ...]] = set()
        changes = {"_model_generate": self._generator(tree, cut_off), "batch_size_per_gpu": rows}
        changes |= {"tok_batch_encode": self._known_batch} | ({"tok_decode": self._decoder()} if self._causal else {})
        write = quietly(self.own_generate_until)
        for batch in self._batches(questions, prompts, rows):
            asked = unanswered(batch)
            if asked:
                cut_off.clear()
                with patched(self.lm, **changes):
                    texts = write(requests_of(asked))
                yield [
                    (question, Answer.of(text, tuple(self._known_tokens(question.context)) in cut_off))
                    for question, text in zip(asked, texts, strict=True)
                ]
            elif tree:
                tree.pass_over([self._known_tokens(question.context) for question in batch])

    @staticmethod
    def _batches(questions: list[Question], prompts: Sequence[Tokens], rows: int) -> list[Sequence[Question]]:
        """As lm-eval would form them. The answered count too, so that a resumed run has an unbroken one's batches."""
        alike = defaultdict(list)
        for question in questions:
            alike[repr(question.settings)].append(question)
        order = {
            question: (-len(prompt), question.context) for question, prompt in zip(questions, prompts, strict=True)
        }
        return [batch for group in alike.values() for batch in batches(sorted(group, key=order.__getitem__), rows)]

    def _alone(self) -> AbstractContextManager[None]:
        """lm-eval's search for a batch size waits for the other processes, which may have nothing left to ask."""
        return patched(self.lm, _world_size=1)

    def _tree(self, prompts: Sequence[Tokens]) -> CausalTree | EncoderDecoderTree:
        """A pass takes no more tokens than one of lm-eval's would, and so no more memory."""
        if not self._causal:
            return EncoderDecoderTree(self.lm.model, self.lm.device, self._rows)
        most = CPU_CHUNK if self.lm.device.type == "cpu" else GPU_CHUNK
        return CausalTree(
            self.lm.model, self.lm.device, min(most, max(LEAST_CHUNK, self._rows * max(map(len, prompts))))
        )

    @contextmanager
    def _inference(self) -> Iterator[None]:
        dtype = self.lm.mixed_precision_dtype
        with torch.no_grad(), torch.autocast(self.lm.device.type, dtype=dtype, enabled=dtype is not None):
            yield

    def _is_plain_greedy(self, settings: dict[str, Any]) -> bool:
        rules = any(getattr(self.lm.model.generation_config, name, None) for name in (*_OTHER_RULES, *_FORCED))
        return set(settings) <= _PLAIN_SETTINGS and not settings.get("do_sample") and not rules

    def _shared_rows(self, questions: Sequence[Question], prompts: Sequence[Tokens]) -> int:
        """As many rows as take the memory that --batch_size whole prompts would."""
        cap = max(question.settings["max_gen_toks"] for question in questions)
        budget = self._rows * (max(map(len, prompts)) + cap)
        rows = budget // (max(len(prompt.own) for prompt in prompts) + cap)
        return max(self._rows, min(rows, self.lm.max_batch_size or ANSWER_ROWS))

    def _known_tokens(self, text: str) -> list[int]:
        return self.encoder.encode([text])[0].ids()

    def _known_batch(self, texts: Sequence[str], **_: Any) -> tuple[torch.Tensor, torch.Tensor]:
        rows = [torch.tensor(self._known_tokens(text)) for text in texts]
        ids = pad_sequence(rows, batch_first=True, padding_value=self.lm.tokenizer.pad_token_id, padding_side="left")
        return ids, pad_sequence([torch.ones_like(row) for row in rows], batch_first=True, padding_side="left")

    @property
    def _end_tokens(self) -> set[int]:
        ends = self.lm.model.generation_config.eos_token_id
        return {self.lm.eot_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}

    def _decoder(self) -> Any:
        """What stands in for HFLM.tok_decode, which would drop the special tokens that mark reasoning."""
        own, ends = self.lm.tok_decode, self._end_tokens

        def decode(tokens: Any, **_: Any) -> str:
            written = tokens if isinstance(tokens, int) else list(takewhile(lambda token: token not in ends, tokens))
            return own(written, skip_special_tokens=False)

        return decode

    @cached_property
    def _vocabulary(self) -> Any:
        from lm_eval_africa.engines.grammar import Vocabulary

        return Vocabulary(self.lm.tokenizer)

    def _generator(self, tree: CausalTree | EncoderDecoderTree | None, cut_off: set[tuple[int, ...]]) -> Any:
        """What stands in for HFLM._model_generate. It adds to `cut_off` each prompt whose answer ran into the cap."""
        lm, own = self.lm, self.lm._model_generate
        ends = self._end_tokens

        def generate(context: torch.Tensor, max_length: int, stop: list[str], **settings: Any) -> torch.Tensor:
            cap = max_length - context.shape[1]
            prompts = [row[mask.bool()].tolist() for row, mask in zip(context, settings["attention_mask"], strict=True)]
            grammar = self._grammar(settings.pop("grammar", None))

            def has_ended(answer: list[int]) -> bool:
                text = lm.tokenizer.decode(answer)
                return not ends.isdisjoint(answer) or any(mark in text for mark in filter(None, stop))

            # An encoder-decoder's output opens with one start token.
            start = context.shape[1] if self._causal else 1
            if tree:
                tail = max(map(len, stop)) + 2
                with self._inference():
                    answers = tree.generate(prompts, Greedy(cap, lambda answer: has_ended(answer[-tail:]), grammar))
                padded = pad_sequence(list(map(context.new_tensor, answers)), True, padding_value=lm.eot_token_id)
                output = torch.cat(
                    [context if self._causal else torch.full_like(padded[:, :1], lm.eot_token_id), padded], 1
                )
            else:
                if grammar:
                    settings["logits_processor"] = [lambda ids, logits: grammar(ids[:, start:].tolist(), logits)]
                # Or a row that has ended its turn writes on for as long as its batch does.
                settings.setdefault("eos_token_id", sorted(ends))
                # Not max_length: an encoder-decoder's grows with the batch's longest prompt, and a checkpoint's
                # own max_new_tokens would win over it.
                output = own(context=context, max_length=None, max_new_tokens=cap, stop=stop, **(_GREEDY | settings))
            for prompt, answer in zip(prompts, output[:, start:].tolist(), strict=False):
                if len(answer) >= cap and not has_ended(answer):
                    cut_off.add(tuple(prompt))
            return output

        return generate

    def _grammar(self, gbnf: str | None) -> Any:
        if gbnf is None:
            return None
        from lm_eval_africa.engines.grammar import Grammar

        return Grammar(self._vocabulary, gbnf)
