"""The lm-eval task behind every family."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from lm_eval.api.instance import Instance
from lm_eval.api.task import ConfigurableTask

from lm_eval_africa.answers import Answer
from lm_eval_africa.catalog.options import merged_metadata
from lm_eval_africa.catalog.tasks import DIAGNOSTICS, Spec
from lm_eval_africa.documents import Document
from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.tasks.filters import ANSWER_FILTER
from lm_eval_africa.identity.system import System
from lm_eval_africa.prompting.building import Builder, Prompt
from lm_eval_africa.prompting.caps import CAP_NAMES
from lm_eval_africa.prompting.plan import Plan
from lm_eval_africa.prompting.replies import Reading, read, reply_form
from lm_eval_africa.prompting.settings import DEFAULT_SEED, ModelView, RunSettings, shot_count
from lm_eval_africa.prompting.signature import RESULTS_FORMAT, protocol, signature
from lm_eval_africa.shapes.shape import INVALID, Cause, Prediction

# What a user's group file may set for our tasks. Any other key would be ignored, and the run mislabelled.
_OVERRIDABLE = {"task", "task_alias", "metadata", "num_fewshot", "generation_kwargs"}
# These say where a task stands. lm-eval hands an inline group's own keys down to its tasks.
_STRUCTURE_KEYS = {"tag", "group", "group_alias", "aggregate_metric_list"}


class _Split(list[Document]):
    """A list with the one attribute of a `datasets.Dataset` that lm-eval reads."""

    @property
    def features(self) -> Document:
        return self[0]


class AfricaTask(ConfigurableTask):
    def __init__(self, spec: Spec, config: dict[str, Any]) -> None:
        self._spec, usual = spec, spec.config
        for key in config.keys() - _OVERRIDABLE - _STRUCTURE_KEYS:
            if config[key] != usual.get(key):
                raise UserError(f"{spec.name} does not take the key {key}. Use an option under metadata.africa.")
        self._own_metadata = self.metadata = merged_metadata(config.get("metadata"))
        self.seed = DEFAULT_SEED
        settings = deepcopy(usual) | {key: config[key] for key in ("task_alias", "num_fewshot") if key in config}
        if not spec.family.ranks:
            # As with --gen_kwargs, what is not named keeps its value.
            settings["generation_kwargs"] |= config.get("generation_kwargs") or {}
        self._set_up(settings)

    @property
    def given(self) -> dict[str, Any]:
        """The options as the user gave them."""
        return self.metadata.get("africa") or {}

    def take_metadata(self, of_the_run: Mapping[str, Any]) -> None:
        """A run's options win over those that the task was built with, and last for that run alone."""
        before = self.given
        self.metadata = merged_metadata(self._own_metadata, of_the_run)
        if self.given != before:
            # lm-eval's set_config may have changed these since.
            kept = {key: getattr(self.config, key) for key in ("task_alias", "num_fewshot", "generation_kwargs")}
            self._set_up(self._settings | kept)

    def _set_up(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self.plan = plan = Plan(self._spec, self.given)
        self.predict_only = False
        self._builder: Builder | None = None
        self._prompts: dict[str, Prompt] = {}
        # By id, why a server gave no answer.
        self.refusals: dict[str, str] = {}
        # Set on the first rank: each metric's per-example values by id.
        self.values: dict[str, dict[str, Any]] = {}
        # By id, the label of each row that this process has scored.
        self.predicted: dict[str, str] = {}
        [filters] = settings["filter_list"]
        # Not the bound method: lm-eval copies the config, and would copy the plan with it.
        reader = {"read": lambda document, text: plan.shape.read(document, text)}
        steps = [step | reader if step["function"] == ANSWER_FILTER else step for step in filters["filter"]]
        super().__init__(
            config=settings
            | {
                "test_split": plan.options.split,
                "filter_list": [filters | {"filter": steps}],
                # Any value keeps lm-eval from looking our metrics up on the Hub.
                "process_results": "process_results",
                # Not the user's: lm-eval merges model_args, API keys included, into the metadata.
                "metadata": {"version": settings["metadata"]["version"]},
            }
        )

    def check_shots(self, num_fewshot: int | None, seed: int | None) -> None:
        """Choose them now, as lm-eval will set them later: a 0 in a group's file wins over the command line."""
        own = self.config.num_fewshot
        self.set_fewshot_seed(seed)
        self.plan.shots(shot_count(own if own == 0 or num_fewshot is None else num_fewshot), self.seed)

    def download(self, *_: Any, **__: Any) -> None:
        self.dataset = {self.plan.options.split: _Split(self.plan.documents)}

    def fewshot_docs(self) -> None:
        """Shots come from our samplers, which read train only if they are used."""

    def set_fewshot_seed(self, seed: int | None = None) -> None:
        """Never unseeded: each process would draw its own shots."""
        self.seed = DEFAULT_SEED if seed is None else seed

    def override_metric(self, metric_name: str) -> None:
        super().override_metric(metric_name)
        self.predict_only = True

    def doc_to_text(self, doc: Document, doc_to_text: object = None) -> str:
        return Builder(self.plan, RunSettings(), ModelView()).alone(doc)

    def doc_to_target(self, doc: Document, doc_to_target: object = None) -> str:
        return self.plan.shape.answer(doc)

    def doc_to_choice(self, doc: Document, doc_to_choice: object = None) -> list[str]:
        return [word + self.plan.shape.end_mark for word in self.plan.shape.words.values()]

    def bind(
        self,
        system: System,
        model: ModelView,
        as_done: Callable[[dict[str, Any]], dict[str, Any]],
        scored: Sequence[Document],
        system_instruction: str | None,
        multiturn: bool,
    ) -> None:
        """Meet the model. `scored` are the documents of all ranks, and `as_done` gives what settings come to."""
        generation = dict(self.config.generation_kwargs or {})
        # The command line's cap stands after a group's, which may have another of its names.
        for name in [name for name in generation if name in CAP_NAMES][:-1]:
            del generation[name]
        usual_stops = self.plan.spec.family.config.get("generation_kwargs", {}).get("until")
        self.own_stop = usual_stops[0] if generation and generation["until"] == usual_stops else None
        if self.own_stop and (model.chat or model.reasons):
            generation["until"], self.own_stop = [], None
        if generation and model.users_cap and not generation.keys() & set(CAP_NAMES):
            generation["max_gen_toks"] = model.users_cap
        # transformers takes a cap on the prompt and the answer together, too.
        self.has_users_cap = any(generation.get(name) for name in (*CAP_NAMES, "max_length"))
        generation = generation and as_done(generation)
        run = RunSettings(shot_count(self.config.num_fewshot), self.seed, system_instruction, multiturn, generation)
        self._builder = Builder(self.plan, run, model)
        self.scored, self.predicted, self.system = scored, {}, system.called(self.plan.options.name)
        self.protocol = protocol(self._builder, scored)

    @property
    def builder(self) -> Builder:
        if self._builder is None:
            raise UserError(
                f"{self.task_name} has not met its model. Call lm_eval_africa.register() "
                "before you import evaluate or simple_evaluate from lm_eval."
            )
        return self._builder

    def build_all_requests(
        self,
        *,
        limit: int | None = None,
        samples: list[int] | None = None,
        rank: int = 0,
        world_size: int = 1,
        **_: Any,
    ) -> None:
        """lm-eval's request cache is never used: its key leaves out most of what decides a prompt."""
        share = list(self.doc_iterator(rank=rank, limit=limit, samples=samples, world_size=world_size))
        prompts = self.builder.prompts([document for _, document in share])
        self._world_size = world_size
        self._prompts = {document["id"]: prompt for (_, document), prompt in zip(share, prompts, strict=True)}
        kind = "loglikelihood" if self.plan.spec.family.ranks else "generate_until"
        self._instances = []
        for (number, document), prompt in zip(share, prompts, strict=True):
            metadata = (self.task_name, number, self.config.repeats)
            self._instances += [
                Instance(kind, document, arguments, place, metadata)
                for place, arguments in enumerate(self._arguments(document, prompt))
            ]

    def _arguments(self, document: Document, prompt: Prompt) -> Iterator[tuple[Any, Any]]:
        if self.plan.spec.family.ranks:
            # One request holds all the labels, since a large run would otherwise have millions.
            for context in [prompt.context] if prompt.baseline is None else [prompt.context, prompt.baseline]:
                yield context, self.builder.composer.labels
            return
        settings = {name: value for name, value in self.builder.run.generation.items() if name not in CAP_NAMES}
        settings["max_gen_toks"] = prompt.cap
        if self.plan.options.constrain:
            # Plain text, which lm-eval can hash for its cache and tell apart when it forms batches.
            settings["grammar"] = self.plan.shape.grammar(document)
        yield prompt.context, settings

    def gold_place(self, document: Document) -> int | None:
        """Among the labels on offer."""
        labels, gold = list(self.plan.shape.words), document[self.plan.shape.gold_key]
        return labels.index(gold) if gold in labels else None

    def prompt_of(self, request: Instance) -> Prompt:
        return self._prompts[request.doc["id"]]

    def set_prompt(self, request: Instance, prompt: Prompt) -> None:
        self._prompts[request.doc["id"]] = prompt

    def reading(self, request: Instance, reply: str) -> Reading:
        stop = None if request.arguments[1]["until"] else self.own_stop
        is_cut_off = self._reached_cap(request.doc, reply)
        return read(self.plan.shape, self.builder.model, request.doc, reply, is_cut_off, stop)

    def apply_filters(self) -> None:
        if self.plan.spec.family.ranks or not self.plan.is_prompted:
            return super().apply_filters()
        with ExitStack() as changes:
            for instance in self._instances:
                reading = self.reading(instance, instance.resps[0])
                if self.builder.model.has_diagnostics:
                    self.prompt_of(instance).diagnostics["cut_off"] = float(reading.is_cut_off)
                # The sample keeps the reply as it was written.
                if (text := reading.for_the_filter) != instance.resps[0]:
                    changes.enter_context(patched(instance, resps=[text]))
            return super().apply_filters()

    def prediction(self, results: Sequence[Any]) -> Prediction:
        if not self.plan.spec.family.ranks:
            # Where Pillow is installed, lm-eval rebuilds a server's samples, and a named tuple as a plain one.
            return self.plan.shape.restored(results[0])
        scores, *priors = (ranking.log_probabilities for ranking in results)
        if np.isnan([scores, *priors]).any():
            raise UserError(f"{self.task_name}: the model gave NaN for a label. Use dtype=bfloat16 or float32.")
        scores = scores - sum(priors)
        return INVALID if scores.max() == -math.inf else list(self.plan.shape.words)[scores.argmax()]

    def cause(self, document: Document, settings: Any, reply: Any, is_cut_off: bool) -> Cause:
        """Why an answer is invalid."""
        if document["id"] in self.refusals:
            return "refused"
        if self.plan.spec.family.ranks:
            return "no label"
        stop = None if settings["until"] else self.own_stop
        return read(self.plan.shape, self.builder.model, document, reply, is_cut_off, stop).cause

    def process_results(self, doc: Document, results: Sequence[Any]) -> dict[str, Any]:
        if self.predict_only:
            return {"bypass": 0}
        prediction = self.prediction(results)
        self.predicted[doc["id"]] = self.plan.shape.label_in(prediction)
        values = self.plan.shape.values(doc, prediction)
        if doc["id"] in self._prompts:
            values |= self._prompts[doc["id"]].diagnostics
        return {metric: values[metric] for metric in self._aggregation_list if metric in values}

    def _reached_cap(self, document: Document, answer: str) -> bool:
        if isinstance(answer, Answer) and answer.cut_off is not None:
            return answer.cut_off
        # Other engines do not say why they stopped, so count the answer's tokens.
        encoder, cap = self.builder.model.encoder, self._prompts[document["id"]].cap or 0
        if isinstance(answer, Answer) and answer.tokens and cap:
            return answer.tokens >= cap
        return bool(
            encoder and cap and len(answer.encode(errors="replace")) >= cap and encoder.lengths([answer])[0] >= cap
        )

    def aggregation(self) -> dict[str, Callable[[Sequence[Any]], float]]:
        if self.predict_only or self._builder is None:
            return self._aggregation_list
        return {metric: partial(self._aggregate, metric) for metric in self._aggregation_list}

    def _aggregate(self, metric: str, values: Sequence[Any]) -> float:
        """Keep the values for the error bars. lm-eval hands them over rank by rank."""
        ids = [row["id"] for rank in range(self._world_size) for row in self.scored[rank :: self._world_size]]
        self.values[metric] = dict(zip(ids, values, strict=True))
        return self._aggregation_list[metric](values)

    def _reports(self, metric: str) -> bool:
        model = self.builder.model
        if metric == "unknown_tokens":
            return model.encoder is not None
        return metric not in DIAGNOSTICS or model.has_diagnostics

    def dump_config(self) -> dict[str, Any]:
        config = super().dump_config() | {"filter_list": self._settings["filter_list"]}
        if self._builder is None:
            return config
        config["metadata"]["africa"] = {
            "format": RESULTS_FORMAT,
            "system": asdict(self.system),
            "prompted": self.plan.is_prompted,
            "refused": len(self.refusals),
            "signature": signature(self.protocol),
            "settings": self.protocol,
            "benchmark_data": self.plan.is_benchmark,
        }
        if not self.plan.spec.family.ranks:
            config["metadata"]["africa"]["replies"] = reply_form(self.builder.model, self.own_stop)
        if self.plan.by_language:
            config["metadata"]["africa"]["by_language"] = self.plan.by_language
            if "sampler" in self.plan.by_language and self.protocol["shots"]:
                # Only some samplers have the seed among their settings.
                config["metadata"]["africa"]["by_language"] = self.plan.by_language | {"seed": self.seed}
        if not self.plan.spec.benchmark.is_built_in:
            config["metadata"]["africa"]["benchmark"] = self.plan.spec.benchmark.as_stored()
        if not self.predict_only:
            # lm-eval's loggers expect every listed metric in every sample.
            config["metric_list"] = [entry for entry in config["metric_list"] if self._reports(entry["metric"])]
        config |= {"num_fewshot": self.protocol["shots"], "doc_to_text": self.plan.template.source}
        return config | (
            {"generation_kwargs": dict(self.builder.run.generation)} if "generation_kwargs" in config else {}
        )
