import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_africa.results.exports.yaml_lists import with_items

PATH, NEW = ["index", 0, "results"], {"task": "ours", "value": 2}
WHOLE = {"index": [{"name": "new", "results": [NEW]}]}


def edited(text):
    return with_items(text, PATH, lambda item: item["task"] == "ours", WHOLE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "index:\n- name: new\n  results:\n  - task: ours\n    value: 2\n"),
        ("{}\n", "index:\n- name: new\n  results:\n  - task: ours\n    value: 2\n"),
        ("a: no # why\r\n", "a: no # why\r\nindex:\r\n- name: new\r\n  results:\r\n  - task: ours\r\n    value: 2\r\n"),
        ("index:\nv: 1.10\n", "index: [{name: new, results: [{task: ours, value: 2}]}]\nv: 1.10\n"),
        ("index:\n- results: [] # none\n", "index:\n- results: [{task: ours, value: 2}] # none\n"),
        ("index: [{name: m}]\n", "index: [{results: [{task: ours, value: 2}], name: m}]\n"),
        (
            "index:\n  - name: m\nv: 1.10\n",
            "index:\n  - name: m\n    results:\n    - task: ours\n      value: 2\nv: 1.10\n",
        ),
        (
            "index:\n  - results:\n      - task: ours\n        value: 1\n"
            "      # BLEU\n      - {task: 'x', v: 1.10}\n# end\n",
            "index:\n  - results:\n      # BLEU\n      - {task: 'x', v: 1.10}\n"
            "      - task: ours\n        value: 2\n# end\n",
        ),
    ],
)
def test_only_the_items_change(before, after):
    assert edited(before) == after == edited(after)


TEXTS = st.text("ab -:#'\nñ", max_size=8)
ITEMS = st.lists(st.fixed_dictionaries({"task": st.sampled_from(["ours", "x"]), "note": TEXTS | st.lists(TEXTS)}))


@given(ITEMS, TEXTS, st.sampled_from([None, False, True]), st.sampled_from([None, "|", '"']), st.integers(2, 6))
def test_any_layout_keeps_its_other_items(items, text, flow, style, indent):
    document = {"a": text, "index": [{"results": items, "z": text}], "z": text}
    before = yaml.safe_dump(document, default_flow_style=flow, default_style=style, indent=indent, allow_unicode=True)
    document["index"][0]["results"] = [item for item in items if item["task"] == "x"] + [NEW]
    assert yaml.safe_load(edited(before)) == document
