import json
import unicodedata
from collections import Counter

import pytest
from support import SAMPLED, SMOL, Scripted, evaluate, plan, prompts

from lm_eval_africa.errors import UserError

SAMPLERS = ["balanced", "random", "nearest", "paper"]


def one_set(task, count, seed=1, **options):
    sets = {tuple(shot["id"] for shot in shots): shots for shots in plan(task, **options).shots(count, seed).values()}
    [shots] = sets.values()
    return shots


@pytest.mark.parametrize("count", [3, 5, 12, 100])
def test_balanced_is_one_set_with_even_labels(made_up, count):
    shots = one_set("masakhanews_yor", count)
    counts = Counter(shot["category"] for shot in shots)
    assert len(shots) == count and len(counts) == min(count, 5) and max(counts.values()) - min(counts.values()) <= 1


@pytest.mark.parametrize("sampler", ["balanced", "random"])
@pytest.mark.parametrize("task", ["masakhanews_yor", "massive_sw-KE"])
def test_the_seed_decides_the_set(made_up, task, sampler):
    first, again, other = (one_set(task, 10, seed, sampler=sampler) for seed in (1, 1, 2))
    assert first == again and sum(shot in other for shot in first) <= 4


def test_balanced_spreads_over_scenarios_intents_and_slots(made_up):
    def slots(shots):
        return {tag for shot in shots for tag in shot["tags"].split()} - {"Other"}

    few, many = one_set("massive_sw-KE", 18), one_set("massive_sw-KE", 60)
    assert len({shot["intent"].split("_")[0] for shot in few}) == 18 and len(slots(few)) >= 32
    assert len({shot["intent"] for shot in many}) >= 59 and len(slots(many)) >= 50


def test_paper_gives_the_papers_rows(reference):
    for code, rows in json.loads((reference / "expected/masakhanews_5_per_label.json").read_text()).items():
        sets = plan(f"masakhanews_{code}", sampler="paper").shots(5, 0).values()
        usual, count = Counter(tuple(int(shot["id"]) for shot in shots) for shots in sets).most_common(1)[0]
        assert list(usual) == rows and count >= len(sets) - 5


def test_results_show_the_real_number_of_the_papers_shots(made_up):
    results = evaluate(Scripted(), "masakhanews_yor", {"sampler": "paper"}, num_fewshot=2, limit=1)
    assert results["n-shot"] == {"masakhanews_yor": 10}


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_no_igbo_article_is_its_own_shot(data, sampler):
    served = plan("masakhanews_ibo", sampler=sampler)
    count = {"nearest": 5, "paper": 40}.get(sampler, 300)
    shots = served.shots(count, 1)
    for row in served.documents:
        assert len(shots[row["id"]]) == (count * 6 if sampler == "paper" else count)
        assert not any(shot["headline"] == row["headline"] or shot["text"] == row["text"] for shot in shots[row["id"]])


def test_nearest_finds_like_utterances_but_never_the_same(made_up):
    served = plan("massive_sw-KE", sampler="nearest")
    nearest = [(row, shots[-1]) for row, shots in zip(served.documents, served.shots(2, 0).values(), strict=True)]
    assert not any(row["utt"] == shot["utt"] for row, shot in nearest)
    assert sum(row["intent"] == shot["intent"] for row, shot in nearest) > 0.6 * len(nearest)


def test_shots_of_another_language_keep_to_the_offered_topics(made_up):
    shots = one_set("masakhanews_lin", 20, shot_language="som", sampler="random")
    assert {shot["language"] for shot in shots} == {"som"}
    assert {shot["category"] for shot in shots} <= {"business", "health", "politics", "sports"}


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_a_prompt_does_not_depend_on_the_limit_or_other_tasks(made_up, sampler):
    def run(tasks, limit):
        lm = Scripted(tokens=SMOL, window=900)
        results = evaluate(lm, tasks, {"sampler": sampler}, num_fewshot=2, limit=limit)
        return [row["arguments"] for row in results["samples"]["masakhanews_lin"][:2]]

    assert run(["masakhanews_lin"], 2) == run(["masakhanews_sample", "masakhanews_lin"], 9)


@pytest.mark.parametrize("family", SAMPLED)
@pytest.mark.parametrize(("chat", "multiturn", "turns"), [(False, False, 0), (True, False, 1), (True, True, 4)])
def test_every_family_shows_its_shots(family, chat, multiturn, turns):
    task = SAMPLED[family].task("sample")
    lm = Scripted(tokens=SMOL)
    [prompt] = prompts(
        task, lm=lm, num_fewshot=3, limit=1, apply_chat_template=chat, fewshot_as_multiturn=multiturn
    ).values()
    assert prompt.count("<|im_start|>user") == turns
    served = plan(task)
    for shot in one_set(task, 3, 1234):
        assert served.shape.answer(shot) in prompt.partition(served.shape.parts(shot)[0])[2]


def test_more_shots_than_rows_are_refused():
    with pytest.raises(UserError, match="14 usable rows, not 15"):
        plan("masakhanews_sample").shots(15, 1)


@pytest.mark.parametrize("sampler", ["balanced", "random", "nearest", "paper"])
def test_a_twin_in_another_unicode_form_is_no_shot(tmp_path, sampler):
    (tmp_path / "yor").mkdir()
    header, row = "category\theadline\ttext\n", "sports\tÒfin tuntun\tẸgbẹ́ agbábọ́ọ̀lù\n"
    (tmp_path / "yor/test.tsv").write_text(header + unicodedata.normalize("NFC", row))
    (tmp_path / "yor/train.tsv").write_text(header + "sports\tA goal\tThey won.\n" + unicodedata.normalize("NFD", row))
    for seed in range(4):
        [shot] = plan("masakhanews_yor", data_dir=tmp_path, sampler=sampler).shots(1, seed)["0"]
        assert shot["headline"] == "A goal"
