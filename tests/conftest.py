import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import settings

import lm_eval_africa

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
os.environ.update(VLLM_NO_USAGE_STATS="1", DO_NOT_TRACK="1", HF_HUB_DISABLE_TELEMETRY="1")
os.environ.update(VLLM_HOST_IP="127.0.0.1", GLOO_SOCKET_IFNAME="lo")
# A job that was started in the background ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
lm_eval_africa.register()

REAL_DATA = os.environ.get("LM_EVAL_AFRICA_DATA")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _never_download(tmp_path_factory):
    """Without the real data, a test that asks for it fails and does not reach for its hosts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LM_EVAL_AFRICA_DATA", REAL_DATA or str(tmp_path_factory.mktemp("no-data")))
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("assets")))
        yield


@pytest.fixture(scope="session")
def data():
    """Only for tests of the real rows themselves. The others take `made_up`."""
    if not REAL_DATA:
        pytest.skip("needs the real data: set LM_EVAL_AFRICA_DATA")
    return Path(REAL_DATA)


@pytest.fixture(scope="session")
def reference(data):
    if not (data / "expected").is_dir():
        pytest.skip("needs the reference values in expected/ and cases/ under LM_EVAL_AFRICA_DATA")
    return data


@pytest.fixture(scope="session")
def _made_up_files(tmp_path_factory):
    from made_up import write_benchmarks, write_data

    from lm_eval_africa.catalog.benchmark_file import read_benchmark
    from lm_eval_africa.catalog.names import Catalog

    folder = tmp_path_factory.mktemp("made-up")
    write_data(folder)
    write_benchmarks(folder)
    copies = {path.stem: read_benchmark(path) for path in (folder / "benchmarks").iterdir()}
    benchmarks = [
        benchmark.replace(languages=copies[name].languages) if name in copies else benchmark
        for name, benchmark in Catalog.including().benchmarks.items()
    ]
    return folder, benchmarks


@pytest.fixture(scope="module")
def made_up_for_the_module(_made_up_files):
    """For fixtures that several tests share."""
    with pytest.MonkeyPatch.context() as patch:
        yield _use_made_up(*_made_up_files, patch)


@pytest.fixture
def made_up(_made_up_files, monkeypatch):
    """The data folder, with made-up rows whether or not the real ones are at hand.

    In this process they count as the benchmarks' own, so they can be exported. For that, another process needs
    `--include_path` with the folder's `benchmarks`.
    """
    return _use_made_up(*_made_up_files, monkeypatch)


def _use_made_up(folder, benchmarks, monkeypatch):
    monkeypatch.setenv("LM_EVAL_AFRICA_DATA", str(folder))
    monkeypatch.setattr("lm_eval_africa.catalog.names._built_in", lambda: benchmarks)
    return folder


@pytest.fixture(scope="session")
def smol():
    from support import SMOL, hflm

    return hflm(SMOL)


@pytest.fixture(scope="session")
def flan():
    from support import FLAN, hflm

    return hflm(FLAN, batch_size=4)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    from support import checkpoint

    return checkpoint(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def command(capsys):
    """Runs lm-eval-africa in this process, and gives its exit status, output and errors."""
    from lm_eval_africa.cli import main

    def run(*words):
        capsys.readouterr()
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


# Playwright keeps an event loop running, beside which lm-eval's clients cannot start theirs.
@pytest.fixture
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def opened(browser):
    """Opens a page, which must raise no error and ask for nothing."""
    faults, pages = [], []

    def open_page(path, view="", width=1280):
        page = browser.new_page(viewport={"width": width, "height": 900})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith((path.as_uri(), "blob:")) or faults.append(asked.url))
        page.goto(f"{path.as_uri()}#{view}")
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
