import json
import socket
import sys
from pathlib import Path

import pytest
from support import ROOT, Scripted, checkpoint, evaluate, killed, process, saved, stored_answers

from lm_eval_africa.errors import UserError

ENV = {"PYTHONPATH": str(ROOT / "tests"), "ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}


def torchrun():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return ["torchrun", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]


def test_two_processes_share_the_rows_and_give_the_results_of_one(tiny, tmp_path):
    launchers = {"one": [sys.executable], "two": torchrun()}
    for name, launcher in launchers.items():
        (tmp_path / name).mkdir()
        run = process(*launcher, Path(__file__).with_name("rank_worker.py"), tiny, tmp_path / name, env=ENV)
        assert run.returncode == 0, run.stderr
    read = {path.relative_to(tmp_path).as_posix(): json.loads(path.read_text()) for path in tmp_path.glob("*/*.json")}
    assert read["one/results.json"] == read["two/results.json"]
    for rank, share in enumerate([[0, 2, 4, 6], [1, 3, 5]]):
        assert [number for _, number in read[f"two/scored-{rank}.json"]] == share * 3


def test_a_killed_run_of_two_processes_resumes_and_equals_an_unbroken_one(made_up, command, tmp_path):
    checkpoint(tmp_path / "ckpt", max_position_embeddings=512)
    words = [Path(__file__).with_name("command_worker.py"), "--model_args", "pretrained=./ckpt,dtype=bfloat16"]
    words += ["--include_path", made_up / "benchmarks"]
    words += ["--tasks", "masakhanews_yor,masakhanews_pcm", "--log_samples", "--output_path"]
    killed([*torchrun(), *words, "runs"], lambda: stored_answers(tmp_path / "runs") > 100, env=ENV, cwd=tmp_path)
    resumed, whole = (process(*torchrun(), *words, name, env=ENV, cwd=tmp_path) for name in ("runs", "whole"))
    assert "Reused" in resumed.stderr and resumed.returncode == 0, resumed.stderr
    assert whole.returncode == 0 and saved(tmp_path / "runs") == saved(tmp_path / "whole")
    assert not list((tmp_path / "runs").glob(".answers*"))
    assert command("export", "model-card", tmp_path / "runs", "-o", tmp_path / "card.md")[0] == 0


def test_fewer_rows_than_processes_is_refused_on_each():
    lm = Scripted()
    lm._world_size = 2
    with pytest.raises(UserError, match="1 rows cannot be shared by 2"):
        evaluate(lm, "masakhanews_sample", limit=1)
