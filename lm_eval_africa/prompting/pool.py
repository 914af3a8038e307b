"""The rows that shots are drawn from, and what keeps a row from being shown with a document."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

from lm_eval_africa.catalog.benchmark import Language
from lm_eval_africa.documents import Document
from lm_eval_africa.errors import MissingSplitError, UserError
from lm_eval_africa.shapes.shape import Shape

# Gives the rows of a language and split.
Rows = Callable[[str, str], list[Document]]


class Pool:
    """A row repeats a document if they share a text. Where one is translated, its translation's text counts too."""

    def __init__(self, shape: Shape, language: Language, rows: Rows, documents: Sequence[Document]) -> None:
        self._shape, self.documents = shape, documents
        self.split = language.learning_split
        barred, benchmark = set(language.not_shots), shape.benchmark
        of_the_split = rows(language.code, self.split)
        strange = barred - {row["id"] for row in of_the_split}
        if strange and not benchmark.is_built_in:
            raise UserError(
                f"{benchmark.path}: not_shots has {min(strange)}, which is no id in {language.code}. Correct it."
            )
        self.rows = [row for row in of_the_split if row[shape.gold_key] in shape.words and row["id"] not in barred]
        is_translated = benchmark.parallel and language.code != shape.spec.language
        # Then the documents themselves are among the rows.
        self.is_scored = self.split == shape.options.split and (is_translated or language.code == shape.spec.language)
        self._row_translations = _by_id(rows, shape.spec.language, self.split) if is_translated else {}
        self._document_translations = _by_id(rows, language.code, shape.options.split) if is_translated else {}
        self._texts_by_id: dict[str, set[str]] = {}

    def texts_of_row(self, row: Document) -> set[str]:
        if row["id"] not in self._texts_by_id:
            self._texts_by_id[row["id"]] = self._texts(row, self._row_translations)
        return self._texts_by_id[row["id"]]

    def texts_of_document(self, document: Document) -> set[str]:
        return self._texts(document, self._document_translations)

    @cached_property
    def texts_of_all_documents(self) -> frozenset[str]:
        return frozenset(text for document in self.documents for text in self.texts_of_document(document))

    def _texts(self, row: Document, translations: dict[str, Document]) -> set[str]:
        texts = self._shape.texts(row)
        return texts | self._shape.texts(translations[row["id"]]) if row["id"] in translations else texts


def _by_id(rows: Rows, language: str, split: str) -> dict[str, Document]:
    """Empty for a split that is not there, as where a language has been translated only for testing."""
    with suppress(MissingSplitError):
        return {row["id"]: row for row in rows(language, split)}
    return {}
