"""A score's folder, and the figures that follow from its trials."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED
from dataset.plumbing.records import parse
from dataset.skills.library import SkillFiles, read_skill_files
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Curriculum
from simulator.benchmark.chains import LENGTH
from simulator.benchmark.intervals import share_interval
from simulator.benchmark.rows import OUTCOME, trial_of
from simulator.benchmark.suite import staged
from simulator.benchmark.tickets import Settings
from simulator.tabletop.trials import Trial

FORMAT_VERSION = 1
RECORD, TABLE, LOT = "score.json", "trials.parquet", "recordings/{:05d}.parquet"


class Record(Settings):
    format_version: int = FORMAT_VERSION
    skipped_axes: dict[str, str]  # each with the reason
    versions: dict[str, str]


def read_record(folder: Path) -> Record:
    if not (folder / RECORD).is_file():
        if (folder / UNFINISHED).exists():
            raise NicoError(f"{folder} is unfinished; run the command that began it again.")
        raise NicoError(f"{folder} is no score: it has no {RECORD}. `nico score` makes one.")
    return parse(Record, (folder / RECORD).read_bytes(), folder / RECORD, FORMAT_VERSION)


def read_rows(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    try:
        return pq.ParquetFile(path, page_checksum_verification=True).read(columns)
    except (pa.ArrowException, OSError) as error:
        raise NicoError(f"{path} is missing or damaged ({error}).") from None


class Score:
    """A finished score. Controls count in no figure but their own.

    Attributes:
        table: A row for each trial, the controls' too.
    """

    def __init__(self, folder: str | Path, skills: SkillFiles = ()) -> None:
        self.folder, self._skills = Path(folder).expanduser(), skills
        self.record = read_record(self.folder)
        rows = read_rows(self.folder / TABLE)
        if not rows.schema.equals(OUTCOME) or not len(rows):
            raise NicoError(f"{self.folder / TABLE} has other columns than a score's, or no rows.")
        self.table = rows.to_pandas()
        self._scored = self.table[self.table.axis.notna()]
        self._lot = lru_cache(32)(lambda lot: read_rows(self.folder / LOT.format(lot)))

    @property
    def success(self) -> float:
        return float(self._scored.success.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `success`."""
        return tally(self._scored)["interval_95"]

    @property
    def by_axis(self) -> dict[str, float]:
        return {axis: float(own.success.mean()) for axis, own in _by(self._scored, "axis")}

    @property
    def by_skill(self) -> dict[str, float]:
        """The success of the trials that have one step."""
        return {name: own["success"] for name, own in _skills(self._scored).items()}

    @property
    def trials(self) -> Sequence[Trial]:
        """Those of the axes. Each is read when it is asked for."""
        return _Trials(self, self._scored.trial.tolist())

    @cached_property
    def curriculum(self) -> Curriculum:
        return curriculum_of(staged(self.record.scenario), read_skill_files(self._skills))

    def trial(self, name: str) -> Trial:
        """By its name in the table, such as `light-3`."""
        found = self.table[self.table.trial == name.strip().lower()]
        if found.empty:
            first, last = self.table.trial.iloc[[0, -1]]
            raise NicoError(
                f"{self.folder} has no trial {name!r}; they run from {first} to {last}."
            )
        rows = self._lot(int(found.lot.iloc[0]))
        try:
            place = rows["trial"].to_pylist().index(found.trial.iloc[0])
            return trial_of(rows.slice(place, 1).to_pylist()[0], self.curriculum)
        except (KeyError, TypeError, ValueError) as error:
            raise NicoError(f"{self.folder} has a damaged recording of {name}: {error}") from None

    def summary(self) -> dict[str, Any]:
        scored, record = self._scored, self.record
        steps = np.where(scored.skills.map(len) == 1, "one", "several")
        return {
            **tally(scored),
            "by_skill": self.by_skill,
            "by_axis": self.by_axis,
            "by_steps": {name: tally(own) for name, own in scored.groupby(steps)},
            "failures": _failures(scored),
            "skills": _skills(scored),
            "axes": {axis: _axis(axis, own) for axis, own in _by(scored, "axis")},
            "controls": {name: _control(own) for name, own in _by(self.table, "control")},
            **record.model_dump(include={"skipped_axes", "policy", "benchmark", "fold", "seed"}),
        }


class _Trials(Sequence[Trial]):
    def __init__(self, score: Score, names: list[str]) -> None:
        self._score, self._names = score, names

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._score.trial(name) for name in self._names[index]]
        return self._score.trial(self._names[index])


def clusters_of(rows: pd.DataFrame) -> np.ndarray:
    """Trials of one seed and number may share a table, and so are not independent."""
    return rows.groupby(["seed", "number"]).ngroup().to_numpy()


def tally(rows: pd.DataFrame) -> dict[str, Any]:
    outcomes = rows.success.to_numpy(float)
    interval = share_interval(outcomes, clusters_of(rows))
    return {"success": float(outcomes.mean()), "interval_95": interval, "trials": len(rows)}


def _by(rows: pd.DataFrame, column: str) -> list[tuple[str, pd.DataFrame]]:
    return [(str(name), own) for name, own in rows.groupby(column, sort=False)]


def _failures(rows: pd.DataFrame) -> dict[str, int]:
    return {str(cause): int(count) for cause, count in rows.cause.value_counts().items()}


def _skills(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    single = rows[rows.skills.map(len) == 1]
    groups = single.groupby(single.skills.map(lambda skills: skills[0]))
    return {str(name): tally(own) | {"failures": _failures(own)} for name, own in groups}


def _axis(axis: str, rows: pd.DataFrame) -> dict[str, Any]:
    by_skill = {name: own["success"] for name, own in _skills(rows).items()}
    found = tally(rows) | {"failures": _failures(rows), "by_skill": by_skill}
    if axis == "chain":
        found["in_a_row"] = float(rows.steps_done.mean())
        found["at_least"] = [float((rows.steps_done > n).mean()) for n in range(LENGTH)]
    return found


def _control(rows: pd.DataFrame) -> dict[str, Any]:
    """How often it does what the true sentence asks: given that, and given the altered input."""
    return {"true": tally(rows[~rows.altered]), "altered": tally(rows[rows.altered])}
