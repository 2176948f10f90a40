"""A corpus opens in other people's tools, by the snippets on its own card."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

LEROBOT_TRAINING = """
import torch
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.factory import make_policy, make_pre_post_processors

config = ACTConfig(
    device="cpu", chunk_size=10, n_action_steps=10, dim_model=64, dim_feedforward=128,
    pretrained_backbone_weights=None,
)
ahead = {"action": [step / frames.fps for step in range(10)]}
frames = LeRobotDataset("local/nico", root=".", episodes=training, delta_timestamps=ahead)
torch.manual_seed(0)
policy = make_policy(config, ds_meta=frames.meta)
prepare, _ = make_pre_post_processors(config, dataset_stats=frames.meta.stats)
optimiser, losses = torch.optim.Adam(policy.parameters(), 1e-3), []
for _, batch in zip(range(12), torch.utils.data.DataLoader(frames, 4, shuffle=True)):
    loss, _ = policy.forward(prepare(batch))
    optimiser.zero_grad(); loss.backward(); optimiser.step()
    losses.append(loss.item())
assert losses[-1] < losses[0], losses
print("trained")
"""


def card_of(corpus):
    return Path(corpus.location, "README.md").read_text(encoding="utf-8")


def run_snippet(corpus, title, tmp_path, python=sys.executable, more=""):
    code = re.search(rf"### {title}\n.*?```python\n(.*?)```", card_of(corpus), re.S)[1]
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    return subprocess.check_output(
        [python, "-c", code + more], cwd=corpus.location, env=offline, text=True
    )


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("pandas", "24 1800"),
        ("DuckDB", "(4 rows|frames)"),
        ("Hugging Face datasets", "size=160x120"),
    ],
)
def test_the_cards_snippets_work(small_corpus, tmp_path, title, expected):
    assert re.search(expected, run_snippet(small_corpus, title, tmp_path))


def test_datasets_has_each_fold_with_decoded_images(small_corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    for fold in range(4):
        loaded = datasets.load_dataset(small_corpus.location, f"fold{fold}", cache_dir=tmp_path)
        for split, episodes in zip(("train", "test"), small_corpus.split(fold), strict=True):
            assert set(loaded[split]["episode_index"]) == {episode.index for episode in episodes}
        np.testing.assert_array_equal(
            loaded["test"][0]["observation.images.eye"], episodes[0].images[0]
        )


def test_the_cards_command_makes_the_same_bytes(nico, small_corpus, shard_bytes, tmp_path):
    card = card_of(small_corpus)
    assert yaml.safe_load(card.split("---")[1])["license"] == "cc-by-4.0"
    command = re.search(r"```console\nnico (.*)", card)[1].split()
    nico(*command, "--workers", 2, "--out", tmp_path / "again", cwd=small_corpus.location)
    assert shard_bytes(tmp_path / "again") == shard_bytes(small_corpus.location)


@pytest.mark.skipif(
    "NICO_LEROBOT_PYTHON" not in os.environ, reason="NICO_LEROBOT_PYTHON is not set"
)
def test_lerobot_loads_it_and_trains_a_policy(small_corpus, tmp_path):
    python = os.environ["NICO_LEROBOT_PYTHON"]
    assert "trained" in run_snippet(small_corpus, "LeRobot", tmp_path, python, LEROBOT_TRAINING)
