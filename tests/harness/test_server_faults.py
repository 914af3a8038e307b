"""Servers that fail, refuse and change, on loopback."""

import json
import signal
import threading
import time
from collections import Counter
from email.utils import formatdate

import pytest
from faulty_server import DOWN, FILTERED, ROWS, TASK, Api, says
from support import SMOL, evaluate, killed, plan, process, saved, score, server, stored_answers

from lm_eval_africa.errors import ModelFailureError, UserError
from lm_eval_africa.harness.backends.client import Client


@pytest.fixture
def api():
    one = Api()
    with server(one.respond) as one.url:
        yield one


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that each retry would have waited."""
    seconds, original = [], Client.__init__

    def without_waiting(self, *arguments):
        original(self, *arguments)
        self.stopped.wait = seconds.append

    monkeypatch.setattr(Client, "__init__", without_waiting)
    return seconds


@pytest.mark.parametrize("concurrent", [1, 4])
@pytest.mark.parametrize(
    "failure",
    [
        DOWN,
        (429, {}, {}),
        (200, {}, {"error": {"message": "upstream timed out"}}),
        (200, {}, {"object": "error", "message": "engine dead"}),
        (200, {}, {"detail": "warming up"}),
        (200, {}, {"choices": [{"index": 0, "finish_reason": "error", "message": {"content": ""}}]}),
        (200, {}, {"choices": [{"message": "oops"}]}),
        (200, {}, {"choices": [], "status": "rate limit passed"}),
        says("", finish_reason="out_of_memory"),
        (400, {}, {"error": {"type": "rate_limit_error"}}),
        (403, {}, b"<html>Blocked</html>"),
        (200, {}, b"<html>Bad gateway</html>"),
        (200, {"Content-Length": 999}, b'{"choi'),
    ],
)
def test_a_failure_is_tried_again_and_never_scored(api, failure, concurrent):
    api.fault = lambda row, _: failure if int(row["id"]) % 3 == 0 and api.asked.count(row["id"]) <= 4 else None
    results = api.run(model_args={"num_concurrent": concurrent})
    assert score(results, TASK, "acc") == 1 and len(api.asked) == 28 + 4 * 10


def test_a_timeout_is_tried_again(api):
    api.fault = lambda row, _: time.sleep(1.5) if len(api.asked) == 1 else None
    assert score(api.run(model_args={"timeout": 1}, limit=2), TASK, "acc") == 1 and len(api.asked) == 3


@pytest.mark.parametrize("header", ["40", "40.0", lambda: formatdate(time.time() + 41, usegmt=True)])
def test_the_wait_is_what_retry_after_says(api, waits, header):
    api.fault = lambda *_: (
        (429, {"Retry-After": header() if callable(header) else header}, {}) if len(waits) < 3 else None
    )
    assert score(api.run(), TASK, "acc") == 1 and waits == pytest.approx([40] * 3, abs=1.5)


def test_an_outage_is_waited_out_for_minutes_or_as_max_retries_says(api, waits):
    api.fault = lambda *_: DOWN
    with pytest.raises(ModelFailureError, match=r"failed 12 times.*overloaded.*With --output_path"):
        api.run()
    assert 300 < sum(waits) < 600 and waits[0] < 2
    with pytest.raises(ModelFailureError, match="failed 3 times"):
        api.run(model_args={"max_retries": 3})
    assert len(api.asked) == 3


@pytest.mark.parametrize("reply", [(401, {}, {}), (404, {}, {}), (429, {"Retry-After": "86400"}, {})])
def test_what_no_wait_mends_stops_the_run_at_once(api, reply):
    api.fault = lambda *_: reply
    with pytest.raises(ModelFailureError, match=f"HTTP {reply[0]}"):
        api.run()
    assert len(api.asked) == 1


@pytest.mark.parametrize("concurrent", [1, 4])
@pytest.mark.parametrize(
    "refusal", [FILTERED, (200, {}, {"choices": []}), says(None), says("spo", finish_reason="content_filter")]
)
def test_a_refused_row_is_invalid_with_its_cause_and_is_not_stored(api, tmp_path, refusal, concurrent):
    arguments = {"use_cache": str(tmp_path / "cache"), "model_args": {"num_concurrent": concurrent}}
    api.fault = lambda row, _: refusal if row is ROWS[0] else None
    # The second time it is the only row that is left to ask.
    for _ in range(2):
        results = api.run(**arguments)
        first, *rest = results["samples"][TASK]
        assert first["prediction"] == "[invalid]" and first["refusal"].startswith("refused: ")
        assert score(results, TASK, "invalid") == 1 / 28 and all("refusal" not in row for row in rest)
    api.fault = lambda *_: None
    assert score(api.run(**arguments), TASK, "acc") == 1


def test_a_refusal_that_does_not_come_twice_costs_nothing(api):
    api.fault = lambda row, _: FILTERED if int(row["id"]) % 4 == 0 and api.asked.count(row["id"]) == 1 else None
    assert score(api.run(), TASK, "acc") == 1


def test_many_refusals_are_marked_and_not_exported_and_the_same_command_mends_them(made_up, api, command, tmp_path):
    api.rows, task = plan("masakhanews_lin_gen").documents, "masakhanews_lin_gen"
    words = ["run", "--model", "local-chat-completions", "--model_args", f"model=m,base_url={api.url}", "--tasks", task]
    words += ["--apply_chat_template", "--output_path", tmp_path / "runs"]

    def run():
        api.asked.clear()
        assert command(*words)[0] == 0 and command("report", tmp_path / "runs", "-o", tmp_path / "t.md")[0] == 0
        return (tmp_path / "t.md").read_text(), command(
            "export", "model-card", tmp_path / "runs", "-o", tmp_path / "c.md"
        )

    api.fault = lambda row, _: FILTERED if int(row["id"]) % 5 == 0 else None
    table, (status, _, errors) = run()
    assert "29 rows refused" in table and status == 2 and "refused over 10%" in errors
    api.fault = lambda *_: None
    table, (status, *_) = run()
    assert len(api.asked) == 29 + 5 and status == 0 and "refused" not in table and table.count("| m ") == 1


def test_a_grid_asks_for_its_refused_rows_again(api, command, tmp_path):
    grid = {"model": "local-chat-completions", "model_args": {"model": "m", "base_url": api.url}, "tasks": TASK}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid | {"apply_chat_template": True, "grid": {"max_words": [5, 9]}}))
    words = ["ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "out"]
    api.fault = lambda row, _: FILTERED if int(row["id"]) % 4 == 0 else None
    assert "100.0" not in command(*words)[1] and "7 rows refused" in (tmp_path / "out/cells.csv").read_text()
    api.fault = lambda *_: None
    assert command(*words)[1].count("100.0") == 2 and "refused" not in (tmp_path / "out/cells.csv").read_text()


def test_stored_answers_are_not_reused_for_a_server_that_now_refuses_them(api, tmp_path):
    api.run(use_cache=str(tmp_path / "cache"))
    api.fault = lambda *_: FILTERED
    with pytest.raises(ModelFailureError, match="answered before"):
        api.run(use_cache=str(tmp_path / "cache"))


def test_a_refusal_in_a_batch_costs_only_its_own_row(api):
    def reply(_, request):
        rows = [row for prompt in request["prompt"] for row in ROWS if row["headline"] in prompt]
        choices = [{"index": place, "text": row["category"]} for place, row in enumerate(rows)]
        return FILTERED if ROWS[5] in rows else (200, {}, {"choices": choices})

    api.fault = reply
    results = api.run(
        "local-completions", model_args={"tokenizer_backend": None}, batch_size=4, apply_chat_template=False
    )
    assert score(results, TASK, "acc") == 27 / 28


def test_a_refused_utterance_has_that_fault():
    def respond(method, path, body):
        refuses = plan("massive_sample").documents[1]["tokens"] in json.loads(body)["messages"][0]["content"]
        status, headers, reply = FILTERED if refuses else says("Other qa_maths")
        return status, headers, json.dumps(reply).encode()

    with server(respond) as url:
        arguments = {"model_args": {"model": "m", "base_url": url}, "apply_chat_template": True, "limit": 3}
        samples = evaluate("local-chat-completions", "massive_sample", **arguments)["samples"]["massive_sample"]
    assert [row["prediction"]["fault"] == "refused" for row in samples] == [False, True, False]


@pytest.mark.parametrize("concurrent", [1, 4])
@pytest.mark.parametrize(
    ("answered", "message"), [(0, "each of the first rows"), (12, "answered before"), (27, "before")]
)
def test_a_server_that_refuses_everything_has_failed(api, answered, message, concurrent):
    api.fault = lambda *_: FILTERED if len(api.asked) > answered else None
    with pytest.raises(ModelFailureError, match=message):
        api.run(model_args={"num_concurrent": concurrent})


def test_a_reasoning_servers_second_answers_are_reused(api, tmp_path):
    api.fault = lambda row, request: says(None, finish_reason="length") if request["max_tokens"] < 999 else None
    assert score(api.run(use_cache=str(tmp_path / "cache")), TASK, "acc") == 1 and len(api.asked) == 2 * 28
    assert score(api.run(use_cache=str(tmp_path / "cache")), TASK, "acc") == 1 and len(set(api.asked)) == 5


def test_other_weights_behind_one_address_stop_the_run_and_other_wording_does_not(api, tmp_path):
    cache = {"use_cache": str(tmp_path / "cache")}
    api.run(**cache)
    api.fault = lambda row, _: says("health" if row is ROWS[0] else f"I think it is {row['category']}.")
    assert score(api.run(**cache), TASK, "acc") == 1 and len(api.asked) == 5
    api.fault = lambda *_: says("sports")
    with pytest.raises(UserError, match=r"To start afresh, delete .*cache_africa\.db"):
        api.run(**cache)
    (tmp_path / "cache_africa.db").unlink()
    assert score(api.run(**cache), TASK, "acc") == 4 / 28


def test_a_server_that_samples_is_not_taken_for_another(api, tmp_path):
    api.run(use_cache=str(tmp_path / "cache"))
    api.fault = lambda *_: says(f"Maybe {len(api.asked)}")
    assert score(api.run(use_cache=str(tmp_path / "cache")), TASK, "acc") == 1


def test_a_name_never_joins_the_answers_of_two_servers(api, tmp_path):
    other = Api()
    other.fault = lambda *_: says("sports")
    arguments = {"options": {"name": "one"}, "use_cache": str(tmp_path / "cache")}
    with server(other.respond) as other.url:
        assert [score(one.run(**arguments), TASK, "acc") for one in (api, other)] == [1, 4 / 28]


def test_a_grid_notices_that_its_finished_cells_were_another_models(api, command, tmp_path):
    grid = {"model": "local-chat-completions", "model_args": {"model": "m", "base_url": api.url}, "tasks": TASK}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid | {"apply_chat_template": True, "grid": {"max_words": [5, 9]}}))
    words = ["ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "out"]
    assert [command(*words)[0] for _ in range(2)] == [0, 0] and len(api.asked) == 2 * 28 + 5
    api.fault = lambda *_: says("sports")
    status, _, errors = command(*words)
    assert status == 2 and "another --output_path" in errors


def test_ranking_on_a_server_is_retried_refused_and_resumed_by_the_row(api, tmp_path):
    def reply(row, request):
        if row is ROWS[1]:
            return FILTERED
        if len(api.asked) % 4 == 0 or len(api.asked) > most:
            return DOWN
        each = -0.001 if request["prompt"].lower().endswith(row["category"]) else -5.0
        scores = {"token_logprobs": [each] * 999, "top_logprobs": [{"a": each}] * 999}
        return 200, {}, {"choices": [{"index": 0, "text": "", "logprobs": scores}]}

    api.fault, most, task = reply, 100, "masakhanews_sample"
    model_args = {"model": SMOL, "tokenizer_backend": "huggingface", "tokenized_requests": False}
    arguments = {"model_args": model_args, "apply_chat_template": False, "use_cache": str(tmp_path / "cache")}
    with pytest.raises(ModelFailureError, match="10 of 28 answers are kept"):
        api.run("local-completions", task, **arguments)
    most = 999
    results = api.run("local-completions", task, **arguments)
    assert (score(results, task, "acc"), score(results, task, "invalid")) == (27 / 28, 1 / 28)
    assert len(set(api.asked)) == 18 + 5


def test_llama_cpps_class_is_retried_too(api):
    api.fault = lambda *_: (200, {}, {"error": "loading"}) if len(api.asked) <= 4 else None
    assert score(api.run("gguf", apply_chat_template=False), TASK, "acc") == 1


def test_anthropics_class_is_retried_and_refused_too(api, monkeypatch):
    def reply(row, _):
        if len(api.asked) <= 4:
            return 529, {}, {"type": "error"}
        content = [] if row is ROWS[3] else [{"type": "text", "text": row["category"]}]
        return 200, {}, {"content": content, "stop_reason": "end_turn" if content else "refusal"}

    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    api.fault = reply
    results = api.run("anthropic-chat")
    assert score(results, TASK, "acc") == 27 / 28 and "refusal" in results["samples"][TASK][3]


@pytest.mark.parametrize("concurrent", [1, 4])
def test_litellm_is_retried_and_refused_too(api, monkeypatch, concurrent):
    # Or it would fetch its table of prices.
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    faults = {"0": (429, {}, {}), "1": (200, {}, {"error": {"message": "upstream timed out"}}), "2": DOWN}
    refusals = {"3": says(None), "4": FILTERED}
    api.fault = lambda row, _: (
        (faults if api.asked.count(row["id"]) <= 2 else {}).get(row["id"]) or refusals.get(row["id"])
    )
    sent = {"api_base": api.url, "api_key": "s3cr3t-key", "max_retries": 0}
    results = api.run("litellm", model_args={"model": "openai/m", "num_concurrent": concurrent}, gen_kwargs=sent)
    assert {row["doc"]["id"] for row in results["samples"][TASK] if "refusal" in row} == set(refusals)
    assert score(results, TASK, "acc") == 26 / 28 and "s3cr3t" not in repr(results)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, "outage"])
def test_after_457_of_465_answers_the_same_command_asks_for_the_last_8(made_up, command, tmp_path, stop):
    tasks = [f"masakhanews_{code}_gen" for code in ("lin", "lug", "sna")]
    api, is_over = Api([row for task in tasks for row in plan(task).documents]), threading.Event()

    def stall(*_):
        if len(api.asked) > 457:
            return DOWN if stop == "outage" else is_over.wait(60) and DOWN
        return None

    with server(api.respond) as url:
        words = ["--model", "local-chat-completions", "--model_args", f"model=m,base_url={url},max_retries=2"]
        words += ["--include_path", made_up / "benchmarks"]
        words += ["--tasks", ",".join(tasks), "--apply_chat_template", "--log_samples", "--output_path"]
        api.fault = stall
        if stop == "outage":
            run = process("lm_eval", *words, tmp_path / "runs")
            assert run.returncode == 2 and "Traceback" not in run.stderr
            assert "457 of 465 answers are kept" in run.stderr.splitlines()[-1]
        else:
            errors = killed(["lm_eval", *words, tmp_path / "runs"], lambda: len(api.asked) > 457, stop)
            assert ("Run the same command to resume" in errors) == (stop == signal.SIGINT) and "Traceback" not in errors
        is_over.set()
        assert stored_answers(tmp_path / "runs") == 457
        api.asked, api.fault = [], lambda *_: None
        assert command("run", *words, tmp_path / "runs")[0] == 0 and Counter(api.asked).total() == 8 + 5
        assert command("run", *words, tmp_path / "whole")[0] == 0
    assert saved(tmp_path / "runs") == saved(tmp_path / "whole")
    assert command("export", "model-card", tmp_path / "runs", "-o", tmp_path / "card.md")[0] == 0


def test_half_a_surrogate_pair_is_saved(api, command, tmp_path):
    api.fault = lambda row, _: says(f"{row['category']} \ud83d")
    words = ["--model", "local-chat-completions", "--model_args", f"model=m,base_url={api.url}", "--tasks", TASK]
    assert command("run", *words, "--apply_chat_template", "--log_samples", "--output_path", tmp_path)[0] == 0
    assert saved(tmp_path)[0][TASK]["acc,none"] == 1


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_no_secret_is_printed_or_saved_even_if_the_server_repeats_it(api, tmp_path, status):
    (tmp_path / "mine.yaml").write_text(json.dumps({"group": "mine", "task": [TASK]}))
    echo = status, {}, {"error": "bad keys: s3cr3t-pw s3cr3t-url s3cr3t-gen s3cr3t-env 987654321"}
    api.fault = lambda row, _: echo if status != 200 and row is ROWS[2] else None
    address = api.url.replace("//", "//me:s3cr3t-pw@") + "/?key=s3cr3t-url"
    words = ["--model", "local-chat-completions", "--tasks", "mine.yaml", "--apply_chat_template", "--log_samples"]
    words += ["--model_args", f"model=m,base_url={address},api_key=987654321,max_retries=2", "--show_config"]
    words += ["--gen_kwargs", "api_key=s3cr3t-gen", "--output_path", "run"]
    run = process("lm_eval", *words, cwd=tmp_path, env={"OPENAI_API_KEY": "s3cr3t-env"})
    assert run.returncode == (0 if status <= 400 else 2), run.stderr
    texts = [run.stdout, run.stderr, *(path.read_text(errors="replace") for path in tmp_path.glob("run/**/*.*"))]
    assert not [text for text in texts if "s3cr3t" in text or "987654321" in text]
