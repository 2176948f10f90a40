"""Adjectives and their groups. A group is named by its adjectives: "cold/warm/hot"."""

import re
import unicodedata
from collections.abc import Iterable

from dataset.plumbing.errors import NicoError

PAPER_PAIRS = (
    "heavy/light",
    "near/far",
    "bright/dark",
    "crowded/lonely",
    "uncovered/touching",
    "fast/slow",
)
MAX_ADJECTIVES = 30
DIALOGUE_WORDS = ("predict", "done", "undo", "why", "ask", "help")


def plain(text: str) -> str:
    """Text as it is compared: lower case, single spaces, no full stop or quotes around it."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).strip(".!?,'\" ")


def adjectives(group: str) -> list[str]:
    """The adjectives of a group, in order."""
    return group.split("/")


def parse_group(text: str) -> str:
    """The name of the group that the user wrote as `text`."""
    words = [plain(word) for word in adjectives(text)]
    if not 2 <= len(words) <= MAX_ADJECTIVES or len(set(words)) < len(words):
        raise NicoError(
            f"{text!r} is not a group of adjectives. Write 2 to {MAX_ADJECTIVES} different ones "
            "with slashes between them, as in heavy/light or cold/warm/hot."
        )
    for word in words:
        letters = "".join(c for c in word if not unicodedata.category(c).startswith("M"))
        if not re.fullmatch(r"\w[\w' -]*", letters):
            raise NicoError(
                f"{word!r} in {text!r} is not an adjective. Use letters, digits and hyphens."
            )
        if word in DIALOGUE_WORDS:
            raise NicoError(f"{word!r} is a command of the dialogue. Choose another word.")
    return "/".join(words)


def meanings(text: str, groups: Iterable[str]) -> list[tuple[str, str]]:
    """Each (group, adjective) that `text` could mean. "light, not heavy" picks one of several."""
    text, groups = plain(text), list(groups)
    if found := [(group, text) for group in groups if text in adjectives(group)]:
        return found
    word, _, opposite = (part.strip(",() ") for part in re.sub("[(]", "", text).partition(" not "))
    return [(g, word) for g in groups if word != opposite and {word, opposite} <= {*adjectives(g)}]


def qualified(adjective: str, group: str, groups: Iterable[str]) -> str:
    """The adjective, with an opposite if it belongs to several groups: "light (not heavy)"."""
    if len(meanings(adjective, groups)) < 2:
        return adjective
    return f"{adjective} (not {next(word for word in adjectives(group) if word != adjective)})"
