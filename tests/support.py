"""Models and shortcuts that many tests use."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

import lm_eval
import psutil
from lm_eval import evaluator
from lm_eval.api.model import TemplateLM

from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.catalog.options import options_for
from lm_eval_africa.harness.patching import patched
from lm_eval_africa.harness.runner import Runner
from lm_eval_africa.prompting.plan import Plan
from lm_eval_africa.results.finding import results_files
from lm_eval_africa.shapes.choosing import shape_of

SMOL, FLAN, GPT2 = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small", "distilbert/distilgpt2"
ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "task_configs/samples"
CATALOG = Catalog.including()
TOPICS = tuple(label.name for label in CATALOG.benchmarks["masakhanews"].labels)
SAMPLED = {name: family for name, family in CATALOG.families.items() if family.benchmark.sample}
_LANGUAGES = {"massive": "sw-KE", "injongo": "sna", "sib200": "swh_Latn"}
# A real task of each family, with whether to use the chat template.
REAL_TASKS = [
    (family.task(_LANGUAGES.get(family.benchmark.name, "pcm")), chat)
    for name, family in CATALOG.families.items()
    for chat in ([False, True] if name in SAMPLED else [True])
]
BIN = Path(sys.executable).parent


@cache
def tokenizer(name):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(name)


def hflm(model, **arguments):
    from lm_eval.models.huggingface import HFLM

    lm = HFLM(model, **({"device": "cpu", "dtype": "float32"} | arguments))
    # It would ask the Hub for the commit after every run.
    lm.get_model_info = dict
    return lm


def tiny_model(kind, seed=0, **changes):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    sizes |= {"num_key_value_heads": 2, "head_dim": 8, "vocab_size": 49152, "max_position_embeddings": 2048}
    # Large weights, so that a wrong mask or position shows in the output.
    sizes |= {"initializer_range": 0.3, "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    torch.manual_seed(seed)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **(sizes | changes))).eval()


def checkpoint(folder, seed=0, **changes):
    """The folder of a two-layer Llama with random weights and a real tokenizer."""
    tiny_model("llama", seed, **changes).save_pretrained(folder)
    tokenizer(SMOL).save_pretrained(folder)
    return str(folder)


class Scripted(TemplateLM):
    """Answers from functions of the request. With a tokenizer's name, it has that tokenizer and a window."""

    def __init__(self, write=lambda request: "", rank=lambda request: 0.0, tokens=None, window=2048, template=None):
        super().__init__()
        self.write, self.score, self.max_length, self.seen = write, rank, window, []
        self.tokenizer = tokens and tokenizer(tokens)
        if template:
            self.tokenizer = tokenizer.__wrapped__(tokens)
            self.tokenizer.chat_template = template

    eot_token_id = 0
    tokenizer_name = "scripted"

    def tok_encode(self, string, add_special_tokens=None):
        if not self.tokenizer:
            return [string]
        return self.tokenizer.encode(string, add_special_tokens=add_special_tokens is not False, verbose=False)

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        return self.tokenizer.apply_chat_template(chat_history, tokenize=False, add_generation_prompt=True)

    def loglikelihood(self, requests):
        self.seen += requests
        return [(self.score(request), False) for request in requests]

    def generate_until(self, requests):
        self.seen += requests
        return [self.write(request) for request in requests]

    _loglikelihood_tokens = loglikelihood_rolling = None


def evaluate(lm, tasks, options=None, **arguments):
    tasks = [tasks] if isinstance(tasks, str) else tasks
    # Listing the environment takes seconds.
    with patched(evaluator, add_env_info=lambda results: None):
        return lm_eval.simple_evaluate(model=lm, tasks=tasks, metadata={"africa": options or {}}, **arguments)


def prompts(task, options=None, lm=None, **arguments):
    """Each scored document's context, by id."""
    samples = evaluate(lm or Scripted(), task, options, **arguments)["samples"][task]
    return {sample["doc"]["id"]: sample["arguments"][0][0] for sample in samples}


def score(results, task, metric):
    return results["results"][task][f"{metric},none"]


def signature(results, task):
    return results["configs"][task]["metadata"]["africa"]["signature"]


def log_probabilities(results):
    return [float(each[0]) for rows in results["samples"].values() for row in rows for each in row["filtered_resps"]]


def generations(results):
    return [(row["resps"][0][0], row.get("cut_off")) for rows in results["samples"].values() for row in rows]


def plan(task, **options):
    return Plan(CATALOG.tasks[task], options)


def read_rows(task, split, data_dir=None):
    """A split's documents, in the file's order."""
    spec = CATALOG.tasks[task]
    return shape_of(spec, options_for(spec, {"data_dir": data_dir})).documents(spec.language, split)


def save(folder, lm, tasks, options=None, num_fewshot=0, **settings):
    """A stored run, as `lm_eval --log_samples --output_path` leaves it."""
    settings = {"model": "scripted", "model_args": {"model": "m"}, "tasks": tasks} | settings
    Runner(settings, lm).evaluate(options or {}, num_fewshot, 1234).save(Path(folder))
    return Path(folder)


def noisy(every):
    """Writes the gold answer, but a wrong one for about one id in `every`."""

    def write(request):
        row = request.doc
        wrong = int(row["id"]) % every == 0
        if "category" in row:
            return ("health" if row["category"] == "sports" else "sports") if wrong else row["category"]
        return f"date {row['tags']} qa_maths" if wrong else f"{row['tags']} {row['intent']}"

    return Scripted(write)


def erring(skill, seed=0):
    """Right on about that share of the rows. Otherwise it gives another row's answer, or now and then none."""

    def write(request):
        chance = Random(f"{seed} {request.task_name} {request.doc['id']}")
        shape = shape_of(CATALOG.tasks[request.task_name])
        if chance.random() < skill:
            return shape.answer(request.doc)
        return chance.choice(["Hm.", *list(shape.words)[:7]])

    return Scripted(write)


def copied(run, folder, name):
    """The run again, as another server's."""
    for path in results_files(shutil.copytree(run, folder)):
        stored = json.loads(path.read_text())
        for config in stored["configs"].values():
            config["metadata"]["africa"]["system"] |= {"name": name, "named": True, "kind": "server"}
        path.write_text(json.dumps(stored))
    return folder


def news_folder(folder, language="swa"):
    """A data folder that holds the sample rows as one language."""
    shutil.copytree(SAMPLES / "masakhanews", folder / language)
    return folder


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def stored_answers(folder):
    """How many answers the files in an output folder hold."""
    count = 0
    for path in Path(folder).glob(".answers-*.db"):
        with closing(sqlite3.connect(path)) as connection, suppress(sqlite3.OperationalError):
            count += connection.execute("SELECT count(*) FROM answers").fetchone()[0]
    return count


def saved(folder):
    """The scores and the samples of the one run in a folder."""
    [results] = Path(folder).rglob("results_*.json")
    samples = {path.name.rpartition("_")[0]: read_lines(path) for path in results.parent.glob("samples_*")}
    return json.loads(results.read_text())["results"], samples


def killed(words, has_come, stop=signal.SIGKILL, env=None, **arguments):
    """Starts a command, stops it and its children once `has_come()`, and gives its errors."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    with tempfile.TemporaryFile("w+") as errors:
        running = psutil.Popen(list(map(str, words)), env=environment, stderr=errors, **arguments)
        while running.poll() is None and not has_come():
            time.sleep(0.01)
        errors.seek(0)
        assert running.poll() is None, errors.read()
        for one in [*running.children(recursive=True), running]:
            one.send_signal(stop)
        running.wait(60)
        errors.seek(0)
        return errors.read()


def process(*words, env=None, **arguments):
    words = [str(word) for word in words]
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    return subprocess.run(words, env=environment, capture_output=True, text=True, timeout=600, **arguments)


@contextmanager
def server(respond):
    """A loopback server. `respond(method, path, body)` gives a status, headers and bytes."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = respond(self.command, self.path, sent)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        do_GET = do_HEAD = do_POST = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{listening.server_port}"
        finally:
            listening.shutdown()
