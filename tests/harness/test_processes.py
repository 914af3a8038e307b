import json
import socket
import sys
from pathlib import Path

import pytest
from support import ROOT, Scripted, evaluate, process

from lm_eval_africa.errors import UserError


def test_two_processes_share_the_rows_and_give_the_results_of_one(tiny, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launchers = {
        "one": [sys.executable],
        "two": ["torchrun", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"],
    }
    env = {"PYTHONPATH": str(ROOT / "tests"), "ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}
    for name, launcher in launchers.items():
        (tmp_path / name).mkdir()
        run = process(*launcher, Path(__file__).with_name("rank_worker.py"), tiny, tmp_path / name, env=env)
        assert run.returncode == 0, run.stderr
    read = {path.relative_to(tmp_path).as_posix(): json.loads(path.read_text()) for path in tmp_path.glob("*/*.json")}
    assert read["one/results.json"] == read["two/results.json"]
    for rank, share in enumerate([[0, 2, 4, 6], [1, 3, 5]]):
        assert [number for _, number in read[f"two/scored-{rank}.json"]] == share * 3


def test_fewer_rows_than_processes_is_refused_on_each():
    lm = Scripted()
    lm._world_size = 2
    with pytest.raises(UserError, match="1 rows cannot be shared by 2"):
        evaluate(lm, "masakhanews_sample", limit=1)
