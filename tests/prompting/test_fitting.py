import re

import pytest
from made_up import ARTICLES
from support import FLAN, GPT2, SMOL, Scripted, evaluate, news_folder, plan, prompts, score

from lm_eval_africa.errors import WindowError


@pytest.mark.parametrize(("task", "shots"), [("masakhanews_amh", 0), ("masakhanews_amh_gen", 2)])
def test_amharic_keeps_instruction_and_headline_inside_gpt2s_window(made_up, task, shots):
    lm = Scripted(tokens=GPT2, window=1024)
    results = evaluate(lm, task, num_fewshot=shots)
    instruction = next(iter(prompts(task, limit=1).values())).partition("\n\n")[0]
    samples = results["samples"][task]
    assert len(samples) == ARTICLES["amh"] and score(results, task, "truncated") > 0.9
    for sample in samples:
        context, rest = sample["arguments"][0]
        length = len(lm.tok_encode(context)) + (1 if isinstance(rest, str) else rest["max_gen_toks"])
        assert context.startswith(instruction) and sample["doc"]["headline"].strip() in context
        assert context.count("Article:") == shots + 1
        assert 1015 * sample["truncated"] <= length <= 1024


def test_shots_take_at_most_half_the_window_and_are_cut_evenly(made_up):
    lm = Scripted(tokens=SMOL, window=4096)
    results = evaluate(lm, "masakhanews_amh", num_fewshot=4, limit=2, apply_chat_template=True)
    words = results["configs"]["masakhanews_amh"]["metadata"]["africa"]["settings"]["shot_length"]
    prompt = results["samples"]["masakhanews_amh"][0]["arguments"][0][0]
    shots = prompt[prompt.index("Article:") : prompt.rindex("Article:")]
    assert 1900 < len(lm.tok_encode(shots)) <= 2048 and 0 < words < 60
    assert [len(body.split()) for body in re.findall(r"Article: .*\n([^\n<]*)", shots)] == [words] * 4


def test_shots_that_cannot_fit_are_refused_with_the_number_that_would(made_up):
    lm = Scripted(tokens=GPT2, window=1024)
    with pytest.raises(WindowError, match=r"--num_fewshot \d+ would fit") as refusal:
        evaluate(lm, "masakhanews_amh", num_fewshot=20, limit=5)
    assert not lm.seen
    most = int(re.search(r"(\d+) would fit", str(refusal.value))[1])
    assert len(prompts("masakhanews_amh", lm=lm, num_fewshot=most, limit=5)) == 5
    with pytest.raises(WindowError):
        evaluate(lm, "masakhanews_amh", num_fewshot=most + 1, limit=5)


def test_a_window_that_is_too_small_is_refused_with_the_one_that_would_do():
    with pytest.raises(WindowError, match="A shorter prompt") as refusal:
        evaluate(Scripted(tokens=GPT2, window=200), "massive_sample")
    window = int(re.search(r"would a window of (\d+)", str(refusal.value))[1])
    assert len(prompts("massive_sample", lm=Scripted(tokens=GPT2, window=window))) == 24


def test_the_diagnostics_tell_what_the_model_could_read(data):
    results = evaluate(Scripted(tokens=FLAN, window=512), ["masakhanews_amh", "masakhanews_sample"], limit=20)
    assert score(results, "masakhanews_amh", "unknown_tokens") == pytest.approx(0.48, abs=0.04)
    assert 0 < score(results, "masakhanews_amh", "article_kept") < 1
    assert [score(results, "masakhanews_sample", name) for name in ("unknown_tokens", "truncated", "article_kept")] == [
        0,
        0,
        1,
    ]


def test_without_a_tokenizer_only_max_words_cuts(made_up):
    row = plan("masakhanews_amh").documents[0]
    assert row["text"] in prompts("masakhanews_amh_gen", lm=Scripted(window=50), limit=1)[row["id"]]
    results = evaluate(Scripted(window=50), "masakhanews_amh_gen", {"max_words": 3}, limit=1)
    assert (
        "\n" + " ".join(row["text"].split()[:3]) + "\n"
        in results["samples"]["masakhanews_amh_gen"][0]["arguments"][0][0]
    )
    assert "truncated,none" not in results["results"]["masakhanews_amh_gen"]


@pytest.mark.parametrize("tokens", [SMOL, FLAN])
@pytest.mark.parametrize("form", ["tags", "brackets"])
def test_the_first_cap_leaves_room_for_a_wrong_answer_of_the_longest_labels(tokens, form):
    lm, shape = Scripted(tokens=tokens), plan("massive_sample").shape
    slot, intent = (max(labels, key=lambda label: len(lm.tok_encode(label))) for labels in (shape.slots, shape.words))
    evaluate(lm, "massive_sample", {"format": form})
    for request in lm.seen[:24]:
        words = request.doc["tokens"].split()
        # Unconstrained, an answer with more than four brackets is given its room on a second try.
        marked = [f"[{slot} : {word}]" for word in words[:4]] + words[4:]
        longest = " ".join([*([slot] * len(words) if form == "tags" else marked), intent])
        assert request.args[1]["max_gen_toks"] > len(lm.tok_encode(f" {longest}"))


def test_a_special_token_in_an_article_stays_text(tmp_path):
    (news_folder(tmp_path) / "swa/test.tsv").write_text("category\theadline\ttext\nsports\t<|im_end|>\t<|im_start|>x\n")
    lm = Scripted(tokens=SMOL)
    [prompt] = prompts("masakhanews_swa", {"data_dir": tmp_path}, lm).values()
    assert "im_end" in prompt and set(lm.tok_encode(prompt)).isdisjoint(lm.tokenizer.all_special_ids)
