"""The ids that reach a real model, on the fast path and on lm-eval's."""

import inspect
import shutil
from pathlib import Path

import pytest
from support import SMOL, evaluate, generations, hflm, log_probabilities, score, signature, tiny_model, tokenizer
from tokenizers.processors import TemplateProcessing

from lm_eval_africa.errors import UserError
from lm_eval_africa.harness.patching import patched

NEWS, GEN = "masakhanews_sample", "masakhanews_sample_gen"
BOTH_PATHS = pytest.mark.parametrize("fast", [True, False])
FEW = {"limit": 3, "gen_kwargs": {"max_gen_toks": 4}}


def with_specials(form):
    """SmolLM2's tokenizer, made to put special tokens round each text."""
    made = tokenizer.__wrapped__(SMOL)
    specials = [("<|im_start|>", 1), ("<|im_end|>", 2)]
    made.backend_tokenizer.post_processor = TemplateProcessing(single=form, special_tokens=specials)
    return made


def first_input(lm, task, fast, **arguments):
    """The ids of the first forward pass, and the prompt."""
    seen, forward = [], lm.model.forward

    def watched(input_ids=None, **rest):
        seen.append(input_ids[0].tolist())
        return forward(input_ids, **rest)

    watched.__signature__ = inspect.signature(forward)
    with patched(lm.model, forward=watched):
        options = {"fast": fast, "prompt": "question", "input": "headline"}
        results = evaluate(lm, task, options, **FEW | {"limit": 1} | arguments)
    return seen[0], results["samples"][task][0]["arguments"][0][0]


@BOTH_PATHS
def test_a_tokenizer_that_adds_eos_gives_the_plain_ones_scores(fast):
    plain, closing = (
        hflm(tiny_model("llama"), tokenizer=one) for one in (tokenizer(SMOL), with_specials("$A <|im_end|>"))
    )
    assert closing.tok_encode("a")[-1] == 2
    for task, read in (NEWS, log_probabilities), (GEN, generations):
        found, expected = (evaluate(lm, task, {"fast": fast}, **FEW) for lm in (closing, plain))
        assert read(found) == read(expected) and signature(found, task) == signature(expected, task)


@BOTH_PATHS
@pytest.mark.parametrize("task", [NEWS, GEN])
@pytest.mark.parametrize(
    "template", [None, "{{ bos_token }}{{ messages[0].content }} A:", "Q: {{ messages[0].content }} A:"]
)
def test_a_prompt_has_one_bos_or_its_templates_own_ids(task, fast, template):
    made = with_specials("<|im_start|> $A")
    made.chat_template = template
    ids, prompt = first_input(hflm(tiny_model("llama"), tokenizer=made), task, fast, apply_chat_template=bool(template))
    expected = made.encode(prompt, add_special_tokens=not template)
    assert ids[: len(expected)] == expected and ids.count(1) == (0 if template and "bos" not in template else 1)


@BOTH_PATHS
def test_a_label_that_one_token_joins_to_the_cue_has_tokens_of_its_own(fast):
    joined = tokenizer.__wrapped__(SMOL)
    joined.add_tokens([": sports"])
    found, expected = (
        log_probabilities(evaluate(hflm(tiny_model("llama", vocab_size=49153), tokenizer=one), NEWS, options, limit=3))
        for one in (joined, tokenizer(SMOL))
        for options in [{"fast": fast, "prompt": "question"}]
    )
    assert found == expected and max(found) < 0


@BOTH_PATHS
def test_a_line_break_that_a_token_joins_to_the_template_stays_in_the_prompt(fast):
    made = tokenizer.__wrapped__(SMOL)
    made.add_tokens(["</u>\n\n"])
    made.chat_template = "{{ messages[0].content }}</u>\n\n{{ '' }}"
    ids, prompt = first_input(
        hflm(tiny_model("llama", vocab_size=49153), tokenizer=made), NEWS, fast, apply_chat_template=True
    )
    assert ids[: len(made.encode(prompt))] == made.encode(prompt) and 49152 in ids


def writing(model, script):
    """Makes a real model write the ids that `script` holds, whatever its prompt."""
    steps = iter(script)

    def choose(_, __, logits):
        logits[..., next(steps, 2)] += 1e4

    model.lm_head.register_forward_hook(choose)
    return model


@BOTH_PATHS
@pytest.mark.parametrize("marks", [("[THINK]", "[/THINK]"), ("<|channel>thought", "<channel|>")])
def test_reasoning_marks_that_are_special_tokens_survive_decoding(fast, marks):
    made = tokenizer.__wrapped__(SMOL)
    made.add_tokens([marks[0].removesuffix("thought"), marks[1]], special_tokens=True)
    reply = f"{marks[0]}\nAnswer: health\n{marks[1]}business"
    lm = hflm(writing(tiny_model("llama", vocab_size=49154), made.encode(reply)), tokenizer=made)
    results = evaluate(lm, GEN, {"fast": fast, "input": "headline"}, limit=1, apply_chat_template=True)
    assert generations(results) == [(reply, 0)] and score(results, GEN, "acc") == 1


@BOTH_PATHS
def test_a_real_model_that_names_its_topic_late_gets_to_do_so(fast):
    words = " ".join(f"point {number}" for number in range(54))
    reply = tokenizer(SMOL).encode(f"{words}\nAnswer: business")
    lm = hflm(writing(tiny_model("llama"), reply[:96] + reply), tokenizer=tokenizer(SMOL))
    results = evaluate(lm, GEN, {"fast": fast, "input": "headline"}, limit=1, apply_chat_template=True)
    assert len(reply) > 96 and (score(results, GEN, "acc"), score(results, GEN, "cut_off")) == (1, 0)


def test_a_checkpoints_own_cap_does_not_override_ours(tiny):
    lm = hflm(tiny)
    expected = generations(evaluate(lm, GEN, {"fast": False}, **FEW))
    for cap in 1, 50:
        lm.model.generation_config.max_new_tokens = cap
        assert generations(evaluate(lm, GEN, {"fast": False}, **FEW)) == expected


@pytest.mark.parametrize("fast", [True, False])
def test_a_checkpoints_own_stops_and_time_limit_do_not_end_an_answer(tiny, fast):
    lm = hflm(tiny)
    expected = generations(evaluate(lm, GEN, {"fast": False}, **FEW))
    lm.model.generation_config.update(stop_strings=["e"], max_time=1e-9)
    assert generations(evaluate(lm, GEN, {"fast": fast}, **FEW)) == expected


def test_a_temperature_that_is_not_used_is_not_signed(tiny):
    lm = hflm(tiny)

    def run(**settings):
        results = evaluate(lm, GEN, limit=2, gen_kwargs={"max_gen_toks": 4} | settings)
        return signature(results, GEN), generations(results)

    assert run(temperature=0.7) == run()
    sampled = run(temperature=0.7, do_sample=True)
    assert '"temperature":0.7' in sampled[0] and "sampling_seed" in sampled[0] and sampled[1] != run()[1]


def mistral(folder, name, saved_as):
    import mistral_common

    tiny_model("mistral", vocab_size=131072).save_pretrained(folder)
    shutil.copy(Path(mistral_common.__file__).with_name("data") / name, folder / saved_as)
    return hflm(str(folder))


@BOTH_PATHS
@pytest.mark.parametrize("task", [NEWS, GEN])
def test_mistrals_tekken_tokenizer_gives_the_ids_of_its_own_template(tmp_path, task, fast):
    lm = mistral(tmp_path, "tekken_240911.json", "tekken.json")
    ids, prompt = first_input(lm, task, fast, apply_chat_template=True)
    question = [{"role": "user", "content": prompt.removeprefix("<s>[INST]").removesuffix("[/INST]")}]
    expected = lm.tokenizer.apply_chat_template(question, return_dict=False)
    assert ids[: len(expected)] == expected and ids.count(1) == 1


def test_a_template_whose_text_does_not_give_its_ids_is_refused(tmp_path):
    lm = mistral(tmp_path, "tekken_240911.json", "tekken.json")
    own = lm.tokenizer.apply_chat_template

    def other_ids(*args, **kwargs):
        found = own(*args, **kwargs)
        return found if isinstance(found, str) else [*found, 5]

    with patched(lm.tokenizer, apply_chat_template=other_ids), pytest.raises(UserError, match="set tokenizer to"):
        evaluate(lm, NEWS, apply_chat_template=True)
