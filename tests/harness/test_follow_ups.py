"""Our cap never decides a score."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMOL, Scripted, evaluate, plan, prompts, score, tokenizer

from lm_eval_africa.prompting.caps import MOST_TOKENS
from lm_eval_africa.prompting.replies import repeats_itself

GEN, SLOTS = "masakhanews_sample_gen", "massive_sample"


def ramble(words):
    return " ".join(f"note{number}" for number in range(words))


def capped(reply, window=32768):
    """Writes `reply(row)`, as far as the cap and the stops allow."""

    def write(request):
        text, settings = reply(request.doc), request.args[1]
        text = tokenizer(SMOL).decode(tokenizer(SMOL).encode(text, verbose=False)[: settings["max_gen_toks"]])
        return text.partition(settings["until"][0])[0] if settings["until"] else text

    return Scripted(write, tokens=SMOL, window=window)


def run(lm, task=GEN, chat=True, **arguments):
    results = evaluate(lm, task, apply_chat_template=chat, **{"limit": 4} | arguments)
    right = "acc" if "news" in task else "exact_match"
    return [score(results, task, metric) for metric in (right, "invalid", "cut_off")], results["samples"][task]


@pytest.mark.parametrize("words", [108, 500])
def test_a_reply_that_answers_late_gets_more_room(words):
    scores, samples = run(capped(lambda row: f"It could be health, but {ramble(words)}\nAnswer: {row['category']}"))
    assert scores == [1, 0, 0] and samples[0]["arguments"][0][1]["max_gen_toks"] > words
    assert run(capped(lambda row: f"{ramble(words)}\n{row['tags']} {row['intent']}"), SLOTS)[0] == [1, 0, 0]


@pytest.mark.parametrize(
    "marks",
    [
        "<think> </think>",
        "<|START_THINKING|> <|END_THINKING|>",
        "<|begin_of_thought|> <|end_of_thought|>",
        "◁think▷ ◁/think▷",
    ],
)
def test_reasoning_that_no_template_announced_gets_more_room(marks):
    opening, closing = marks.split()
    lm = capped(lambda row: f"{opening}The topic is health.\n{ramble(900)}{closing}{row['category']}")
    assert run(lm)[0] == [1, 0, 0]


def test_a_heading_is_not_an_answer():
    assert run(capped(lambda row: f"### Health\n{ramble(110)}\nAnswer: {row['category']}"))[0] == [1, 0, 0]


def test_the_command_lines_cap_wins_over_a_groups_under_another_name():
    lm, task = capped(lambda _: "sports"), {"task": GEN, "generation_kwargs": {"max_gen_toks": 50}}
    results = evaluate(lm, [{"group": "mine", "task": [task]}], gen_kwargs="max_tokens=70", limit=1)
    assert lm.seen[0].args[1]["max_gen_toks"] == 70 and "50" not in str(results["configs"][GEN]["generation_kwargs"])


@pytest.mark.parametrize("form", ["{}\n", "**Topic:** {}.", '{{"topic": "{}",'])
def test_a_reply_that_opens_with_its_answer_is_not_asked_again(form):
    lm = capped(lambda row: f"{form.format(row['category'])} Not health, {ramble(500)}")
    assert run(lm)[0] == [1, 0, 1] and len(lm.seen) == 4
    lm = capped(lambda row: f"{row['tags']} {row['intent']}\nOr qa_maths, {ramble(500)}")
    assert run(lm, SLOTS)[0] == [1, 0, 1] and len(lm.seen) == 4


@pytest.mark.parametrize(("task", "loop"), [(GEN, "The article says that health is "), (SLOTS, "Other date ")])
def test_a_reply_that_repeats_itself_is_not_asked_again(task, loop):
    lm = capped(lambda _: loop * 5000)
    assert run(lm, task)[0] == [0, 1, 1] and len(lm.seen) == 4


def test_a_list_that_only_counts_upwards_is_not_asked_again():
    lm = capped(lambda _: "".join(f"{number}. Turn it up to {10 * number}%\n" for number in range(1, 3000)))
    assert run(lm, SLOTS)[0] == [0, 1, 1] and len(lm.seen) == 4


@pytest.mark.parametrize("start", ["wake_up [time : six]\n", "alarm_set " + " ".join(f"[a:{n}]" for n in range(99))])
def test_a_made_up_intent_or_spans_that_run_away_get_no_more_room(start):
    lm = capped(lambda _: f"{start} {ramble(900)}")
    assert run(lm, SLOTS)[0] == [0, 1, 1] and len(lm.seen) == 4


def test_a_reply_that_never_ends_stops_at_the_bound_and_its_mention_is_not_read():
    lm = capped(lambda row: f"Is it about {row['category']}? {ramble(9000)}")
    assert run(lm, limit=1)[0] == [0, 1, 1] and lm.seen[-1].args[1]["max_gen_toks"] == MOST_TOKENS


@pytest.mark.parametrize(
    ("text", "is_read"),
    [
        ("business", True),
        ("The topic is business. It", True),
        ("This article is about **business**.\nIt", True),
        ("Let me see.\nFinal answer: business\nSince", True),
        ("business business business busi", True),
        ("The article mentions business and", False),
        ("Hmm, so the topic is business. But", False),
        ("- business\n- enter", False),
        ("1. business\n2.", False),
        ("Business? No", False),
        ("Business: money and", False),
        ("The topic is business or", False),
    ],
)
def test_what_is_cut_off_is_read_only_if_it_has_given_its_answer(text, is_read):
    lm = capped(lambda _: f"{text} and so on and on")
    scores, _ = run(lm, limit=1, gen_kwargs={"max_gen_toks": len(tokenizer(SMOL).encode(text))})
    assert scores == [is_read, not is_read, 1] and len(lm.seen) == 1


def test_an_intent_in_passing_is_not_read():
    _, [sample] = run(
        capped(lambda row: f"It may be {row['intent']}\n{ramble(99)}"), SLOTS, limit=1, gen_kwargs="max_tokens=40"
    )
    assert sample["intent_acc"] == 0 and sample["invalid"] == 1


def test_where_the_window_is_full_the_article_gives_way_and_the_sample_shows_it(made_up):
    task, lm = "masakhanews_amh_gen", capped(lambda row: f"{ramble(110)}\nAnswer: {row['category']}", window=1024)
    first_prompts = prompts(task, lm=capped(lambda _: "sports", 1024), limit=4, apply_chat_template=True).values()
    scores, samples = run(lm, task)
    last_asked = {request.doc_id: request.args for request in lm.seen}
    assert scores == [1, 0, 0] and [sample["arguments"][0] for sample in samples] == list(last_asked.values())
    for first, sample in zip(first_prompts, samples, strict=False):
        prompt, settings = sample["arguments"][0]
        assert len(lm.tok_encode(prompt)) + settings["max_gen_toks"] < 1024 and sample["truncated"] == 1
        assert len(first) > len(prompt) > len(first) / 2


@pytest.mark.parametrize("start", ["\n\n", "\n\n\n", "<think>health\n\nor not</think>\n\n"])
def test_a_plain_prompts_answer_may_open_with_an_empty_line(start):
    lm = capped(lambda row: f"{start}{row['category']}\n\nArticle: Clinic opens\nTopic: health\n\n{ramble(300)}")
    assert run(lm, chat=False)[0] == [1, 0, 0]


def test_a_cap_in_the_models_arguments_is_kept_and_signed():
    lm = capped(lambda row: f"{ramble(500)}\nAnswer: {row['category']}")
    results = evaluate(lm, GEN, model_args="max_gen_toks=200", limit=2, apply_chat_template=True)
    assert [request.args[1]["max_gen_toks"] for request in lm.seen] == [200, 200]
    assert '"max_gen_toks":200' in results["configs"][GEN]["metadata"]["africa"]["signature"]


@given(st.text(max_size=80), st.text(min_size=1, max_size=60), st.integers(0, 59))
def test_any_loop_is_found_wherever_it_is_cut(start, piece, cut):
    text = start + piece * (500 // len(piece) + 3)
    assert repeats_itself(text[: len(text) - cut])


def test_no_real_article_is_taken_for_a_loop(data):
    texts = [row["text"][:400] for row in plan("masakhanews_eng").documents if len(row["text"]) > 400]
    assert len(texts) > 800 and not any(map(repeats_itself, texts))
