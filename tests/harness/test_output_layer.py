import pytest
import torch
from support import FLAN, evaluate, hflm, log_probabilities, tokenizer
from transformers import AutoModelForSeq2SeqLM, MT5Config, MT5ForConditionalGeneration


@pytest.mark.parametrize("fast", [True, False])
def test_flan_t5_gives_the_log_probabilities_of_plain_transformers(made_up, flan, fast):
    results = evaluate(flan, "masakhanews_pcm", {"fast": fast}, limit=2)
    plain, encode = AutoModelForSeq2SeqLM.from_pretrained(FLAN), tokenizer(FLAN).encode
    expected = []
    for sample in results["samples"]["masakhanews_pcm"]:
        for context, label in sample["arguments"]:
            labels = torch.tensor([encode(label, add_special_tokens=False)])
            with torch.no_grad():
                expected.append(-plain(torch.tensor([encode(context)]), labels=labels).loss.item() * labels.numel())
    assert log_probabilities(results) == pytest.approx(expected, abs=1e-3)


def test_mt5_keeps_its_output_layer_as_a_checkpoint_and_as_an_object(tmp_path):
    model = MT5ForConditionalGeneration(MT5Config(vocab_size=99, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2))
    own = torch.randn(99, 8)
    model.lm_head.weight = torch.nn.Parameter(own.clone())
    model.save_pretrained(tmp_path)
    for given in str(tmp_path), model:
        assert hflm(given, tokenizer=tokenizer(FLAN)).model.lm_head.weight.equal(own)


def test_a_tied_model_stays_tied(smol):
    assert smol.model.lm_head.weight is smol.model.get_input_embeddings().weight
