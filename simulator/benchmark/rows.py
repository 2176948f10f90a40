"""A trial as a row of Parquet, with all that it takes to judge and film it again."""

import hashlib
import json
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dataset.storage.labels import read_start, start_row
from dataset.tasks.curriculum import Curriculum
from dataset.tasks.motion import PARTIES
from dataset.tasks.task import Step
from simulator.benchmark.tickets import Ticket
from simulator.tabletop.actions import Done
from simulator.tabletop.problems import Errand, Problem, Shift
from simulator.tabletop.trials import Trial
from simulator.tabletop.world import Recording

_TEXT, _COUNT, _FLOATS = pa.string(), pa.int64(), pa.list_(pa.float32())
OUTCOME = pa.schema(
    {
        "trial": _TEXT,
        "axis": _TEXT,
        "control": _TEXT,
        "altered": pa.bool_(),
        "number": _COUNT,
        "seed": _COUNT,
        "instruction": _TEXT,
        "skills": pa.list_(_TEXT),
        "objects": pa.list_(_TEXT),
        "success": pa.bool_(),
        "steps_done": _COUNT,
        "cause": _TEXT,
        "reason": _TEXT,
        "refused": _TEXT,
        "frames": _COUNT,
        "pattern": _COUNT,
        "fingerprint": _TEXT,
        "lot": _COUNT,
    }
)
MOTION = [own.name for own in fields(Recording)[1:]]
WHOLE = pa.schema(
    [
        *OUTCOME,
        ("problem", _TEXT),
        ("first_frames", pa.list_(_COUNT)),
        ("done", pa.bool_()),
        *((name, pa.list_(pa.bool_()) if name == "contacts" else _FLOATS) for name in MOTION),
    ]
)
Row = dict[str, Any]


def row_of(ticket: Ticket, trial: Trial, *, seed: int, lot: int) -> Row:
    problem, verdict = trial.problem, trial.verdict
    return {
        "trial": str(ticket),
        **ticket._asdict(),
        "seed": seed,
        "instruction": problem.instruction,
        "skills": [step.skill for step in problem.task],
        "objects": trial.objects,
        "success": trial.success,
        "steps_done": verdict.steps_done,
        "cause": trial.cause,
        "reason": verdict.reason,
        "refused": trial.refused,
        "frames": len(trial.recording),
        "pattern": problem.plan.pattern_number if problem.plan else None,
        "fingerprint": _fingerprint(problem),
        "lot": lot,
        "problem": json.dumps(_stored(problem)),
        "first_frames": list(trial.first_frames),
        "done": trial.done is not None,
    } | {name: _flat(getattr(trial.recording, name)) for name in MOTION}


def trial_of(row: Row, curriculum: Curriculum) -> Trial:
    stored = json.loads(row["problem"])
    start, shift = read_start(stored["start"], curriculum), stored["shift"]
    errands = (
        Errand(**own | {"task": tuple(map(_step, own["task"]))}) for own in stored["errands"]
    )
    problem = Problem(
        start=start,
        errands=tuple(errands),
        shift=shift and Shift(shift["object"], shift["frame"], np.array(shift["by_m"])),
        blind=stored["blind"],
    )
    frames, count = row["frames"], len(start.bodies)
    joints, sensed, actions, poses, contacts = (np.reshape(row[n], (frames, -1)) for n in MOTION)
    side = len(PARTIES) + count
    poses, contacts = poses.reshape(frames, count, 7), contacts.reshape(frames, side, side)
    recording = Recording(start, joints, sensed, actions, poses, contacts)
    done = Done(row["refused"]) if row["done"] else None
    return Trial(curriculum, problem, recording, tuple(row["first_frames"]), done)


def parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return sink.getvalue().to_pybytes()


def _flat(values: np.ndarray) -> np.ndarray:
    return values.ravel() if values.dtype == bool else values.astype(np.float32).ravel()


def _step(stored: Row) -> Step:
    return Step(stored["skill"], tuple(stored["objects"]), stored["speed"], stored["variant"])


def _stored(problem: Problem) -> Row:
    errands = [
        {"instruction": own.instruction, "task": list(map(asdict, own.task)), "frames": own.frames}
        for own in problem.errands
    ]
    shift = problem.shift and asdict(problem.shift) | {"by_m": problem.shift.by_m.tolist()}
    start = start_row(problem.start)
    return {"start": start, "errands": errands, "shift": shift, "blind": problem.blind}


def _fingerprint(problem: Problem) -> str:
    """Equal where two scores had the same trial. Machines may differ in a number's last digits."""
    start = problem.start
    names = [body.name for body in start.bodies]
    facts = problem.instruction, names, start.poses.round(4).tolist(), start.noise_seed
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
