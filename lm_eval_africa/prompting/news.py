"""How a MasakhaNEWS article is put to a model."""

from functools import cached_property
from typing import Any

from lm_eval_africa.documents import Document
from lm_eval_africa.masakhanews import reader
from lm_eval_africa.masakhanews.answers import TopicReader
from lm_eval_africa.masakhanews.languages import DEFINITIONS, TOPICS, WITH_SAMPLE
from lm_eval_africa.prompting.formulation import Formulation, comparable


class News(Formulation):
    label_column = "category"
    all_labels = TOPICS
    columns = reader.COLUMNS

    def read(self, language: str, split: str) -> list[Document]:
        return reader.read(language, split, self.options.data_dir)

    @cached_property
    def words(self) -> dict[str, str]:
        topics = TOPICS if self.options.labels == "all" else WITH_SAMPLE[self.spec.language].topics
        chosen = self.options.label_words or {}
        return {topic: chosen.get(topic, topic.capitalize() if self.capitalize else topic) for topic in topics}

    def parts(self, document: Document) -> tuple[str, str]:
        return (
            document["headline"].strip() if self.options.input != "text" else "",
            document["text"].strip() if self.options.input != "headline" else "",
        )

    def variables(self, document: Document, fixed: str, body: str) -> dict[str, Any]:
        return {
            "article": f"{fixed}\n{body}".strip(),
            "headline": fixed,
            "text": body,
            "labels": list(self.words.values()),
            "definitions": {word: DEFINITIONS[topic] for topic, word in self.words.items()},
            "language": WITH_SAMPLE[document["language"]].name,
        }

    def stand_in(self, first: str, rest: str) -> Document:
        return {"id": "", "language": self.spec.language, "headline": first, "text": rest}

    def identity(self, document: Document) -> set[str]:
        return {comparable(document["headline"]), comparable(document["text"])} - {""}

    def answer(self, document: Document) -> str:
        return self.words[document["category"]] + self.end_mark

    def opens_with_answer(self, document: Document, text: str) -> bool:
        return bool(self._reader.opening_answer(text))

    def given_answer(self, document: Document, text: str) -> str:
        return self._reader.given_answer(text)

    @cached_property
    def _reader(self) -> TopicReader:
        return TopicReader(self.words)
