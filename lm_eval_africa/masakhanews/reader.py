"""From a language's file to documents."""

from pathlib import Path

from lm_eval_africa.documents import SAMPLE, Document
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.cache import local_folder
from lm_eval_africa.files.reading import table_records
from lm_eval_africa.masakhanews.download import download
from lm_eval_africa.masakhanews.languages import WITH_SAMPLE, topic_named

COLUMNS = ("category", "headline", "text")
_STEMS = {"train": ["train"], "validation": ["dev", "validation"], "test": ["test"]}


def read(language: str, split: str, data_dir: str | None = None) -> list[Document]:
    """The split's articles, in the file's order."""
    path = _locate(language, split, data_dir)
    topics = WITH_SAMPLE[language].topics
    articles: list[Document] = []
    for line, row in table_records(path, COLUMNS):
        topic = topic_named(row["category"])
        if topic not in topics:
            raise UserError(f"{path}, line {line}: {unknown(f'{language} topic', row['category'], topics)}")
        if not (row["headline"].strip() or row["text"].strip()):
            raise UserError(f"{path}, line {line}: the row has no headline and no text. Fill or remove it.")
        articles.append(
            {
                "id": str(len(articles)),
                "language": language,
                "category": topic,
                "headline": row["headline"],
                "text": row["text"],
            }
        )
    if not articles:
        raise UserError(f"{path} has a header and no rows. The {split} split needs at least one.")
    return articles


def _locate(language: str, split: str, data_dir: str | None) -> Path:
    root = Path(__file__).parent if language == SAMPLE else local_folder("masakhanews", data_dir)
    if root is None:
        return download(language, split)
    names = [stem + suffix for stem in _STEMS[split] for suffix in (".tsv", ".csv")]
    # The folder itself, a clone of masakhane-news, or what `download --to` fills.
    for folder in (root, root / "data", root / "masakhanews"):
        found = sorted(path for path in (folder / language).glob("*") if path.name.lower() in names)
        if len(found) > 1:
            raise UserError(f"{found[0]} and {found[1]} could both be the {split} split. Keep one.")
        if found:
            return found[0]
    raise UserError(f"{root / language / names[0]} does not exist. The data folder must hold <language>/{names[0]}.")
