"""Marking a run's descriptions of episodes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from dataset.corpus import Episode
from dataset.storage.columns import EYE, OBJECT_POSES
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import SLOTS
from dataset.tasks.sampled.curriculum import OpenCurriculum
from pvae.paired import Actions
from pvae.run import Run

Phrases = tuple[str, ...]
ByWord = dict[str, tuple[str, str]]  # for each slot, the true meaning and the predicted one
SAMPLES = 64
NONE = "?"


@dataclass(frozen=True)
class Description:
    """What a run said of an episode."""

    episode: Episode
    sentence: str
    right: bool
    by_word: ByWord


class Marker:
    """Marks sentences. One is right if it is any wording of the episode, to the end tag."""

    def __init__(self, run: Run, episodes: Sequence[Episode]) -> None:
        self._run, self._episodes, self._cut = run, episodes, cache(run.tokens.lexicon.cut)
        self.wordings = [set(map(self._cut, self._wordings(episode))) for episode in episodes]

    def describe(self, actions: Actions) -> list[Description]:
        return [
            Description(
                episode=self._episodes[row],
                sentence=self._run.spell(phrases),
                right=self._right(row, phrases),
                by_word=self._by_word(row, phrases),
            )
            for row, (phrases,) in enumerate(self._run.say(actions))
        ]

    def one_to_many(self, actions: Actions) -> dict[str, float | None]:
        """Over 64 samples an episode: the share of its wordings that come up, and of right ones."""
        said = self._run.say(actions, SAMPLES)
        covered = [
            len(own & set(s)) / len(own) for s, own in zip(said, self.wordings, strict=False)
        ]
        right = [self._right(row, phrases) for row, own in enumerate(said) for phrases in own]
        return {
            "samples": SAMPLES,
            "wordings_covered": float(np.mean(covered)),
            "samples_right": float(np.mean(right)),
        }

    def _wordings(self, episode: Episode) -> Sequence[str]:
        return episode.descriptions

    def _right(self, row: int, phrases: Phrases) -> bool:
        return phrases in self.wordings[row]

    def _by_word(self, row: int, phrases: Phrases) -> ByWord:
        return {"wording": ("listed", "listed" if self._right(row, phrases) else "another")}


class _ImportedMarker(Marker):
    """An imported corpus has no slots: the words that share a place in a sentence are synonyms."""

    def __init__(self, run: Run, episodes: Sequence[Episode]) -> None:
        super().__init__(run, episodes)
        self._places = [
            [sorted(set(words)) for words in zip(*own, strict=False)] for own in self.wordings
        ]
        self._senses = {w: "/".join(words) for own in self._places for words in own for w in words}

    def _by_word(self, row: int, phrases: Phrases) -> ByWord:
        places, found = self._places[row], {}
        padded = [*phrases, *[NONE] * len(places)]
        for place, (words, word) in enumerate(zip(places, padded, strict=False), 1):
            true = "/".join(words)
            found[f"word {place}"] = true, true if word in words else self._senses.get(word, NONE)
        return found


class _ListedMarker(Marker):
    def __init__(self, run: Run, episodes: Sequence[Episode], language: Language) -> None:
        self._language = language
        super().__init__(run, episodes)

    def _wordings(self, episode: Episode) -> Sequence[str]:
        """A split by words lists only some of them."""
        pattern = episode.combination
        return self._language.wordings(pattern.meaning) if pattern else episode.descriptions

    def _by_word(self, row: int, phrases: Phrases) -> ByWord:
        pattern, found = self._episodes[row].combination, self._language.concepts(" ".join(phrases))
        truths = zip(SLOTS, pattern.meaning if pattern else (), strict=False)
        return {slot: (true, found.get(slot, NONE)) for slot, true in truths}


class _OpenMarker(Marker):
    """Its wordings are countless. One is right if it is true, and singles out the objects."""

    SAMPLED_EPISODES = 200

    def __init__(self, run: Run, episodes: Sequence[Episode], curriculum: OpenCurriculum) -> None:
        super().__init__(run, episodes)
        self._curriculum = curriculum
        poses = episodes[0].corpus.stream(episodes, [OBJECT_POSES])
        self._views = [episode.views(cells) for episode, cells in poses]

    def one_to_many(self, actions: Actions) -> dict[str, float | None]:
        return super().one_to_many(actions[: self.SAMPLED_EPISODES]) | {"wordings_covered": None}

    def _right(self, row: int, phrases: Phrases) -> bool:
        task = tuple(span.step for span in self._episodes[row].steps)
        ended = "…" not in phrases
        return ended and bool(self._curriculum.asked(" ".join(phrases), task, self._views[row]))

    def _by_word(self, row: int, phrases: Phrases) -> ByWord:
        """Of the first step: its skill, and the colour and shape of the object that is named."""
        step, view = self._episodes[row].steps[0], self._views[row][0]
        readings = self._curriculum.parser.readings(" ".join(phrases))
        order = min((reading[0] for reading in readings), key=lambda o: o.skill, default=None)
        named = view.resolve(order.references[0]) if order else None
        true, said = (
            view.layout[step.objects[0]].body,
            None if named is None else view.layout[named],
        )
        return {
            "skill": (step.skill, order.skill if order else NONE),
            "colour": (true.colour, said.body.colour if said else NONE),
            "shape": (true.shape, said.body.shape if said else NONE),
        }


def marker_for(run: Run, episodes: Sequence[Episode]) -> Marker:
    curriculum, columns = episodes[0].corpus.curriculum, episodes[0].corpus.columns
    if isinstance(curriculum, OpenCurriculum) and OBJECT_POSES in columns:
        return _OpenMarker(run, episodes, curriculum)
    if run.language:
        return _ListedMarker(run, episodes, run.language)
    return (Marker if EYE in columns else _ImportedMarker)(run, episodes)


def accuracy(descriptions: Sequence[Description]) -> float:
    return sum(description.right for description in descriptions) / len(descriptions)


def accuracy_by_steps(descriptions: Sequence[Description]) -> dict[str, float]:
    """On the episodes that have one step, and on those with more."""
    groups = {
        name: [d for d in descriptions if (len(d.episode.steps) > 1) == several]
        for name, several in (("one", False), ("several", True))
    }
    return {name: accuracy(own) for name, own in groups.items() if own}


def confusions(descriptions: Sequence[Description]) -> dict[str, Counter[tuple[str, str]]]:
    """For each slot, how often each true meaning was given each predicted one."""
    counts: dict[str, Counter[tuple[str, str]]] = {}
    for description in descriptions:
        for slot, pair in description.by_word.items():
            counts.setdefault(slot, Counter())[pair] += 1
    return counts


def accuracy_by_word(descriptions: Sequence[Description]) -> dict[str, Any]:
    found = {}
    for slot, counts in confusions(descriptions).items():
        totals = Counter(true for true, _ in counts.elements())
        found[slot] = {
            "accuracy": sum(counts[word, word] for word in totals) / totals.total(),
            "words": {word: counts[word, word] / totals[word] for word in sorted(totals)},
        }
    return found
