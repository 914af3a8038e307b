import re
import shlex
import sys

import pytest
import yaml
from lm_eval.tasks import TaskManager
from support import ROOT, Scripted, evaluate, noisy, process, prompts, save

from lm_eval_africa.catalog.options import OPTION_TYPES
from lm_eval_africa.cli.arguments import parser


@pytest.mark.parametrize("sampler", ["balanced", "nearest"])
def test_preview_prints_the_prompt_that_a_run_sends(command, sampler):
    [prompt] = prompts("massive_sample", {"format": "brackets", "sampler": sampler}, num_fewshot=2, limit=1).values()
    options = ["--set", "format=brackets", "--set", f"sampler={sampler}"]
    status, printed, _ = command("preview", "massive_sample", "--num_fewshot", 2, *options)
    assert status == 0 and printed.startswith(f"{prompt}\n--- gold answer") and " : " in printed.splitlines()[-1]


def test_the_light_commands_import_neither_torch_nor_lm_eval(tmp_path):
    run = str(save(tmp_path / "run", noisy(3), ["massive_sample"]))
    lines = [["preview", "massive_sample"], ["compare", run, run], ["report", run, "-o", f"{tmp_path}/r.html"]]
    lines.append(["score", run, "--output_path", f"{tmp_path}/again"])
    code = f"import sys, lm_eval_africa as africa; from lm_eval_africa.cli import main; print(*map(main, {lines}), "
    code += f"len(africa.scores({run!r})), len(africa.examples({run!r})), len(africa.compare({run!r}, {run!r})), "
    code += "{'torch', 'lm_eval'} & set(sys.modules))"
    assert process(sys.executable, "-c", code).stdout.endswith("0 0 0 0 5 24 2 set()\n")


def test_every_argument_has_help():
    for name, one in parser()._subparsers._group_actions[0].choices.items():
        assert one.description and all(action.help for action in one._actions), name


def test_every_option_is_documented():
    page = (ROOT / "docs/options.md").read_text()
    assert [name for name in OPTION_TYPES if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("page", ["options.md", "prompts.md"])
def test_the_examples_in_the_docs_run(made_up, command, page, tmp_path, monkeypatch):
    """A `jinja` block is saved under the name in its first line, and a `text` block is the output above it."""
    monkeypatch.chdir(tmp_path)
    # The examples name no model of their own: a scripted one takes the place of whichever is asked for.
    monkeypatch.setattr(
        "lm_eval.api.registry.get_model", lambda name: type("Any", (), {"create_from_arg_obj": lambda *_: Scripted()})
    )
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert len(blocks) >= 3
    printed = ""
    for kind, text in blocks:
        if kind == "jinja":
            (tmp_path / re.search(r"\w+\.jinja", text)[0]).write_text(text)
        elif kind == "python":
            exec(text, {"lm": Scripted()})
        elif kind == "yaml":
            manager = TaskManager(include_defaults=False)
            results = evaluate(Scripted(), [yaml.safe_load(text)], limit=1, task_manager=manager)
            assert {config["test_split"] for config in results["configs"].values()} == {"validation"}
        elif kind == "text":
            assert text == printed
        else:
            for program, *words in map(shlex.split, text.replace("\\\n", "").splitlines()):
                status, printed, errors = command(*["run"] * (program == "lm_eval"), *words)
                assert status == 0, errors
