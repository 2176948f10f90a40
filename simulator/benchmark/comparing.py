"""Several scores in one table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from dataset.plumbing.errors import NicoError
from dataset.plumbing.records import differences
from dataset.tasks.curriculum import Scenario
from dataset.tasks.sampled.scenario import OpenScenario
from simulator.benchmark.intervals import difference_interval
from simulator.benchmark.results import Score, clusters_of, tally
from simulator.benchmark.suite import AXES

Given = Score | str | Path
SAME_TRIAL = ["axis", "seed", "number", "fingerprint"]


def compare(scores: Sequence[Given] | Mapping[str, Sequence[Given]]) -> dict[str, Any]:
    """Each policy's success on each axis, and its lead over the first on the trials that both had.

    The scores under one name are pooled. In a list, so are those of one policy with other seeds.
    """
    if isinstance(scores, Mapping):
        groups = {name: list(map(_opened, own)) for name, own in scores.items()}
    else:
        groups = _grouped(list(map(_opened, scores)))
    if not groups or not all(groups.values()):
        raise NicoError("name a score for each policy, and one policy at least.")
    _require_comparable([score for own in groups.values() for score in own])
    tables = {name: _pooled(own) for name, own in groups.items()}
    first, found = next(iter(tables)), {}
    for name, rows in tables.items():
        axes = {axis: own for axis in AXES if len(own := rows[rows.axis == axis])}
        found[name] = {
            "scores": [str(score.folder) for score in groups[name]],
            "axes": {
                axis: _figures(own, None if name == first else tables[first])
                for axis, own in (axes | {"all": rows}).items()
            },
        }
    return {"reference": first, "policies": found}


def named(arguments: Sequence[str]) -> dict[str, list[Score]]:
    """Folders, any of which may be written NAME=FOLDER, as groups in the order given."""
    groups, loose, every = dict[str, list[Score]](), list[Score](), list[Score]()
    for argument in arguments:
        name, _, folder = ("", "", argument) if Path(argument).is_dir() else argument.partition("=")
        every.append(Score(folder or argument))
        (groups.setdefault(name, []) if name else loose).append(every[-1])
    for name, own in _grouped(loose).items():
        groups[str(own[0].folder.resolve()) if name in groups else name] = own
    return dict(sorted(groups.items(), key=lambda group: every.index(group[1][0])))


def _grouped(scores: Sequence[Score]) -> dict[str, list[Score]]:
    """By the name of each group's first folder."""
    groups: dict[str, list[Score]] = {}
    for score in scores:
        same = (name for name, own in groups.items() if all(_other_seed(score, s) for s in own))
        name = score.folder.resolve().name
        groups.setdefault(next(same, str(score.folder) if name in groups else name), []).append(
            score
        )
    return groups


def _opened(given: Given) -> Score:
    return given if isinstance(given, Score) else Score(given)


def _other_seed(one: Score, other: Score) -> bool:
    a, b = one.record, other.record
    known = a.policy_sha256 is not None or a.policy in ("expert", "lookup")
    return known and (a.policy, a.policy_sha256) == (b.policy, b.policy_sha256) and a.seed != b.seed


def _require_comparable(scores: Sequence[Score]) -> None:
    folders = [score.folder.resolve() for score in scores]
    for score, folder in zip(scores, folders, strict=True):
        if folders.count(folder) > 1:
            raise NicoError(f"{score.folder} is named twice.")
        own, first = (_test_of(s) for s in (score, scores[0]))
        if changes := differences(own, first):
            raise NicoError(
                f"{score.folder} is of another test than {scores[0].folder}: {'; '.join(changes)}."
            )


class _Test(BaseModel):
    benchmark: int
    scenario: Scenario
    development: bool


def _test_of(score: Score) -> _Test:
    """A corpus's size is part of its scenario, and changes no trial."""
    record, scenario = score.record, score.record.scenario
    if isinstance(scenario, OpenScenario):
        scenario = scenario.model_copy(update={"episodes": 0})
    return _Test.model_construct(
        benchmark=record.benchmark, scenario=scenario, development=record.development
    )


def _pooled(scores: Sequence[Score]) -> pd.DataFrame:
    rows = pd.concat([score.table.assign(score=number) for number, score in enumerate(scores)])
    return rows[rows.axis.notna()]


def _figures(rows: pd.DataFrame, reference: pd.DataFrame | None) -> dict[str, Any]:
    found = tally(rows)
    if rows.score.nunique() > 1:
        shares = rows.groupby("score").success.mean()
        found["range"] = float(shares.min()), float(shares.max())
    if set(rows.axis) == {"chain"}:
        found["in_a_row"] = float(rows.steps_done.mean())
    if reference is None:
        return found
    own, theirs = (table.groupby(SAME_TRIAL).success.mean() for table in (rows, reference))
    if len(paired := (own - theirs).dropna()):
        clusters = clusters_of(paired.reset_index())
        found["lead"] = {
            "mean": float(paired.mean()),
            "interval_95": difference_interval(paired.to_numpy(), clusters),
            "paired_trials": len(paired),
        }
    return found
