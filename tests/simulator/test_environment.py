import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from dataset.plumbing.errors import NicoError
from dataset.tasks.scenario_file import load_scenario
from simulator.benchmark.suite import Suite
from simulator.environment import TabletopEnv
from simulator.scoring import Done

NAME = "simulator.environment:NicoTabletop-v0"


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_it_passes_gymnasiums_checker():
    with gymnasium.make(NAME, scenario="randomised", render_mode="rgb_array") as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("mode", ["async", None])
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


def test_the_expert_is_rewarded_and_standing_still_is_not():
    problem = Suite(load_scenario("colours-3"), 0).problem("combinations", 3, 0)
    with TabletopEnv("colours-3", split="test") as env:
        for expert in (True, False):
            env.reset(options={"trial": 3})
            actions = problem.errands[0].solution_rad if expert else [problem.start.joints_rad]
            steps = [env.step(actions[min(n, len(actions) - 1)]) for n in range(100)]
            assert [step[2] for step in steps] == [False] * 99 + [True]
            assert sum(step[1] for step in steps) == expert == steps[-1][4]["success"]
        assert steps[-1][4]["cause"] == "ran out of time" and steps[-1][4]["reason"]
        with pytest.raises(NicoError, match="is 5 finite"):
            env.step(np.full(5, np.nan))
        with pytest.raises(NicoError, match="no option 'trail'"):
            env.reset(options={"trail": 3})


def test_a_vector_begins_an_episode_in_the_step_after_one_ends():
    envs = gymnasium.make_vec(NAME, 2, scenario="colours-3")
    first, _ = envs.reset(seed=0, options={"task": ["push red fast", "pull blue slowly"]})
    steps = [envs.step(first["joints"]) for _ in range(101)]
    envs.close()
    assert steps[99][0]["instruction"] == ("push red fast", "pull blue slowly")
    assert [step[2].all() for step in steps[98:]] == [False, True, False]
    assert steps[99][4]["reason"].all() and steps[100][0]["instruction"] != first["instruction"]


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_a_shaped_reward_rises_through_a_chain_of_poses(open_corpus):
    suite = Suite(open_corpus.scenario, 0)
    options = {"axis": "chain", "reward": "shaped", "actions": "hand"}
    with TabletopEnv(open_corpus.location, **options) as env:
        (seen, info), totals = env.reset(options={"trial": 1}), [0]
        assert seen in env.observation_space and seen["depth"].shape == (48, 64)
        assert info["cameras"]["eye"]["intrinsics"].shape == (3, 3)
        for errand in suite.problem("chain", 1, 0).errands:
            assert seen["instruction"] == errand.instruction
            steps = [env.step(a) for a in [*suite.world.hand.poses(errand.solution_rad), Done()]]
            totals.append(totals[-1] + sum(step[1] for step in steps))
            seen, _, ended, _, info = steps[-1]
        assert ended and info["steps_done"] == 5
        assert np.diff(totals)[:4] == pytest.approx(0.2, abs=0.05) and 1.85 < totals[-1] <= 2
        seen, _ = env.reset(options={"task": "lift the red cube", "objects": "red cube,blue bowl"})
        assert seen["instruction"] == "lift the red cube" and abs(env.step(Done())[1]) < 0.05
