import pytest
from support import SMOL, Scripted, evaluate, news_folder, plan, prompts, score, signature

from lm_eval_africa.errors import UserError

NEWS = "masakhanews_sample"


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        (NEWS, {"max_word": 5}, "Did you mean 'max_words'"),
        (NEWS, {"sampler": "neerest"}, "Did you mean 'nearest'"),
        (NEWS, {"prompt": "defnitions"}, "Did you mean 'definitions'"),
        (NEWS, {"shot_language": "yoruba"}, "Did you mean 'yor'"),
        (NEWS, {"label_words": {"sprts": "x"}}, "Did you mean 'sports'"),
        (NEWS, {"label_words": {"sports": "Health"}}, "two labels"),
        (NEWS, {"max_words": 0}, "max_words cannot be 0"),
        (NEWS, {"calibrate": "perhaps"}, "calibrate cannot be"),
        (NEWS, {"format": "brackets"}, "applies to slot generation"),
        (NEWS, {"constrain": True}, "applies to generation"),
        (NEWS, {"split": "heldout"}, "MasakhaNEWS has no split heldout"),
        ("massive_sample", {"sampler": "paper"}, "MASSIVE has no paper's sets"),
        ("masakhanews_yor", {"data_dir": "/no/folder"}, "does not exist"),
    ],
)
def test_a_wrong_option_stops_the_run_before_the_model_loads(task, options, message):
    with pytest.raises(UserError, match=message):
        evaluate("hf", task, options, model_args="pretrained=/no/model")


def test_an_option_may_apply_to_only_some_of_the_tasks():
    results = evaluate(Scripted(), [NEWS, "massive_sample"], {"format": "brackets", "input": "headline"}, limit=1)
    assert "input:headline" in signature(results, NEWS) and "format:brackets" in signature(results, "massive_sample")


def test_input_chooses_what_is_shown():
    row = plan(NEWS).documents[0]
    for name, expected in ("headline_text", [True, True]), ("headline", [True, False]), ("text", [False, True]):
        prompt = prompts(NEWS, {"input": name}, limit=1)[row["id"]]
        assert [row["headline"] in prompt, row["text"] in prompt] == expected


def test_labels_all_offers_seven_topics(made_up):
    for labels, count in ("language", 4), ("all", 7):
        results = evaluate(Scripted(), "masakhanews_lin", {"labels": labels}, limit=1)
        assert len(results["samples"]["masakhanews_lin"][0]["arguments"]) == count


def test_label_words_are_offered_ranked_and_read():
    words = {"sports": "games", "health": "games of life"}

    def word(request):
        return words.get(request.doc["category"], request.doc["category"])

    lm = Scripted(word, lambda request: float(request.args[1].lower() == f" {word(request)}."))
    results = evaluate(lm, [NEWS, f"{NEWS}_gen"], {"label_words": words})
    assert score(results, NEWS, "acc") == score(results, f"{NEWS}_gen", "acc") == 1
    assert "sports" not in lm.seen[0].args[0].partition("Article")[0].lower()


def test_calibrate_takes_off_a_bias_that_does_not_come_from_the_document():
    def rank(request):
        context, label = request.args[0], request.args[1].strip().lower()
        return 5.0 * (label == "health") + (label == request.doc["category"] and "N/A" not in context)

    found = [evaluate(Scripted(rank=rank), NEWS, {"calibrate": on}, num_fewshot=2) for on in (False, True)]
    assert [score(results, NEWS, "acc") for results in found] == [1 / 7, 1]


def test_each_setting_that_can_move_a_score_changes_the_signature(made_up, tmp_path):
    def signed(task, options=None, lm=None, **arguments):
        arguments = {"num_fewshot": 2, "limit": 2, "apply_chat_template": True} | arguments
        return signature(evaluate(lm or Scripted(tokens=SMOL), task, options, **arguments), task)

    news = "masakhanews_swa_gen"
    base = {"data_dir": news_folder(tmp_path / "a")}
    for name, split in ("b", "test"), ("c", "train"):
        path = news_folder(tmp_path / name) / f"swa/{split}.tsv"
        path.write_text(path.read_text().replace(".\n", "!\n"))
    options = [
        {"data_dir": tmp_path / "b"},
        {"data_dir": tmp_path / "c"},
        {"split": "validation"},
        {"prompt": "question"},
    ]
    options += [{"sampler": "random"}, {"input": "text"}, {"max_words": 9}, {"shot_words": 9}, {"labels": "all"}]
    options += [{"label_words": {"sports": "games"}}, {}]
    arguments = [
        {"num_fewshot": 3},
        {"fewshot_random_seed": 1},
        {"limit": 3},
        {"limit": None, "samples": {news: [2, 3]}},
    ]
    arguments += [{"system_instruction": "Hi"}, {"apply_chat_template": False}, {"fewshot_as_multiturn": False}]
    arguments += [{"gen_kwargs": {"num_beams": 2}}, {"gen_kwargs": {"max_gen_toks": 9}}]
    arguments += [{"lm": Scripted(tokens=SMOL, window=999)}, {"lm": Scripted(tokens=SMOL, template="{{ messages }}")}]
    found = [signed(news, base | change) for change in options] + [signed(news, base, **change) for change in arguments]
    for source in "{{ text }}", "{{ text }}?":
        (tmp_path / "t.jinja").write_text(source)
        found.append(signed(news, base | {"prompt": tmp_path / "t.jinja"}))
    found += [signed("masakhanews_lin", change) for change in ({}, {"calibrate": True}, {"shot_language": "lug"})]
    found += [signed("massive_sample", change) for change in ({}, {"format": "brackets"}, {"gold": "official"})]
    assert len(set(found)) == len(found) and not any("\n" in line for line in found)
    assert signed(news, {"data_dir": news_folder(tmp_path / "d"), "fast": False}) == signed(news, base)
