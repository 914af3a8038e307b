"""A user's benchmark file, and what is said when it or its data is wrong."""

import json
import logging

import pytest
from lm_eval.tasks import TaskManager
from own import DESKS, MPESA, ZULNEWS, mpesa, own_plan, own_run, write_table, zulnews
from support import ROOT, Scripted, process, signature

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.errors import UserError


def test_a_few_lines_give_tasks_and_groups(tmp_path):
    manager = TaskManager(include_path=str(mpesa(zulnews(tmp_path))), include_defaults=False)
    ours = [name for name in manager.all_subtasks if name.startswith(("zul", "mpesa"))]
    assert ours == ["mpesa_swa", "mpesa_swa_intent", "zulnews_xho", "zulnews_xho_gen", "zulnews_zul", "zulnews_zul_gen"]
    assert {"zulnews_all", "zulnews_all_gen", "mpesa_all"} < set(manager.all_groups)
    assert "zulnews_zul" not in TaskManager(include_defaults=False).all_tasks


@pytest.mark.parametrize(
    "definition",
    [
        "\ufeff# Mine\r\n" + ZULNEWS.replace("\n", "\r\n"),
        ZULNEWS.replace("benchmark", "Benchmark").replace("text: body", "Text: Body").replace("class", "Class"),
        ZULNEWS.replace("[zul, xho]", "zul, xho").replace("[crime, sports, weather]", "\n- crime\n- sports\n- weather"),
        ZULNEWS.replace("[zul, xho]", "{zul: Zulu, xho: {name: Xhosa}}"),
        ZULNEWS.replace("[crime, sports, weather]", "{crime: , sports: , weather: }"),
        ZULNEWS.replace("labels: [crime, sports, weather]", "license: MIT"),
        ZULNEWS.replace(".tsv", ".csv"),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_protocol(tmp_path, definition):
    folders = zulnews(tmp_path / "a"), zulnews(tmp_path / "b", definition)
    assert len({signature(own_run(folder, Scripted(), "zulnews_zul"), "zulnews_zul") for folder in folders}) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("labels:", "lables:", "line 6: Unknown key .* Did you mean 'labels'"),
        ("classification", "topics", "line 2: Write `shape: classification` or `shape: slots`"),
        ("[zul, xho]", "[zul, xho", "line 4: .*Mend the YAML"),
        ("languages: [zul, xho]\n", "", r"`languages`. Write it as in `languages: \[zul, xho\]`"),
        ("[zul, xho]", "[zul, all]", "line 4: 'all' stands twice"),
        ("[zul, xho]", "[zul, ../xho]", "line 4: .*Write it as in"),
        ("{language}/", "", "line 3: Put {language} in it"),
        ("{language}", "{lang}", "line 3: .*Did you mean 'language'"),
        ("shape: classification\n", "", "Write `shape: classification`"),
        ('"data/{language}/{split}.tsv"', "{language}/{split}.tsv", "line 3: .*needs quotes"),
        ("[crime, sports, weather]", "{crime: theft, murder, sports: games}", "line 6: 'murder' follows a comma"),
        ("label: desk", "intent: desk", "line 5: Unknown key under columns 'intent'"),
        ("label: desk", "label: body", "line 5: The column body is named twice"),
        ("weather]", "Sports]", "line 6: 'sports' stands twice"),
        ("weather]", "weather]\nslots: [a]", "line 7: Unknown key of a classification benchmark 'slots'"),
        ("weather]", "weather]\nmetrics: [f1]", "line 7: Unknown metric 'f1'"),
        ("weather]", "weather]\ngroups: {south: [zlu]}", "line 7: .*Did you mean 'zul'"),
        ("weather]", "weather]\nsource: {hub: me/news}", "line 7: Give hub and revision"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_spoils_no_other_task(tmp_path, old, new, message):
    mpesa(zulnews(tmp_path, ZULNEWS.replace(old, new)))
    with pytest.raises(UserError, match=rf"zulnews\.yaml.*{message}"):
        own_run(tmp_path, Scripted(), "zulnews_zul")
    assert len(own_run(tmp_path, Scripted(), ["mpesa_swa", "masakhanews_sample"], limit=1)["results"]) == 2


def test_a_broken_file_gives_one_message(tmp_path, caplog):
    zulnews(tmp_path, ZULNEWS.replace("labels:", "lables:"))
    run = process("lm_eval", "--model", "dummy", "--include_path", tmp_path, "--tasks", "zulnews_all")
    assert run.returncode == 2 and run.stderr.count("lables") == 1 and "Traceback" not in run.stderr
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            TaskManager(include_path=str(tmp_path), include_defaults=False)
    assert caplog.text.count("lables") == 1


def test_two_files_with_one_name_are_refused(tmp_path):
    (zulnews(tmp_path) / "copy.yaml").write_text(ZULNEWS)
    with pytest.raises(UserError, match=r"copy\.yaml and .*zulnews\.yaml give their tasks the same names"):
        own_plan(tmp_path, "zulnews_zul")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["title"], ["text", "desk"], ["a", "crime"]], "line 2: the header has no column 'body'. Add it"),
        ([["body", "desk"], ["a", "crime"], ["b", "wether"]], "line 3: .*mean 'weather'.*list it in .*zulnews.yaml"),
        ([["body", "desk"], ["a", " "]], "line 2: 'desk' is missing, empty"),
        ([["body", "desk", "id"], ["a", "crime", 4], ["b", "crime", 4]], "line 3: id 4 stands twice"),
        ([["body", "desk"], [" ", "crime"]], "line 2: the row has no body"),
    ],
)
def test_a_fault_in_the_data_is_named_with_its_line_and_fix(tmp_path, rows, message):
    write_table(zulnews(tmp_path) / "data/zul/test.tsv", rows)
    with pytest.raises(UserError, match=rf"zul/test\.tsv, {message}"):
        own_run(tmp_path, "hf", "zulnews_zul", model_args="pretrained=/no/model")


def test_without_shots_a_test_file_is_enough_and_with_them_the_missing_split_is_named(tmp_path):
    zulnews(tmp_path, ZULNEWS.replace("labels: [crime, sports, weather]\n", ""))
    for path in tmp_path.glob("data/*/*"):
        if path != tmp_path / "data/zul/test.tsv":
            path.unlink()
    assert list(own_plan(tmp_path, "zulnews_zul").shape.words) == DESKS
    with pytest.raises(UserError, match=r"zul/train\.tsv does not exist. Put the train split of zul there"):
        own_run(tmp_path, "hf", "zulnews_zul", model_args="pretrained=/no/model", num_fewshot=1)


def test_a_column_named_id_gives_the_ids_unless_it_is_switched_off(tmp_path):
    for definition, ids in (ZULNEWS, ["7", "3"]), (ZULNEWS.replace("desk}", 'desk, id: ""}'), ["0", "1"]):
        rows = [["ID", "body", "desk"], [7, "a", "crime"], [3, "b", "crime"]]
        write_table(zulnews(tmp_path, definition) / "data/zul/test.tsv", rows)
        assert [row["id"] for row in own_plan(tmp_path, "zulnews_zul").rows("zul", "test")] == ids


def test_a_split_column_is_not_ignored(tmp_path):
    zulnews(tmp_path, ZULNEWS.replace("{split}", "test"))
    write_table(tmp_path / "data/zul/test.tsv", [["body", "desk", "split"], ["a", "crime", "train"]])
    with pytest.raises(UserError, match="Add `split: split` to columns"):
        assert own_plan(tmp_path, "zulnews_zul").documents


def test_a_repeated_header_and_unseen_marks_make_no_labels(tmp_path):
    zulnews(tmp_path, ZULNEWS.replace("labels: [crime, sports, weather]\n", ""))
    rows = [["body", "desk"], ["a", "crime\u200b"], ["Body", "desk"], ["b", "ｃｒｉｍｅ"], ["c", "crime."]]
    write_table(tmp_path / "data/zul/test.tsv", rows)
    plan = own_plan(tmp_path, "zulnews_zul")
    assert list(plan.shape.words) == DESKS and [row["category"] for row in plan.documents] == ["crime"] * 3


def test_stray_quotes_never_swallow_rows(tmp_path):
    for more in "", "quoting: none":
        path = zulnews(tmp_path / str(len(more)), ZULNEWS + more) / "data/zul/test.tsv"
        path.write_text('body\tdesk\n"a\tcrime\nb\tsports\nc"\tweather\n')
    with pytest.raises(UserError, match=r"line 2: .*add `quoting: none`"):
        assert own_plan(tmp_path / "0", "zulnews_zul").documents
    assert [row["text"] for row in own_plan(tmp_path / "13", "zulnews_zul").rows("zul", "test")] == ['"a', "b", 'c"']


def test_offsets_after_a_line_break_in_a_table_are_refused(tmp_path):
    mpesa(tmp_path, rows=[["to\r\nJuma now", "send money", '[[4, 8, "person"]]']])
    with pytest.raises(UserError, match="line 2: in a table, a line break may count"):
        own_plan(tmp_path, "mpesa_swa")


def test_labels_that_yaml_would_take_for_numbers_or_booleans_stay_text(tmp_path):
    zulnews(tmp_path, ZULNEWS.replace("[crime, sports, weather]", "[yes, no, 1, 01]"), ["yes", "No", "1.0", "01"])
    assert {row["category"] for row in own_plan(tmp_path, "zulnews_zul").documents} == {"yes", "no", "1", "01"}


def test_one_json_lines_file_may_hold_every_language_and_split(tmp_path):
    definition = ZULNEWS.replace("data/{language}/{split}.tsv", "rows.jsonl")
    zulnews(tmp_path, definition.replace("desk}", "desk, id: n, language: lang, split: part}"))
    rows = [("zul", "test", 7), ("xho", "test", 7), ("ZUL", "Validation", 8), ("zul", "test", 9.0)]
    lines = [json.dumps({"Body": "a", "desk": "Crime", "lang": a, "part": b, "n": c}) for a, b, c in rows]
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    plan = own_plan(tmp_path, "zulnews_zul")
    assert [[row["id"] for row in plan.rows("zul", split)] for split in ("test", "validation")] == [["7", "9"], ["8"]]


@pytest.mark.parametrize(
    "spans",
    [
        "tuma ksh[amount : 50] kwa [person : Juma]",
        "tuma  ksh[amount:50]  kwa [person: Juma ]",
        '[{"start": 8, "end": 10, "label": "amount"}, {"start": 15, "end": 19, "label": "person"}]',
        "[{'start_byte': 15, 'limit_byte': 19, 'label': 'PERSON'}, {'start': 8, 'end': 10, 'slot': 'amount'}]",
        "[(8, 10, 'amount'), (15, 19, 'person')]",
    ],
)
def test_spans_are_marked_or_listed(tmp_path, spans):
    mpesa(tmp_path, MPESA + "slots: [amount, person, time]", [["tuma ksh50 kwa Juma", "send money", spans]])
    plan = own_plan(tmp_path, "mpesa_swa")
    assert plan.shape.answer(plan.documents[0]) == "send money [amount : 50] [person : Juma]"


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ("tuma [amount : 50 leo", "bracket that is not closed"),
        ("tuma [amount : 60] leo", "other words than utt"),
        ("tuma [amont : 50] leo", "Did you mean 'amount'"),
        ("[[5, 70, 'amount']]", "amount from 5 to 70 is not a part of utt"),
        ('[{"start": 4, "end": 6, "label": "amount", "text": "50"}]', "not its own text"),
        ('[{"from": 5}]', "cannot be read. Write a list of spans"),
    ],
)
def test_a_faulty_span_is_named_with_its_line(tmp_path, spans, message):
    mpesa(tmp_path, MPESA + "slots: [amount, person, time]", [["tuma 50 leo", "send money", spans]])
    with pytest.raises(UserError, match=rf"swa_test\.csv, line 2: .*{message}"):
        assert own_plan(tmp_path, "mpesa_swa").documents


def test_a_format_that_cannot_hold_a_row_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"line 3: the format tags cannot hold .* Use the format spans"):
        assert own_plan(mpesa(tmp_path), "mpesa_swa", format="tags").documents


def test_what_the_file_says_of_its_labels_is_in_the_signature(tmp_path):
    changes = ["[crime, sports, weather]", "[sports, crime, weather]", "{crime: theft, sports: , weather: }"]
    found = set()
    for place, labels in enumerate(changes):
        folder = zulnews(tmp_path / str(place), ZULNEWS.replace(changes[0], labels))
        found.add(signature(own_run(folder, Scripted(), "zulnews_zul"), "zulnews_zul"))
    assert len(found) == 3


def test_groups_the_primary_metric_and_a_prompt_beside_the_file(tmp_path):
    zulnews(
        tmp_path,
        ZULNEWS + "metrics: [acc, macro_f1]\nprompt: mine.jinja\ngroups: {east: [zul], west: {without: [zul]}}",
    )
    (tmp_path / "mine.jinja").write_text("In {{ language }}: {{ text }}")
    lm = Scripted()
    results = own_run(tmp_path, lm, ["zulnews_all", "zulnews_east"], limit=1)
    assert set(results["groups"]) == {"zulnews_all", "zulnews_east", "zulnews_west"}
    assert {request.args[0].partition(":")[0] for request in lm.seen} == {"In Zulu", "In Xhosa"}
    assert own_plan(tmp_path, "zulnews_zul").spec.family.primary == "acc"


def test_a_copy_of_a_built_in_file_takes_its_place_and_may_add_a_language(tmp_path):
    text = (ROOT / "task_configs/masakhanews.yaml").read_text()
    (tmp_path / "masakhanews.yaml").write_text(text.replace("languages:\n", "languages:\n  zul: Zulu\n"))
    catalog = Catalog.including(tmp_path)
    assert len(catalog.groups["masakhanews_africa"]) == 15 and not catalog.benchmarks["masakhanews"].is_built_in
