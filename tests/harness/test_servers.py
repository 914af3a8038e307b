"""API models, against a scripted server on loopback."""

import json

import pytest
from support import SMOL, evaluate, plan, process, score, server

from lm_eval_africa.errors import UserError

TASK = "masakhanews_sample_gen"


def api(asked, reasons=False):
    rows = plan(TASK).documents

    def respond(method, path, body):
        if method != "POST":
            return 404, {}, b""
        asked.append(request := json.loads(body))
        text = next((row["category"] for row in rows if row["headline"] in str(request)), "sports")
        if reasons:
            text = "<think>Let me see" if request["max_tokens"] else f"<think>Hm.</think>{text}"
        return 200, {}, json.dumps({"choices": [{"index": 0, "text": text, "message": {"content": text}}]}).encode()

    return server(respond)


@pytest.mark.parametrize("reasons", [False, True])
def test_chat_completions_get_conversations_and_a_reasoning_model_gets_to_finish(reasons):
    asked = []
    with api(asked, reasons) as url:
        arguments = {"model_args": {"model": "m", "base_url": url}, "num_fewshot": 2, "apply_chat_template": True}
        results = evaluate("local-chat-completions", TASK, **arguments)
    assert score(results, TASK, "acc") == 1 and len(asked) == 28 * (1 + reasons)
    assert [turn["role"] for turn in asked[0]["messages"]] == ["user", "assistant"] * 2 + ["user"]
    assert asked[0]["temperature"] == 0 and not asked[0]["stop"]


def test_completions_work_without_a_tokenizer():
    with api([]) as url:
        model_args = {"model": "m", "base_url": url, "tokenizer_backend": None}
        assert score(evaluate("local-completions", TASK, model_args=model_args), TASK, "acc") == 1


def test_with_a_tokenizer_prompts_are_fitted_to_max_length(made_up):
    asked = []
    with api(asked) as url:
        evaluate(
            "local-completions",
            "masakhanews_amh_gen",
            model_args={"model": SMOL, "base_url": url, "max_length": 600},
            limit=3,
        )
    assert all(590 < len(request["prompt"][0]) + request["max_tokens"] < 600 for request in asked)


@pytest.mark.parametrize(
    ("task", "options", "chat", "message"),
    [
        ("masakhanews_sample", {}, True, "Use masakhanews_sample_gen"),
        ("massive_sample_intent", {}, True, r"Use massive_sample\."),
        (TASK, {}, False, "Add --apply_chat_template"),
        (TASK, {"constrain": True}, True, "needs --model hf"),
    ],
)
def test_what_a_server_cannot_do_is_refused_before_any_request(task, options, chat, message):
    asked = []
    with api(asked) as url, pytest.raises(UserError, match=message):
        evaluate(
            "local-chat-completions",
            task,
            options,
            model_args={"model": "m", "base_url": url},
            apply_chat_template=chat,
        )
    assert not asked


def test_no_key_reaches_anything_that_our_commands_write_or_print(tmp_path):
    with api([]) as url:
        model_args = {"model": "m", "base_url": f"{url}/?key=s3cr3t-a", "auth_token": "s3cr3t-b", "api_key": "s3cr3t-c"}
        config = {
            "model": "local-chat-completions",
            "model_args": model_args,
            "tasks": [TASK],
            "apply_chat_template": True,
        }
        (tmp_path.parent / "config.yaml").write_text(json.dumps(config | {"log_samples": True}))
        (tmp_path.parent / "grid.yaml").write_text(json.dumps(config | {"grid": {"num_fewshot": [0, 1]}}))
        written = ",".join(f"{name}={value}" for name, value in model_args.items())
        runs = [
            process("lm-eval-africa", *words, cwd=tmp_path)
            for words in (
                ["run", "--config", "../config.yaml", "--model_args", written, "--output_path", "run"],
                ["ablate", "../grid.yaml", "--output_path", "grid"],
                ["report", "run", "grid", "-o", "report.html"],
                ["compare", "run", "run"],
            )
        ]
    assert [run.returncode for run in runs] == [0] * 4, [run.stderr for run in runs]
    texts = [run.stdout + run.stderr for run in runs] + [
        path.read_text(errors="replace") for path in tmp_path.rglob("*.*")
    ]
    assert not [text for text in texts if "s3cr3t" in text]
