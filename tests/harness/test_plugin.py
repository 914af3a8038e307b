import importlib
import json
import sys

import pytest
from support import process

from lm_eval_africa.harness.patches.contract import CONTRACT, verify

LIST = (
    "from lm_eval.tasks import TaskManager; print('masakhanews_yor' in TaskManager(include_defaults=False).all_tasks)"
)


@pytest.mark.parametrize("module", [name for name in CONTRACT if "vllm" not in name])
def test_lm_eval_has_every_private_name_that_we_rely_on(module):
    assert verify(importlib.import_module(module)) is None


def test_an_attribute_that_lm_eval_no_longer_sets_is_noticed(monkeypatch):
    module = importlib.import_module("lm_eval.tasks._factory")
    monkeypatch.setattr(module.TaskFactory, "__init__", lambda self, meta: None)
    with pytest.raises(LookupError, match=r"has no \._meta"):
        verify(module)


def test_the_hook_imports_nothing_else_at_start():
    loaded = process(sys.executable, "-c", "import sys; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if name.startswith(("lm_eval", "numpy", "typing"))] == [
        "lm_eval_africa",
        "lm_eval_africa.harness",
        "lm_eval_africa.harness.hook",
    ]


def test_the_tasks_are_there_without_an_import_unless_switched_off():
    assert process(sys.executable, "-c", LIST).stdout == "True\n"
    assert process(sys.executable, "-c", LIST, env={"LM_EVAL_AFRICA_DISABLE": "1"}).stdout == "False\n"


def test_register_works_late_and_twice_where_start_up_files_are_not_read():
    code = (
        f"import sys; sys.path = {sys.path!r}; {LIST}; import lm_eval_africa as a; a.register(); a.register(); {LIST}"
    )
    assert process(sys.executable, "-S", "-c", code).stdout == "False\nTrue\n"


def test_an_lm_eval_with_other_internals_gets_one_line_and_goes_on(tmp_path):
    (tmp_path / "lm_eval/tasks").mkdir(parents=True)
    for name in "__init__.py", "tasks/__init__.py", "tasks/_factory.py", "evaluator.py":
        (tmp_path / "lm_eval" / name).touch()
    run = process(
        sys.executable, "-c", "import lm_eval.tasks._factory, lm_eval.evaluator; print('works')", cwd=tmp_path
    )
    assert run.stdout == "works\n" and run.stderr.count("\n") == 1 and "no TaskFactory" in run.stderr


def test_another_task_gives_the_same_results_without_the_plugin_and_beside_our_tasks(tiny, tmp_path):
    (tmp_path / "rows.json").write_text(json.dumps([{"q": f"Is {n} odd?", "a": n % 2} for n in range(8)]))
    task = {"task": "parity", "dataset_path": "json", "dataset_kwargs": {"data_files": {"test": "rows.json"}}}
    task |= {"test_split": "test", "output_type": "multiple_choice", "doc_to_text": "q", "doc_to_target": "a"}
    (tmp_path / "parity.yaml").write_text(json.dumps(task | {"doc_to_choice": ["no, never", "yes"]}))
    found = []
    for name, tasks, off in ("off", "parity.yaml", "1"), ("on", "parity.yaml,masakhanews_sample", "0"):
        words = ["--model_args", f"pretrained={tiny}", "--tasks", tasks, "--log_samples", "--output_path", name]
        run = process("lm_eval", *words, cwd=tmp_path, env={"LM_EVAL_AFRICA_DISABLE": off, "HF_DATASETS_OFFLINE": "1"})
        assert run.returncode == 0, run.stderr
        results = json.loads(next((tmp_path / name).rglob("results_*")).read_text())["results"]
        found.append((results["parity"], next((tmp_path / name).rglob("samples_parity*")).read_text()))
    assert found[0] == found[1] and "masakhanews_sample" in results


def test_a_mistake_exits_2_with_one_message():
    run = process("lm_eval", "--tasks", "masakhanews_sample", "--metadata", '{"africa": {"imput": "text"}}')
    assert run.returncode == 2 and "Did you mean 'input'" in run.stderr and "Traceback" not in run.stderr
