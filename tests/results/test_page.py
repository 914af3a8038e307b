"""The page, in a browser."""

import csv
import json
import re
import unicodedata

import pytest
from stand_ins import Provider
from support import SMOL, Scripted, copied, erring, noisy, plan, save, server

from lm_eval_africa.cli import main
from lm_eval_africa.results.runs import read_run

ATTACK = "</script><script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"
NEWS = ["masakhanews_amh_gen", "masakhanews_lin_gen", "masakhanews_yor_gen"]
HEADLINES = {"input": "headline"}
TABLE = ".board:nth-child(2) [data-metric]:not([hidden]) table.scores"


def report(path, *runs_and_words):
    assert main(["report", *map(str, runs_and_words), "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def runs(made_up_for_the_module, tmp_path_factory):
    """Three systems on the news, one of them behind a server, a trial of one, and two on slots."""
    folder = tmp_path_factory.mktemp("runs")
    write = erring(0.4).write
    hostile = Scripted(lambda request: ATTACK if int(request.doc["id"]) % 9 == 1 else write(request), tokens=SMOL)
    save(folder / "weak", hostile, NEWS, HEADLINES, model_args={"model": "=<b>weak"})
    save(folder / "good", erring(0.8, 1), NEWS, HEADLINES, model_args={"model": "lab/good"})
    save(folder / "trial", erring(1), NEWS, HEADLINES, limit=20, model_args={"model": "trial"})
    with server(Provider(rows=plan(NEWS[1]).documents).respond) as url:
        words = [
            "--model",
            "local-chat-completions",
            "--model_args",
            f"model=served,base_url={url}/v1/chat/completions",
        ]
        words += ["--tasks", ",".join(NEWS), "--apply_chat_template", "--metadata", json.dumps({"africa": HEADLINES})]
        assert main(["run", *words, "--log_samples", "--output_path", str(folder / "served")]) == 0
    for name, lm in ("tagger", noisy(3)), ("writer", erring(0.5)):
        save(folder / name, lm, ["massive_ar-SA", "massive_ja-JP"], model_args={"model": name})
    return folder


@pytest.fixture(scope="module")
def file(runs):
    return report(
        runs.parent / f"{runs.name}.html",
        *(runs / name for name in ("weak", "good", "trial", "served", "tagger", "writer")),
    )


def names(page):
    return page.locator(f"{TABLE} tbody.block tr:visible bdi").all_inner_texts()


def run_named(page, start, control="#run"):
    [name] = [text for text in page.locator(f"{control} option").all_inner_texts() if text.startswith(start)]
    page.select_option(control, name)


def shown(page, field):
    return set(page.locator(f".card dd.{field} > bdi").all_inner_texts())


def test_systems_are_ranked_sorted_and_filtered_and_protocols_stay_apart(file, opened):
    page = opened(file)
    assert names(page) == ["good", "=<b>weak", "served"]
    assert "partial" in page.inner_text(".board:nth-of-type(3) h2") and "trial" in page.inner_text(
        ".board:nth-of-type(3)"
    )
    assert ["trial" in text for text in page.locator("figure.chart").all_text_contents()] == [False, True, False]
    assert "partial" in page.locator("figure.chart figcaption").nth(1).inner_text()
    assert "92.6" in page.inner_text(f"{TABLE} .published >> nth=0")
    assert page.pdf().startswith(b"%PDF")
    page.click(f"{TABLE} [data-column=system] button")
    page.click(f"{TABLE} [data-column=system] button")
    assert names(page) == ["served", "good", "=<b>weak"]
    page.click(f"{TABLE} [data-column=lin] button")
    assert names(page) == ["served", "good", "=<b>weak"]
    page.click(f"{TABLE} [data-column=lin] button")
    assert names(page) == ["=<b>weak", "good", "served"]
    page.fill("#systems", "GOO serv")
    page.fill("#languages", "yo")
    page.select_option("#metric", "invalid")
    assert sorted(names(page)) == ["good", "served"]
    assert page.locator(f"{TABLE} [data-language]:visible").all_inner_texts() == ["yor"]


def test_each_error_leads_to_its_examples(file, opened):
    page = opened(file)
    page.select_option("#language", "yor")
    matrix = page.locator("#confusion td.off button")
    assert matrix.count() > 15
    for place in range(matrix.count()):
        gold, said = matrix.nth(place).get_attribute("aria-label").removeprefix("Examples of ").split(" taken for ")
        count = int(matrix.nth(place).inner_text())
        matrix.nth(place).dispatch_event("click")
        assert (shown(page, "gold"), shown(page, "prediction")) == ({gold}, {said})
        assert min(3, count) <= page.locator(".card").count() <= count
    page.click("#causes button >> nth=0")
    assert page.locator(".card").count() == page.locator(".card.invalid").count() > 0
    assert ATTACK in page.inner_text("#cards") and page.evaluate("window.attacked") is None

    run_named(page, "writer")
    slots = page.locator("#slots button")
    for place in range(4):
        slots.nth(place).click()
        assert slots.nth(place).inner_text() in page.locator(".card >> nth=0 >> mark.missed small").all_inner_texts()
    page.click("#confused button >> nth=0")
    assert " → ".join([*shown(page, "gold"), *shown(page, "prediction")]) == page.inner_text(
        "#confused button >> nth=0"
    )


def test_spans_are_told_apart_and_every_script_reads_as_it_was_written(file, opened):
    page = opened(file)
    page.select_option("#language", "amh")
    assert re.search("[ሀ-፼]", page.inner_text(".card h3"))
    run_named(page, "tagger")
    page.select_option("#language", "ar-SA")
    assert page.eval_on_selector(".card h3", "node => getComputedStyle(node).direction") == "rtl"
    page.select_option("#language", "ja-JP")
    while page.is_visible("#more"):
        page.click("#more")
    colours = {
        page.eval_on_selector(f"mark.{state}", "node => getComputedStyle(node).backgroundColor")
        for state in ("right", "wrong", "missed")
    }
    pairs = page.eval_on_selector_all(
        "dd.gold mark > bdi",
        "all => all.map(words => [words.textContent, words.closest('.card').children[1].textContent])",
    )
    assert len(colours) == 3 and pairs and all(words in utterance for words, utterance in pairs)


def test_two_systems_stand_side_by_side_and_the_address_holds_the_view(file, opened):
    page = opened(file)
    page.click(f"{TABLE} [data-column=lin] button")
    run_named(page, "good")
    page.select_option("#language", "lin")
    run_named(page, "served", "#beside")
    page.select_option("#gold", "sports")
    page.check("#differ")
    first, second = (page.locator(".card >> nth=0 >> .answer").nth(place) for place in (0, 1))
    assert first.bounding_box()["y"] == second.bounding_box()["y"] and "right" not in first.get_attribute("class")
    assert "right" in second.get_attribute("class") and "user: " in second.locator("dd.prompt pre").text_content()
    before = page.inner_text("main")
    again = opened(file, page.url.partition("#")[2])
    assert again.inner_text("main") == before and again.is_checked("#differ") and again.input_value("#gold") == "sports"
    again.click("#classes button >> nth=0")
    again.go_back()
    again.wait_for_function("() => document.getElementById('differ').checked")
    assert opened(file, "run=gone&language=xx&sort=nothing&verdict=%3Cb%3E&at=%22").locator("#confusion").count() == 1


def test_search_ignores_accents_case_and_unicode_form(file, opened):
    page = opened(file, "language=yor")
    headline = page.inner_text(".card h3")
    apart = unicodedata.normalize("NFD", headline)
    bare = "".join(letter for letter in apart if not unicodedata.combining(letter))
    assert len({unicodedata.normalize("NFC", headline), apart, bare}) == 3
    for typed in unicodedata.normalize("NFC", headline), apart, bare.upper():
        page.fill("#search", typed)
        assert page.locator(".card h3").all_inner_texts() == [headline]
    page.fill("#search", "no such words")
    assert page.locator(".card").count() == 0


def test_every_table_and_chart_is_saved_and_copies_cleanly(file, runs, opened):
    page = opened(file, "intervals=1")

    def saved(selector):
        with page.expect_download() as download:
            page.click(selector)
        return download.value.path().read_bytes()

    rows = list(csv.reader(saved("text=Save CSV >> nth=0").decode("utf-8-sig").splitlines()))
    scores = [f"{100 * result.scores['weighted_f1'].value:.1f}" for result in read_run(runs / "good")]
    assert (
        rows[0] == ["#", "system", "mean", "amh", "lin", "yor"] and rows[1][3:] == scores and rows[2][1] == "'=<b>weak"
    )
    assert page.inner_text(f"{TABLE} tbody tr").split("\t") == rows[1]
    assert saved("text=Save SVG >> nth=0").startswith(b"<svg") and saved("text=Save PNG >> nth=0").startswith(
        b"\x89PNG"
    )
    assert b"health" in saved("#tallies >> text=Save CSV") and b"verdict" in saved("#save-examples")
    assert page.locator("table").count() == page.locator("text=Save CSV").count()


def test_it_works_on_a_phone_and_by_keyboard(file, opened):
    page = opened(file, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    cell = page.locator(f"{TABLE} tbody tr >> nth=0 >> td >> nth=3").bounding_box()
    assert cell["x"] + cell["width"] <= 390
    reached = []
    while "Examples of" not in "".join(reached[-1:]):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.ariaLabel || document.activeElement.textContent"))
        assert len(reached) < 200
    assert {"Examples", "mean", "lin"} <= set(reached)
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.id") == "examples" and len(shown(page, "gold")) == 1


def test_fifty_systems_by_52_languages_are_read_and_printed(made_up, opened, tmp_path):
    run = save(tmp_path / "run", erring(0.3), ["massive_all"], limit=8)
    copies = [copied(run, tmp_path / str(number), f"system-{number}") for number in range(50)]
    page = opened(report(tmp_path / "r.html", *copies, "--no-examples"), width=1920)
    last = page.locator(f"{TABLE} [data-language]").last.bounding_box()
    assert (
        len(names(page)) == 50 and last["x"] + last["width"] <= 1920 and page.locator("figure.chart svg").count() == 1
    )
    page.set_viewport_size({"width": 720, "height": 900})
    page.emulate_media(media="print")
    page.wait_for_selector(".printed")
    printed = page.locator(".printed [data-language]")
    edges = printed.evaluate_all("all => all.map(node => node.getBoundingClientRect().right)")
    assert len(set(printed.all_inner_texts())) == 52 and max(edges) <= 720


def test_a_public_page_holds_no_row_prompt_or_output(runs, opened, tmp_path):
    path = report(tmp_path / "r.html", runs / "weak", runs / "tagger", "--no-examples")
    text = path.read_text()
    for result in read_run(runs / "weak") + read_run(runs / "tagger"):
        assert not any((one.document.get("utt") or one.document["headline"]) in text for one in result.samples())
    page = opened(path)
    assert (
        "attacked" not in text
        and str(runs) not in text
        and page.locator("#examples, #tallies tbody button").count() == 0
    )
    assert page.locator("#confusion td").count() > 0


def test_a_grid_gets_its_charts(command, opened, tiny, tmp_path):
    grid = {"model_args": {"pretrained": tiny}, "tasks": "masakhanews_sample", "select_on": "validation"}
    grid["grid"] = {"prompt": ["default", "question"], "num_fewshot": [0, 2], "seed": [1, 2]}
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    assert command("ablate", tmp_path / "grid.yaml", "--output_path", tmp_path / "grid")[0] == 0
    page = opened(report(tmp_path / "r.html", tmp_path / "grid"))
    kinds = page.eval_on_selector_all("figure.chart:has(svg path)", "all => all.map(chart => chart.dataset.kind)")
    assert {"languages", "shots", "effects", "sensitivity", "prompts"} == set(kinds)
    assert all(part in page.inner_text("body") for part in ("sample rows", "Chosen on validation and scored on test"))
