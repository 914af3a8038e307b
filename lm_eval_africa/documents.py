"""What the documents of all benchmarks share: their form, order and hash."""

import hashlib
import json
import re
import string
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

Document = dict[str, str]

# The language code of the model-written rows inside the package.
SAMPLE = "sample"

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}‘’“”«»…–—¿¡،؛؟።፣፤፥፦፧፡]+")


def digest(value: object) -> str:
    """A short, stable hash of plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def comparable(text: str) -> str:
    """Without spaces, letter case or a choice of Unicode form."""
    return "".join(unicodedata.normalize("NFC", text).split()).casefold()


def wording(text: str) -> str:
    """Without punctuation too, unless there is nothing else."""
    return _PUNCTUATION.sub("", comparable(text)) or comparable(text)


@lru_cache(maxsize=4096)
def label_key(written: str) -> str:
    """Equal for the ways in which one label gets into a file: wide letters, unseen marks and a full stop too."""
    seen = [letter for letter in unicodedata.normalize("NFKC", written) if unicodedata.category(letter) != "Cf"]
    return comparable("".join(seen)).removesuffix(".")


def language_key(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def first_words(text: str, count: int | None) -> str:
    if count is None or count >= len(text):
        return text
    # What stays unsplit is the rest of the text.
    rest = text.split(maxsplit=count)[count:]
    return text[: len(text) - len("".join(rest))].rstrip()


def id_order(identifier: str) -> tuple[int, str]:
    """Sorts numeric ids by value, and takes any other."""
    return len(identifier), identifier


def rows_digest(documents: Iterable[Document], columns: tuple[str, ...]) -> str:
    ordered = sorted(documents, key=lambda document: id_order(document["id"]))
    return digest([[document[column] for column in ("id", *columns)] for document in ordered])


def interleave(documents: Iterable[Document], label: str) -> list[Document]:
    """Order documents so that every prefix has about the whole set's label shares.

    The order follows from ids and labels alone, so parallel corpora get the same one.
    """
    by_label = defaultdict(list)
    for document in documents:
        by_label[document[label]].append(document)
    placed = []
    for name, rows in by_label.items():
        rows.sort(key=lambda row: (zlib.crc32(row["id"].encode()), row["id"]))
        placed += [((rank + 0.5) / len(rows), name, row) for rank, row in enumerate(rows)]
    return [row for _, _, row in sorted(placed, key=lambda entry: entry[:2])]
