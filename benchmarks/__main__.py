"""The table of speeds in the docs, each beside its peer: `python -m benchmarks [FOLDER]`.

FOLDER must be new or empty, since finished work is never done again.
"""

from statistics import median

from benchmarks import learning, rendering
from benchmarks.measuring import header, nico, row, workspace
from dataset.corpus import Corpus
from dataset.plumbing.folders import require_new
from pvae.run import Run

with workspace() as folder:
    require_new(folder)
    header("Work", "Ours", "Peer", "Ratio")
    shots = rendering.episodes()
    (stock_s, stock_db), (ours_s, ours_db) = rendering.cycles(shots).values()
    generated = nico("generate", "--colours", 6, "--out", folder / "corpus")
    corpus = Corpus(folder / "corpus")
    whole_s = stock_s * corpus.manifest.frames
    row(
        "Whole `generate --colours 6`",
        f"{generated.seconds:.1f} s",
        f"stock Cycles: {whole_s / 3600:.1f} h",
        f"{whole_s / generated.seconds:.0f}×",
    )
    raster_s, mujoco_s = rendering.raster_s(shots), rendering.mujoco_s(shots)
    row(
        "A raster frame, one core",
        f"{raster_s * 1e3:.2f} ms",
        f"tuned MuJoCo: {mujoco_s * 1e3:.2f} ms",
        f"{mujoco_s / raster_s:.1f}×",
    )
    row(
        "A `--renderer cycles` frame",
        f"{ours_s * 1e3:.0f} ms, {ours_db:.1f} dB",
        f"stock Cycles: {stock_s * 1e3:.0f} ms, {stock_db:.1f} dB",
        f"{stock_s / ours_s:.1f}×",
    )
    trained = nico("train", corpus.location, "--out", folder / "run")
    paper_s = learning.paper_recipe_s(Run.load(folder / "run"), corpus, folder / "paper")
    row(
        "Whole `train`, with its evaluation",
        f"{trained.seconds:.1f} s",
        f"`--recipe paper`: {paper_s / 3600:.1f} h",
        f"{paper_s / trained.seconds:.0f}×",
    )
    ours, theirs = learning.reading(corpus, folder / "cache").values()
    row(
        "Shuffled frames into PyTorch",
        f"{ours[1]:,.0f} a second, after {ours[0]:.1f} s",
        f"`datasets`: {theirs[1]:,.0f}, after {theirs[0]:.1f} s",
        f"{ours[1] / theirs[1]:.1f}×",
    )
    randomised = nico("generate", "--scenario", "randomised", "--out", folder / "randomised")
    row(
        "Whole `generate --scenario randomised`",
        f"{randomised.seconds:.1f} s",
        "the default, with as many frames",
        f"{generated.seconds / randomised.seconds:.2f}×",
    )
    for arguments in (["--help"], ["info", corpus.location]):
        row(
            f"`{arguments[0]}`",
            f"{median(nico(*arguments).seconds for _ in range(5)):.2f} s",
            "",
            "",
        )
    row(
        "Whole `reproduce`",
        f"{nico('reproduce', '--out', folder / 'table').seconds / 60:.1f} min",
        "",
        "",
    )
