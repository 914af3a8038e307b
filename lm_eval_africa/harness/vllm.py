"""lm-eval's VLLM class on the fast path."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.models import vllm_causallms
from vllm.sampling_params import StructuredOutputsParams

from lm_eval_africa.engines import vllm
from lm_eval_africa.engines.tree import Job, Score
from lm_eval_africa.harness.backend import Engine
from lm_eval_africa.harness.contract import verify
from lm_eval_africa.harness.patching import patched

# Documents in one call. Each call ends with the engine running dry, so calls are large,
# but with --use_cache a killed run loses the call that it was in.
DOCUMENTS_PER_CALL, WITH_CACHE = 8192, 512


class Vllm(Engine):
    @property
    def _documents_per_call(self) -> int:
        if self.lm.data_parallel_size > 1:
            return sys.maxsize
        return DOCUMENTS_PER_CALL if self.lm.cache_hook.dbdict is None else WITH_CACHE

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
        return self.overridden(vllm_causallms.VLLM, "_loglikelihood_tokens") or vllm.obstacle(lm.model_args, caching)

    def score(self, jobs: Sequence[Job]) -> Iterator[list[Score]]:
        def generate(prompts: list[list[int]], parameters: list[Any]) -> list[Any]:
            # "auto" also shows vLLM's own progress bar.
            with patched(self.lm, batch_size="auto"):
                return self.lm._model_generate(requests=prompts, generate=True, sampling_params=parameters)

        return vllm.score(generate, jobs, max(1, self.lm.data_parallel_size), self._documents_per_call)

    def generate(self, requests: list[Instance], fast: bool) -> list[str]:
        own, own_settings = self.lm._model_generate, self.lm.modify_gen_kwargs

        def settings(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
            sampling, *rest = own_settings(*args, **kwargs)
            if grammar := sampling.pop("grammar", None):
                sampling["structured_outputs"] = StructuredOutputsParams(grammar=grammar)
            return sampling, *rest

        def generate(requests: list[list[int]], generate: bool, sampling_params: list[Any]) -> list[Any]:
            outputs = own(requests=requests, generate=generate, sampling_params=sampling_params)
            for prompt, output in zip(requests, outputs, strict=True):
                if output.outputs[0].finish_reason == "length":
                    self.note_cut_off(prompt)
            return outputs

        def known_tokens(texts: Sequence[str]) -> list[list[int]]:
            return [tokens.ids() for tokens in self.encoder.encode(texts)]

        changes = {"batch_size": "auto", "tok_encode": known_tokens} if fast else {}
        size = self._documents_per_call
        answers = []
        with patched(self.lm, _model_generate=generate, modify_gen_kwargs=settings, **changes):
            for start in range(0, len(requests), size):
                answers += self.own_answers(requests[start : start + size])
        return answers
