"""Faults, caused for real, and the limits."""

import resource
import signal
import subprocess
import time

import pytest
from support import BIN, news_folder, plan, process

from lm_eval_africa.files.reading import MAX_FIELD_CHARACTERS, MAX_FILE_BYTES
from lm_eval_africa.files.writing import csv_text
from lm_eval_africa.results.finding import results_files


def limited(kind, size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (size, size))

    return {"preexec_fn": limit}


# To a writer, a cap on file size is a disk that fills up in the middle of a file.
FILLS_UP = limited(resource.RLIMIT_FSIZE, 2000)


def test_a_full_disk_keeps_the_file_that_was_there(tmp_path):
    (tmp_path / "pairs.jsonl").write_text("earlier")
    run = process("lm-eval-africa", "pairs", "massive_sample", "-o", tmp_path / "pairs.jsonl", **FILLS_UP)
    assert run.returncode == 2 and "Cannot write" in run.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("pairs.jsonl", "earlier")]


def test_a_full_disk_leaves_no_half_of_a_run(tmp_path):
    rows = plan("masakhanews_sample").documents
    (tmp_path / "p.csv").write_text("id,output\n" + "".join(f"{row['id']},sports\n" for row in rows))
    words = ["score", tmp_path / "p.csv", "--tasks", "masakhanews_sample_gen", "--output_path", tmp_path / "run"]
    run = process("lm-eval-africa", *words, **limited(resource.RLIMIT_FSIZE, 15_000))
    assert run.returncode == 2 and "Cannot write" in run.stderr and "Traceback" not in run.stderr
    assert not list((tmp_path / "run").iterdir())


def test_lm_eval_fails_when_it_cannot_save_and_still_prints_the_scores(tmp_path, command):
    words = ["--model", "africa-baseline", "--tasks", "masakhanews_sample", "--log_samples", "--output_path", tmp_path]
    run = process("lm_eval", *words, **limited(resource.RLIMIT_FSIZE, 15_000))
    assert run.returncode == 2 and "could not be saved" in run.stderr and "weighted_f1" in run.stdout
    assert results_files(tmp_path)
    status, _, errors = command("compare", tmp_path, tmp_path)
    assert status == 2 and "Run the task again" in errors


def test_an_unusable_output_path_is_found_before_the_model_loads(tmp_path, command):
    (tmp_path / "file").touch()
    words = ["--model_args", "pretrained=/no/model", "--tasks", "masakhanews_sample", "--output_path"]
    status, _, errors = command("run", *words, tmp_path / "file/run")
    assert status == 2 and "Cannot write" in errors


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_leaves_no_file(made_up, tmp_path, stop):
    words = [BIN / "lm-eval-africa", "pairs", "massive_all", "-o", tmp_path / "pairs.jsonl"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as running:
        while running.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*/file")):
            time.sleep(0.01)
        running.send_signal(stop)
        assert "Traceback" not in running.communicate()[1]
    assert running.returncode == (130 if stop == signal.SIGINT else -9)
    assert not (tmp_path / "pairs.jsonl").exists()


TEMPLATES = {
    "repeat": "{{ 'a' * 10**10 }}",
    "power": "{{ 9 ** 99999999 }}",
    "loops": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    "output": "{% for a in range(50000) %}{{ definitions | string }}{% endfor %}",
}


@pytest.mark.parametrize("kind", ["file", "field", *TEMPLATES])
def test_input_past_a_limit_is_refused_in_little_memory(tmp_path, kind):
    path = news_folder(tmp_path) / "swa/test.tsv"
    (tmp_path / "t.jinja").write_text(TEMPLATES.get(kind, "") + "{{ article }}")
    with path.open("a") as file:
        if kind == "file":
            file.truncate(MAX_FILE_BYTES + 1)
        if kind == "field":
            file.write(f"sports\tlong\t{'a' * (MAX_FIELD_CHARACTERS + 1)}\n")
    words = ["preview", "masakhanews_swa", "--set", f"data_dir={tmp_path}", "--set", f"prompt={tmp_path}/t.jinja"]
    run = process("lm-eval-africa", *words, env={"OPENBLAS_NUM_THREADS": "1"}, **limited(resource.RLIMIT_AS, 2**29))
    assert run.returncode == 2 and "limit of" in run.stderr


def test_text_does_not_run_as_a_formula():
    assert csv_text([["=1+1", "@x", -0.5, "plain"]]) == "'=1+1,'@x,-0.5,plain\n"
