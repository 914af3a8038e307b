"""lm-eval's VLLM class on the fast path."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from lm_eval.models import vllm_causallms
from lm_eval.models.utils import postprocess_generated_text
from vllm.sampling_params import StructuredOutputsParams

from lm_eval_africa.answers import Answer
from lm_eval_africa.engines import vllm
from lm_eval_africa.engines.search import LEAST_LABELS_TO_PRUNE, Job, Report
from lm_eval_africa.engines.tree import Ranking
from lm_eval_africa.harness.backends import vllm_outputs, vllm_replicas
from lm_eval_africa.harness.backends.backend import AUTO_BATCH, Engine, batches, quietly, requests_of, twins
from lm_eval_africa.harness.backends.questions import Question, unanswered
from lm_eval_africa.harness.patches.contract import verify
from lm_eval_africa.harness.patching import patched

VLLM = vllm_causallms.VLLM
_USUAL_BLOCK = 16
_ATTENTION_LAYERS = {"full_attention", "sliding_attention", "chunked_attention"}


class Vllm(Engine):
    def obstacle(self) -> str | None:
        lm = self.lm
        try:
            verify(vllm_causallms)
        except LookupError as error:
            return str(error)
        if lm.data_parallel_size > 1:
            caching = lm.model_args.get("enable_prefix_caching") is not False
        else:
            caching = lm.model.llm_engine.vllm_config.cache_config.enable_prefix_caching
        return self.overridden(VLLM, "_loglikelihood_tokens") or vllm.obstacle(lm.model_args, caching)

    def rank(self, questions: list[Question], fast: bool) -> None:
        with self.progress(questions, "Ranking labels") as self._progress:
            if fast and self.can_be_fast():
                left = unanswered(questions)
                if any(question.content_free and len(question.labels) >= LEAST_LABELS_TO_PRUNE for question in left):
                    # Pruning needs their scores.
                    self._rank_by_tree([question for question in left if question.content_free])
                self._rank_by_tree(unanswered(left))
            if not unanswered(questions):
                return
            if self.overridden(VLLM, "loglikelihood", "_loglikelihood_tokens"):
                super().rank(questions, fast)
            else:
                limit = vllm.tokens_per_call(self.lm.data_parallel_size)
                for batch in vllm.within(unanswered(questions), self._tokens_label_by_label, limit):
                    self._rank_label_by_label(batch)

    def _tokens_label_by_label(self, question: Question) -> int:
        return len(self.encoder.context(question.context)) * len(question.labels)

    @property
    def _block_size(self) -> int:
        """The prefix cache holds only whole blocks of this many tokens."""
        if self.lm.data_parallel_size <= 1:
            return self.lm.model.llm_engine.vllm_config.cache_config.block_size
        # There is no engine to ask, and vLLM gives a hybrid model blocks of up to thousands of tokens.
        configuration = self.lm._config.get_text_config()
        kinds = set(getattr(configuration, "layer_types", None) or ())
        is_hybrid = bool(kinds - _ATTENTION_LAYERS) or any("mamba" in name for name in configuration.to_dict())
        return sys.maxsize if is_hybrid else self.lm.model_args.get("block_size") or _USUAL_BLOCK

    def _rank_by_tree(self, questions: list[Question]) -> None:
        same = sorted(twins(questions), key=lambda group: group[0].context)

        def report(settled: list[tuple[int, Ranking]]) -> None:
            replies = [(question, ranking) for place, ranking in settled for question in same[place]]
            self.keep(replies)
            self._progress.update(len(replies))

        self.rank_jobs(list(map(self.job, same)), report)

    def rank_jobs(self, jobs: Sequence[Job], report: Report) -> None:
        lm, block = self.lm, self._block_size
        replicas = max(1, lm.data_parallel_size)
        is_lm_evals = "_model_generate" not in vars(lm) and not self.overridden(VLLM, "_model_generate")
        if replicas > 1 and not is_lm_evals:
            # Each round would build the engines anew.
            jobs = [replace(job, needs=None) for job in jobs]
        places = [place for place, job in enumerate(jobs) if vllm.tree_is_cheaper(job, block)]
        chosen = [jobs[place] for place in places]

        def generate(prompts: list[list[int]], parameters: list[Any], receive: vllm.Receive) -> None:
            self._watched(lm._model_generate, prompts, True, parameters, receive)

        def report_by_place(settled: list[tuple[int, Ranking]]) -> None:
            report([(places[number], ranking) for number, ranking in settled])

        if replicas > 1 and any(job.needs for job in chosen):
            vllm_replicas.rank(lm, chosen, report_by_place)
        else:
            vllm.rank(generate, chosen, replicas, report_by_place)

    def _rank_label_by_label(self, questions: list[Question]) -> None:
        """lm-eval's own path. It would report its scores only when the engine has done them all."""
        own = self.lm._model_generate
        # By the hash of a prompt's tokens and a label's: the request, and where the label starts.
        known = {}
        for question in questions if self.is_stored else []:
            context = self.encoder.context(question.context).ids()
            for label, ids in zip(question.labels, self.encoder.labels(question.context, question.labels), strict=True):
                known[hash((*context, *ids))] = (question.context, label), len(context)

        def generate(requests: list[list[int]], generate: bool) -> list[Any]:
            def receive(outputs: list[tuple[int, Any]]) -> None:
                for place, output in outputs:
                    if found := known.get(hash(tuple(requests[place]))):
                        score = self.lm._parse_logprobs(tokens=requests[place], outputs=output, ctxlen=found[1])
                        self.lm.cache_hook.add_partial("loglikelihood", found[0], score)

            return self._watched(own, requests, generate, None, receive)

        with patched(self.lm, _model_generate=generate):
            self.ask(self.own_loglikelihood, questions)

    def generate(self, questions: list[Question], fast: bool) -> None:
        left = unanswered(questions)
        # A subclass's answers are known only when its call is over.
        size = AUTO_BATCH if self.is_stored and self._has_own_answers else vllm.DOCUMENTS_PER_CALL
        with self.progress(questions, "Writing answers") as self._progress:
            for batch in batches(left, len(left) if self.lm.data_parallel_size > 1 else size):
                self._write(batch, fast)

    @property
    def _has_own_answers(self) -> bool:
        return bool(self.overridden(VLLM, "generate_until"))

    def _write(self, questions: Sequence[Question], fast: bool) -> None:
        lm = self.lm
        own, own_settings = lm._model_generate, lm.modify_gen_kwargs
        by_prompt = defaultdict(list)
        for question in questions:
            by_prompt[hash(tuple(self.encoder.encode([question.context])[0].ids()))].append(question)
        cut_off = set()

        def settings(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
            sampling, *rest = own_settings(*args, **kwargs)
            if grammar := sampling.pop("grammar", None):
                sampling["structured_outputs"] = StructuredOutputsParams(grammar=grammar)
            return sampling, *rest

        def generate(requests: list[list[int]], generate: bool, sampling_params: list[Any]) -> list[Any]:
            def receive(outputs: list[tuple[int, Any]]) -> None:
                replies = []
                for place, output in outputs:
                    written, asking = output.outputs[0], by_prompt[hash(tuple(requests[place]))]
                    if written.finish_reason == "length":
                        cut_off.update(asking)
                    # Rows with one prompt get their answers at the end, where lm-eval tells them apart.
                    if len(asking) == 1 and not self._has_own_answers:
                        _, until, _ = own_settings(asking[0].settings)
                        stops = [*until, *sampling_params[place].stop]
                        text = postprocess_generated_text(written.text, stops, lm.think_end_token)
                        replies.append((asking[0], Answer.of(text, asking[0] in cut_off)))
                self.keep(replies)
                self._progress.update(len(outputs))

            return self._watched(own, requests, generate, sampling_params, receive)

        changes = {"batch_size": "auto"} if fast else {}
        with patched(lm, _model_generate=generate, modify_gen_kwargs=settings, **changes):
            texts = quietly(self.own_generate_until)(requests_of(questions))
        pairs = zip(questions, texts, strict=True)
        self.keep([(question, Answer.of(text, question in cut_off)) for question, text in pairs])

    def _watched(
        self,
        model_generate: Callable[..., list[Any]],
        prompts: list[list[int]],
        generate: bool,
        parameters: list[Any] | None,
        receive: vllm.Receive,
    ) -> list[Any]:
        def call() -> list[Any]:
            # With "auto" vLLM would show its own progress bar, which divides by zero where bars are disabled.
            with patched(self.lm, batch_size=len(prompts)):
                return model_generate(requests=prompts, generate=generate, sampling_params=parameters)

        return vllm_outputs.generate(self.lm, call, prompts, parameters or [None] * len(prompts), receive)
