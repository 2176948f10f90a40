"""`nico score`, `compare` and `replay`, as a user runs them."""

import json
import os
import socket
import subprocess
import sys
import time

import pandas as pd
import pytest
from PIL import Image

from dataset.plumbing.errors import NicoError
from simulator import scoring
from simulator.benchmark import keeping
from simulator.benchmark.comparing import compare
from simulator.scoring import Score, score

POLICY = """
import os, re
import numpy as np
from helper import NOISE

class Jitter:
    calls = 0

    def __call__(self, seen):
        print("chatter")
        self.calls += 1
        if self.calls == 20:
            exec(os.environ.get("TROUBLE", ""))
        return seen.joints_rad + np.random.normal(0, NOISE, (100, 5))
"""
SERVER = """
import sys
import dataset
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve

class Mine(PredictModelServer):
    def predict(self, obs, ctx):
        assert obs["images"]["eye"].shape == (120, 160, 3) and obs["images"]["eye"].any()
        assert "slow" not in obs["task_description"] or ctx.step < 50, "too slow for me"
        return {"actions": [obs["states"] + dataset.NUDGE] * 25}

serve(Mine(chunk_size=25), host="127.0.0.1", port=int(sys.argv[1]))
"""
EXPERT = ("score", "expert", "--trials", 1, "--workers", 1)
JITTER = ("score", "mine.py:Jitter", "--scenario", "colours-3", "--axis", "light", "--trials", 24)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scoring")
    (folder / "mine.py").write_text(POLICY)
    (folder / "helper.py").write_text("NOISE = 0.01")
    return folder


@pytest.fixture(scope="module")
def whole(nico, folder):
    return json.loads(nico(*JITTER, "--workers", 2, "--json", cwd=folder).stdout)


def test_the_expert_passes_every_axis(nico, tmp_path):
    result = json.loads(nico(*EXPERT, "--json", cwd=tmp_path).stdout)
    assert list(result["by_axis"].values()) == [1] * 9 and set(result["by_skill"].values()) == {1}
    assert (result["success"], result["trials"], result["folder"]) == (1, 9, "scores/expert")
    assert result["interval_95"][0] < 0.5 and len(result["controls"]) == 6
    nico("replay", "scores/expert", "moved-0", cwd=tmp_path)
    with Image.open(tmp_path / "moved-0.gif") as film:
        assert film.n_frames > 20
    assert "exists" in nico("replay", "scores/expert", "moved-0", cwd=tmp_path, status=1).stderr
    assert "already scored" in nico(*EXPERT, cwd=tmp_path).stderr


def test_a_failure_keeps_its_trials_and_resumes_to_the_same_result(nico, folder, whole):
    command, trouble = (*JITTER, "--workers", 1, "--out", "again"), {"TROUBLE": "1 / 0"}
    failed = nico(*command, cwd=folder, env=os.environ | trouble, status=1).stderr
    assert "trial light-19 (mine.py, line 13): ZeroDivisionError" in failed
    assert "19 finished trials are kept" in failed
    assert len(pd.read_parquet(folder / "again/trials.parquet")) == 19
    nico(*command, cwd=folder, env=os.environ | trouble)  # it has only five left to do
    first, again = (Score(folder / name) for name in (whole["folder"], "again"))
    assert first.table.equals(again.table) and len(first.trials) == 24
    for one, other in zip(first.trials, again.trials, strict=True):
        assert (one.recording.actions_rad == other.recording.actions_rad).all()
        assert one.recording.actions_rad.std(0).min() > 0.005
    assert "another --out" in nico(*command, "--seed", 1, cwd=folder, status=1).stderr


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("os._exit(3)", "ended with status"),
        ("import ctypes; ctypes.CDLL(None).sigsuspend(b'\\xff' * 128)", "took over 0.5 s"),
    ],
)
def test_a_crash_or_a_hang_in_native_code_is_one_message(nico, folder, tmp_path, trouble, message):
    options = "--workers", 1, "--timeout", 0.5, "--out", tmp_path
    failed = nico(*JITTER, *options, cwd=folder, env=os.environ | {"TROUBLE": trouble}, status=1)
    assert message in failed.stderr and "19 finished trials are kept" in failed.stderr


def test_a_policy_whose_weights_may_have_changed_is_scored_anew(folder, whole, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(keeping, "try_lots", lambda *_: sys.exit("tried anew"))
    with pytest.raises(SystemExit):
        score("mine.py:Jitter", "colours-3", axes="light", trials=24, out=scoring.NEW_FOLDER)
    assert (folder / f"{whole['folder']}-2").is_dir()


def test_scores_are_paired_by_trial_and_seeds_pooled(nico, folder, whole):
    for seed in (0, 1):
        score("expert", "colours-3", axes="light", trials=6, seed=seed, out=folder / f"e{seed}")
    found = json.loads(
        nico("compare", f"mine={whole['folder']}", "e0", "e1", "--json", cwd=folder).stdout
    )
    expert = found["policies"]["e0"]["axes"]["light"]
    assert found["reference"] == "mine" and expert["trials"] == 12
    assert (expert["lead"]["mean"], expert["lead"]["paired_trials"]) == (1, 6)
    assert "+100.0" in nico("compare", whole["folder"], "e0", cwd=folder).stdout
    with pytest.raises(NicoError, match="another scenario"):
        compare([folder / "e0", score(lambda seen: seen.joints_rad, "colours-6", trials=1)])


def test_lookup_learns_from_a_scenario_as_from_its_corpus(scenario_from, small_corpus):
    scenario = scenario_from('groups = [["red", "blue"]]\nspeeds.fast = "fast"')
    assert score("lookup", scenario, trials=12, workers=1).success >= 0.75
    assert score("lookup", small_corpus, trials=12, workers=1).success > 0


def test_a_policy_with_a_dataset_of_its_own_is_served(nico, scenario_from, tmp_path):
    (tmp_path / "dataset.py").write_text("NUDGE = 0.001")
    (tmp_path / "server.py").write_text(SERVER)
    (tmp_path / "local.py").write_text("from dataset import NUDGE")
    scenario_from('speeds.fast = "fast"')
    options = "--axis", "plain", "--trials", 2, "--scenario"
    clash = nico("score", "local.py:Mine", *options, "colours-3", cwd=tmp_path, status=1)
    assert "Serve the policy" in clash.stderr
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"ws://127.0.0.1:{port}"
    assert (
        "no vla-eval server"
        in nico("score", url, *options, "colours-3", cwd=tmp_path, status=1).stderr
    )
    with subprocess.Popen([sys.executable, "server.py", str(port)], cwd=tmp_path) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            nico("score", url, *options, "scenario.toml", "--out", "served", cwd=tmp_path)
            scenario_from('speeds.slow = "slowly"')
            failed = nico("score", url, *options, "scenario.toml", cwd=tmp_path, status=1)
        finally:
            server.kill()
    assert "frame 50" in failed.stderr and "too slow for me" in failed.stderr
    for trial in Score(tmp_path / "served").trials:
        sensed, actions = trial.recording.sensed_rad, trial.recording.actions_rad
        assert actions == pytest.approx(sensed[::25].repeat(25, 0) + 0.001, abs=1e-5)
