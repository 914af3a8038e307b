"""The languages and their topics. Every label list in a prompt comes from here."""

from dataclasses import dataclass

from lm_eval_africa.documents import SAMPLE

# The definitions are model-written.
DEFINITIONS = {
    "business": "companies, trade, money and the economy",
    "entertainment": "music, film, television and celebrities",
    "health": "illness, medicine and well-being",
    "politics": "government, elections, parties and diplomacy",
    "religion": "faith, worship and religious leaders",
    "sports": "matches, athletes and competitions",
    "technology": "devices, software, the internet and invention",
}
TOPICS = tuple(DEFINITIONS)
OTHER_SPELLINGS = {"sport": "sports"}


def topic_named(label: str) -> str:
    """A label in the table's spelling, whether or not it is a topic."""
    name = label.strip().lower()
    return OTHER_SPELLINGS.get(name, name)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    # Beside health, politics and sports, which every language has.
    further_topics: str
    # Of the parsed test rows: what tells the benchmark from other data in its layout.
    test_digest: str
    african: bool = True

    @property
    def topics(self) -> tuple[str, ...]:
        return tuple(sorted(["health", "politics", "sports", *self.further_topics.split()]))


_ALL_FOUR = "business entertainment religion technology"
LANGUAGES = {
    language.code: language
    for language in [
        Language("amh", "Amharic", "business", "6e2e81b431b8"),
        Language("eng", "English", "business entertainment technology", "ed561f19a737", african=False),
        Language("fra", "French", "business technology", "925a890b2c6c", african=False),
        Language("hau", "Hausa", _ALL_FOUR, "a61b092f8ab8"),
        Language("ibo", "Igbo", "business entertainment religion", "b0cb25c0817d"),
        Language("lin", "Lingala", "business", "0225fe8d5b78"),
        Language("lug", "Luganda", "business religion", "60741d9d65b7"),
        Language("orm", "Oromo", "entertainment technology", "9ce65a5a2c91"),
        Language("pcm", "Nigerian Pidgin", "business entertainment", "69b1af6a1d50"),
        Language("run", "Rundi", "business entertainment religion", "ca536d0bd3b7"),
        Language("sna", "Shona", "business", "fdf7095dd14e"),
        Language("som", "Somali", _ALL_FOUR, "f1cc1c84887b"),
        Language("swa", "Swahili", _ALL_FOUR, "c9d5bb74a4ce"),
        Language("tir", "Tigrinya", "business entertainment technology", "6821df6748d5"),
        Language("xho", "Xhosa", "business entertainment", "7bb319f01bef"),
        Language("yor", "Yoruba", "entertainment religion", "1b0ae864f850"),
    ]
}
WITH_SAMPLE = LANGUAGES | {SAMPLE: Language(SAMPLE, "English", _ALL_FOUR, "")}

# Each group holds the one before it.
GROUPS = {
    "africa": [code for code, language in LANGUAGES.items() if language.african],
    "all": list(LANGUAGES),
}
