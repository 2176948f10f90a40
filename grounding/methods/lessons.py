"""What a model remembers: lessons, and the statistics that the methods take from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

KEPT_ROWS = 300
LARGEST_READING = 1e100  # its square must still be a number

Value = Annotated[float, Field(ge=-LARGEST_READING, le=LARGEST_READING)]


class Stored(BaseModel):
    """A part of the model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Totals(Stored):
    """Each sensor's statistics over all rows of a lesson."""

    count: list[Annotated[int, Field(ge=0, le=10**15)]]
    mean: list[Value]
    variance: list[Annotated[float, Field(ge=0)]]


class Lesson(Stored):
    """Readings shown for one adjective, or for none. A long lesson keeps totals and a sample."""

    group: str | None
    adjective: str | None
    log: str | None = None
    sensors: list[str]
    readings: list[list[Value | None]] = Field(min_length=1)
    totals: Totals | None = None

    @model_validator(mode="after")
    def _rows_match_sensors(self) -> Self:
        rows = [*self.readings, *(self.totals.model_dump().values() if self.totals else ())]
        if any(len(row) != len(set(self.sensors)) for row in [*rows, self.sensors]):
            raise ValueError("a lesson needs one value for each of its sensors")
        return self

    @property
    def rows(self) -> int:
        return max(self.totals.count, default=0) if self.totals else len(self.readings)

    @classmethod
    def of(
        cls,
        group: str | None,
        adjective: str | None,
        sensors: Sequence[str],
        values: np.ndarray,
        *,
        log: str | None = None,
    ) -> Self:
        """The lesson in values (rows, sensors), where NaN is a missing reading."""
        totals = None
        if len(values) > KEPT_ROWS:
            count, mean, variance = (part.tolist() for part in moments(values))
            totals = Totals(count=count, mean=mean, variance=variance)
            kept = np.random.default_rng(0).choice(len(values), KEPT_ROWS, replace=False)
            values = values[np.sort(kept)]
        readings = np.where(np.isnan(values), np.array(None), values).tolist()
        return cls(
            group=group,
            adjective=adjective,
            log=log,
            sensors=list(sensors),
            readings=readings,
            totals=totals,
        )


@dataclass(frozen=True)
class Examples:
    """Several lessons as one. Statistics are (sensors,), and zero where `count` is."""

    count: np.ndarray
    mean: np.ndarray
    variance: np.ndarray
    sample: np.ndarray  # (rows, sensors), NaN where missing

    @classmethod
    def of(cls, lessons: Sequence[Lesson], sensors: Sequence[str]) -> Self:
        """Merge lessons, putting their sensors in the given order."""
        column = {name: index for index, name in enumerate(sensors)}
        parts = np.zeros((3, len(lessons), len(sensors)))
        samples = [np.empty((0, len(sensors)))]
        for index, lesson in enumerate(lessons):
            columns = [column[name] for name in lesson.sensors]
            values, totals = np.array(lesson.readings, dtype=float), lesson.totals
            parts[:, index, columns] = (
                (totals.count, totals.mean, totals.variance) if totals else moments(values)
            )
            samples.append(np.full((len(values), len(sensors)), np.nan))
            samples[-1][:, columns] = values
        counts, means, variances = parts
        count = counts.sum(axis=0)
        shares = counts / np.maximum(count, 1)
        mean = (shares * means).sum(axis=0)
        variance = (shares * (variances + (means - mean) ** 2)).sum(axis=0)
        return cls(count, mean, variance, np.concatenate(samples))


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and variance of each column of (rows, sensors), leaving out NaN."""
    count = (~np.isnan(values)).sum(axis=0)
    mean = np.nansum(values, axis=0) / np.maximum(count, 1)
    return count, mean, np.nansum((values - mean) ** 2, axis=0) / np.maximum(count, 1)
