"""lm-eval's HFLM on the fast path. Its generate_until still decodes and trims the answers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from lm_eval.models.mistral3 import Mistral3LM

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines import architectures
from lm_eval_africa.engines.causal import CausalEngine
from lm_eval_africa.engines.encoder_decoder import EncoderDecoderEngine
from lm_eval_africa.engines.search import Job, Report
from lm_eval_africa.harness.backends.backend import LARGEST_BATCH, Engine, batches, by_task, quietly, requests_of, twins
from lm_eval_africa.harness.backends.hf_writer import Writer
from lm_eval_africa.harness.backends.questions import Question, unanswered
from lm_eval_africa.prompting.tokenizing import Tokens, common_length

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
                with self.progress(questions, "Ranking labels") as self._progress:
                    for same_task in by_task(questions):
                        self._rank_by_tree(same_task)
            elif self.overridden(HFLM, "loglikelihood", "_loglikelihood_tokens"):
                super().rank(questions, fast)
            else:
                with self.alone():
                    for batch in batches(unanswered(questions), LARGEST_BATCH):
                        self.ask(self.own_loglikelihood, batch)

    def _rank_by_tree(self, questions: list[Question]) -> None:
        """Of one task."""
        if not unanswered(questions):
            return
        everything = twins(questions)
        everything.sort(key=lambda same: self._order(same[0].context, self.encoder.context(same[0].context)))
        rows = [same for same in everything if not same[0].content_free]
        engine = self._engine([self.encoder.context(same[0].context) for same in rows or everything])
        # First, since pruning needs their scores.
        for part in [same for same in everything if same[0].content_free], rows:
            jobs = [self.job(same) for same in part]
            if isinstance(engine, CausalEngine):
                costs = [len(job.context) - engine.trunk_length + len(job.certain_nodes()) for job in jobs]
                stretches = _stretches(costs, engine.chunk)
            else:
                stretches = batches(range(len(jobs)), self._rows)
            for stretch in stretches:
                asked = [place for place in stretch if unanswered(part[place])]
                settled = [pair for pairs in engine.rank([jobs[place] for place in asked]) for pair in pairs]
                replies = [(one, ranking) for number, ranking in settled for one in unanswered(part[asked[number]])]
                self.keep(replies)
                self._progress.update(len(replies))

    def rank_jobs(self, jobs: Sequence[Job], report: Report) -> None:
        places = sorted(range(len(jobs)), key=lambda place: self._order(jobs[place].context.ids(), jobs[place].context))
        in_order = [jobs[place] for place in places]
        with self._inference():
            for settled in self._engine([job.context for job in in_order]).rank(in_order):
                report([(places[number], ranking) for number, ranking in settled])

    def _order(self, content: Sequence[Any], tokens: Tokens) -> Any:
        """The key that makes neighbours of the prompts that gain from it. `content` is a prompt's text or ids."""
        return content if self._causal else (-len(tokens), content)

    def generate(self, questions: list[Question], fast: bool) -> None:
        rows = self._rows
        if not fast and self.lm.batch_size == "auto":
            with self.alone():
                rows = self.lm._detect_batch_size()
        with self.progress(questions, "Writing answers") as progress:
            # Task by task, since each has its own prefix.
            for same_task in by_task(questions):
                for replies in self._answers(same_task, fast, rows):
                    self.keep(replies)
                    progress.update(len(replies))

    def _answers(self, questions: list[Question], fast: bool, rows: int) -> Iterator[list[tuple[Question, Answer]]]:
        """Batches are formed with the answered questions too, so that a resumed run has those of an unbroken one."""
        if not unanswered(questions):
            return
        prompts = dict(zip(questions, self.encoder.encode([one.context for one in questions]), strict=True))
        # The longest first, as in lm-eval.
        questions = sorted(questions, key=lambda question: (-len(prompts[question]), question.context))
        engine = None
        if fast and self._is_plain_greedy(questions[0].settings) and self.can_be_fast():
            engine = self._engine([prompts[one] for one in sorted(questions, key=lambda question: question.context)])
        if isinstance(engine, CausalEngine):
            rows = self._shared_rows(questions, max(map(len, prompts.values())), engine.trunk_length)
            groups = [[questions[place] for place in part] for part in _stretches([1] * len(questions), 2 * rows)]
        else:
            groups = [list(batch) for group in _alike(questions, engine is None) for batch in batches(group, rows)]
        writer = Writer(self.lm, self.encoder, engine, self._grammar, rows)
        for asked in filter(None, map(unanswered, groups)):
            with self._inference() if engine else nullcontext():
                if engine and not self.overridden(HFLM, "generate_until"):
                    writer.write_ahead(asked)
                answers = writer.write(quietly(self.own_generate_until), requests_of(asked))
            yield list(zip(asked, answers, strict=True))

    def _engine(self, prompts: Sequence[Tokens]) -> CausalEngine | EncoderDecoderEngine:
        """`prompts` are in order. A pass takes no more tokens than one of lm-eval's would, and so no more memory."""
        if not self._causal:
            return EncoderDecoderEngine(self.lm.model, self.lm.device, self._rows)
        most = CPU_CHUNK if self.lm.device.type == "cpu" else GPU_CHUNK
        chunk = min(most, max(LEAST_CHUNK, self._rows * max(map(len, prompts))))
        # What these two share, at least half of all do.
        early, late = (prompts[place].ids() for place in (len(prompts) // 4, -1 - len(prompts) // 4))
        trunk = early[: min(common_length(early, late), len(early) - 1)] if len(prompts) > 1 else []
        return CausalEngine(self.lm.model, self.lm.device, chunk, trunk)

    @contextmanager
    def _inference(self) -> Iterator[None]:
        dtype = self.lm.mixed_precision_dtype
        with torch.no_grad(), torch.autocast(self.lm.device.type, dtype=dtype, enabled=dtype is not None):
            yield

    def _is_plain_greedy(self, settings: dict[str, Any]) -> bool:
        rules = any(getattr(self.lm.model.generation_config, name, None) for name in _RULES)
        return set(settings) <= _PLAIN_SETTINGS and not settings.get("do_sample") and not rules

    def _shared_rows(self, questions: Sequence[Question], longest: int, trunk: int) -> int:
        """As many rows as take the memory that --batch_size whole prompts would."""
        whole = longest + max(question.settings["max_gen_toks"] for question in questions)
        rows = self._rows * whole // (whole - trunk)
        return max(self._rows, min(rows, self.lm.max_batch_size or ANSWER_ROWS))

    @cached_property
    def _vocabulary(self) -> Any:
        from lm_eval_africa.engines.grammar import Vocabulary

        return Vocabulary(self.lm.tokenizer)

    def _grammar(self, gbnf: str | None) -> Any:
        if gbnf is None:
            return None
        from lm_eval_africa.engines.grammar import Grammar

        return Grammar.of(self._vocabulary, gbnf)


def _stretches(costs: Sequence[int], usual: int) -> Iterator[Sequence[int]]:
    """The places of the questions that are kept together. The first are few, so that a short run can resume too."""
    sizes = chain([usual // 2, 2 * usual], repeat(4 * usual))
    start, left = 0, next(sizes)
    for place, cost in enumerate(costs):
        if place > start and cost > left:
            yield range(start, place)
            start, left = place, next(sizes)
        left -= cost
    yield range(start, len(costs))


def _alike(questions: Sequence[Question], in_settings: bool) -> list[list[Question]]:
    """transformers' own `generate` takes one cap and one grammar for a batch."""
    groups = defaultdict(list)
    for question in questions:
        groups[repr(question.settings) if in_settings else ""].append(question)
    return list(groups.values())
