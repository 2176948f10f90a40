"""From beliefs to words, by the rule of the paper's section 3.1."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np

from dataset.plumbing.errors import NicoError
from grounding.talk.vocabulary import qualified

PAPER_TEMPLATES = {0.1: "Neither {a} nor {b}", 0.3: "More {a} than {b}", 1.0: "{a}"}
"""Templates by threshold. {a} is the most believed adjective and {b} the next."""

_FIELD = re.compile(r"\{([ab])\}")


def checked_templates(templates: Mapping[float, str]) -> dict[float, str]:
    """The templates in order of threshold, if they give every gap a phrase."""
    if not templates or not all(0 <= gap <= 1 for gap in templates) or max(templates) != 1:
        raise NicoError(
            f"Thresholds lie between 0 and 1 and the last is 1, which {sorted(templates)} breaks."
        )
    for text in templates.values():
        if not text.strip() or not text.isprintable() or re.search("[{}]", _FIELD.sub("", text)):
            raise NicoError(
                f"{text!r} is not a template. Write one line, with {{a}} for the most believed "
                "adjective and {b} for the next."
            )
    return dict(sorted(templates.items()))


def revised_templates(
    current: Mapping[float, str], thresholds: str | None, texts: Sequence[str]
) -> dict[float, str]:
    """Templates with new thresholds ("0.2,0.5", the final 1 optional), new texts, or both."""
    try:
        gaps = [float(part) for part in thresholds.split(",")] if thresholds else list(current)
    except ValueError:
        raise NicoError(f"{thresholds!r} is not a list of numbers like 0.1,0.3,1.") from None
    if gaps[-1] < 1:
        gaps.append(1.0)
    texts = texts or list(current.values())
    if gaps != sorted(set(gaps)):
        raise NicoError(f"Thresholds must rise, and {thresholds} don't.")
    if len(gaps) != len(texts):
        raise NicoError(
            f"There are {len(gaps)} thresholds {gaps} and {len(texts)} templates. "
            "Give one template for each threshold."
        )
    return checked_templates(dict(zip(gaps, texts, strict=True)))


def phrases(beliefs: np.ndarray, words: Sequence[str], templates: Mapping[float, str]) -> list[str]:
    """A phrase for each row of beliefs (rows, words), by the gap between the two highest."""
    order = np.argsort(-beliefs, axis=1, kind="stable")[:, :2]
    first, second = np.take_along_axis(beliefs, order, axis=1).T
    chosen = np.searchsorted(list(templates)[:-1], first - second)
    table = [
        text.replace("{a}", a).replace("{b}", b)
        for text, a, b in product(templates.values(), words, words)
    ]
    index = (chosen * len(words) + order[:, 0]) * len(words) + order[:, 1]
    return np.array(table, dtype=object)[index].tolist()


def sentence(said: Iterable[str]) -> str:
    """Phrases as the robot says them: "Light. More bright than dark."."""
    ended = (phrase if phrase[-1] in ".!?" else f"{phrase}." for phrase in said)
    return " ".join(phrase[0].upper() + phrase[1:] for phrase in ended)


def statement(said: Mapping[str, str], groups: Iterable[str]) -> str:
    """A phrase by group as one line, making clear which "light" is meant if there are two."""
    groups = list(groups)
    return sentence(qualified(phrase, group, groups) for group, phrase in said.items())
