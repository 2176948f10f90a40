"""The open table's figures in the docs: `python -m benchmarks.open_table [FOLDER]`."""

import numpy as np

from benchmarks.measuring import header, nico, row, workspace
from dataset.corpus import Corpus
from dataset.plumbing.folders import require_new

with workspace() as folder:
    require_new(folder)
    corpus = folder / "open"
    header("Work", "Time and memory")
    row("`generate --colours 6`", nico("generate", "--out", folder / "paper"))
    row("`generate --scenario open`", nico("generate", "--scenario", "open", "--out", corpus))
    info = nico("info", corpus, "--json")
    row("`info`", info)
    row("`verify`", nico("verify", corpus))
    row("`view`", nico("view", corpus, "--out", folder / "page"))
    row("`check`", nico("check"))
    print(f"\n{info.result['frames']:,} frames, {info.result['bytes'] / 1e9:.1f} GB\n")

    header("Skill", "Steps", "First draws that pass", "Smallest share of a quarter of the region")
    opened = Corpus(corpus)
    region = opened.scenario.region_m
    for name, skill in info.result["skills"].items():
        own = (episode for episode in opened if episode.steps[0].skill == name)
        x, y = np.transpose([e.start.positions_m[e.steps[0].objects[0]] for e in own])
        quarters = np.histogram2d(x, y, 2, [region.x, region.y])[0]
        shares = skill["first_draw_success"], quarters.min() / quarters.sum()
        row(f"`{name}`", skill["steps"], *(f"{share:.0%}" for share in shares))

    trained = nico("train", corpus, "--out", folder / "run")
    print(f"\n`train`: {trained}\n{nico('evaluate', folder / 'run').printed}")
