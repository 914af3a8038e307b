import hashlib
import json
from dataclasses import replace

import pytest
from support import CATALOG, plan, read_rows

from lm_eval_africa.catalog.options import options_for
from lm_eval_africa.errors import UserError
from lm_eval_africa.shapes.slots.tokens import tagged

MASSIVE = CATALOG.benchmarks["massive"]
INTENTS, SLOTS = ([label.name for label in labels] for labels in (MASSIVE.labels, MASSIVE.slots))
HARD_LOCALES = ["ja-JP", "zh-CN", "zh-TW", *MASSIVE.members["africa"]]
ROW = {"id": "7", "partition": "test", "intent": "alarm_set", "utt": "up at six", "annot_utt": "up at [time : six]"}
OTHER_ID = {"id": "8"}


def stored(folder, text):
    (folder / "en-US.jsonl").write_bytes(text.encode())
    return str(folder)


@pytest.mark.parametrize("locale", MASSIVE.codes)
def test_gold_matches_the_reference_and_its_answers_score_one(reference, locale):
    expected = json.loads((reference / "expected/massive_gold.json").read_text())[locale]
    for gold in "annotated", "official":
        served = plan(f"massive_{locale}", gold=gold, format="brackets")
        rows = sorted(served.documents, key=lambda row: int(row["id"]))
        text = "".join(f"{row['id']}\t{row['tokens']}\t{row['tags']}\n" for row in rows)
        assert hashlib.sha256(text.encode()).hexdigest() == expected[gold]
        assert served.is_benchmark
        if gold == "official" and not expected["rows_that_differ"]:
            continue
        for form in "spans", "brackets", "tags":
            shape = replace(served.shape, options=options_for(served.spec, {"gold": gold, "format": form}))
            # All rows, where tokens are characters or the language is African.
            for row in rows if locale in HARD_LOCALES else rows[::10]:
                values = shape.values(row, shape.read(row, shape.answer(row)))
                assert (values["exact_match"], values["invalid"]) == (1, 0), row


def test_the_tables_hold_the_datas_labels(data):
    rows = read_rows("massive_en-US", "train")
    assert {row["intent"] for row in rows} == set(INTENTS) and len(INTENTS) == 60
    assert {tag for row in rows for tag in row["tags"].split()} == {"Other", *SLOTS} and len(SLOTS) == 55


def test_an_ascii_slot_runs_on_only_in_the_official_reading():
    annotated = "[app_name : zoom] を開く [date : 今日] ね"
    assert tagged(annotated, True) == (["zoom", *"を開く今日ね"], ["app_name", *["Other"] * 3, "date", "date", "Other"])
    assert tagged(annotated, True, official=True)[1] == [*["app_name"] * 4, "date", "date", "Other"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps(ROW),
        f"\r\n{json.dumps(ROW)}\r\n\r\n",
        json.dumps(ROW | {"id": 7, "notes": None}),
        json.dumps(ROW | {"id": 7.0, "partition": "Test", "intent": "Alarm_Set"}),
        json.dumps({name.upper(): value for name, value in ROW.items()}),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_row(tmp_path, text):
    [row] = read_rows("massive_en-US", "test", stored(tmp_path, text))
    assert (row["id"], row["intent"], row["tags"]) == ("7", "alarm_set", "Other Other time")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"intent": "alarm_sett"}, "Did you mean 'alarm_set'"),
        ({"annot_utt": "up at [tim : six]"}, "Did you mean 'time'"),
        ({"annot_utt": "up at [time : six"}, "bracket that is not closed"),
        ({"annot_utt": "up at [time : ten]"}, "other words than utt"),
        ({"partition": "tset"}, "Unknown partition"),
        ({"utt": None}, "'utt' is missing"),
        ({"locale": "sw-KE"}, "locale is sw-KE"),
        ({"id": 7}, "id 7 stands twice"),
    ],
)
def test_a_broken_row_is_named(tmp_path, change, message):
    with pytest.raises(UserError, match=rf"en-US\.jsonl, line 2: .*{message}"):
        read_rows(
            "massive_en-US", "test", stored(tmp_path, f"{json.dumps(ROW)}\n{json.dumps(ROW | OTHER_ID | change)}")
        )


def test_a_cut_line_and_an_empty_split_are_named(tmp_path):
    with pytest.raises(UserError, match=r"line 1: .*whole JSON object"):
        read_rows("massive_en-US", "test", stored(tmp_path, json.dumps(ROW)[:-4]))
    with pytest.raises(UserError, match="no rows of en-US whose partition is 'dev'"):
        read_rows("massive_en-US", "validation", stored(tmp_path, json.dumps(ROW)))
