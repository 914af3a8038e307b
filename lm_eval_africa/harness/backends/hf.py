"""lm-eval's HFLM on the fast path. Its generate_until still decodes and trims the answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from itertools import takewhile
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from lm_eval.models.mistral3 import Mistral3LM

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines import architectures
from lm_eval_africa.engines.causal import CausalTree
from lm_eval_africa.engines.encoder_decoder import EncoderDecoderTree
from lm_eval_africa.harness.backends.backend import Engine, batches, by_task, quietly, requests_of, twins
from lm_eval_africa.harness.backends.hf_writer import Writer
from lm_eval_africa.harness.backends.questions import Question, unanswered
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.prompting.tokenizing import Tokens

# Tokens in one forward pass. A CPU is full with few, and pays for all the attention that the mask discards.
LEAST_CHUNK, CPU_CHUNK, GPU_CHUNK = 256, 512, 2048
# Rows under `--batch_size auto`. lm-eval's own probe assumes prompts as long as the window.
AUTO_ROWS = 8
# The most answers that are written at a time after one shared prefix.
ANSWER_ROWS = 64

# Rules in a checkpoint's generation_config that only transformers' own `generate` can follow.
_RULES = (
    "bad_words_ids",
    "suppress_tokens",
    "begin_suppress_tokens",
    "sequence_bias",
    "min_new_tokens",
    "forced_bos_token_id",
    "forced_eos_token_id",
)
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
        writer = Writer(self.lm, self.encoder, tree, self._grammar)
        for batch in self._batches(questions, prompts, rows):
            asked = unanswered(batch)
            if asked:
                with self._inference() if tree else nullcontext():
                    answers = writer.write(quietly(self.own_generate_until), requests_of(asked), rows)
                yield list(zip(asked, answers, strict=True))
            elif tree:
                tree.pass_over([writer.tokens(question.context) for question in batch])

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
        rules = any(getattr(self.lm.model.generation_config, name, None) for name in _RULES)
        return set(settings) <= _PLAIN_SETTINGS and not settings.get("do_sample") and not rules

    def _shared_rows(self, questions: Sequence[Question], prompts: Sequence[Tokens]) -> int:
        """As many rows as take the memory that --batch_size whole prompts would."""
        cap = max(question.settings["max_gen_toks"] for question in questions)
        budget = self._rows * (max(map(len, prompts)) + cap)
        rows = budget // (max(len(prompt.own) for prompt in prompts) + cap)
        return max(self._rows, min(rows, self.lm.max_batch_size or ANSWER_ROWS))

    @cached_property
    def _vocabulary(self) -> Any:
        from lm_eval_africa.engines.grammar import Vocabulary

        return Vocabulary(self.lm.tokenizer)

    def _grammar(self, gbnf: str | None) -> Any:
        if gbnf is None:
            return None
        from lm_eval_africa.engines.grammar import Grammar

        return Grammar(self._vocabulary, gbnf)
