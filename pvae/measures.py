"""How well a run describes episodes and predicts their joints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dataset.corpus import Episode
from dataset.tasks.listed.scenario import SLOTS
from pvae.paired import Actions
from pvae.run import BATCH, Run

Phrases = tuple[str, ...]
SAMPLES = 64
NONE = "?"


@dataclass(frozen=True)
class Description:
    """What a run said of an episode. By word, each slot has its true and its predicted meaning."""

    episode: Episode
    sentence: str
    right: bool
    by_word: dict[str, tuple[str, str]]


class Marker:
    """Marks sentences. One is right if it is any wording of the episode, to the end tag."""

    def __init__(self, run: Run, episodes: Sequence[Episode]) -> None:
        self._run, self._episodes = run, episodes
        cut = cache(run.tokens.lexicon.cut)
        self.wordings = [set(map(cut, self._wordings(episode))) for episode in episodes]

    def describe(self, actions: Actions) -> list[Description]:
        said = [phrases for (phrases,) in self._run.say(actions)]
        return [
            Description(episode, self._run.spell(phrases), phrases in right, by_word)
            for episode, phrases, right, by_word in zip(
                self._episodes, said, self.wordings, self._by_word(said), strict=True
            )
        ]

    def one_to_many(self, actions: Actions) -> dict[str, float]:
        """Over 64 samples an episode: the share of its wordings that come up, and of right ones."""
        pairs = list(zip(self._run.say(actions, SAMPLES), self.wordings, strict=True))
        return {
            "samples": SAMPLES,
            "wordings_covered": float(
                np.mean([len(right & set(s)) / len(right) for s, right in pairs])
            ),
            "samples_right": float(
                np.mean([phrases in right for s, right in pairs for phrases in s])
            ),
        }

    def _wordings(self, episode: Episode) -> list[str]:
        language = self._run.language
        if language and episode.action:  # a split by words lists only some of them
            return language.wordings(episode.action.meaning)
        return episode.descriptions

    def _by_word(self, said: Sequence[Phrases]) -> list[dict[str, tuple[str, str]]]:
        if language := self._run.language:
            named = [language.concepts(" ".join(phrases)) for phrases in said]
            return [
                {
                    s: (true, found.get(s, NONE))
                    for s, true in zip(SLOTS, e.action.meaning, strict=True)
                }
                for e, found in zip(self._episodes, named, strict=True)
                if e.action
            ]
        # An imported corpus has no slots: the words that share a place in a sentence are synonyms.
        places = [
            [sorted(set(words)) for words in zip(*own, strict=False)] for own in self.wordings
        ]
        senses = {word: "/".join(words) for own in places for words in own for word in words}
        return [
            {
                f"word {place + 1}": (
                    "/".join(words),
                    "/".join(words) if word in words else senses.get(word, NONE),
                )
                for place, (words, word) in enumerate(
                    zip(own, [*phrases, *[NONE] * len(own)], strict=False)
                )
            }
            for own, phrases in zip(places, said, strict=True)
        ]


def accuracy(descriptions: Sequence[Description]) -> float:
    return sum(description.right for description in descriptions) / len(descriptions)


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


@torch.no_grad()
def predict_joints(run: Run, sentences: Sequence[str], actions: Actions, video: bool) -> Tensor:
    """Commands (B, T, J) from sentences, with the recorded video or its first frame alone."""
    predicted = []
    for first in range(0, len(actions), BATCH):
        part, latent = (
            actions[first : first + BATCH],
            run.understand(sentences[first : first + BATCH]),
        )
        features = part.features if video else part.features[:, :1].expand_as(part.features)
        predicted.append(run.paired.act(latent, part.joints[:, 0], features))
    return torch.cat(predicted)


def nrmse(predicted: Tensor, actions: Actions, joint_range: Tensor) -> float:
    """Root mean squared error as a share of each joint's range, without padding."""
    return float(
        ((predicted - actions.commands) / joint_range)[actions.unpadded].square().mean().sqrt()
    )


def joint_errors(run: Run, episodes: Sequence[Episode], actions: Actions) -> dict[str, float]:
    """nRMSE both ways, and the controls that show whether the sentence is used at all."""
    right, joint_range = [episode.task for episode in episodes], run.paired.joint_range
    cut = cache(run.tokens.lexicon.cut)
    words = {
        e.task: frozenset(p for sentence in e.descriptions for p in cut(sentence)) for e in episodes
    }
    example = {own: task for task, own in words.items()}
    unlike = {own: example[min(example, key=lambda other: len(own & other))] for own in example}
    wrong = [unlike[words[task]] for task in right]
    cases = {
        "first_frame": (right, False),
        "recorded_video": (right, True),
        "wrong_sentence_first_frame": (wrong, False),
        "wrong_sentence_recorded_video": (wrong, True),
    }
    return {
        name: nrmse(predict_joints(run, sentences, actions, video), actions, joint_range)
        for name, (sentences, video) in cases.items()
    } | {"standing_still": nrmse(actions.joints[:, :1], actions, joint_range)}
