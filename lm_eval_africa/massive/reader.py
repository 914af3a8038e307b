"""From a locale's file to documents."""

from pathlib import Path

from lm_eval_africa.documents import SAMPLE, Document
from lm_eval_africa.errors import UserError, unknown
from lm_eval_africa.files.cache import local_folder
from lm_eval_africa.files.reading import Record, id_field, json_records, text_field
from lm_eval_africa.massive.download import download, unpack
from lm_eval_africa.massive.labels import INTENTS, KNOWN_INTENTS, KNOWN_TAGS, SLOTS
from lm_eval_africa.massive.locales import WITH_SAMPLE
from lm_eval_africa.massive.tokens import split as split_tokens
from lm_eval_africa.massive.tokens import tagged

COLUMNS = ("utt", "annot_utt", "intent")
_SPLITS = {
    "train": "train",
    "dev": "validation",
    "validation": "validation",
    "test": "test",
    "mmnlu-22": "heldout",
}


def read(locale: str, split: str, data_dir: str | None = None, official: bool = False) -> list[Document]:
    """The split's utterances, in the file's order. `tokens` and `tags` are joined by spaces."""
    path = _locate(locale, data_dir)
    utterances: dict[str, Document] = {}
    for record in json_records(path):
        partition = text_field(path, record, "partition").strip().lower()
        if partition not in _SPLITS:
            raise UserError(f"{path}, line {record[0]}: {unknown('partition', partition, _SPLITS)}")
        if _SPLITS[partition] == split:
            utterance = _utterance(path, record, locale, split != "heldout", official)
            if utterances.setdefault(utterance["id"], utterance) is not utterance:
                raise UserError(f"{path}, line {record[0]}: id {utterance['id']} stands twice. Keep one row.")
    if not utterances:
        partition = next(name for name in _SPLITS if _SPLITS[name] == split)
        raise UserError(f"{path} has no rows in the partition '{partition}'. Point data_dir at files that do.")
    return list(utterances.values())


def _utterance(path: Path, record: Record, locale: str, labelled: bool, official: bool) -> Document:
    line, fields = record
    text = text_field(path, record, "utt")
    by_character = WITH_SAMPLE[locale].by_character
    tokens, tags = split_tokens(text, by_character), list[str]()
    annotated = intent = fault = ""
    if labelled:
        annotated = text_field(path, record, "annot_utt")
        intent = text_field(path, record, "intent").strip().lower()
        written = tokens
        tokens, tags = tagged(annotated, by_character, official)
        if intent not in KNOWN_INTENTS:
            fault = unknown("intent", intent, INTENTS)
        elif not KNOWN_TAGS.issuperset(tags):
            fault = unknown("slot", min(set(tags) - KNOWN_TAGS), SLOTS)
        elif "".join(tokens) != "".join(written) if by_character else tokens != written:
            cause = "has a bracket that is not closed" if "[" in "".join(tokens) else "has other words than utt"
            fault = f"annot_utt {cause}. Write it as utt with each slot marked [slot : words]."
    if not tokens:
        fault = "utt is empty. Fill or remove the row."
    if locale != SAMPLE and str(fields.get("locale", locale)).replace("_", "-").lower() != locale.lower():
        fault = f"the row's locale is {fields['locale']}, not {locale}. Move it to its own file."
    if fault:
        raise UserError(f"{path}, line {line}: {fault}")
    return {
        "id": id_field(path, record),
        "locale": locale,
        "utt": text,
        "annot_utt": annotated,
        "intent": intent,
        "tokens": " ".join(tokens),
        "tags": " ".join(tags),
    }


def _locate(locale: str, data_dir: str | None) -> Path:
    name = f"{locale}.jsonl"
    root = Path(__file__).parent if locale == SAMPLE else local_folder("massive", data_dir) or download()
    folders = [unpack(root)] if root.is_file() else [root, root / "data", root / "massive", *root.glob("*/data")]
    found = [folder / name for folder in folders if (folder / name).is_file()]
    if not found:
        archives = [path for folder in folders for path in folder.glob("amazon-massive-*.tar.gz")]
        found = [folder / name for folder in map(unpack, archives) if (folder / name).is_file()]
    if len(found) > 1:
        raise UserError(f"{found[0]} and {found[1]} could both be {locale}. Point data_dir at one of them.")
    if not found:
        raise UserError(f"{root} holds no {name}. Point data_dir at the MASSIVE archive or its unpacked folder.")
    return found[0]
