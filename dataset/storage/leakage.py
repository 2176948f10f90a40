"""Ways in which a corpus can give its test episodes away."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dataset.corpus import Corpus, Episode
from dataset.storage.columns import STATE
from dataset.tasks.lexicon import Lexicon
from dataset.tasks.sampled.folds import HeldOut
from dataset.tasks.sampled.scenario import OpenScenario

STRIDES = (2, 3, 4, 5)
DECIMALS = 5
MAX_PROBES = 4000  # episodes on each side of the first-pose test
NEIGHBOURS = 3
SIGMAS = 5  # above chance, before a label counts as given away


@dataclass
class Trajectories:
    """Short digests of joint trajectories, so that none has to stay in memory."""

    whole: dict[bytes, list[Episode]] = field(default_factory=lambda: defaultdict(list))
    thinned: dict[bytes, list[Episode]] = field(default_factory=lambda: defaultdict(list))
    first_poses: dict[int, list[float]] = field(default_factory=dict)

    def add(self, episode: Episode, joints: np.ndarray) -> None:
        rounded = joints.astype(float).round(DECIMALS) + 0.0
        self.whole[_digest(rounded)].append(episode)
        for stride in STRIDES:
            for offset in range(stride):
                self.thinned[_digest(rounded[offset::stride])].append(episode)
        self.first_poses[episode.index] = joints[0].tolist()

    def leaked(self) -> dict[str, list[Episode]]:
        """Each way in which a trajectory can leak, in words, with the test episodes that do."""
        distinct = f"{len(self.first_poses)} episodes hold {len(self.whole)} distinct trajectories"
        return {
            f"the trajectory is shared with training ({distinct})": self.shared(),
            "the trajectory is subsampled from, or into, one in training": self.subsampled(),
        }

    def giveaways(self, corpus: Corpus, fold: int | None = None) -> list[str]:
        """`given_away`, in words."""
        found = given_away(corpus, self.first_poses, corpus.lexicon, fold)
        return [
            f"the first joint angles predict the label '{label}' in {accuracy:.0%} of test "
            f"episodes, where chance is {chance:.0%}"
            for label, (accuracy, chance) in found.items()
        ]

    def shared(self) -> list[Episode]:
        """Test episodes whose trajectory is also in their training set."""
        return [e for same in self.whole.values() for e in _across_folds(same, same)]

    def subsampled(self) -> list[Episode]:
        """Test episodes that are every nth frame of a training episode, or the other way round."""
        found: dict[int, Episode] = {}
        for digest, short in self.whole.items():
            long = self.thinned.get(digest, [])
            found |= {e.index: e for e in _across_folds(short, long) + _across_folds(long, short)}
        return list(found.values())


def leaks_of_fold(corpus: Corpus, fold: int) -> list[str]:
    """How a fold's test episodes are given away, in words. Only the joints are read."""
    seen = Trajectories()
    for episode, cells in corpus.stream(corpus, [STATE]):
        seen.add(episode, cells[STATE].reshape(episode.length, -1))
    found = [
        f"in {count} test episodes, {how}"
        for how, episodes in seen.leaked().items()
        if (count := sum(episode.fold == fold for episode in episodes))
    ]
    broken = broken_splits(corpus, [fold])
    found += [f"in {len(episodes)} episodes, {how}" for how, episodes in broken.items()]
    return found + seen.giveaways(corpus, fold)


def broken_splits(corpus: Corpus, folds: Sequence[int] | None = None) -> dict[str, list[Episode]]:
    """Each way in which an open table's episodes break its declared folds, with those that do."""
    if not isinstance(corpus.scenario, OpenScenario):
        return {}
    broken = defaultdict(list)
    for fold in corpus.folds if folds is None else folds:
        declared = corpus.manifest.held_out.get(f"fold{fold}", HeldOut(objects=[], steps=[]))
        objects, steps = set(declared.objects), set(declared.steps)
        for episode in corpus:
            kinds = [(body.colour, body.shape) for body in episode.bodies]
            held = [(step.skill, *kinds[step.objects[0]]) in steps for step in episode.steps]
            if episode.fold == fold and not all(held):
                broken[f"a step is none that fold {fold} holds out"].append(episode)
            if episode.fold != fold and any(held):
                broken[f"a step is one that fold {fold} holds out"].append(episode)
            if episode.fold != fold and objects.intersection(kinds):
                broken[f"an object is one that fold {fold} holds out"].append(episode)
    return broken


def given_away(
    episodes: Sequence[Episode],
    first_poses: dict[int, list[float]],
    lexicon: Lexicon,
    fold: int | None = None,
) -> dict[str, tuple[float, float]]:
    """Labels that the first joint angles predict, each with its accuracy and that of chance.

    The nearest training poses vote on each test episode of a fold, by default the first.
    """
    from scipy.spatial import KDTree

    known = [episode for episode in episodes if episode.index in first_poses]
    if fold is None:
        fold = min((episode.fold for episode in known if episode.fold >= 0), default=None)
    sides = [[e for e in known if (e.fold == fold) == tested] for tested in (False, True)]
    train, test = (side[:: 1 + len(side) // MAX_PROBES] for side in sides)
    if len(train) < NEIGHBOURS or not test:
        return {}
    poses = [np.array([first_poses[episode.index] for episode in side]) for side in (train, test)]
    spread = poses[0].std(0) + 1e-9
    nearest = KDTree(poses[0] / spread).query(poses[1] / spread, NEIGHBOURS)[1]
    trained, tested = ([_labels(episode, lexicon) for episode in side] for side in (train, test))
    found = {}
    for name in sorted({name for labels in tested for name in labels}):
        truths = [labels.get(name) for labels in tested]
        votes = [[trained[i].get(name) for i in row] for row in nearest]
        accuracy = np.mean([max(v, key=v.count) == t for v, t in zip(votes, truths, strict=True)])
        chance = max(map(truths.count, set(truths))) / len(truths)
        if accuracy > chance + SIGMAS * 0.5 / np.sqrt(len(truths)):
            found[name] = float(accuracy), chance
    return found


def _labels(episode: Episode, lexicon: Lexicon) -> dict[str, object]:
    if episode.combination:
        return episode.combination.meaning._asdict() | {"side": episode.combination.target}
    if episode.objects:
        first = episode.steps[0]
        return {"skill": first.skill, "speed": first.speed, "side": first.objects[0]}
    places = zip(*map(lexicon.cut, episode.descriptions), strict=False)
    return {f"word {number}": frozenset(words) for number, words in enumerate(places, 1)}


def _across_folds(tested: list[Episode], others: list[Episode]) -> list[Episode]:
    folds = {episode.fold for episode in others}
    return [episode for episode in tested if episode.fold >= 0 and folds - {episode.fold}]


def _digest(joints: np.ndarray) -> bytes:
    return hashlib.blake2b(joints.tobytes(), digest_size=8).digest()
