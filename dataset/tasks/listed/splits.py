"""Planning a scenario's episodes: what each shows, how it is worded, and where it is tested."""

from collections.abc import Iterator

from dataset.plumbing.errors import NicoError
from dataset.tasks.curriculum import Plan
from dataset.tasks.lexicon import normalise
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.patterns import Pattern, assign_folds, list_patterns
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.sections import choices
from dataset.tasks.task import ALWAYS_TRAINED, MAX_EPISODES, require_fold


def plan_episodes(scenario: ListedScenario, repeats: int) -> list[Plan]:
    """A plan for each repeat of each pattern."""
    patterns = list_patterns(scenario)
    if not 1 <= repeats <= MAX_EPISODES / len(patterns):
        raise NicoError(
            f"{repeats:,} repeats of {len(patterns):,} patterns is outside the limit of 1 to "
            f"{MAX_EPISODES:,} episodes."
        )
    language = Language(scenario)
    plans = []
    for number, shares in enumerate(_shares(scenario, language, patterns)):
        if len(shares) > repeats:
            raise NicoError(
                f"split: the kind {scenario.split.kind} trains on some repeats of a pattern and "
                "tests on the others, so it needs --repeats 2 or more."
            )
        pattern = patterns[number]
        for repeat in range(repeats):
            fold, wordings = shares[-1 if repeat >= repeats - max(1, repeats // 4) else 0]
            plans.append(Plan(fold, number, repeat, pattern, wordings))
    if scenario.split.held_out:
        _check_trainable(plans, language)
    return plans


def fold_plans(scenario: ListedScenario, fold: int) -> tuple[list[Plan], list[Plan]]:
    """One plan for each pattern that a fold trains on, and one for each that it tests."""
    plans = plan_episodes(scenario, repeats=2)
    require_fold(fold, sorted({plan.fold for plan in plans} - {ALWAYS_TRAINED}))
    train = {plan.pattern_number: plan for plan in plans if plan.fold != fold}
    test = {plan.pattern_number: plan for plan in plans if plan.fold == fold}
    return list(train.values()), list(test.values())


def _shares(
    scenario: ListedScenario, language: Language, patterns: list[Pattern]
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


def _tested_sentences(
    scenario: ListedScenario, language: Language, sentences: list[str]
) -> set[str]:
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


def _check_trainable(plans: list[Plan], language: Language) -> None:
    trained = {s for plan in plans if plan.fold == ALWAYS_TRAINED for s in plan.descriptions}
    heard = {phrase for sentence in trained for phrase in language.lexicon.cut(sentence)}
    if unheard := sorted(language.senses.keys() - heard):
        raise NicoError(
            f"split.held_out: it leaves no training sentence with {choices(unheard)}; "
            "hold out fewer combinations."
        )
