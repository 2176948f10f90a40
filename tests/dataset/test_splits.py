from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.plumbing.errors import NicoError
from dataset.storage.labels import Label
from dataset.storage.shards import Ledger, plan_shards
from dataset.tasks.listed.patterns import assign_folds, list_patterns
from dataset.tasks.listed.scenario import EPISODE_FRAMES
from dataset.tasks.listed.splits import plan_episodes
from dataset.tasks.scenario_file import load_scenario

PAPER = load_scenario("colours-6")


def folds_by_meaning(patterns):
    found = defaultdict(Counter)
    for pattern, fold in zip(patterns, assign_folds(patterns), strict=True):
        found[pattern.meaning][fold] += 1
    return found.values()


@pytest.mark.parametrize(("name", "count"), [("colours-3", 72), ("colours-6", 144)])
def test_the_papers_descriptions_have_one_pattern_a_fold(name, count):
    patterns = list_patterns(load_scenario(name))
    assert len(set(patterns)) == count
    assert all(counts == Counter(range(4)) for counts in folds_by_meaning(patterns))
    primaries = {"red", "green", "blue"}
    assert {len(primaries & set(pattern.objects)) for pattern in patterns} <= {0, 2}


@given(st.integers(2, 5), st.integers(2, 3), st.integers(1, 3), st.integers(1, 2))
def test_folds_are_even_and_each_training_set_has_everything(size, on_table, verbs, speeds):
    changes = {
        "groups": [list(PAPER.objects)[: max(size, on_table)]],
        "on_table": on_table,
        "verbs": dict(list(PAPER.verbs.items())[:verbs]),
        "speeds": dict(list(PAPER.speeds.items())[:speeds]),
    }
    patterns = list_patterns(PAPER.model_copy(update=changes))
    for counts in folds_by_meaning(patterns):
        assert max(counts.values()) - min(counts[fold] for fold in range(4)) <= 1
    folds = assign_folds(patterns)
    for held in range(4):
        trained = [p for p, fold in zip(patterns, folds, strict=True) if fold != held]
        assert len(trained) < len(patterns)
        for trait in ("action", "meaning", "objects"):
            assert {getattr(p, trait) for p in trained} == {getattr(p, trait) for p in patterns}


def test_held_out_verbs_and_objects_never_meet_in_training():
    scenario = load_scenario("compositional")
    for plan in plan_episodes(scenario, 2):
        assert (plan.fold == 0) == (plan.combination.meaning[:2] in scenario.split.held_out)


def test_held_out_words_never_meet_in_training(scenario_from):
    scenario = scenario_from('[split]\nkind = "words"\nheld_out = [["Move-Up", "scarlet"]]')
    plans = plan_episodes(scenario, 4)
    assert {plan.fold for plan in plans} == {-1, 0}
    for plan in plans:
        assert {s.startswith("move up scarlet") for s in plan.descriptions} == {plan.fold == 0}


@pytest.mark.parametrize(
    ("split", "repeats", "message"),
    [
        ('kind = "verb-object"\nheld_out = [["push", "teal"]]', 2, "'teal' is not one of"),
        ('kind = "verb-object"\nheld_out = [["push", "pull"]]', 2, "no sentence combines"),
        ('kind = "words"\nheld_out = [["scarlet"]]', 2, "no training sentence with scarlet"),
        ('kind = "positions"', 1, "--repeats 2"),
        ("", 10**9, "limit"),
    ],
)
def test_a_split_that_cannot_be_met_is_refused(scenario_from, split, repeats, message):
    with pytest.raises(NicoError, match=message):
        plan_episodes(scenario_from(f"[split]\n{split}"), repeats)


def labelled(plan):
    length, sentences = EPISODE_FRAMES[plan.combination.speed], plan.descriptions
    return Label(plan=plan, length=length, descriptions=sentences, task=sentences[0])


@given(st.integers(1, 40))
def test_shards_number_frames_without_gaps_in_file_order(size):
    shards = plan_shards(plan_episodes(load_scenario("colours-3"), 1), size)
    ledger, frame = Ledger(shards), 0
    placed = {shard.path: ledger.place(shard, map(labelled, shard.plans)) for shard in shards}
    rows = [episode.row for path in sorted(placed) for episode in placed[path]]
    assert len(rows) == 72
    for number, row in enumerate(rows):
        assert (row["episode_index"], row["dataset_from_index"]) == (number, frame)
        frame += row["length"]
    assert all({plan.fold for plan in s.plans} == {s.chunk_index} for s in shards)
