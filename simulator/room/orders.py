"""Plain commands that change the room: "load 2 kg", "lights off", "touch"."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simulator.room.situation import LIMITS, REACH_M, OrderError, Situation

HELP = {
    "load paper|box|none|2 kg": "put something on the robot's arms",
    "lights on|off|dim|40%": "set the lamps",
    "people 4": "bring people in, or send them out with 0",
    "distance 0.8 m, nearer, farther": "move the nearest person",
    "speed 1.5 m/s, faster, slower": "set how fast people move",
    "touch [front|middle|rear], release": "lay a hand on the head, or take it off",
}

# For each command: the field it sets, its named values, and its units.
_SETTINGS: Mapping[str, tuple[str, Mapping[str, float], Mapping[str, float]]] = {
    "load": (
        "load_kg",
        {"none": 0, "off": 0, "paper": 0.005, "box": 2},
        {"": 1, "kg": 1, "g": 0.001},
    ),
    "lights": ("light", {"on": 1, "dim": 0.3, "off": 0.02}, {"": 1, "%": 0.01}),
    "people": ("people", {"none": 0}, {"": 1}),
    "distance": ("distance_m", {"near": 0.6, "far": 3}, {"": 1, "m": 1, "cm": 0.01}),
    "speed": ("speed_m_s", {"still": 0, "slow": 0.15, "fast": 1.5}, {"": 1, "m/s": 1}),
    "touch": ("touch", {"": 0, "front": 1, "middle": 0, "rear": -1}, {}),
}
_STEPS = {
    "nearer": ("distance_m", -1.0),
    "farther": ("distance_m", 1.0),
    "faster": ("speed_m_s", 0.6),
    "slower": ("speed_m_s", -0.6),
}


def obey(order: str, situation: Situation) -> Situation | None:
    """The situation after an order, or None if the text is not one."""
    word, _, argument = " ".join(order.lower().rstrip(" .!").split()).partition(" ")
    if word == "release" and not argument:
        return replace(situation, touch=None)
    if word in _STEPS and not argument:
        field, step = _STEPS[word]
        low, high = LIMITS[field]
        return _with(situation, field, min(max(getattr(situation, field) + step, low), high))
    if word not in _SETTINGS:
        return None
    field, names, units = _SETTINGS[word]
    if argument in names:
        return _with(situation, field, names[argument])
    number = re.fullmatch(r"(-?\d*\.?\d+) ?(\S*)", argument)
    if not number or number[2] not in units or (field == "people" and "." in number[1]):
        usage = next(usage for usage in HELP if usage.startswith(word))
        raise OrderError(f"{order.strip()!r} is not understood. Write: {usage}")
    return _with(situation, field, float(number[1]) * units[number[2]])


def _with(situation: Situation, field: str, value: float) -> Situation:
    """Set one thing, and whatever must go with it."""
    changes: dict[str, Any] = {field: int(value) if field == "people" else round(value, 6)}
    if field in ("distance_m", "speed_m_s", "touch"):
        changes["people"] = max(situation.people, 1)
    if field == "touch":
        changes["distance_m"] = min(situation.distance_m, 0.5)
    if (field == "people" and not value) or (field == "distance_m" and value > REACH_M):
        changes["touch"] = None
    return replace(situation, **changes)
