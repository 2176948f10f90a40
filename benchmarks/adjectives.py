"""Accuracy of the default method beside the paper's, and the time for a million rows.

    python benchmarks/adjectives.py [--data FOLDER] [--only room|real|speed|speech]

FOLDER, by default $NICO_REFERENCE_DATA, holds occupancy/ and basic_motions/. The method was chosen
on seeds 0, 100 and 101 with `--development`, which leaves the test files and recordings unused.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from adjective_situations import Pool, Pools, record

from grounding.methods.lessons import Lesson
from grounding.methods.windows import feature_names, windowed
from grounding.model import Model
from grounding.reasons import questions
from grounding.talk.hearing import Ear, read_sound
from grounding.talk.vocabulary import DIALOGUE_WORDS, PAPER_PAIRS, adjectives

METHODS = ("robust", "paper")
TOUCH = "uncovered/touching"
Scores = Iterator[tuple[str, str, float]]  # measure, method, share


def taught(pool: Pool, groups: Sequence[str], shown: int, rng: np.random.Generator) -> Model:
    model = Model(groups)
    for word in (word for group in groups for word in adjectives(group)):
        for row in rng.choice(np.flatnonzero(pool.truth[word]), shown, replace=False):
            model.teach(word, dict(zip(pool.sensors, pool.values[row], strict=True)))
    return model


def scored(model: Model, unseen: Pool, between: Pool | None = None) -> Scores:
    """Every adjective counts equally. An answer is its most believed adjective, hedged or not."""
    for method in METHODS:
        model.method = method
        for group, beliefs in model.beliefs(unseen.sensors, unseen.values).items():
            for index, word in enumerate(adjectives(group)):
                some = beliefs[unseen.truth[word]]
                right, sure = some.argmax(axis=1) == index, some.max(axis=1) > 0.99
                yield "balanced accuracy", method, right.mean()
                if len(model.groups) > 1:
                    yield f"  {group}", method, right.mean()
                yield "over 99% sure", method, sure.mean()
                yield "over 99% sure and wrong", method, (sure & ~right).mean()
                yield "hedges on clear states", method, hedges(model, group, some)
        if between:
            for group, beliefs in model.beliefs(between.sensors, between.values).items():
                if group in between.truth:
                    share = hedges(model, group, beliefs[between.truth[group]])
                    yield "hedges on in-between states", method, share
                    yield f"  between {group}", method, share


def hedges(model: Model, group: str, beliefs: np.ndarray) -> float:
    return float(np.mean(~np.isin(model.phrases(group, beliefs), adjectives(group))))


def counterexample(pools: Pools, groups: Sequence[str], rng: np.random.Generator) -> Scores:
    """The teacher shows a situation that meets the robot's own request, or none if it has none."""
    pool, unseen = pools.one_at_a_time, pools.unseen
    model = taught(pool, groups, 3, rng)
    near = unseen.values[unseen.truth["near"] & unseen.truth["uncovered"]]

    def called_touching(when: str) -> Scores:
        for method in METHODS:
            model.method = method
            touching = model.beliefs(unseen.sensors, near)[TOUCH][:, 1] > 0.5
            yield f"near but untouched is touching, {when}", method, touching.mean()

    yield from called_touching("before")
    question = next((q for q in questions(model) if q.group == TOUCH), None)
    yield "asks for a counterexample", "robust", float(question is not None)
    if question:

        def like(sense: int, side: int) -> np.ndarray:
            names, means = zip(*question.means[sense].items(), strict=True)
            values = pool.values[:, [pool.sensors.index(name) for name in names]]
            return (np.abs(values - np.array(means)[:, side]) < np.ptp(means, axis=1) / 4).all(
                axis=1
            )

        meets = (like(0, 0) & like(1, 1)) | (like(0, 1) & like(1, 0))
        if meets.any():
            row = rng.choice(np.flatnonzero(meets))
            word = "touching" if pool.truth["touching"][row] else "uncovered"
            model.teach(word, dict(zip(pool.sensors, pool.values[row], strict=True)))
    yield from called_touching("after")


def report(title: str, draws: Iterable[Scores]) -> None:
    shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for measure, method, share in (score for draw in draws for score in draw):
        shares[measure][method].append(share)
    print(f"\n{title:62} {'robust':>7} {'paper':>7}")
    for measure, by_method in sorted(shares.items(), key=lambda item: item[0].startswith(" ")):
        print(f"  {measure:60}", *(f"{np.mean(some):7.1%}" for some in by_method.values()))


def room(pools: Pools, draws: range, rng: np.random.Generator) -> None:
    ways = {"one thing changed at a time": pools.one_at_a_time, "everything varied": pools.varied}
    for way, pool in ways.items():
        for shown in (3, 1):
            models = (taught(pool, PAPER_PAIRS, shown, rng) for _ in draws)
            scores = (scored(model, pools.unseen, pools.between) for model in models)
            report(f"Room, {way}, {shown} shown", scores)
    for title, groups in {"Touch, taught alone": [TOUCH], "Touch, of six": PAPER_PAIRS}.items():
        report(title, (counterexample(pools, groups, rng) for _ in draws))


def real_tasks(data: Path, development: bool) -> Iterator[tuple[str, str, Pool, Pool]]:
    """Title, group, the pool to teach from and the pool to test on."""

    def occupancy(*files: str) -> Pool:
        table = pd.concat(pd.read_csv(data / "occupancy" / name) for name in files)
        sensors, occupied = list(table.columns[1:-1]), table["Occupancy"].to_numpy() == 1
        return Pool(sensors, table[sensors].to_numpy(), {"occupied": occupied, "empty": ~occupied})

    def motions(table: pd.DataFrame, window: int) -> Pool:
        sensors, activity = list(table.columns[:6]), table["activity"].str.lower().to_numpy()
        values = windowed(table[sensors].to_numpy(), window, table["recording"].to_numpy())
        return Pool(feature_names(sensors, window), values, {a: activity == a for a in {*activity}})

    tests = ["datatraining.txt"] if development else ["datatest.txt", "datatest2.txt"]
    yield "Occupancy", "occupied/empty", occupancy("datatraining.txt"), occupancy(*tests)
    table = pd.read_csv(data / "basic_motions" / "basic_motions_long.csv")
    train, test = (table[table["split"] == split] for split in ("train", "test"))
    if development:
        train, test = (train[train["recording"] % 2 == half] for half in (0, 1))
    tasks: Mapping[str, tuple[str, int]] = {
        "Running/walking, 1 s windows": ("running/walking", 10),
        "Running/walking, single samples": ("running/walking", 1),
        "Four activities, 1 s windows": ("standing/walking/running/badminton", 10),
    }
    for title, (group, window) in tasks.items():
        yield title, group, motions(train, window), motions(test, window)


def real(data: Path, development: bool, draws: range, rng: np.random.Generator) -> None:
    for title, group, train, test in real_tasks(data, development):
        rest = Lesson.of(None, None, train.sensors, train.values)  # its rows, with no labels
        for shown in (3, 1):
            models = [taught(train, [group], shown, rng) for _ in draws]
            for model in models:
                model.lessons += (rest,)
            report(f"{title}, {shown} shown", (scored(model, test) for model in models))
        model = Model([group])
        model.lessons = tuple(
            Lesson.of(group, word, train.sensors, train.values[train.truth[word]])
            for word in adjectives(group)
        )
        report(f"{title}, every row labelled", [scored(model, test)])


def speed(rng: np.random.Generator, rows: int = 1_000_000) -> None:
    """Whole commands, start-up included, on twelve sensors."""
    crowded = np.arange(rows) // 500 % 2
    table = pd.DataFrame(rng.normal(size=(rows, 12)).round(4)).add_prefix("sensor_")
    table["sensor_0"] += 6 * crowded
    table["adjective"] = np.where(crowded, "crowded", "lonely")
    print(f"\n{rows:,} rows of 12 sensors")
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/log.csv", index=False)
        table.to_parquet(f"{folder}/log.parquet")
        for log, window in (("log.csv", 1), ("log.parquet", 1), ("log.parquet", 10)):
            for command in (
                f"teach --log {log} --pair crowded/lonely --window {window} --out {log}{window}",
                f"sense {log}{window} --log {log} --json",
            ):
                start = time.perf_counter()
                program = [sys.executable, Path(__file__).resolve().parents[1] / "cli.py"]
                subprocess.run(
                    program + command.split(), cwd=folder, check=True, capture_output=True
                )
                seconds = time.perf_counter() - start
                print(f"  {command.split()[0]}, {log}, window {window}: {seconds:.1f} s")


def speech() -> None:
    """Needs the speech extra and espeak-ng. The threshold was set on another voice, en-us."""
    known = [word for pair in PAPER_PAIRS for word in adjectives(pair)] + list(DIALOGUE_WORDS)
    unknown = ["window", "yellow", "seven", "white", "star", "past", "snow", "here", "not dark"]
    ear, heard = Ear(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "word.wav")
        for voice, word in product(("en-gb", "en-gb-x-rp+f3"), known + unknown):
            subprocess.run(["espeak-ng", "-v", voice, "-s", "140", "-w", path, word], check=True)
            found = ear.recognise(read_sound(path), known)
            outcome = {None: "asked again", word: "right"}.get(found, f"{word} taken for {found}")
            heard["known" if word in known else "unknown", outcome] += 1
    for (kind, outcome), count in sorted(heard.items()):
        print(f"{kind} words, {outcome}: {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("NICO_REFERENCE_DATA"))
    parser.add_argument("--only", choices=["room", "real", "speed", "speech"])
    parser.add_argument("--draws", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--development", action="store_true")
    options = parser.parse_args()
    draws, rngs = range(options.draws), np.random.default_rng(options.seed).spawn(3)
    if options.only in (None, "room"):
        room(record(options.seed, size=480), draws, rngs[0])
    if options.only in (None, "real") and options.data:
        real(options.data, options.development, draws, rngs[1])
    elif options.only in (None, "real"):
        print("Skipped the real data: give --data.", file=sys.stderr)
    if options.only in (None, "speed"):
        speed(rngs[2])
    if options.only == "speech":
        speech()


if __name__ == "__main__":
    main()
