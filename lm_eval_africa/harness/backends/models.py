"""Systems that are not language models, entering as lm-eval models so that all are scored by one path."""

import math
import sys
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.model import LM

from lm_eval_africa.catalog.tasks import families_of
from lm_eval_africa.documents import Document, digest, rows_digest
from lm_eval_africa.engines.tree import Score
from lm_eval_africa.errors import MissingSplitError, UserError, first_few, unknown
from lm_eval_africa.harness.tasks.task import AfricaTask
from lm_eval_africa.prompting.building import Builder
from lm_eval_africa.prompting.plan import Plan
from lm_eval_africa.prompting.settings import ModelView, RunSettings


class DocumentModel(LM):
    """It is given the document alone, and no prompt."""

    writes = False
    # As for an encoder-decoder, the answer takes no room in the window.
    backend = "encoder"
    # A task's documents are taken all at once.
    batch_size = sys.maxsize

    def __init__(self) -> None:
        super().__init__()
        self.plans: dict[str, Plan] = {}

    @abstractmethod
    def scores(self, plan: Plan, requests: Sequence[Instance]) -> list[dict[str, float]]:
        """For one request of each document, a score for each label that the system knows."""

    def meet(self, tasks: Sequence[AfricaTask], run: Mapping[str, Any]) -> None:
        for task in tasks:
            plan = task.plan
            if not (plan.spec.family.ranks or self.writes):
                ranking = next(family for family in families_of(plan.spec.benchmark) if family.ranks)
                raise UserError(
                    f"This model only ranks labels. Use {ranking.task(plan.spec.language)}, not {plan.spec.name}."
                )
            prompted = {
                "--num_fewshot": task.config.num_fewshot,
                "--apply_chat_template": run["apply_chat_template"],
                "--system_instruction": run["system_instruction"],
                "the option prompt": plan.options.prompt != "default",
                "the option calibrate": plan.options.calibrate,
            }
            if used := [name for name, value in prompted.items() if value]:
                raise UserError(f"This model reads the document alone and takes no prompt. Remove {used[0]}.")
            plan.show_document_alone()
        self.plans = {task.task_name: task.plan for task in tasks}

    def loglikelihood(self, requests: list[Instance]) -> list[Score]:
        by_task: dict[str, dict[int, Instance]] = defaultdict(dict)
        for request in requests:
            by_task[request.task_name].setdefault(request.doc_id, request)
        found = {}
        for name, documents in by_task.items():
            plan = self._plan(name)
            for number, scores in zip(documents, self.scores(plan, list(documents.values())), strict=True):
                found[name, number] = [scores.get(label, -math.inf) for label in plan.shape.words]
        return [(found[request.task_name, request.doc_id][request.idx], False) for request in requests]

    def generate_until(self, requests: list[Instance]) -> list[str]:
        raise UserError(f"This model cannot write text, which {requests[0].task_name} needs.")

    def loglikelihood_rolling(self, requests: list[Instance]) -> list[float]:
        raise UserError(f"This model cannot score text, which {requests[0].task_name} needs.")

    def _plan(self, name: str) -> Plan:
        if name not in self.plans:
            raise UserError(f"This model serves the tasks of lm-eval-africa alone, not {name}.")
        return self.plans[name]


class BaselineModel(DocumentModel):
    def __init__(self, name: str = "naive_bayes", train_language: str | None = None, **others: Any) -> None:
        from lm_eval_africa.engines.baselines import estimator

        super().__init__()
        if extra := others.keys() - {"batch_size", "max_batch_size", "device"}:
            raise UserError(unknown("argument of africa-baseline", min(extra), ["name", "train_language"]))
        estimator(name)
        self._name, self._train_language = name, train_language
        self._trained: dict[str, Any] = {}
        self._train_data: dict[str, str] = {}
        # By task, all that decides what is learnt.
        self.training: dict[str, object] = {}

    def meet(self, tasks: Sequence[AfricaTask], run: Mapping[str, Any]) -> None:
        super().meet(tasks, run)
        for name, plan in self.plans.items():
            codes = plan.spec.benchmark.by_code
            if self._train_language not in (None, *codes):
                raise UserError(unknown("train_language", self._train_language, codes))
            train, dev = self._splits(plan)
            self._train_data[name] = f"{len(train)} rows #{rows_digest(train, plan.shape.hashed_keys)}"
            shown = [plan.options.input, plan.options.max_words]
            self.training[name] = [self._train_data[name], rows_digest(dev, plan.shape.hashed_keys), shown]

    def scores(self, plan: Plan, requests: Sequence[Instance]) -> list[dict[str, float]]:
        from lm_eval_africa.engines.baselines import Baseline

        builder = Builder(plan, RunSettings(), ModelView())
        train, dev = self._splits(plan)
        texts = [[builder.alone(row) for row in rows] for rows in (train, dev)]
        labels = [row[plan.shape.gold_key] for row in train]
        key = digest([texts, labels])
        if key not in self._trained:
            # With train_language, one model serves every task.
            self._trained = {key: Baseline(self._name, texts[0], labels, texts[1])}
        return self._trained[key].scores([request.args[0] for request in requests])

    def get_model_info(self) -> dict[str, Any]:
        return {"train_data": self._train_data}

    def _splits(self, plan: Plan) -> tuple[list[Document], list[Document]]:
        benchmark = plan.spec.benchmark
        language = benchmark.by_code[self._train_language or plan.spec.language]
        is_same_text = benchmark.parallel or language.code == plan.spec.language
        if language.learning_split == plan.options.split and is_same_text:
            raise UserError(
                f"{plan.spec.name}: {language.code} has no train split, so the baseline would learn the rows that it "
                "is scored on. Use the test split, or another train_language."
            )
        train = plan.rows(language.code, language.learning_split)
        if language.lacks:
            return train, []
        try:
            return train, plan.rows(language.code, "validation")
        except MissingSplitError:
            # It only widens the vocabulary. But a benchmark's published baselines have it.
            if benchmark.source:
                raise
            return train, []


class ClassifierModel(DocumentModel):
    def __init__(
        self,
        pretrained: str,
        labels: str | Sequence[str] | None = None,
        max_length: int | None = None,
        device: str | None = None,
        batch_size: int | str = 1,
        max_batch_size: int | None = None,
        **loading: Any,
    ) -> None:
        from lm_eval_africa.engines.classifier import Classifier

        super().__init__()
        rows = (max_batch_size or 16) if str(batch_size).startswith("auto") else int(batch_size)
        self.batch_size = rows
        names = labels.split(";") if isinstance(labels, str) else labels
        self._classifier = Classifier(pretrained, names, device, rows, **loading)
        self.tokenizer = self._classifier.tokenizer
        self.max_length = max_length or self._classifier.window

    def meet(self, tasks: Sequence[AfricaTask], run: Mapping[str, Any]) -> None:
        super().meet(tasks, run)
        for name, plan in self.plans.items():
            if strange := [label for label in self._classifier.labels if not plan.shape.label_named(label)]:
                raise UserError(
                    f"The checkpoint's labels {first_few(strange)} are not those of {name}. "
                    "Name them in class order in --model_args: labels=business;health;politics;sports"
                )

    def scores(self, plan: Plan, requests: Sequence[Instance]) -> list[dict[str, float]]:
        named = {label: plan.shape.label_named(label) or label for label in self._classifier.labels}
        found = self._classifier.scores([request.args[0] for request in requests])
        return [{named[label]: score for label, score in scores.items()} for scores in found]


class ReplayModel(DocumentModel):
    """Answers with stored outputs, by task and id."""

    writes = True

    def __init__(self, outputs: Mapping[str, Mapping[str, str]]) -> None:
        super().__init__()
        self._outputs = outputs

    def generate_until(self, requests: list[Instance]) -> list[str]:
        return [self._outputs[request.task_name][request.doc["id"]] for request in requests]

    def scores(self, plan: Plan, requests: Sequence[Instance]) -> list[dict[str, float]]:
        return [{plan.shape.read_label(output): 0.0} for output in self.generate_until(list(requests))]
