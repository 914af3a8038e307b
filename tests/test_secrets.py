import pytest

from lm_eval_africa.secrets import Scrubber, hidden, public


@pytest.mark.parametrize(
    "arguments",
    [
        {"token": "s3cr3t"},
        {"hf_token": "s3cr3t"},
        {"api_key": "s3cr3t"},
        {"apiKey": "s3cr3t"},
        {"auth_token": "s3cr3t"},
        {"header": {"X-Custom": "s3cr3t"}},
        {"client": {"password": "s3cr3t"}},
        {"fallbacks": [{"api_key": "s3cr3t"}]},
        {"base_url": "http://me:s3cr3t@127.0.0.1/v1"},
        {"base_url": "http://me:p@s3cr3t@127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1?api-key=s3cr3t&v=1"},
    ],
)
def test_secrets_are_hidden(arguments):
    assert "s3cr3t" not in repr(hidden(arguments)) + repr(public(arguments)) + Scrubber(arguments)(f"{arguments}")


def test_other_arguments_stay():
    arguments = {"think_end_token": "</think>", "add_bos_token": True, "tokenizer": "a/b", "prefix_token_id": 3}
    arguments |= {"turkey": "ankara", "base_url": "http://127.0.0.1/v1?api-version=2"}
    assert hidden(arguments) == public(arguments) == arguments


def test_arguments_are_the_same_in_public_with_any_key_or_none():
    given = {"base_url": "http://me:pw@127.0.0.1/v1?key=1&v=2", "api_key": 7}
    assert public(given) == {"base_url": "http://127.0.0.1/v1?v=2"}


def test_a_short_key_does_not_spoil_other_text():
    assert Scrubber({"api_key": "x"})("model=mixtral/x-1,api_key=x") == "model=mixtral/x-1,api_key=<hidden>"


def test_a_key_is_hidden_in_a_printed_map_and_in_a_basic_login():
    scrub = Scrubber({"base_url": "http://bob:s3cr3t@127.0.0.1"})
    assert scrub("{'until': 'a', 'api_key': 'other'}") == "{'until': 'a', 'api_key': '<hidden>'}"
    assert scrub("Basic Ym9iOnMzY3IzdA==") == "Basic <hidden>"


def test_a_key_that_a_server_repeats_is_hidden_wherever_it_came_from(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-env")
    scrub = Scrubber({"api_key": 12345678, "base_url": "http://a/?key=in%2Furl1", "header": {"A": "Bearer in-header"}})
    assert scrub("bad: 12345678 in/url1 in-header sk-from-env") == "bad:" + " <hidden>" * 4
