import json
import os
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import FLAN, SMOL, Scripted, checkpoint, evaluate, hflm, tiny_model, tokenizer

from lm_eval_africa.errors import UserError
from lm_eval_africa.identity.fingerprints import identify

URL = "http://127.0.0.1:1/v1/chat/completions"


def fingerprint(model="hf", /, **arguments):
    return identify(model, arguments).system.fingerprint


@pytest.fixture
def copy(tiny, tmp_path):
    return Path(shutil.copytree(tiny, tmp_path / "copy"))


def test_a_checkpoint_is_not_its_path_its_times_or_what_lies_beside_it(tiny, copy):
    os.utime(copy / "model.safetensors", (0, 0))
    for name in "README.md", "optimizer.pt", "training_args.bin", "trainer_state.json", "results_1.json", "train.py":
        (copy / name).write_text("{}")
    checkpoint(copy / "checkpoint-500", seed=1)
    assert fingerprint(pretrained=str(copy)) == fingerprint(pretrained=tiny)
    assert fingerprint(pretrained=str(copy), subfolder="checkpoint-500") != fingerprint(pretrained=tiny)


def test_the_same_weights_in_other_shards_are_the_same_system(tiny, tmp_path):
    tiny_model("llama").save_pretrained(tmp_path, max_shard_size="1MB")
    tokenizer(SMOL).save_pretrained(tmp_path)
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    assert fingerprint(pretrained=str(tmp_path)) == fingerprint(pretrained=tiny)


@pytest.mark.parametrize("sample_bytes", [2**26, 2**12])
def test_a_change_to_any_one_tensor_is_seen(copy, monkeypatch, sample_bytes):
    monkeypatch.setattr("lm_eval_africa.identity.checkpoints.SAMPLE_BYTES", sample_bytes)
    weights = {name: tensor.clone() for name, tensor in load_file(copy / "model.safetensors").items()}
    found = {fingerprint(pretrained=str(copy))}
    for name, tensor in weights.items():
        save_file(weights | {name: tensor * 1.01}, copy / "model.safetensors")
        found.add(fingerprint(pretrained=str(copy)))
    assert len(found) == len(weights) + 1


def test_one_changed_number_in_a_pickled_checkpoint_is_seen(copy, monkeypatch):
    monkeypatch.setattr("lm_eval_africa.identity.checkpoints.SAMPLE_BYTES", 2**12)
    (copy / "model.safetensors").unlink()
    weights, found = tiny_model("llama").state_dict(), []
    for _ in range(2):
        torch.save(weights, copy / "pytorch_model.bin")
        found.append(fingerprint(pretrained=str(copy)))
        weights["lm_head.weight"][20_000, 7] += 1
    assert found[0] != found[1]


@pytest.mark.parametrize("name", ["config.json", "generation_config.json", "tokenizer_config.json", "tokenizer.json"])
def test_the_configuration_and_the_tokenizer_count(tiny, copy, name):
    (copy / name).write_text(json.dumps(json.loads((copy / name).read_text()) | {"other": 1}))
    assert fingerprint(pretrained=str(copy)) != fingerprint(pretrained=tiny)


def test_arguments_count_unless_they_only_place_the_model(tiny, copy):
    plain = fingerprint(pretrained=tiny)
    placed = {"device": "cuda:1", "batch_size": 4, "parallelize": True, "token": "t", "trust_remote_code": True}
    assert fingerprint(pretrained=tiny, dtype="auto", **placed) == plain
    assert fingerprint("vllm", pretrained=tiny, dtype="float32", tensor_parallel_size=2, data_parallel_size=4) == plain
    others = [{"dtype": "bfloat16"}, {"load_in_4bit": True}, {"quantization": "fp8"}, {"peft": str(copy)}]
    assert len({plain, *(fingerprint(pretrained=tiny, **other) for other in others)}) == 5
    # vLLM halves float32 unless it is told not to.
    assert fingerprint("vllm", pretrained=tiny) != plain


def test_a_hub_model_is_its_commit():
    from huggingface_hub import hf_hub_download

    commit = Path(hf_hub_download(FLAN, "config.json")).parent.name
    assert fingerprint(pretrained=FLAN) == fingerprint(pretrained=FLAN, revision=commit) != fingerprint(pretrained=SMOL)


def test_a_checkpoint_that_is_half_written_gets_a_message(copy):
    (copy / "model.safetensors").write_bytes(b"\xff" * 20)
    with pytest.raises(UserError, match="still being written"):
        fingerprint(pretrained=str(copy))


def test_a_checkpoint_that_is_replaced_while_it_loads_is_not_scored(copy, monkeypatch):
    from lm_eval.models.huggingface import HFLM

    original = HFLM._create_model
    monkeypatch.setattr(HFLM, "_create_model", lambda *a, **k: checkpoint(copy, seed=1) and original(*a, **k))
    with pytest.raises(UserError, match="changed while it was being loaded"):
        evaluate("hf", "masakhanews_sample", model_args={"pretrained": str(copy)}, device="cpu")


def test_a_server_is_its_address_without_credentials_and_its_model():
    def server(**arguments):
        return fingerprint("local-chat-completions", **{"base_url": URL, "model": "m"} | arguments)

    with_login = URL.replace("//", "//me:pw@") + "?key=1"
    assert server() == server(base_url=with_login, api_key="k", num_concurrent=8, max_retries=9, timeout=5)
    assert len({server(), server(model="n"), server(base_url=URL.replace(":1", ":2"))}) == 3
    assert server() == server(header={"Authorization": "Bearer k"})
    assert len({server(), server(header={"X-Model": "a"}), server(header={"X-Model": "b"})}) == 3


def test_a_baseline_is_its_kind_and_its_training_language():
    found = [{}, {"name": "naive_bayes"}, {"name": "mlp"}, {"train_language": "hau"}]
    first, *others = (fingerprint("africa-baseline", **arguments) for arguments in found)
    assert first == others[0] and len(set(others)) == 3


def test_a_model_object_is_its_tensors_and_its_arguments(tiny, copy):
    lm = hflm(tiny)
    before = fingerprint(lm)
    evaluate(lm, ["masakhanews_sample", "masakhanews_sample_gen"], {"fast": False}, limit=1)
    assert fingerprint(lm) == before == fingerprint(hflm(str(copy), batch_size=4))
    assert identify(lm, {}).reuse == "freely" and identify(lm, {}).system.name == tiny
    assert fingerprint(hflm(tiny, dtype="bfloat16")) != before != fingerprint(hflm(tiny, add_bos_token=True))
    with torch.no_grad():
        lm.model.model.norm.weight[3] += 1
    assert fingerprint(lm) != before


def test_a_model_that_is_changed_with_no_change_to_a_tensor_is_another_system(tiny):
    lm = hflm(tiny)
    before, mlp = identify(lm, {}), lm.model.model.layers[0].mlp
    with mlp.register_forward_hook(lambda _, __, output: output * 0):
        assert identify(lm, {}).reuse == "never" and fingerprint(lm) != before.system.fingerprint
    assert identify(lm, {}) == before
    mlp.act_fn = torch.nn.Tanh()
    assert fingerprint(lm) != before.system.fingerprint


def test_an_adapter_that_is_switched_off_is_another_system():
    from peft import LoraConfig, get_peft_model

    model = get_peft_model(tiny_model("llama"), LoraConfig(target_modules=["q_proj"], init_lora_weights=False))
    lm = hflm(model, tokenizer=tokenizer(SMOL))
    with_adapter = fingerprint(lm)
    with model.disable_adapter():
        assert fingerprint(lm) != with_adapter


def test_an_object_that_cannot_be_told_from_another_is_only_itself():
    one, other = Scripted(lambda _: "sports"), Scripted(lambda _: "health")
    before = fingerprint(one)
    evaluate(one, "masakhanews_sample_gen")
    assert fingerprint(one) == before != fingerprint(other) and identify(one, {}).reuse == "never"
