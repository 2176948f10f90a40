"""Labelled situations in the simulated room, for `adjectives.py`."""

from dataclasses import dataclass, replace

import numpy as np

from grounding.talk.vocabulary import PAPER_PAIRS, adjectives
from simulator.room.senses import Room
from simulator.room.situation import Situation

# What each adjective means. The method is never told.
RANGES = {
    "heavy": ("load_kg", 1.5, 3.0),
    "light": ("load_kg", 0.0, 0.3),
    "near": ("distance_m", 0.5, 0.9),
    "far": ("distance_m", 2.2, 3.2),
    "bright": ("light", 0.7, 1.0),
    "dark": ("light", 0.02, 0.1),
    "crowded": ("people", 5, 8),
    "lonely": ("people", 0, 1),
    "fast": ("speed_m_s", 1.2, 2.0),
    "slow": ("speed_m_s", 0.0, 0.15),
}
GRADED_PAIRS = [pair for pair in PAPER_PAIRS if adjectives(pair)[0] in RANGES]
AT_REST = Situation(people=1, distance_m=2.7)


@dataclass(frozen=True)
class Pool:
    """Readings (rows, sensors), and for each adjective the rows (rows,) that it is true of."""

    sensors: list[str]
    values: np.ndarray
    truth: dict[str, np.ndarray]


@dataclass(frozen=True)
class Pools:
    one_at_a_time: Pool
    varied: Pool
    unseen: Pool
    between: Pool  # its truth is by pair: the rows that lie between the two adjectives


def record(seed: int, size: int) -> Pools:
    """Simulate four separate pools, of about `size` situations each."""
    rng = np.random.default_rng(seed)
    words = [word for pair in PAPER_PAIRS for word in adjectives(pair)]
    single = [(_shown(AT_REST, word, rng), {word}) for word in words for _ in range(size // 12)]
    between = [(_between(pair, rng), {pair}) for pair in GRADED_PAIRS for _ in range(size // 5)]
    varied, unseen = ([_varied(rng) for _ in range(size)] for _ in range(2))
    with Room(seed) as room:
        return Pools(*(_sense(room, cases) for cases in (single, varied, unseen, between)))


def _sense(room: Room, cases: list[tuple[Situation, set[str]]]) -> Pool:
    readings = []
    for room.situation, _ in cases:
        readings.append(room.read())
    labels = set().union(*(true for _, true in cases))
    truth = {label: np.array([label in true for _, true in cases]) for label in labels}
    return Pool(list(readings[0]), np.array([list(row.values()) for row in readings]), truth)


def _shown(situation: Situation, word: str, rng: np.random.Generator) -> Situation:
    if word == "uncovered":
        return situation
    if word == "touching":
        reach = {"people": max(situation.people, 1), "distance_m": rng.uniform(0.5, 0.6)}
        return replace(situation, touch=rng.uniform(-1, 1), **reach)
    field, low, high = RANGES[word]
    value = int(rng.integers(low, high + 1)) if field == "people" else rng.uniform(low, high)
    return replace(situation, **{field: value})


def _varied(rng: np.random.Generator) -> tuple[Situation, set[str]]:
    """Every pair decided by a coin. Half of those who are near touch the head."""
    words = [str(rng.choice(adjectives(pair))) for pair in GRADED_PAIRS]
    words.append("touching" if "near" in words and rng.random() < 0.5 else "uncovered")
    situation = AT_REST
    for word in words:
        situation = _shown(situation, word, rng)
    return situation, set(words) - (set() if situation.people else {"near", "far", "fast", "slow"})


def _between(pair: str, rng: np.random.Generator) -> Situation:
    """A varied situation, with one quantity in the middle third of the gap between two ranges."""
    (field, _, low), (_, high, _) = sorted(RANGES[word] for word in adjectives(pair))
    value = low + (high - low) * rng.uniform(1 / 3, 2 / 3)
    situation = replace(_varied(rng)[0], touch=None)
    situation = replace(situation, people=max(situation.people, 1))
    return replace(situation, **{field: round((low + high) / 2) if field == "people" else value})
