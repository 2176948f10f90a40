from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.stats import binomtest

from dataset.plumbing.errors import NicoError
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.scenario_file import load_scenario
from simulator.environment import TabletopEnv
from simulator.scoring import Score, score
from simulator.tabletop import trials
from simulator.tabletop.demonstration import demonstrate
from simulator.tabletop.trials import pose_problem, rollout
from simulator.tabletop.world import World

NAME = "simulator.environment:NicoTabletop-v0"


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_it_passes_gymnasiums_checker():
    with gymnasium.make(NAME, scenario="randomised", render_mode="rgb_array") as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vectors_are_seeded(mode):
    envs = gymnasium.make_vec(NAME, 2, mode)
    first, again, other = (envs.reset(seed=seed)[0] for seed in ([1, 2], [1, 2], [2, 1]))
    stepped = envs.step(other["joints"])[0]
    envs.close()
    assert first["instruction"] == again["instruction"] == other["instruction"][::-1]
    assert stepped["instruction"] == other["instruction"]
    with gymnasium.make(NAME) as env:
        alone = tuple(env.reset(seed=seed)[0]["instruction"] for seed in (1, 2))
    assert first["instruction"] == alone and len(set(alone)) == 2
    np.testing.assert_array_equal(first["image"], other["image"][::-1])
    assert (first["image"][0] != first["image"][1]).any()


def test_the_expert_is_rewarded_and_standing_still_is_not(monkeypatch):
    shown = []

    def watched(*arguments):
        shown.append(demonstrate(*arguments))
        return shown[-1]

    monkeypatch.setattr(trials, "demonstrate", watched)
    with TabletopEnv("colours-3", split="test") as env:
        for expert in (True, False):
            env.reset(seed=0)
            recording = shown[-1].recording
            actions = recording.actions_rad if expert else [recording.start.joints_rad]
            steps = [env.step(actions[min(n, len(actions) - 1)]) for n in range(100)]
            assert [step[2] for step in steps] == [False] * 99 + [True]
            assert sum(step[1] for step in steps) == expert == steps[-1][4]["success"]
        with pytest.raises(NicoError, match="is 5 finite"):
            env.step(np.full(5, np.nan))


def test_scoring_tries_each_held_out_pattern_on_fresh_positions(small_corpus):
    result = score(lambda seen: seen.joints_rad, small_corpus.scenario, fold=1, trials=12)
    assert result.success == 0 and len(result.trials) == 12
    tried = {trial.problem.plan.combination for trial in result.trials}
    assert tried == {episode.combination for episode in small_corpus.split(1)[1]}
    assert {len(trial.recording.joints_rad) for trial in result.trials} == {100}
    recorded = np.array([episode.object_poses[0, :, :2] for episode in small_corpus])
    for trial in result.trials:
        assert np.abs(recorded - trial.recording.start.positions_m).max((1, 2)).min() > 1e-4


@pytest.mark.parametrize("wins", [0, 7, 20])
def test_the_interval_is_wilsons(wins):
    outcomes = [type("Trial", (), {"success": number < wins}) for number in range(20)]
    expected = binomtest(wins, 20).proportion_ci(method="wilson")
    assert Score(outcomes).interval == pytest.approx(tuple(expected), abs=1e-6)


def test_a_policy_may_reuse_its_buffer_and_write_into_what_it_is_given():
    world, buffer = World(curriculum_of(load_scenario("colours-3"))), np.zeros(5)
    problem = pose_problem(world, world.curriculum.plans(1)[0], np.random.default_rng(0))
    start = problem.start

    def policy(seen):
        buffer[:] = start.joints_rad + 0.01 * seen.frame
        seen.joints_rad[:] = 0
        return buffer

    recording = rollout(world, policy, replace(problem, frames=3)).recording
    np.testing.assert_allclose(
        recording.actions_rad - start.joints_rad, [[0] * 5, [0.01] * 5, [0.02] * 5]
    )
    np.testing.assert_array_equal(recording.sensed_rad, recording.joints_rad)


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        (lambda seen: np.degrees(seen.joints_rad), {}, "look like degrees"),
        (lambda seen: "push", {}, "is 5 finite"),
        (lambda seen: seen.joints_rad, {"trials": 0}, "trials must be"),
        (lambda seen: seen.joints_rad, {"seed": -1}, "seed must be"),
    ],
)
def test_nonsense_is_refused_and_not_scored(policy, options, message):
    with pytest.raises(NicoError, match=message):
        score(policy, "colours-3", **{"trials": 1} | options)


def test_development_trials_are_never_the_reported_ones(small_scenario):
    places = [
        trial.recording.start.positions_m.tobytes()
        for development in (False, True)
        for seed in (0, 1)
        for trial in score(
            lambda seen: seen.joints_rad,
            small_scenario,
            trials=1,
            seed=seed,
            development=development,
        ).trials
    ]
    assert len(set(places)) == len(places) == 24
