"""One process's share of a score: its worlds, its copy of the policy, and its lots."""

import random
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from dataset.plumbing.errors import NicoError
from dataset.plumbing.folders import UNFINISHED
from dataset.plumbing.writing import RESUME, write_atomically
from dataset.skills.library import SkillFile
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Scenario
from simulator.benchmark.entrants import EXPERT
from simulator.benchmark.guarding import Guard
from simulator.benchmark.results import LOT, read_rows
from simulator.benchmark.rows import WHOLE, parquet, row_of
from simulator.benchmark.suite import Suite, staged
from simulator.benchmark.tickets import Settings, Ticket
from simulator.tabletop.attempts import Attempt, as_the_expert, observations, play
from simulator.tabletop.problems import Problem
from simulator.tabletop.world import World, open_worlds

MOST_WORLDS, MOST_PIXELS = 32, 4_000_000  # side by side
LOADING = 10  # times an answer's time limit


@dataclass(frozen=True, kw_only=True)
class Commission:
    """What each process of a score is given."""

    settings: Settings
    files: Sequence[SkillFile]
    trained_on: Scenario | None
    make: Callable[[], Any]
    folder: Path
    timeout_s: float

    def finished(self, lot: int) -> Path:
        return self.folder / LOT.format(lot)

    def part(self, lot: int, place: int) -> Path:
        """Holds the trials of an unfinished lot that were tried together, from a place in it on."""
        return self.folder / UNFINISHED / f"{lot}-{place}.parquet"

    def parts(self, lot: int, size: int) -> list[Path]:
        return [path for place in range(size) if (path := self.part(lot, place)).is_file()]


class Bench(ExitStack):
    """With `seeding` the process is its own, and its global generators are seeded by trial."""

    def __init__(self, commission: Commission, guard: Guard, *, seeding: bool) -> None:
        super().__init__()
        self._commission, self._guard, self._seeding = commission, guard, seeding
        self._settings = settings = commission.settings
        self._suite = Suite(
            settings.scenario,
            settings.fold,
            commission.files,
            development=settings.development,
            trained_on=commission.trained_on,
        )
        self._worlds: list[World] = []

    def run(self, lot: int, tickets: Sequence[Ticket]) -> None:
        """Try those of a lot's trials that are not yet done, and write them."""
        commission = self._commission
        parts = [read_rows(path) for path in commission.parts(lot, len(tickets))]
        done = {name for part in parts for name in part["trial"].to_pylist()}
        with self._guard.on_duty():
            self._worlds = self._worlds or self._set_up()
            for problems in self._rounds([own for own in tickets if str(own) not in done]):
                parts.append(pa.Table.from_pylist(self._play(problems, lot), WHOLE))
                self._save(commission.part(lot, tickets.index(next(iter(problems)))), parts[-1])
        self._save(commission.finished(lot), pa.concat_tables([WHOLE.empty_table(), *parts]))
        for path in commission.parts(lot, len(tickets)):
            path.unlink()

    def _set_up(self) -> list[World]:
        settings, files = self._settings, self._commission.files
        self._seed("loading")
        with self._guard.watching(lambda: "while it was loaded", LOADING):
            self._policy = policy = self._commission.make()
            if isinstance(policy, str) and policy == EXPERT:
                self._answer: Callable[[Sequence[Attempt]], None] = as_the_expert
                return [World(curriculum_of(staged(settings.scenario), files))]
            self._answer, self._batched = self._ask, hasattr(policy, "act_batch")
            if not self._batched and not callable(policy):
                raise NicoError(
                    f"a policy can be called, or has `act_batch`; {policy!r:.60} doesn't."
                )
        self._guard.stand_down()
        cameras = settings.scenario.camera
        room = MOST_PIXELS // (cameras.width * cameras.height * len(cameras.names))
        count = min(MOST_WORLDS, max(room, 1)) if self._batched else 1
        curriculum = curriculum_of(staged(settings.scenario), files)
        worlds = self.enter_context(open_worlds(curriculum, count, settings.renderer))
        # Blender's start is not held against the policy's time.
        worlds[0].reset(self._suite.problem("plain", 0, settings.seed).start)
        worlds[0].viewfinder.look([worlds[0].instant], "eye")
        return worlds

    def _rounds(self, tickets: Sequence[Ticket]) -> Iterator[dict[Ticket, Problem]]:
        for first in range(0, len(tickets), len(self._worlds)):
            self._guard.stand_down()
            posed = {own: self._problem(own) for own in tickets[first : first + len(self._worlds)]}
            if found := {ticket: problem for ticket, problem in posed.items() if problem}:
                yield found

    def _problem(self, ticket: Ticket) -> Problem | None:
        if ticket.axis:
            return self._suite.problem(ticket.axis, ticket.number, self._settings.seed)
        pair = self._suite.contrast(ticket.control or "", ticket.number, self._settings.seed)
        return pair[ticket.altered] if pair else None

    def _play(self, problems: dict[Ticket, Problem], lot: int) -> list[dict[str, Any]]:
        self._tickets = list(problems)
        self._seed(str(self._tickets[0]))
        trials = play(self._worlds, list(problems.values()), self._answer)
        self._guard.stand_down()
        return [
            row_of(ticket, trial, seed=self._settings.seed, lot=lot)
            for ticket, trial in zip(problems, trials, strict=True)
        ]

    def _ask(self, attempts: Sequence[Attempt]) -> None:
        policy, seen, first = self._policy, observations(attempts), attempts[0]

        def doing() -> str:
            others = f", one of a batch of {len(seen)}" if len(seen) > 1 else ""
            return f"in frame {first.frame} of trial {self._tickets[first.world.slot]}{others}"

        with self._guard.watching(doing):
            if (
                hasattr(policy, "reset")
                and (first.world.frame if self._batched else first.frame) == 0
            ):
                policy.reset()
            answers = policy.act_batch(seen) if self._batched else [policy(seen[0])]
            if len(answers) != len(seen):
                raise NicoError(
                    f"`act_batch` gave {len(answers)} answers to {len(seen)} observations."
                )
            for attempt, answer in zip(attempts, answers, strict=True):
                attempt.take(answer)

    def _seed(self, occasion: str) -> None:
        if self._seeding:
            seed = zlib.crc32(f"{self._settings.seed} {occasion}".encode())
            random.seed(seed)
            np.random.seed(seed)
            if torch := sys.modules.get("torch"):
                torch.manual_seed(seed)

    def _save(self, path: Path, rows: pa.Table) -> None:
        write_atomically(path, parquet(rows), self._commission.folder / UNFINISHED, remedy=RESUME)
