"""Words in scripts that the usual font lacks."""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib import font_manager, get_data_path
from PIL import Image

from dataset.display.lettering import Lettering
from grounding.figure import draw_figure, save_figure
from grounding.model import Model
from simulator.preview import CAPTION, preview

FONTS = Path(get_data_path(), "fonts", "ttf")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The system's only font folder. It holds a broken font, and any that draws only boxes."""
    folder = tmp_path / "fonts"
    folder.mkdir()
    (folder / "broken.ttf").write_text("no font")
    for boxes in FONTS.glob("LastResort*"):
        shutil.copy(boxes, folder)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, folder.iterdir())))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph .* missing")
        yield folder


def install_font(folder, letters):
    """A font that draws each of the letters as an @."""
    font = TTFont(FONTS / "DejaVuSerif.ttf")
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap = dict.fromkeys(map(ord, letters), "at")
    font.save(folder / f"{ord(letters[0])}.ttf")


def test_letters_come_from_as_many_fonts_as_it_takes(installed, capsys):
    install_font(installed, "みど")
    install_font(installed, "초")
    lettering = Lettering(["みど 초 é"])
    assert len(lettering.families) == 3 and lettering.legible("みど 초 é") == "みど 초 é"
    assert not capsys.readouterr().err


def test_without_a_font_words_are_escaped_and_one_is_named(installed, capsys):
    lettering = Lettering(["초 é"])
    assert lettering.legible("초 é") == r"\ucd08 é"
    assert lettering.legible("초", "green") == "green"
    assert "fonts-noto-cjk" in capsys.readouterr().err


def test_captions_use_a_font_that_has_the_letters_or_else_the_keys(
    installed, scenario_from, tmp_path, capsys
):
    scenario = scenario_from('groups = [["green", "cyan"]]\nverbs.pull = "ひく"')
    keys = np.array(Image.open(preview(scenario, tmp_path / "keys.png")))
    assert "No font here has く ひ" in capsys.readouterr().err
    install_font(installed, "ひく")
    words = np.array(Image.open(preview(scenario, tmp_path / "words.png")))
    assert not capsys.readouterr().err
    assert 50 < (words[:CAPTION] < 128).sum() < (keys[:CAPTION] < 128).sum()


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_the_figure_of_adjectives_has_no_empty_boxes(installed, tmp_path, capsys, suffix):
    model = Model(["초/청"])
    model.teach("초", {"밀": 2, "어": 1})
    model.teach("청", {"밀": 30, "어": 2})
    install_font(installed, "초밀")
    save_figure(model, "초/청", tmp_path / f"figure{suffix}")
    assert "No font here has 어 청," in capsys.readouterr().err
    figure = draw_figure(model, "초/청")
    assert figure.get_suptitle() == r'"초" vs "\uccad"'
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["밀", r"\uc5b4"]


def test_plots_have_no_empty_boxes(installed, monkeypatch, capsys):
    from pvae import evaluation, plots
    from pvae.run import Run

    def draw_in_korean(run, descriptions, actions):
        korean = [
            replace(d, episode=replace(d.episode, task="밀어"), by_word={"object": ("초", "청")})
            for d in descriptions
        ]
        understand = run.understand
        monkeypatch.setattr(
            run, "understand", lambda said: understand(["push red fast"] * len(said))
        )
        return draw(run, korean, actions)

    draw, stored = plots.draw_plots, Path(__file__).with_name("stored")
    monkeypatch.setattr(plots, "draw_plots", draw_in_korean)
    monkeypatch.setattr("pvae.execution.blender_installed", lambda: False)
    install_font(installed, "초")
    evaluation.evaluate(Run.load(stored / "run-1"), stored / "corpus-1", installed.parent / "out")
    assert "No font here has 밀 어 청," in capsys.readouterr().err
