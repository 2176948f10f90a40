"""A corpus opens in other people's tools, by the snippets on its own card."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

SMALL_ACT = """--policy.device=cpu --policy.pretrained_backbone_weights=null --policy.dim_model=64
--steps=2 --batch_size=2 --num_workers=0"""


def card_of(corpus):
    return Path(corpus.location, "README.md").read_text(encoding="utf-8")


def run_snippet(corpus, title, tmp_path, python=sys.executable):
    code = re.search(rf"### {title}\n.*?```python\n(.*?)```", card_of(corpus), re.S)[1]
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    return subprocess.check_output(
        [python, "-c", code], cwd=corpus.location, env=offline, text=True
    )


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("pandas", "18 1350"),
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
def test_lerobot_trains_act_on_the_training_episodes_of_a_corpus_with_depth(open_corpus, tmp_path):
    python = os.environ["NICO_LEROBOT_PYTHON"]
    assert open_corpus[13].task in run_snippet(open_corpus, "LeRobot", tmp_path, python)
    command = re.search(r"```console\n(lerobot-train.*?)```", card_of(open_corpus), re.S)[1]
    program, *options = f"{command} {SMALL_ACT} --output_dir={tmp_path}/act".replace(
        "\\", ""
    ).split()
    done = subprocess.run(
        [Path(python).with_name(program), *options], cwd=open_corpus.location, capture_output=True
    )
    assert done.returncode == 0 and b"num_episodes=39" in done.stderr


def test_what_lerobot_reads_keeps_to_training_and_has_every_wording(open_corpus):
    folder, (training, test) = Path(open_corpus.location), open_corpus.split(0)
    info, statistics, recipe = (
        json.loads((folder / f"meta/{name}.json").read_text())
        for name in ("info", "stats", "lerobot-fold0")
    )
    assert recipe["dataset"]["episodes"] == [episode.index for episode in training]
    assert info["splits"] == {"train": f"{len(test)}:52", "test": f"0:{test[-1].index + 1}"}
    actions = np.concatenate([episode.commands for episode in training])
    for key, share in (("q01", 0.01), ("q99", 0.99)):
        assert statistics["action"][key] == pytest.approx(np.quantile(actions, share, axis=0))
    taken = [
        name
        for name, column in info["features"].items()
        if column["dtype"] == "image" or name.startswith(("observation", "action"))
    ]
    assert taken == ["observation.images.eye", "observation.state", "action"]
    tasks = pd.read_parquet(folder / "meta/tasks.parquet").index
    for episode in training:
        assert set(tasks[episode.read("task_index")]) == set(episode.descriptions)
