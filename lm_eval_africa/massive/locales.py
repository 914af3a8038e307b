"""The locales and their groups."""

from dataclasses import dataclass

from lm_eval_africa.documents import SAMPLE


@dataclass(frozen=True)
class Locale:
    code: str
    name: str
    # Of the parsed test rows: what tells the benchmark from other data in its layout.
    test_digest: str
    african: bool = False
    by_character: bool = False
    in_paper: bool = True


LOCALES = {
    locale.code: locale
    for locale in [
        Locale("af-ZA", "Afrikaans", "4724a11db25b", african=True),
        Locale("am-ET", "Amharic", "4fecb83c69c6", african=True),
        Locale("ar-SA", "Arabic", "6a5a7db34471"),
        Locale("az-AZ", "Azerbaijani", "01ddb50bda19"),
        Locale("bn-BD", "Bengali", "9d993103a7a4"),
        Locale("ca-ES", "Catalan", "aab1834b8649", in_paper=False),
        Locale("cy-GB", "Welsh", "75e2040b3612"),
        Locale("da-DK", "Danish", "41503f8e5b36"),
        Locale("de-DE", "German", "917b15d5017e"),
        Locale("el-GR", "Greek", "25c49643d621"),
        Locale("en-US", "English", "29fe06fc0e6a"),
        Locale("es-ES", "Spanish", "a662bdb3e565"),
        Locale("fa-IR", "Persian", "2977fab60b23"),
        Locale("fi-FI", "Finnish", "7ac7799e6a81"),
        Locale("fr-FR", "French", "2144faa12eee"),
        Locale("he-IL", "Hebrew", "83c296a526b4"),
        Locale("hi-IN", "Hindi", "0605fa567b1a"),
        Locale("hu-HU", "Hungarian", "54544e771f4f"),
        Locale("hy-AM", "Armenian", "ad141edcdc7d"),
        Locale("id-ID", "Indonesian", "4d6f638e4672"),
        Locale("is-IS", "Icelandic", "5c7534f3f5ff"),
        Locale("it-IT", "Italian", "35769b9a860f"),
        Locale("ja-JP", "Japanese", "570078092bdf", by_character=True),
        Locale("jv-ID", "Javanese", "dddd72ca72fb"),
        Locale("ka-GE", "Georgian", "a899a492263c"),
        Locale("km-KH", "Khmer", "dbb96a40e7b1"),
        Locale("kn-IN", "Kannada", "a4398831cd80"),
        Locale("ko-KR", "Korean", "d90208485e9c"),
        Locale("lv-LV", "Latvian", "359548394f9c"),
        Locale("ml-IN", "Malayalam", "76bc13949f66"),
        Locale("mn-MN", "Mongolian", "130df6a22bf3"),
        Locale("ms-MY", "Malay", "4cf8d9e204dc"),
        Locale("my-MM", "Burmese", "4606a4ef352a"),
        Locale("nb-NO", "Norwegian", "3ccad5eab37e"),
        Locale("nl-NL", "Dutch", "047d9346004b"),
        Locale("pl-PL", "Polish", "08b6d7a450bb"),
        Locale("pt-PT", "Portuguese", "06c2e482ee5a"),
        Locale("ro-RO", "Romanian", "c2081999a033"),
        Locale("ru-RU", "Russian", "c26bcbc93901"),
        Locale("sl-SL", "Slovenian", "4e3cd6db2faa"),
        Locale("sq-AL", "Albanian", "039ebb560ae6"),
        Locale("sv-SE", "Swedish", "d1e1b0f04b24"),
        Locale("sw-KE", "Swahili", "fda6c8aa93c9", african=True),
        Locale("ta-IN", "Tamil", "9e323ce58425"),
        Locale("te-IN", "Telugu", "6d1de872b1f0"),
        Locale("th-TH", "Thai", "93d845d9896f"),
        Locale("tl-PH", "Tagalog", "e8ee3b8c8e8c"),
        Locale("tr-TR", "Turkish", "d77cafb80ce7"),
        Locale("ur-PK", "Urdu", "bb2e36cd288d"),
        Locale("vi-VN", "Vietnamese", "091d83e37445"),
        Locale("zh-CN", "Simplified Chinese", "6de3e951f785", by_character=True),
        Locale("zh-TW", "Traditional Chinese", "0e49abab0998", by_character=True),
    ]
}
WITH_SAMPLE = LOCALES | {SAMPLE: Locale(SAMPLE, "English", "")}

# Each group holds the one before it.
GROUPS = {
    "africa": [code for code, locale in LOCALES.items() if locale.african],
    "transfer": [code for code, locale in LOCALES.items() if locale.in_paper and code != "en-US"],
    "paper": [code for code, locale in LOCALES.items() if locale.in_paper],
    "all": list(LOCALES),
}
