"""A log's columns: what they are called, and which are bookkeeping and no sensors."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

Rows = list[list[str]]

NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")

_UNIT = re.compile(
    r"[\[(].*[\])]|%\w*|°.*|(?!(?i:n/a))\w+/\w.*|[kcmµμunh]?(m|s|g|V|A|N|Nm|W|Pa|Hz|T|K|C|F|l|L)"
    r"|lu?x|pp[mb]|dB.*|[dD]eg.*|rad|sec|min|rpm|m?bar|counts?|px"
)
_SECONDS = r"s|sec|secs|seconds?|ms|millis|milliseconds|us|ns|nsecs?|nanosec|utc"
_CLOCK = re.compile(
    r"((unix|epoch|elapsed|header|ros|sample|system|wall|local|utc|log) )?"
    r"(time|date|date ?time|epoch|elapsed|uptime|clock|unix|millis|(.* )?(time)?stamp"
    r"|sec|secs|nsecs|seconds|minute|hour|day|month|year|(created|recorded|logged) at)"
    rf"( ({_SECONDS}|min|minutes|h))?"
    rf"|(unix|epoch|elapsed|ros|log) ts?|ts? ({_SECONDS})"
)
_COUNTER = re.compile(
    r"(row|sample|frame|step|tick|(.* )?seq|sequence|record)( (no|nr|num|number|index|idx))?"
    r"|(line|reading) (no|nr|num|number)|index( level \d+)?|idx|nr|unnamed \d+|"
)
_IDENTIFIER = re.compile(
    r"(recording|session|trial|episode|subject|participant|take|run|fold|split)"
    r"( (no|nr|num|number|index))?|(.* )?id"
)

EVEN_STEPS = 5  # fewer can be chance
RISING_STEPS = 50  # a sensor's noise would show in so many


@lru_cache(maxsize=8_000)
def column_key(name: str) -> str:
    """A column's name as it is matched: case, spaces and underscores make no difference."""
    return re.sub(r"[\s_]+", " ", name.casefold()).strip()


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name for each column: "column N" without a heading, and x#1, x#2 for a repeated one."""
    names = [cell.strip() or f"column {n}" for n, cell in enumerate(header, 1)]
    counts = Counter(names)
    return [
        f"{name}#{names[: index + 1].count(name)}" if counts[name] > 1 else name
        for index, name in enumerate(names)
    ]


def heading(name: str) -> str:
    """A column's name without the number that `distinct_names` may have added."""
    return re.sub(r"(?<=.)#\d+$", "", name)


def are_units(rows: Rows) -> bool:
    """Whether the first row holds no number, and a unit above a column of numbers."""
    if not rows or any(map(NUMBER.fullmatch, rows[0])):
        return False
    pairs = (pair for row in rows[1:] for pair in zip(rows[0], row, strict=False))
    return any(_UNIT.fullmatch(above) and NUMBER.fullmatch(cell) for above, cell in pairs)


def bookkeeping(name: str, first: bool) -> str | None:
    """Why a column's name shows that it is no sensor, or None."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", heading(name))
    words = " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
    if _CLOCK.fullmatch(words):
        return "time"
    if _IDENTIFIER.fullmatch(words):
        return "identifier"
    return "row number" if _COUNTER.fullmatch(words) or (first and words == "column 1") else None


def counting(name: str, values: np.ndarray) -> str | None:
    """Why a column's values (rows,) show that it is no sensor, or None.

    Clocks and counters may jump back now and then, as they do where recordings were joined.
    """
    present = values[~np.isnan(values)]
    if not len(present):
        return "empty"
    steps = np.diff(present)
    rises, falls = steps[steps > 0], int((steps < 0).sum())
    if re.fullmatch(r"ts?([ _]+(min|h))?", heading(name)) and falls <= len(rises) / 3:
        return "time"  # else it is a temperature, as T is
    if steps.any() and _since_1970(present, ordered=len(present) >= 4 and not falls):
        return "time"
    if not len(rises) or falls > 1 + len(rises) // 10:
        return None
    usual = np.median(rises)
    even = int((np.abs(rises - usual) <= 0.05 * usual).sum())
    if even >= max(EVEN_STEPS, 0.75 * len(steps)):
        return "row number" if usual == 1 else "counts up"
    return "counts up" if len(rises) >= max(RISING_STEPS, 0.9 * len(steps)) else None


def _since_1970(values: np.ndarray, ordered: bool) -> bool:
    """Whether values are dates from 2001 to 2039 in s, ms, µs or ns, or as large and in order."""
    low, high = values.min(), values.max()
    dated = any(unit <= low and high < 2.2 * unit for unit in (1e9, 1e12, 1e15, 1e18))
    return dated or (ordered and low > 1e9)
