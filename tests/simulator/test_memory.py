"""The memory that generating takes."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from simulator import generation

ENCODE = """
import numpy as np
from dataset.storage.columns import Column, motion_columns
from dataset.storage.labels import Label
from dataset.storage.shards import Ledger, Shard, encode_shard
from dataset.tasks.curriculum import Plan
from simulator.jobs.spool import ReleasingSink, Spool

def peak_mb():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1000

def encode(frames):
    columns = {"masks.eye": Column(dtype="uint8", shape=(2**20,))} | motion_columns(["j"], "rad")
    spool = Spool()
    for frame in range(frames):
        spool.extend(np.full((1, 1024, 1024), frame, np.uint8))
    cells = dict.fromkeys(columns, np.zeros(frames)) | {"masks.eye": spool.finish()}
    label = Label(plan=Plan(fold=0, pattern_number=0), length=frames, descriptions=["a"], task="a")
    shard = Shard(0, 0, [label.plan])
    encode_shard(columns, Ledger([shard]).place(shard, [label]), [cells], ReleasingSink())
    return peak_mb()

before = encode(8)
print(encode(100) - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_hundred_megabytes_of_masks_are_never_in_memory_together():
    growth_mb = subprocess.check_output(
        [sys.executable, "-c", ENCODE], cwd=Path(__file__).parents[2]
    )
    assert float(growth_mb) < 50


def test_episodes_that_wait_on_disk_are_recorded_the_same(
    scenario_from, shard_bytes, tmp_path, monkeypatch
):
    scenario = scenario_from("""
        groups = [["green", "cyan"]]
        verbs.pull = "pull"
        speeds.fast = "fast"
        camera = { width = 40, height = 30, depth = true, masks = true }
    """)
    usual = generation.generate(scenario, tmp_path / "memory", repeats=1, workers=1)
    (tmp_path / "sitecustomize.py").write_text(
        "import simulator.jobs.spool; simulator.jobs.spool.MAX_BYTES_IN_MEMORY = 0"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    spooled = generation.generate(scenario, tmp_path / "disk", repeats=1, workers=1)
    assert shard_bytes(spooled.path) == shard_bytes(usual.path)


def test_large_shards_mean_fewer_workers(scenario_from, tmp_path, monkeypatch):
    def refuse(parts, renderer, size):
        raise InterruptedError(f"{size} workers")

    monkeypatch.setattr(generation, "local_pool", refuse)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=25 * 10**8))
    scenario = scenario_from("camera = { width = 1000, height = 900 }\nvariation.pixel_noise = 0.1")
    with pytest.raises(InterruptedError, match=r"^1 workers"):
        generation.generate(scenario, tmp_path / "out")
