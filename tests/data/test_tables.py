import csv
import io

import pytest
from support import CATALOG, plan, read_rows

from lm_eval_africa.errors import UserError

HEADER = ["category", "headline", "text", "url"]
ROWS = [
    ["sports", "NA", 'He said "go";\nthey went, fast.', "u"],
    ["health", "null", "Ọ̀rọ̀\tìlera", "u"],
    ["politics", "2023", "", "u"],
]


def table(rows=(HEADER, *ROWS), delimiter="\t", **form):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **form).writerows(rows)
    return text.getvalue()


def stored(folder, content, name="yor/test.tsv"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder)


FORMS = {
    "clean": table(),
    "byte-order mark": "\ufeff" + table(),
    "CRLF": table().replace("\n", "\r\n"),
    "commas": table(delimiter=","),
    "semicolons": table(delimiter=";"),
    "all quoted": table(delimiter=",", quoting=csv.QUOTE_ALL),
    "header case": table([[name.upper() for name in HEADER], *ROWS]),
    "column order": table([row[::-1] for row in (HEADER, *ROWS)]),
    "extra columns": table([["", *HEADER, "notes, mine"], *([7, *row, "x"] for row in ROWS)]),
    "no url": table([row[:3] for row in (HEADER, *ROWS)]),
    "empty rows": table([[], HEADER, ROWS[0], [], [""] * 4, *ROWS[1:], []]),
    "title": table([["Yoruba news: category, headline and text"], [], HEADER, *ROWS]),
    "Sport": table().replace("sports", "Sport "),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_rows(tmp_path, form):
    rows = read_rows("masakhanews_yor", "test", stored(tmp_path, FORMS[form]))
    assert [[row[name] for name in ("id", *HEADER[:3])] for row in rows] == [
        [str(number), *row[:3]] for number, row in enumerate(ROWS)
    ]


@pytest.mark.parametrize("name", ["yor/dev.tsv", "yor/validation.tsv", "yor/dev.csv", "data/yor/dev.tsv"])
def test_the_validation_file_is_found_also_in_a_clone(tmp_path, name):
    assert len(read_rows("masakhanews_yor", "validation", stored(tmp_path, table(), name))) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table().replace("health", "helth"), "line 4: Unknown yor category 'helth'. Did you mean 'health'"),
        (table().replace("health", "business"), "line 4: Unknown yor category 'business'"),
        (table() + 'sports\t"open\ttext\tu\nhealth\ta\tb\tu\n', "line 6: a quote is not closed"),
        (table() + "sports\ta\tb\tc\td\n", "line 6: 5 fields"),
        (table() + "sports\ta\tcut sho", "line 6: 3 fields"),
        (table() + "sports\t\t\tu\n", "line 6: the row has no headline"),
        (table([HEADER]), "no rows"),
        ("", "no header"),
        (table([["text", *HEADER]]), "exactly one column 'text'"),
        (table().encode() + "sports\tcafé\tb\tu\n".encode("latin-1"), "line 6: the text is not UTF-8"),
        (table().encode("utf-16"), "line 1: the text is not UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=rf"test\.tsv.*{message}"):
        read_rows("masakhanews_yor", "test", stored(tmp_path, content))


def test_two_files_for_one_split_are_refused(tmp_path):
    stored(tmp_path, table(), "yor/dev.tsv")
    with pytest.raises(UserError, match="Keep one"):
        read_rows("masakhanews_yor", "validation", stored(tmp_path, table(), "yor/validation.tsv"))


def test_the_real_files_are_the_benchmark(data):
    plans = {code: plan(f"masakhanews_{code}") for code in CATALOG.benchmarks["masakhanews"].codes}
    assert sum(len(one.documents) for one in plans.values()) == 6242
    for one in plans.values():
        assert one.is_benchmark
        assert {row["category"] for row in one.documents} == set(one.shape.words)
