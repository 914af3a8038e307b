import pytest
from support import SAMPLED, SMOL, Scripted, news_folder, plan, prompts

from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting.templates import built_in


def written(folder, source):
    (folder / "mine.jinja").write_bytes(source.encode())
    return str(folder / "mine.jinja")


@pytest.mark.parametrize("family", SAMPLED.values(), ids=SAMPLED)
def test_every_family_has_five_different_prompts_and_its_default_lists_the_labels(family):
    task = family.task("sample")
    shown = {
        name: prompts(task, {"prompt": name}, limit=1).popitem()[1] for name in ["default", *built_in(family.benchmark)]
    }
    # Only in ranking does full_stop differ from example.
    assert len(set(shown.values())) == len(shown) - (2 if family.name in ("massive", "massive_t2t") else 1) >= 5
    if family.name == "massive_t2t":
        assert shown["default"] == f"Annotate: {plan(task).documents[0]['tokens']}"
    else:
        slots = plan(task).shape.slots if family.name == "massive" else ()
        assert all(label in shown["default"] for label in [*plan(task).shape.words, *slots])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Classify: {text}", r"line 1: \{text\} shows nothing"),
        ("{{ headline }}\n{text}", r"line 2: \{text\} shows nothing"),
        ("Pick one of {{ labels }}", "never shows the document"),
        ("{% set instruction %}{{ text }}{% endset %}Topic?", "never shows the document"),
        ("{{ text }}\n{{ category }}", "line 2: 'category' is undefined. The variables are: article"),
        ("{{ text }}\n{% if %}", "line 2"),
        ("{{ text.__class__.__mro__ }}", "unsafe"),
        ("{{ text }}{{ labels.pop() }}", "unsafe"),
        ("{{ text }}{% include '/etc/hostname' %}", "no loader"),
    ],
)
def test_a_faulty_template_is_refused(tmp_path, source, message):
    with pytest.raises(UserError, match=rf"mine\.jinja.*{message}"):
        plan("masakhanews_sample", prompt=written(tmp_path, source))


def test_a_template_must_show_the_input_that_was_chosen(tmp_path):
    with pytest.raises(UserError, match="never shows"):
        plan("masakhanews_sample", prompt=written(tmp_path, "{{ text }}"), input="headline")


def test_braces_in_an_article_stay_text(tmp_path):
    (news_folder(tmp_path) / "swa/test.tsv").write_text("category\theadline\ttext\nsports\t{{ 7*7 }}\t{% x %} {text}\n")
    assert "{{ 7*7 }}\n{% x %} {text}" in prompts("masakhanews_swa", {"data_dir": tmp_path})["0"]


def test_a_template_saved_on_windows_is_the_same_template(tmp_path):
    source = "Read:\n{{ article }}\nTopic:\n"
    found = []
    for text in source, "\ufeff" + source.replace("\n", "\r\n"):
        path = written(tmp_path, text)
        found.append(
            (plan("masakhanews_sample", prompt=path).template.name, prompts("masakhanews_sample", {"prompt": path}))
        )
    assert found[0] == found[1]


@pytest.mark.parametrize("chat", [False, True])
def test_a_cue_may_hold_the_documents_own_words(tmp_path, chat):
    (tmp_path / "t.jinja").write_text('{% set cue = headline ~ " is about" %}{% set prefill = true %}{{ text }}')
    arguments = {"lm": Scripted(tokens=SMOL), "num_fewshot": 1, "apply_chat_template": chat}
    found = prompts("masakhanews_sample", {"prompt": tmp_path / "t.jinja"}, **arguments)
    [shot] = plan("masakhanews_sample").shots(1, 1234)["0"]
    for row in plan("masakhanews_sample").documents:
        assert found[row["id"]].endswith(f"{row['headline']} is about")
        assert f"{shot['headline']} is about {shot['category']}" in found[row["id"]]
