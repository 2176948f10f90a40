"""Planning a scenario's episodes: what each shows, how it is worded, and where it is tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.tasks.lexicon import normalise
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.patterns import Pattern, assign_folds, list_patterns
from dataset.tasks.listed.scenario import EPISODE_FRAMES, Scenario, choices

ALWAYS_TRAINED = -1
MAX_EPISODES = 500_000


@dataclass(frozen=True)
class Label:
    """What is known of an episode before its frames are."""

    length: int
    descriptions: Sequence[str]
    task: str
    fold: int
    pattern: int
    repeat: int
    action: Pattern | None = None  # an imported corpus has none


def plan_episodes(scenario: Scenario, repeats: int, seed: int = 0) -> list[Label]:
    """A label for each repeat of each pattern."""
    patterns = list_patterns(scenario)
    if not 1 <= repeats <= MAX_EPISODES / len(patterns):
        raise NicoError(
            f"{repeats:,} repeats of {len(patterns):,} patterns is outside the limit of 1 to "
            f"{MAX_EPISODES:,} episodes."
        )
    language = Language(scenario)
    labels = []
    for number, shares in enumerate(_shares(scenario, language, patterns)):
        if len(shares) > repeats:
            raise NicoError(
                f"split: the kind {scenario.split.kind} trains on some repeats of a pattern and "
                "tests on the others, so it needs --repeats 2 or more."
            )
        pattern = patterns[number]
        for repeat in range(repeats):
            fold, wordings = shares[-1 if repeat >= repeats - max(1, repeats // 4) else 0]
            task = wordings[np.random.default_rng([seed, number, repeat]).integers(len(wordings))]
            length = EPISODE_FRAMES[pattern.speed]
            labels.append(Label(length, wordings, task, fold, number, repeat, pattern))
    if scenario.split.held_out:
        _check_trainable(labels, language)
    return labels


def fold_labels(scenario: Scenario, fold: int) -> tuple[list[Label], list[Label]]:
    """One label for each pattern that a fold trains on, and one for each that it tests."""
    labels = plan_episodes(scenario, repeats=2)
    folds = sorted({label.fold for label in labels} - {ALWAYS_TRAINED})
    if fold not in folds:
        raise NicoError(f"there is no fold {fold}; choose from {choices(folds)}.")
    train = {label.pattern: label for label in labels if label.fold != fold}
    test = {label.pattern: label for label in labels if label.fold == fold}
    return list(train.values()), list(test.values())


def _shares(
    scenario: Scenario, language: Language, patterns: list[Pattern]
) -> Iterator[list[tuple[int, list[str]]]]:
    """For each pattern, the folds that share its repeats, with the wordings that each gets."""
    kind = scenario.split.kind
    wordings = {meaning: language.wordings(meaning) for meaning in language.meanings()}
    if kind == "patterns":
        for pattern, fold in zip(patterns, assign_folds(patterns), strict=True):
            yield [(fold, wordings[pattern.meaning])]
        return
    tested = _tested_sentences(scenario, language, [w for own in wordings.values() for w in own])
    for pattern in patterns:
        own = wordings[pattern.meaning]
        if kind == "positions":
            yield [(ALWAYS_TRAINED, own), (0, own)]
        else:
            train, test = ([w for w in own if (w in tested) == held] for held in (False, True))
            yield [share for share in ((ALWAYS_TRAINED, train), (0, test)) if share[1]]


def _tested_sentences(scenario: Scenario, language: Language, sentences: list[str]) -> set[str]:
    """The sentences that hold one of the split's held-out combinations."""
    by_concept = scenario.split.kind == "verb-object"
    known = [*scenario.verbs, *scenario.objects] if by_concept else language.lexicon.phrases
    parts = {
        sentence: {normalise(concept) for concept in language.concepts(sentence).values()}
        if by_concept
        else set(language.lexicon.cut(sentence))
        for sentence in sentences
    }
    tested: set[str] = set()
    for combination in scenario.split.held_out:
        wanted = set(map(normalise, combination))
        for unknown in sorted(wanted - set(map(normalise, known))):
            raise NicoError(f"split.held_out: {unknown!r} is not one of {choices(known)}.")
        found = {sentence for sentence in sentences if wanted <= parts[sentence]}
        if not found:
            raise NicoError(f"split.held_out: no sentence combines {choices(combination)}.")
        tested |= found
    return tested


def _check_trainable(labels: list[Label], language: Language) -> None:
    trained = {s for label in labels if label.fold == ALWAYS_TRAINED for s in label.descriptions}
    heard = {phrase for sentence in trained for phrase in language.lexicon.cut(sentence)}
    if unheard := sorted(language.senses.keys() - heard):
        raise NicoError(
            f"split.held_out: it leaves no training sentence with {choices(unheard)}; "
            "hold out fewer combinations."
        )
