import json
import shutil

import pytest
from support import SMOL, Scripted, noisy, save

from lm_eval_africa.results.runs import read_run

ATTACK = "</script><script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"
NEWS = ["masakhanews_amh_gen", "masakhanews_lin_gen", "masakhanews_pcm_gen"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def opened(browser):
    faults = []

    def open_page(path):
        page = browser.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    assert faults == []


def drawn(page):
    return page.eval_on_selector_all(".chart:visible:has(.trace, .hm)", "charts => charts.map(chart => chart.id)")


def test_the_page_draws_filters_and_keeps_text_as_text(made_up, command, opened, tmp_path):
    write = noisy(3).write
    lm = Scripted(lambda request: ATTACK if int(request.doc["id"]) % 5 == 1 else write(request), tokens=SMOL)
    run = save(
        tmp_path / "run",
        lm,
        [*NEWS, "massive_ar-SA"],
        {"input": "headline"},
        limit=40,
        model_args={"model": "<b>m</b>"},
    )
    assert command("report", run, "-o", tmp_path / "r.html", "--source", "pcm")[0] == 0
    page = opened(tmp_path / "r.html")
    assert drawn(page) == ["scores-0", "confusion", "classes"]
    text = page.inner_text("body")
    assert all(part in text for part in ("<b>m</b>", "partial", "AVGsrc", "92.6", "mT5-base T2T", "unknown_tokens"))
    page.select_option("#verdict", "invalid")
    assert page.locator(".card").count() == page.locator(".card.invalid").count() > 0
    assert ATTACK in page.inner_text(".card") and page.evaluate("window.attacked") is None
    page.select_option("#verdict", "any")
    page.select_option("#language", "amh")
    page.select_option("#gold", "sports")
    assert set(page.locator(".card dd:first-of-type").all_inner_texts()) == {"sports"}
    page.fill("#search", "no such words")
    assert page.locator(".card").count() == 0
    page.fill("#search", "")
    page.select_option("#system", index=1)
    assert drawn(page) == ["scores-0", "confused", "slots"]
    assert page.eval_on_selector(".spans:has(mark)", "node => getComputedStyle(node).direction") == "rtl"


def test_a_grid_gets_its_charts(command, opened, tiny, tmp_path):
    grid = {"model_args": {"pretrained": tiny}, "tasks": "masakhanews_sample", "select_on": "validation"}
    grid["grid"] = {"prompt": ["default", "question"], "num_fewshot": [0, 2], "seed": [1, 2]}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    assert command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "grid")[0] == 0
    assert command("report", tmp_path / "grid", "-o", tmp_path / "r.html")[0] == 0
    page = opened(tmp_path / "r.html")
    assert {"shots-0", "heat-0", "effects-0"} <= set(drawn(page))
    assert all(part in page.inner_text("body") for part in ("sample rows", "Chosen on validation"))


def test_without_samples_it_shows_what_it_can(made_up, command, opened, tmp_path):
    run = save(tmp_path / "run", noisy(3), ["massive_africa"], limit=30)
    command("report", run, "-o", tmp_path / "with.md", "--metric", "slot_f1")
    for path in list(run.rglob("samples_*")):
        path.unlink()
    command("report", run, "-o", tmp_path / "without.md", "--metric", "slot_f1")
    assert (tmp_path / "with.md").read_text() == (tmp_path / "without.md").read_text()
    assert command("report", run, "-o", tmp_path / "r.html")[0] == 0
    assert "--log_samples" in opened(tmp_path / "r.html").inner_text("body")


def test_the_tables_for_a_paper_hold_the_means_and_escape_text(made_up, command, tmp_path):
    run = save(tmp_path / "run", noisy(3), NEWS, {"shot_language": "pcm"}, 1, model_args={"model": "a|b_c&"})
    amh, lin, pcm = (100 * result.scores["weighted_f1"].value for result in read_run(run))
    for name, label in ("t.md", r"a\|b\_c\&"), ("t.tex", r"b\_c\&"):
        assert command("report", run, "-o", tmp_path / name)[0] == 0
        [row] = [line for line in (tmp_path / name).read_text().splitlines() if label in line]
        expected = [(amh + lin + pcm) / 3, (amh + lin) / 2, max(amh, lin, pcm), min(amh, lin, pcm), amh, lin, pcm]
        assert [word for word in row.split() if word.replace(".", "").isdigit()] == [
            f"{value:.1f}" for value in expected
        ]


def test_rows_are_labelled_with_the_settings_in_which_they_differ(command, tmp_path):
    for name, prompt in ("a", "default"), ("b", "question"):
        save(tmp_path / name, noisy(3), ["masakhanews_sample_gen"], {"prompt": prompt}, model_args={"model": name})
    command("report", tmp_path / "a", tmp_path / "b", "-o", tmp_path / "t.md")
    table = (tmp_path / "t.md").read_text()
    assert "a (0-shot, prompt definitions)" in table and "b (0-shot, prompt question)" in table
