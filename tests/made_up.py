"""Seeded nonsense in the files and languages of MasakhaNEWS and MASSIVE, for tests that need more than the samples.

It has what tests lean on in the real rows: uneven labels, languages of unlike size, long articles, several scripts,
words that go with a label, parallel ids, and utterances that stand in both train and test.
"""

import json
from functools import cache
from random import Random

from support import CATALOG, TOPICS, plan

NEWS, MASSIVE = CATALOG.benchmarks["masakhanews"], CATALOG.benchmarks["massive"]
INTENTS, SLOTS = ([label.name for label in labels] for labels in (MASSIVE.labels, MASSIVE.slots))

# The sizes of the test splits: amh has 120 articles, lin 145, lug 150, pcm 160, sna 170 and yor 195.
ARTICLES = {code: 120 + 5 * place for place, code in enumerate(NEWS.codes)}
UTTERANCES = 200

LATIN = [consonant + vowel for consonant in "bdfgklmnprstwyz" for vowel in "aeiou"]
ETHIOPIC = [chr(point) for point in range(0x1200, 0x1248)]
KANA = [chr(point) for point in range(0x3042, 0x3094)]
HAN = [chr(point) for point in range(0x4E00, 0x4E50)]
SYLLABLES = {
    "amh": ETHIOPIC,
    "tir": ETHIOPIC,
    "am-ET": ETHIOPIC,
    "yor": [
        consonant + vowel for consonant in "bgjklrṣwy" for vowel in ("a", "à", "é", "ì", "ẹ", "ẹ\u0301", "ọ\u0300")
    ],
    "ar-SA": [chr(point) for point in range(0x0627, 0x063B)],
    "th-TH": [chr(point) for point in range(0x0E01, 0x0E2F)],
    "ja-JP": KANA + HAN,
    "zh-CN": HAN,
    "zh-TW": HAN,
}


@cache
def word(code, meaning):
    random = Random(f"{code} {meaning}")
    return "".join(random.choices(SYLLABLES.get(code, LATIN), k=random.randint(2, 4)))


def uneven(labels, count, random):
    """Every label, the first three times and the second twice as often as the rest."""
    shares = [*labels, *labels[:2], labels[0]]
    return random.sample([shares[number % len(shares)] for number in range(count)], count)


def news_table(code, split, count):
    random = Random(f"{code} {split}")
    common = [word(code, number) for number in range(300)]
    common += [f"{one}{mark}" for one in common[:10] for mark in ".,?"] + ["2019", "3.5%", "(BBC)", "“OK”", "-"]
    # Many Amharic articles overflow even a window of 8,192 tokens.
    mean_extra_words = 900 if code == "amh" else 150
    lines = ["category\theadline\ttext\n"]
    for topic in uneven(NEWS.by_code[code].labels or TOPICS, count, random):
        topical = [word(code, f"{topic} {number}") for number in range(4)]
        headline = random.sample(topical, 2) + random.sample(common, 4)
        length = 110 + int(random.expovariate(1 / mean_extra_words)) if split == "test" else 110
        text = random.choices(common + topical * 5, k=length)
        lines.append(f"{topic}\t{' '.join(headline)}\t{' '.join(text)}\n")
    return "".join(lines)


def meanings():
    """What all locales share: each row's partition and intent, and the slot and meaning of each word."""
    random = Random("massive")
    rows = []
    for partition, count in ("test", UTTERANCES), ("dev", 60), ("train", 378):
        for intent in uneven(INTENTS, count, random):
            words = [(None, f"{intent} verb"), (None, f"{intent} noun"), (None, random.randrange(50))]
            words += [(slot, f"{slot} {random.randrange(3)}") for slot in random.sample(SLOTS, random.randint(0, 2))]
            rows.append((partition, intent, random.sample(words, len(words))))
    return rows + [("train", intent, words) for _, intent, words in rows[:10]]


def massive_lines(code, rows):
    # Afrikaans has Dutch words for half of the intents, so that a model can transfer.
    borrowed = set(INTENTS[::2]) if code == "af-ZA" else set()
    lines = []
    for number, (partition, intent, words) in enumerate(rows):
        plain, annotated = [], []
        for slot, meaning in words:
            said = word("nl-NL" if intent in borrowed else code, meaning)
            if slot:
                # A slot has two words, and some hold a Latin name in every script.
                said += " zoom" if slot in SLOTS[::5] else f" {word(code, slot)}"
            plain.append(said)
            annotated.append(f"[{slot} : {said}]" if slot else said)
        row = {"id": str(number), "locale": code, "partition": partition, "intent": intent}
        lines.append(json.dumps(row | {"utt": " ".join(plain), "annot_utt": " ".join(annotated)}) + "\n")
    Random(code).shuffle(lines)
    return "".join(lines)


def write_data(folder):
    """As `lm-eval-africa download --to` lays it out."""
    for code in NEWS.codes:
        (folder / NEWS.name / code).mkdir(parents=True)
        for split, count in ("test", ARTICLES[code]), ("dev", 20), ("train", 200):
            (folder / NEWS.name / code / f"{split}.tsv").write_text(news_table(code, split, count), encoding="utf-8")
    (folder / MASSIVE.name).mkdir()
    rows = meanings()
    for code in MASSIVE.codes:
        (folder / MASSIVE.name / f"{code}.jsonl").write_text(massive_lines(code, rows))


def write_benchmarks(folder):
    """Copies of the built-in benchmarks' files, with the hashes of the test rows that lie in the folder."""
    (folder / "benchmarks").mkdir()
    for benchmark in NEWS, MASSIVE:
        text = (benchmark.folder / f"{benchmark.name}.yaml").read_text(encoding="utf-8")
        for language in benchmark.languages:
            served = plan(f"{benchmark.name}_{language.code}", data_dir=folder)
            text = text.replace(language.test_hash, f'"{served.data_digest}"')
        (folder / "benchmarks" / f"{benchmark.name}.yaml").write_text(text, encoding="utf-8")
