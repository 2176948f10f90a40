"""Which columns of a log are bookkeeping, and no sensors."""

import re

import numpy as np

_UNIT = r"( (s|sec|secs|seconds?|ms|millis|milliseconds|us|ns|nsec|nanosec|min|minutes|h|utc))?"
_CLOCK = re.compile(
    r"((unix|epoch|elapsed|header|ros|sample|system|wall|local|utc|log) )?"
    r"(t|ts|time|time ?stamp|stamp|date|date ?time|epoch|elapsed|uptime|clock|unix|millis"
    r"|sec|secs|nsecs|seconds|minute|hour|day|month|year|(created|recorded|logged) at)" + _UNIT
)
_COUNTER = re.compile(
    r"(row|sample|frame|step|tick|seq|sequence|record)( (no|nr|num|number|index|idx))?"
    r"|(line|reading) (no|nr|num|number)|index( level \d+)?|idx|nr|unnamed \d+|"
)
_IDENTIFIER = re.compile(
    r"(recording|session|trial|episode|subject|participant|take|run|fold|split)"
    r"( (no|nr|num|number|index))?|(.* )?id"
)


def bookkeeping(name: str, first: bool) -> str | None:
    """Why a column's name shows that it is no sensor, or None."""
    words = " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))
    if _CLOCK.fullmatch(words):
        return "time"
    if _IDENTIFIER.fullmatch(words):
        return "identifier"
    return "row number" if _COUNTER.fullmatch(words) or (first and words == "column 1") else None


def counting(values: np.ndarray) -> str | None:
    """Why a column's values (rows,) show that it is no sensor, or None."""
    present = values[~np.isnan(values)]
    if not len(present):
        return "empty"
    steps = np.diff(present)
    if len(present) >= 4 and present[0] > 1e9 and (steps >= 0).all() and steps.any():
        return "time"  # since 1970
    if len(present) >= 10 and present[0] % 1 == 0 and (steps == 1).all():
        return "row number"
    return None
