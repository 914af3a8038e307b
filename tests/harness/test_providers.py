"""Each kind of server under its defaults, against a stand-in on loopback."""

import json
from pathlib import Path

import pytest
from stand_ins import ROWS, STYLES, Provider
from support import SMOL, evaluate, news_folder, plan, score, server, signature, tokenizer
from tokenizers.processors import TemplateProcessing

from lm_eval_africa.errors import UserError

TASK = "masakhanews_sample_gen"
# lm-eval's name, the endpoint, and the model's name.
KINDS = {
    "chat": ("local-chat-completions", "/v1/chat/completions", "m"),
    "openai": ("openai-chat-completions", "/v1/chat/completions", "gpt-4.1"),
    "openai, reasoning": ("openai-chat-completions", "/v1/chat/completions", "gpt-5"),
    "completions": ("local-completions", "/v1/completions", SMOL),
    "anthropic": ("anthropic-chat", "/v1/messages", "claude"),
    "litellm": ("litellm", "/v1", "openai/m"),
    "sglang": ("sglang-generate", "/generate", SMOL),
    "llama.cpp": ("gguf", "", "m"),
}


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    for name in "OPENAI_API_KEY", "ANTHROPIC_API_KEY":
        monkeypatch.setenv(name, "none")
    # Or LiteLLM would fetch its table of prices.
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")


def run(respond, kind, task=TASK, model_args=None, **arguments):
    model, endpoint, name = KINDS[kind]
    with server(respond) as url:
        model_args = {"model": name, "base_url": url + endpoint, "max_retries": 1} | (model_args or {})
        arguments = {"apply_chat_template": kind != "llama.cpp", "limit": 4} | arguments
        return evaluate(model, task, model_args=model_args, **arguments)


def saved_tokenizer(folder, template=None, bos=False):
    made = tokenizer.__wrapped__(SMOL)
    made.chat_template = template or made.chat_template
    if bos:
        made.backend_tokenizer.post_processor = TemplateProcessing(
            "<|im_start|> $A", special_tokens=[("<|im_start|>", 1)]
        )
    made.save_pretrained(folder)
    return {"tokenizer": str(folder), "tokenizer_backend": "huggingface"}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_server_that_is_always_right_scores_one(kind, style):
    provider = Provider(style)
    if (kind, style) == ("llama.cpp", "explains first"):
        # Without a chat template an empty line ends the answer.
        provider.style = lambda topic: ("", STYLES[style](topic)[1].replace("\n\n", "\n"))
    results = run(provider.respond, kind, system_instruction="Be right.")
    assert (score(results, TASK, "acc"), score(results, TASK, "cut_off")) == (1, 0)
    # A cap may pass the server's limit, which no provider tells before.
    assert all("is too large" in reason or "limit was reached" in reason for reason in provider.rejected)
    assert len(provider.asked) == 4 or style != "terse"


@pytest.mark.parametrize("kind", KINDS)
def test_a_users_cap_is_sent_and_what_it_cuts_off_is_reported(kind):
    provider = Provider("explains first")
    results = run(provider.respond, kind, model_args={"max_gen_toks": 200})
    assert [score(results, TASK, metric) for metric in ("cut_off", "invalid")] == [1, 1]
    assert len(provider.asked) == 4 and all('tokens": 200' in json.dumps(request) for request in provider.asked)


def test_a_server_that_takes_out_the_reasoning_that_its_template_opens_is_read(tmp_path):
    template = "{% for m in messages %}{{ m.content }}{% endfor %}{{ '<think>' if add_generation_prompt }}"
    results = run(Provider("hides its reasoning").respond, "chat", model_args=saved_tokenizer(tmp_path, template))
    assert score(results, TASK, "acc") == 1


@pytest.mark.parametrize("style", ["terse", "explains first"])
@pytest.mark.parametrize("kind", ["chat", "anthropic", "llama.cpp"])
def test_without_a_tokenizer_an_article_that_is_too_long_loses_its_tail(made_up, kind, style):
    task = "masakhanews_amh_gen"
    provider = Provider(style, window=8000, rows=plan(task).documents[:12])
    provider.style = lambda topic: ("", STYLES[style](topic)[1].replace("\n\n", "\n"))
    results = run(provider.respond, kind, task, limit=12)
    assert score(results, task, "acc") == 1 and score(results, task, "truncated") > 0.3
    assert 0.3 < score(results, task, "article_kept") < 0.95
    for sample in results["samples"][task]:
        sent = sample["arguments"][0][0]
        prompt = sent if isinstance(sent, str) else json.loads(sent[0])[0]["content"]
        assert (sample["doc"]["text"].strip() in prompt) != sample["truncated"]


def reasoning(tokens):
    return lambda topic: (" a" * tokens, topic)


@pytest.mark.parametrize(("window", "tokens"), [(4096, 2500), (8192, 5000)])
def test_all_the_room_that_an_unknown_window_has_is_found(window, tokens):
    provider = Provider(window=window)
    provider.style = reasoning(tokens)
    results = run(provider.respond, "chat")
    assert (score(results, TASK, "acc"), score(results, TASK, "truncated")) == (1, 0)


@pytest.mark.parametrize("limits", [{"window": 4096, "says_window": False}, {"most_tokens": 4096}])
def test_a_first_cap_that_passes_the_servers_limit_is_lowered(tmp_path, limits):
    template = "{% for m in messages %}{{ m.content }}{% endfor %}{{ '<think>' if add_generation_prompt }}"
    model_args = saved_tokenizer(tmp_path, template) | {"max_length": 32768}
    assert (
        score(run(Provider("hides its reasoning", **limits).respond, "chat", model_args=model_args), TASK, "acc") == 1
    )


def long_articles(folder):
    rows = [f"{row['category']}\t{row['headline']}\t{'word ' * 900}" for row in ROWS[:4]]
    (news_folder(folder) / "swa/test.tsv").write_text("\n".join(["category\theadline\ttext", *rows]))
    return {"task": "masakhanews_swa_gen", "options": {"data_dir": folder}}


@pytest.mark.parametrize(
    "reason",
    [
        "`inputs` tokens + `max_new_tokens` must be <= 700",
        "input length and `max_tokens` exceed context limit",
        "Please reduce the length of the messages or completion.",
    ],
)
def test_with_a_tokenizer_an_article_gives_way_to_a_window_that_the_server_does_not_tell(tmp_path, reason):
    provider = Provider(window=700, says_window=False)

    def respond(*request):
        status, headers, body = provider.respond(*request)
        return status, headers, body.replace(b"the maximum context length is passed", reason.encode())

    results = run(
        respond, "chat", model_args={"tokenizer": SMOL, "tokenizer_backend": "huggingface"}, **long_articles(tmp_path)
    )
    assert [score(results, "masakhanews_swa_gen", metric) for metric in ("acc", "truncated")] == [1, 1]


@pytest.mark.parametrize(("says_why", "window", "truncated"), [(True, 1600, 1), (False, 10**5, 0)])
def test_a_servers_count_of_tokens_shows_where_it_stopped(tmp_path, says_why, window, truncated):
    provider = Provider()
    provider.style = reasoning(800)

    def respond(method, path, body):
        request = json.loads(body)
        prompt = len(provider.tokens.encode(request["messages"][0]["content"]))
        request["max_tokens"] = min(request["max_tokens"], window - prompt, 5000)
        reply = provider.chat(request)
        reply["usage"] = {"prompt_tokens": prompt, "total_tokens": prompt + min(request["max_tokens"], 801)}
        if not says_why:
            reply["choices"][0] = {"message": {"content": reply["choices"][0]["message"]["content"] or "Is it health"}}
        return 200, {}, json.dumps(reply).encode()

    results = run(respond, "chat", **long_articles(tmp_path))
    assert [score(results, "masakhanews_swa_gen", metric) for metric in ("acc", "truncated")] == [1, truncated]


def test_anthropics_thinking_budget_gets_its_room():
    provider = Provider()

    def respond(method, path, body):
        if json.loads(body)["max_tokens"] <= 1024:
            return 400, {}, b'{"error": {"message": "`max_tokens` must be greater than `thinking.budget_tokens`"}}'
        return provider.respond(method, path, body)

    assert score(run(respond, "anthropic"), TASK, "acc") == 1


@pytest.mark.parametrize("kind", ["chat", "anthropic", "llama.cpp"])
def test_a_seed_is_signed_only_if_it_is_sent(kind):
    provider = Provider()
    signed = signature(run(provider.respond, kind, gen_kwargs={"temperature": 0.7}), TASK)
    assert f"sampling_seed:{provider.asked[0].get('seed', 'none')}|" in signed


def test_a_window_that_no_prompt_fits_is_a_failure():
    with pytest.raises(UserError, match=r"each of the first rows.*context length"):
        run(Provider(window=50).respond, "chat")


def test_content_may_be_a_list_of_parts():
    parts = [
        {"type": "thinking", "thinking": "health"},
        {"type": "text", "text": "busi"},
        {"type": "text", "text": "ness"},
    ]
    reply = json.dumps({"choices": [{"index": 0, "message": {"content": parts}, "finish_reason": "stop"}]}).encode()
    assert score(run(lambda *_: (200, {}, reply), "chat", limit=1), TASK, "acc") == 1


@pytest.mark.parametrize("kind", ["chat", "anthropic", "litellm"])
def test_a_chat_server_without_a_chat_template_gets_our_message(kind):
    with pytest.raises(UserError, match="Add --apply_chat_template"):
        run(Provider().respond, kind, apply_chat_template=False)


def test_a_completions_server_with_no_tokenizer_cannot_be_sent_a_conversation():
    with pytest.raises(UserError, match="Add tokenizer="):
        run(Provider().respond, "completions", model_args={"tokenizer_backend": None})


@pytest.mark.parametrize("kind", ["completions", "sglang", "chat"])
@pytest.mark.parametrize(("served", "given", "window"), [(5000, None, 5000), (None, None, 8192), (5000, 2048, 2048)])
def test_the_window_is_the_users_or_the_servers_or_the_models(made_up, kind, served, given, window):
    model_args = {"tokenizer": SMOL, "tokenizer_backend": "huggingface"} | ({"max_length": given} if given else {})
    provider, task = Provider(window=served), "masakhanews_amh_gen"
    assert signature(run(provider.respond, kind, task, model_args, limit=12), task).endswith(f"window:{window}")
    assert not provider.rejected
    if kind == "completions":
        assert window - 10 < max(len(one["prompt"][0]) + one["max_tokens"] for one in provider.asked) < window


@pytest.mark.parametrize("kind", ["completions", "sglang"])
@pytest.mark.parametrize("chat", [False, True])
def test_a_server_that_is_sent_ids_gets_one_bos(tmp_path, kind, chat):
    provider = Provider()
    model_args = saved_tokenizer(tmp_path, "{{ bos_token }}{{ messages[0].content }}", bos=True)
    run(provider.respond, kind, model_args=model_args, apply_chat_template=chat, limit=1)
    [ids] = provider.asked[0].get("prompt") or provider.asked[0]["input_ids"]
    assert ids[0] == 1 and ids.count(1) == 1


def test_a_server_that_is_sent_text_adds_the_bos_itself(tmp_path):
    provider, model_args = (
        Provider(),
        saved_tokenizer(tmp_path, "{{ bos_token }}Q: {{ messages[0].content }}", bos=True),
    )
    run(provider.respond, "completions", model_args=model_args | {"tokenized_requests": False}, limit=1)
    assert provider.asked[0]["prompt"].startswith("Q: ")


def test_a_system_instruction_reaches_a_server_whose_template_has_no_such_role(tmp_path):
    template = "{% for m in messages if m.role != 'system' %}{{ m.content }}{% endfor %}"
    provider = Provider()
    run(provider.respond, "chat", model_args=saved_tokenizer(tmp_path, template), system_instruction="Be right.")
    [message] = provider.asked[0]["messages"]
    assert message["role"] == "user" and message["content"].startswith("Be right.\n\n")


@pytest.mark.parametrize(
    ("kind", "settings", "temperature"),
    [("openai, reasoning", {}, 1.0), ("chat", {"temperature": 0.7}, 0.7), ("chat", {}, 0.0)],
)
def test_the_signature_has_the_temperature_that_was_sent(kind, settings, temperature):
    provider = Provider()
    signed = signature(run(provider.respond, kind, gen_kwargs=settings), TASK)
    assert provider.asked[0]["temperature"] == temperature and f'"temperature":{temperature}' in signed
    assert ('"do_sample":true' in signed) == ("sampling_seed:1234" in signed) == (temperature > 0)


def scoring(tokens):
    """A completions server that likes the right topic's last token."""

    def respond(method, path, body):
        if method != "POST" or path != "/v1/completions":
            return 404, {}, b""
        [prompt] = json.loads(body)["prompt"]
        text = tokens.decode(prompt)
        is_right = text.endswith(next(row["category"] for row in ROWS if row["headline"] in text))
        each = [None, *[-1.0] * (len(prompt) - 2), -0.1 if is_right else -9.0, -1.0]
        logprobs = {"token_logprobs": each, "top_logprobs": [{"a": value} for value in each]}
        return 200, {}, json.dumps({"choices": [{"index": 0, "text": "", "logprobs": logprobs}]}).encode()

    return respond


def test_a_server_scores_a_label_that_one_token_joins_to_the_cue_or_says_what_helps(tmp_path):
    joined = tokenizer.__wrapped__(SMOL)
    joined.add_tokens([": sports"])
    joined.save_pretrained(tmp_path)
    task, model_args = "masakhanews_sample", {"tokenizer": str(tmp_path)}
    assert score(run(scoring(joined), "completions", task, model_args, limit=7), task, "acc") == 1
    with pytest.raises(UserError, match="Set tokenized_requests=True"):
        run(scoring(joined), "completions", task, model_args | {"tokenized_requests": False})


@pytest.mark.parametrize("kind", ["completions", "llama.cpp"])
@pytest.mark.parametrize(
    "logprobs", [None, {"content": [{"logprob": -1}]}, {"token_logprobs": [-1], "top_logprobs": [{}]}]
)
def test_a_server_that_does_not_score_the_prompt_cannot_rank(kind, logprobs):
    reply = json.dumps({"choices": [{"index": 0, "text": "a", "logprobs": logprobs}]}).encode()
    with pytest.raises(UserError, match="Use masakhanews_sample_gen"):
        run(lambda method, *_: (200, {}, reply) if method == "POST" else (404, {}, b""), kind, "masakhanews_sample")


def test_a_servers_own_tokenizer_and_template_give_the_ids_of_a_run_in_process(tmp_path):
    template = "{{ bos_token }}{{ strftime_now('%Y') }}{% for m in messages %}\n{{ m.content }}{% endfor %}"
    local = saved_tokenizer(tmp_path, template, bos=True)
    provider, tokens = Provider(window=4096), tokenizer.__wrapped__(Path(tmp_path))

    def respond(method, path, body):
        if path == "/tokenizer_info":
            reply = {"chat_template": template, "bos_token": tokens.bos_token, "eos_token": tokens.eos_token}
        elif path == "/tokenize":
            asked = json.loads(body)
            reply = {"tokens": tokens.encode(asked["prompt"], add_special_tokens=asked["add_special_tokens"])}
        else:
            return provider.respond(method, path, body)
        return 200, {}, json.dumps(reply).encode()

    for chat in False, True:
        provider.asked.clear()
        for model_args in {}, local:
            run(respond, "completions", model_args=model_args, apply_chat_template=chat, limit=1)
        assert (
            provider.asked[0]["prompt"] == provider.asked[1]["prompt"] and provider.asked[0]["prompt"][0].count(1) == 1
        )


def test_wandb_gets_the_samples_of_a_model_with_no_tokenizer():
    from lm_eval.loggers.wandb_logger import WandbLogger

    results = run(Provider().respond, "chat")
    table = WandbLogger._generate_dataset(None, results["samples"][TASK], results["configs"][TASK])
    assert list(table["acc"]) == [1] * 4 and "cut_off" in table
