import pytest

from lm_eval_africa.secrets import redact, scrub


@pytest.mark.parametrize(
    "arguments",
    [
        {"token": "s3cr3t"},
        {"hf_token": "s3cr3t"},
        {"api_key": "s3cr3t"},
        {"auth_token": "s3cr3t"},
        {"header": {"X-Custom": "s3cr3t"}},
        {"client": {"password": "s3cr3t"}},
        {"base_url": "http://me:s3cr3t@127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1?api-key=s3cr3t&v=1"},
    ],
)
def test_secrets_are_hidden(arguments):
    assert "s3cr3t" not in repr(redact(arguments)) + scrub(f"loading {arguments}", arguments)


def test_other_arguments_stay():
    arguments = {"think_end_token": "</think>", "add_bos_token": True, "tokenizer": "a/b", "prefix_token_id": 3}
    assert redact(arguments) == arguments


def test_a_short_key_does_not_spoil_other_text():
    assert scrub("model=mixtral/x-1,api_key=x", {"api_key": "x"}) == "model=mixtral/x-1,api_key=<hidden>"
