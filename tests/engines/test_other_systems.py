"""Classical baselines and fine-tuned classifiers."""

import pytest
import torch
from support import evaluate, score, tokenizer
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, pipeline

from lm_eval_africa.errors import UserError

BERT = "distilbert/distilbert-base-uncased"
YORUBA = ["sports", "health", "politics", "religion", "entertainment"]
CODES = ["ibo", "lin", "lug", "orm", "pcm", "run", "sna", "som", "xho", "yor"]
NAIVE_BAYES = {
    "headline_text": [80.1, 82.7, 84.0, 85.9, 92.8, 79.6, 91.5, 74.5, 91.5, 84.1],
    "headline": [75.8, 74.0, 74.6, 74.2, 82.6, 64.3, 79.5, 61.7, 72.5, 81.4],
}


@pytest.mark.parametrize(("given", "count"), [("headline", 10), ("headline_text", 3)])
def test_naive_bayes_gives_the_reference_figures(data, given, count):
    tasks = [f"masakhanews_{code}" for code in CODES[:count]]
    results = evaluate("africa-baseline", tasks, {"input": given}, model_args="name=naive_bayes")
    assert [100 * score(results, task, "weighted_f1") for task in tasks] == pytest.approx(
        NAIVE_BAYES[given][:count], abs=0.1
    )


@pytest.mark.parametrize("name", ["mlp", "xgboost"])
def test_the_other_baselines_learn(made_up, name):
    results = evaluate("africa-baseline", "masakhanews_lin", {"input": "headline"}, model_args=f"name={name}")
    assert score(results, "masakhanews_lin", "weighted_f1") > 0.6


def test_a_baseline_serves_intents_and_transfers(made_up):
    own, other = (
        score(
            evaluate("africa-baseline", "massive_af-ZA_intent", model_args=more),
            "massive_af-ZA_intent",
            "intent_acc",
        )
        for more in ("", "train_language=nl-NL")
    )
    assert own > 0.65 > other > 0.3


@pytest.mark.parametrize(
    ("task", "arguments", "message"),
    [
        ("massive_sample", {}, "only ranks labels. Use massive_sample_intent"),
        ("masakhanews_sample", {"num_fewshot": 2}, "Remove --num_fewshot"),
        ("masakhanews_sample", {"model_args": "name=bayes"}, "Did you mean 'naive_bayes'"),
        ("masakhanews_sample", {"model_args": "train_lang=hau"}, "Did you mean 'train_language'"),
        ("masakhanews_sample", {"model_args": "train_language=hausa"}, "Did you mean 'hau'"),
    ],
)
def test_a_baseline_refuses_what_it_cannot_honour(task, arguments, message):
    with pytest.raises(UserError, match=message):
        evaluate("africa-baseline", task, **arguments)


def checkpoint(folder, labels=None, kind=AutoModelForSequenceClassification):
    config = AutoConfig.for_model(
        "distilbert", dim=16, hidden_dim=16, n_layers=1, n_heads=2, num_labels=5, initializer_range=1.0
    )
    if labels:
        config.id2label = dict(enumerate(labels))
    torch.manual_seed(0)
    kind.from_config(config).save_pretrained(folder)
    tokenizer(BERT).save_pretrained(folder)
    return str(folder)


def test_a_classifier_predicts_as_its_own_pipeline_does(made_up, tmp_path):
    path = checkpoint(tmp_path, YORUBA)
    results = evaluate("africa-classifier", "masakhanews_yor", model_args=f"pretrained={path}", limit=60, batch_size=4)
    samples = results["samples"]["masakhanews_yor"]
    texts = [f"{row['doc']['headline']} {row['doc']['text']}" for row in samples]
    expected = [
        answer["label"] for answer in pipeline("text-classification", path, device="cpu")(texts, truncation=True)
    ]
    assert [row["prediction"] for row in samples] == expected and len(set(expected)) > 1
    assert score(results, "masakhanews_yor", "truncated") > 0.3


def test_a_classifier_needs_real_label_names_and_a_trained_head(tmp_path):
    def run(path, more=""):
        return evaluate("africa-classifier", "masakhanews_sample", model_args=f"pretrained={path}{more}")["results"]

    unnamed = checkpoint(tmp_path / "a")
    assert run(unnamed, f",labels={';'.join(YORUBA)}") == run(checkpoint(tmp_path / "b", YORUBA))
    with pytest.raises(UserError, match="named LABEL_0"):
        run(unnamed)
    with pytest.raises(UserError, match="labels a, b, c, d, e are not those"):
        run(unnamed, ",labels=a;b;c;d;e")
    with pytest.raises(UserError, match="no trained"):
        run(checkpoint(tmp_path / "c", YORUBA, AutoModel))
