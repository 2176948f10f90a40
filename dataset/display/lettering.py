"""Users' words in pictures: drawn in a font that has their letters, or else spelled out."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from textwrap import wrap
from unicodedata import east_asian_width

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from dataset.plumbing.console import note

USUAL_FAMILY = "DejaVu Sans"  # it comes with Matplotlib
LETTER_WIDTH, ROW_HEIGHT, MOST_ROWS = 7, 16, 6  # of a strip, in pixels


class Lettering:
    """The fonts for some texts. It says what to install if this machine lacks one.

    Attributes:
        families: For Matplotlib, which takes each character from the first family that has it.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self.families = [USUAL_FAMILY]
        usual = FT2Font(font_manager.findfont(USUAL_FAMILY))
        self._missing = _lacking(usual, set("".join(texts)) - {"\n"})
        if self._missing:
            self._add_system_fonts()
        if self._missing:
            note(
                f"No font here has {' '.join(sorted(self._missing)[:5])}, so pictures spell such "
                "words another way. Install the Noto font of that script; on Debian or Ubuntu, "
                "run:\n  sudo apt-get install fonts-noto-core fonts-noto-cjk"
            )

    def legible(self, text: str, otherwise: str | None = None) -> str:
        """The text if it can be drawn; if not, `otherwise` or the text, with escapes as needed."""
        if self._missing.isdisjoint(text):
            return text
        return "".join(
            letter.encode("unicode_escape").decode() if letter in self._missing else letter
            for letter in otherwise or text
        )

    def strips(self, texts: Collection[str], width: int) -> dict[str, np.ndarray]:
        """Each text in black on white, as pictures (H, `width`, 3) of one height."""
        wrapped = {
            text: [
                row
                for line in self.legible(text).splitlines()
                for row in _rows(line, width // LETTER_WIDTH)
            ][:MOST_ROWS]
            for text in texts
        }
        height, found = 8 + ROW_HEIGHT * max(1, *map(len, wrapped.values())), {}
        for text, rows in wrapped.items():
            figure = Figure((width / 64, height / 64), dpi=64)
            figure.text(
                0.5,
                0.5,
                "\n".join(rows),
                ha="center",
                va="center",
                size=14,
                family=self.families,
                parse_math=False,
            )
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
            found[text] = np.array(canvas.buffer_rgba())[..., :3]
        return found

    def _add_system_fonts(self) -> None:
        # Matplotlib's own list is cached, and would lack a font that has just been installed.
        found = []
        for path in font_manager.findSystemFonts():
            with suppress(OSError, RuntimeError):  # a broken font, or one of bitmaps
                font = FT2Font(path)
                entry = font_manager.ttfFontProperty(font)
                boxes = "lastresort" in entry.name.lower().replace(" ", "")
                if font.scalable and not boxes:
                    found.append((len(_lacking(font, self._missing)), entry.weight != 400, path))
        for *_, path in sorted(found):
            font = FT2Font(path)
            if (left := _lacking(font, self._missing)) != self._missing:
                # Under a name of its own, or Matplotlib might choose another file of the family.
                name = f"nico {path}"
                font_manager.fontManager.ttflist.append(font_manager.FontEntry(path, name=name))
                self.families.append(name)
                self._missing = left


def _rows(line: str, letters: int) -> list[str]:
    wide = any(east_asian_width(letter) in "WF" for letter in line)
    return wrap(line, letters // 2 if wide else letters)


def _lacking(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}
