"""Our tasks behave the same however they are named."""

import json

import lm_eval
import pytest
from lm_eval.tasks import TaskManager
from lm_eval.tasks._index import TaskIndex
from support import Scripted, evaluate, noisy

from lm_eval_africa.errors import UserError

NEWS, GEN, SLOTS = "masakhanews_sample", "masakhanews_sample_gen", "massive_sample"
OPTIONS = {"split": "validation", "input": "headline"}


@pytest.fixture
def manager(tmp_path):
    """An index with these files of the user's."""

    def write(*configs, **arguments):
        for number, config in enumerate(configs):
            (tmp_path / f"{number}.yaml").write_text(json.dumps(config))
        return TaskManager(include_defaults=False, include_path=tmp_path, **arguments)

    return write


def settings(results, task=GEN):
    return results["configs"][task]["metadata"]["africa"]["settings"]


@pytest.mark.parametrize("way", ["wildcard", "group", "nested group", "inline group", "file", "tag", "map", "object"])
def test_every_way_in_gives_the_same_run_and_hides_the_same_secrets(manager, tmp_path, way):
    group = {"group": "mine", "task": [GEN]}
    index = manager(group, {"group": "outer", "task": ["mine"]}, {"task": GEN, "tag": "my_tag"})
    named = {"wildcard": "masakhanews_sam*_gen", "group": "mine", "nested group": "outer", "inline group": group}
    named |= {"file": str(tmp_path / "0.yaml"), "tag": "my_tag", "map": {"task": GEN}}
    named["object"] = index.load([GEN])["tasks"][GEN]
    arguments = {"model_args": "model=m,api_key=s3cr3t", "gen_kwargs": "api_key=s3cr3t", "task_manager": index}
    found, direct = (evaluate(noisy(3), [task], OPTIONS, **arguments) for task in (named[way], GEN))
    assert settings(found) == settings(direct) and settings(found).items() >= OPTIONS.items()
    assert found["samples"] == direct["samples"] and "s3cr3t" not in repr(found)
    with pytest.raises(UserError, match="Did you mean 'input'"):
        evaluate("no-such-model", [named[way]], {"imput": "text"}, task_manager=index)
    with pytest.raises(UserError, match="none is selected"):
        evaluate("no-such-model", [named[way]], {"gold": "official"}, task_manager=index)


def test_options_merge_from_the_outer_group_to_the_command_line(manager):
    def options(**given):
        return {"metadata": {"africa": given}}

    member = {"task": GEN, **options(max_words=3, labels="all")}
    inner = {"group": "inner", "task": [member, SLOTS], **options(input="text", max_words=2)}
    outer = {"group": "outer", "task": ["inner"], **options(split="validation", input="headline", max_words=1)}
    index = manager(inner, outer, metadata={"africa": {"prompt": "question", "labels": "all"}})
    results = evaluate(noisy(3), "outer", {"labels": "language"}, task_manager=index)
    expected = {"split": "validation", "input": "text", "max_words": 3, "labels": "language"}
    assert settings(results).items() >= expected.items() and settings(results)["prompt"].startswith("question")
    assert settings(results, SLOTS)["split"] == "validation"


def test_a_groups_options_reach_tasks_that_go_straight_to_evaluate(manager):
    loaded = manager({"group": "mine", "task": [GEN], "metadata": {"africa": OPTIONS}}).load(["mine"])
    assert settings(lm_eval.evaluate(noisy(3), loaded))["split"] == "validation"


def test_a_runs_options_do_not_stay_on_a_task_object(manager):
    task = manager().load([GEN])["tasks"][GEN]
    assert [settings(evaluate(noisy(3), [task], given))["split"] for given in (OPTIONS, {})] == ["validation", "test"]


def test_a_groups_generation_settings_leave_decoding_greedy(manager):
    index = manager({"group": "mine", "task": [GEN], "generation_kwargs": {"max_gen_toks": 9}, "num_fewshot": 2.0})
    found = settings(evaluate(noisy(3), "mine", task_manager=index))
    direct = evaluate(noisy(3), GEN, gen_kwargs={"max_gen_toks": 9}, num_fewshot=2)
    assert found == settings(direct) and found["generation"]["do_sample"] is False


def test_a_group_with_other_tasks_builds_those_once_and_keeps_keys_out_of_them(manager):
    import datasets

    built = []

    def rows(**_):
        built.append(None)
        return datasets.DatasetDict(test=datasets.Dataset.from_list([{"q": "a"}]))

    index = manager(metadata={"api_key": "s3cr3t"})
    other = {"task": "other", "custom_dataset": rows, "test_split": "test", "doc_to_text": "q", "doc_to_target": "q"}
    TaskIndex.process_cfg({"group": "mine", "task": [GEN, other]}, None, index.task_index)
    results = evaluate(Scripted(), "mine", OPTIONS, task_manager=index)
    assert len(built) == 1 and settings(results)["split"] == "validation" and "s3cr3t" not in repr(results)


@pytest.mark.parametrize("metadata", [{"labels": "all"}, {"Split": "validation"}, {"Africa": {}}, {"afrika": {}}])
def test_an_option_in_the_wrong_place_is_refused(manager, metadata):
    with pytest.raises(UserError, match='under "africa"'):
        lm_eval.simple_evaluate(model="no-such-model", tasks=[GEN], metadata=metadata)
    with pytest.raises(UserError, match='under "africa"'):
        evaluate(Scripted(), "mine", task_manager=manager({"group": "mine", "task": [GEN], "metadata": metadata}))


def test_the_models_arguments_are_not_options(command):
    assert command("run", "--model", "africa-baseline", "--model_args", "name=naive_bayes", "--tasks", NEWS)[0] == 0


def test_samples_may_be_keyed_by_a_group(manager):
    index = manager({"group": "mine", "task": [GEN, SLOTS]})
    results = evaluate(noisy(3), "mine", samples={SLOTS: [1], "mine": [5, 2]}, task_manager=index)
    assert {task: [row["doc_id"] for row in rows] for task, rows in results["samples"].items()} == {
        GEN: [2, 5],
        SLOTS: [1],
    }


@pytest.mark.parametrize("samples", [{NEWS: [1]}, {GEN: []}, {GEN: [28]}, {GEN: 3}, {GEN: ["1"]}, [1, 2]])
def test_samples_that_would_be_ignored_are_refused_before_the_model_loads(samples):
    with pytest.raises(UserError, match="--samples"):
        evaluate("no-such-model", GEN, samples=samples)
