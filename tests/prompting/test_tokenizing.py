import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import FLAN, GPT2, SMOL, Scripted, evaluate

from lm_eval_africa.harness.backends.view import view

BERT = "distilbert/distilbert-base-uncased"


@pytest.mark.parametrize(("tokens", "chat"), [(SMOL, False), (SMOL, True), (GPT2, False), (FLAN, False), (BERT, False)])
@pytest.mark.parametrize("task", ["masakhanews_amh", "masakhanews_yor", "massive_ja-JP_intent"])
def test_tokens_are_those_that_lm_eval_gets(made_up, tokens, chat, task):
    lm = Scripted(tokens=tokens)
    lm.backend = "seq2seq" if tokens in (FLAN, BERT) else "causal"
    options = {"prompt": "question"} | ({"max_words": 30} if "news" in task else {})
    samples = evaluate(lm, task, options, num_fewshot=2, limit=12, apply_chat_template=chat)["samples"][task]
    encoder = view(lm, chat).encoder
    encoded = encoder.encode([sample["arguments"][0][0].rstrip() for sample in samples])
    assert sum(tokens.kept > 0 for tokens in encoded) > 6
    for sample, tokens in zip(samples, encoded, strict=True):
        pairs = sample["arguments"][:7]
        labels = encoder.labels(pairs[0][0], tuple(label for _, label in pairs))
        assert [(tokens.ids(), list(label)) for label in labels] == [lm._encode_pair(*pair) for pair in pairs]


texts = st.lists(st.sampled_from([*"ab1 \n.ሀ'", "ing", "   ", "\u0301", "a" * 60, "1" * 50]), max_size=12).map("".join)


@pytest.mark.parametrize("tokens", [SMOL, GPT2, FLAN])
@given(texts, st.lists(texts, min_size=2, max_size=4))
def test_joining_to_a_shared_prefix_is_exact_wherever_it_ends(tokens, end, rests):
    lm = Scripted(tokens=tokens)
    lm.backend = "seq2seq" if tokens == FLAN else "causal"
    whole = ["An opening that all the texts have in common. " * 3 + end + rest for rest in rests]
    assert [found.ids() for found in view(lm, False).encoder.encode(whole)] == list(map(lm.tok_encode, whole))
