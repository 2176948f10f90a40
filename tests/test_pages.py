"""The pages of `view`, in real Chromium, opened from disk."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from dataset.corpus import Corpus
from dataset.errors import NicoError
from dataset.viewer import view_corpus
from pvae.viewer import view_run
from simulator.generation import generate

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LOADED = "[...document.images].every(image => image.complete && image.naturalWidth)"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, problems = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        yield page
        browser.close()
    assert not problems


def test_episodes_are_filtered_played_and_scrubbed(page, small_corpus, tmp_path):
    page.goto(view_corpus(small_corpus, tmp_path / "page").as_uri())
    expect(page.locator(".card")).to_have_count(24)
    expect(page.locator("#scrubber")).not_to_have_value("0")
    for name, value, left in [("verb", "pull", 8), ("object", "blue", 4), ("speed", "fast", 2)]:
        page.select_option(f"[name={name}]", value)
        expect(page.locator(".card")).to_have_count(left)
    wanted = [e for e in small_corpus if e.action.meaning == ("pull", "blue", "fast")][1]
    page.select_option("[name=fold]", str(wanted.fold))
    expect(page.locator("#about")).to_contain_text(f"episode {wanted.index} ")
    expect(page.locator("#sentences li")).to_have_text(wanted.descriptions)
    expect(page.locator("#curves polyline")).to_have_count(5)
    page.locator("#scrubber").fill("49")
    expect(page.locator("#clock")).to_have_text("1.96 s")
    page.wait_for_function(LOADED)


def test_users_words_stay_text(page, scenario_from, tmp_path):
    word = "</script><img src=x onerror=fail()> [a](b)"
    scenario = scenario_from(
        f'objects.red.words = "{word}"\nobjects.blue = {{}}\n'
        'verbs.push = "push"\nspeeds.fast = "fast"'
    )
    corpus = Corpus(generate(scenario, tmp_path / "corpus", repeats=1, workers=1).path)
    page.goto(view_corpus(corpus, tmp_path / "page").as_uri())
    expect(page.locator(".card", has_text=word)).to_have_count(2)
    card = (tmp_path / "corpus/README.md").read_text()
    assert "onerror" in card and "<img" not in card and "[a]" not in card


def test_a_run_shows_mistakes_first(page, small_run, tmp_path):
    page.goto(view_run(small_run, tmp_path / "page").as_uri())
    page.wait_for_function(LOADED)
    marks = [
        text.strip()[0] for text in page.locator("#described td:nth-child(2)").all_inner_texts()
    ]
    assert len(marks) == 6 and "✗" in marks and marks == sorted(marks, key="✗✓".index)
    assert page.locator("#replays img").count() >= 4


def test_other_files_are_never_overwritten(small_corpus, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(NicoError, match="already exists"):
        view_corpus(small_corpus, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
