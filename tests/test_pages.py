"""The pages of `view`, in real Chromium, opened from disk."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from dataset import viewer
from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.viewer import view_corpus
from pvae.viewer import view_run
from simulator.generation import generate

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SMALLER = Path(__file__).with_name("stored") / "corpus-1"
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
    expect(page.locator(".tiles")).to_contain_text("Held-out combinations carried out")
    assert not any(str(tmp_path.parent).encode() in data for data in held(tmp_path).values())
    view_corpus(Corpus(SMALLER), tmp_path / "page")
    assert not (tmp_path / "page/evaluation").exists()


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize("listed", [True, False])
def test_a_page_replaces_the_last_and_spares_the_users_files(small_corpus, tmp_path, listed):
    folder = view_corpus(small_corpus, tmp_path / "page").parent
    mine = {"notes.txt": b"mine", "episodes/best.png": b"mine"}
    for name, data in (mine if listed else mine | {".nico-view": b""}).items():
        (folder / name).write_bytes(data)
    view_corpus(Corpus(SMALLER), folder)
    assert held(folder) == held(view_corpus(Corpus(SMALLER), tmp_path / "new").parent) | mine
    (folder / "episodes/23.png").write_bytes(b"mine")
    with pytest.raises(NicoError, match=r"23\.png is not the last page's"):
        view_corpus(small_corpus, folder)


def test_an_interrupted_view_leaves_the_last_page(small_corpus, tmp_path, monkeypatch):
    before = held(view_corpus(Corpus(SMALLER), tmp_path).parent)

    def interrupt(*arguments, **values):
        raise KeyboardInterrupt

    monkeypatch.setattr(viewer, "write_page", interrupt)
    with pytest.raises(KeyboardInterrupt):
        view_corpus(small_corpus, tmp_path)
    assert held(tmp_path) == before


def test_other_files_are_never_overwritten(small_corpus, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(NicoError, match="already exists"):
        view_corpus(small_corpus, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_an_open_corpus_is_filtered_by_any_of_an_episodes_steps(page, open_corpus, tmp_path):
    page.goto(view_corpus(open_corpus, tmp_path / "page").as_uri())
    page.select_option("[name=verb]", "lift")
    lifts = [e for e in open_corpus if any(step.skill == "lift" for step in e.steps)]
    assert any(len(episode.steps) > 1 for episode in lifts)
    expect(page.locator(".card")).to_have_count(len(lifts))
    expect(page.locator("#task")).to_have_text(lifts[0].task)
    expect(page.locator("#curves polyline")).to_have_count(8)
