"""Each kind of download, against a stand-in on loopback."""

import hashlib
import io
import re
import shutil
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import force_setattr
from support import CATALOG, SAMPLES, Scripted, evaluate, process, read_rows, server

from lm_eval_africa.errors import UserError

REVISION = CATALOG.benchmarks["masakhanews"].source.revision
NEWS = b"category\theadline\ttext\nsports\tA goal\tThey won.\n"
READ = (
    "import lm_eval_africa.catalog.names as names, lm_eval_africa.prompting.plan as plan; "
    "print(plan.Plan(names.Catalog.including().tasks['masakhanews_yor']).documents[0]['headline'])"
)


def hub(asked, served=NEWS, etag=None):
    def respond(method, path, _):
        asked.append((method, path))
        tag = etag or hashlib.sha1(b"blob %d\0" % len(NEWS) + NEWS).hexdigest()
        headers = {"ETag": f'"{tag}"', "X-Repo-Commit": REVISION}
        return 200, headers, NEWS if method == "HEAD" else served

    return server(respond)


def environment(url, home, **more):
    return {"HF_ENDPOINT": url, "HF_HOME": str(home), "LM_EVAL_AFRICA_DATA": "", "NO_PROXY": "127.0.0.1", **more}


@pytest.mark.parametrize("etag", [None, hashlib.sha256(NEWS).hexdigest()], ids=["git", "lfs"])
def test_processes_share_one_download_of_one_split_and_then_work_offline(tmp_path, etag):
    asked = []
    with hub(asked, etag=etag) as url, ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: process(sys.executable, "-c", READ, env=environment(url, tmp_path)), range(3)))
    assert [run.stdout for run in runs] == ["A goal\n"] * 3
    fetched = [path for method, path in asked if method == "GET" and "/resolve/" in path]
    assert fetched == [f"/datasets/masakhane/masakhanews/resolve/{REVISION}/data/yor/test.tsv"]
    assert process(sys.executable, "-c", READ, env=environment(url, tmp_path)).stdout == "A goal\n"


@pytest.mark.parametrize("served", [NEWS[:-5], NEWS.replace(b"goal", b"GOAL")], ids=["cut", "corrupt"])
def test_a_bad_news_download_leaves_no_poisoned_cache(tmp_path, served):
    with hub([], served) as url:
        failed = process("lm-eval-africa", "preview", "masakhanews_yor", env=environment(url, tmp_path))
    assert failed.returncode == 2 and not failed.stdout
    assert "data/yor/test.tsv" in failed.stderr and "LM_EVAL_AFRICA_DATA" in failed.stderr
    with hub([]) as url:
        assert process(sys.executable, "-c", READ, env=environment(url, tmp_path)).stdout == "A goal\n"


def test_download_fills_a_folder_that_runs_can_use(tmp_path):
    with hub([]) as url:
        env = environment(url, tmp_path / "home")
        assert process("lm-eval-africa", "download", "masakhanews", "--to", tmp_path / "to", env=env).returncode == 0
    assert len(list((tmp_path / "to").glob("masakhanews/*/*.tsv"))) == 48
    env = environment(url, tmp_path / "empty", LM_EVAL_AFRICA_DATA=str(tmp_path / "to"))
    assert process(sys.executable, "-c", READ, env=env).stdout == "A goal\n"


@pytest.fixture
def archive(tmp_path, monkeypatch):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.add(SAMPLES / "massive.jsonl", "1.1/data/en-US.jsonl")
        tar.add(SAMPLES / "massive.jsonl", "../../sw-KE.jsonl")
    source = CATALOG.benchmarks["massive"].source
    pinned = source.sha256
    force_setattr(source, "sha256", hashlib.sha256(packed.getvalue()).hexdigest())
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("LM_EVAL_AFRICA_DATA")
    yield packed.getvalue()
    force_setattr(source, "sha256", pinned)


@pytest.mark.parametrize("fault", ["cut", "corrupt", "missing"])
def test_a_bad_archive_leaves_no_poisoned_cache(archive, monkeypatch, tmp_path, command, fault):
    bad = {
        "cut": (200, {"Content-Length": len(archive)}, archive[:200]),
        "corrupt": (200, {}, archive[:-1] + b"x"),
        "missing": (404, {}, b""),
    }
    answers = [bad[fault], (200, {}, archive)]
    with server(lambda *_: answers.pop(0)) as url:
        monkeypatch.setenv("LM_EVAL_AFRICA_MASSIVE_URL", url)
        with pytest.raises(UserError, match=r"(?s)Could not download.*LM_EVAL_AFRICA_DATA"):
            read_rows("massive_en-US", "test")
        assert not list(tmp_path.rglob("*.jsonl"))
        with ThreadPoolExecutor(3) as pool:
            assert [len(rows) for rows in pool.map(lambda _: read_rows("massive_en-US", "test"), range(3))] == [24] * 3
    assert command("download", "massive", "--to", tmp_path / "to")[0] == 0
    assert sorted(path.name for path in (tmp_path / "to/massive").iterdir()) == ["en-US.jsonl", "sw-KE.jsonl"]


@pytest.mark.parametrize("form", ["packed", "beside", "unpacked"])
def test_the_users_own_archive_works_as_data_dir(archive, tmp_path, form):
    path = tmp_path / "mine/amazon-massive-dataset-1.1.tar.gz"
    path.parent.mkdir()
    if form == "unpacked":
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extract("1.1/data/en-US.jsonl", path.parent, filter="data")
    else:
        path.write_bytes(archive)
    assert len(read_rows("massive_en-US", "test", str(path if form == "packed" else path.parent))) == 24


def test_a_cut_archive_of_the_users_is_named(archive, tmp_path):
    (tmp_path / "cut.tar.gz").write_bytes(archive[: len(archive) // 2])
    with pytest.raises(UserError, match=r"cut\.tar\.gz is not a whole"):
        read_rows("massive_en-US", "test", str(tmp_path / "cut.tar.gz"))


def test_one_429_from_the_hub_is_waited_out(tmp_path):
    asked = []

    def respond(method, path, _):
        asked.append(path)
        if "/resolve/" in path and asked.count(path) == 1:
            return 429, {"Retry-After": "1"}, b""
        tag = hashlib.sha256(NEWS).hexdigest()
        return 200, {"ETag": f'"{tag}"', "X-Repo-Commit": REVISION}, NEWS

    with server(respond) as url:
        assert process(sys.executable, "-c", READ, env=environment(url, tmp_path)).stdout == "A goal\n"


def test_one_429_from_the_archives_host_is_waited_out(archive, monkeypatch):
    replies = iter([(429, {}, b""), (200, {}, archive)])
    with server(lambda *_: next(replies)) as url:
        monkeypatch.setenv("LM_EVAL_AFRICA_MASSIVE_URL", url)
        assert len(read_rows("massive_en-US", "test")) == 24


@pytest.fixture
def repositories(data, tmp_path, monkeypatch):
    """Serves the real files at their paths in the four repositories. Gives what was asked for, and a fault to set."""
    asked, fault = [], {}

    def respond(_, path, __):
        asked.append(path)
        name, _, file = path[1:].partition("/")
        shared = CATALOG.benchmarks[name].files.partition("{")[0]
        assert file.startswith(shared)
        content = (data / name / file.removeprefix(shared)).read_bytes()
        return 200, {}, content[: fault.get("end")]

    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("LM_EVAL_AFRICA_DATA")
    with server(respond) as url:
        for name in PINNED_BY_FILE:
            monkeypatch.setenv(f"LM_EVAL_AFRICA_{name.upper()}_URL", f"{url}/{name}")
        yield asked, fault


PINNED_BY_FILE = [name for name, benchmark in CATALOG.benchmarks.items() if benchmark.source.url]


def test_a_run_fetches_only_its_files_and_only_once(repositories):
    asked, _ = repositories
    for _ in range(2):
        evaluate(Scripted(), ["sib200_yor_Latn", "nollysenti_yor_gen"], limit=1)
        evaluate(Scripted(), ["afrisenti_orm", "injongo_eng"], limit=1, num_fewshot=1)
    assert sorted(asked) == [
        "/afrisenti/data/orm/dev.tsv",
        "/afrisenti/data/orm/test.tsv",
        "/injongo/InjongoIntent/eng/test.jsonl",
        "/injongo/InjongoIntent/eng/train.jsonl",
        "/nollysenti/data/yo/test.tsv",
        "/sib200/data/annotated/yor_Latn/test.tsv",
    ]


def test_a_file_with_another_hash_is_not_kept(repositories):
    _, fault = repositories
    fault["end"] = -1
    with pytest.raises(UserError, match=r"zul/test\.jsonl: its content does not match the pinned SHA-256"):
        read_rows("injongo_zul", "test")
    fault.clear()
    assert len(read_rows("injongo_zul", "test")) == 640


def test_every_pinned_file_downloads_into_a_folder_that_runs_can_use(repositories, command, tmp_path):
    for name in PINNED_BY_FILE:
        benchmark = CATALOG.benchmarks[name]
        assert re.fullmatch(r"https://raw\.githubusercontent\.com/[\w-]+/[\w-]+/[0-9a-f]{40}", benchmark.source.url)
        assert command("download", name, "--to", tmp_path / "to")[0] == 0
        files = [path.relative_to(tmp_path / "to" / name).as_posix() for path in (tmp_path / "to" / name).glob("*/*")]
        assert set(files) == set(benchmark.source.hashes)
    shutil.rmtree(tmp_path / "cache")
    assert len(read_rows("nollysenti_ibo", "test", str(tmp_path / "to"))) == 500
    assert len(repositories[0]) == 50 + 177 + 40 + 15
