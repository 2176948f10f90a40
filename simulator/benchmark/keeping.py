"""A score as a resumable job: where it is kept, and what is left to do there."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import closing
from itertools import count
from pathlib import Path

import pyarrow as pa

from dataset.plumbing.console import note, progress
from dataset.plumbing.errors import NicoError
from dataset.plumbing.jobs import Job, Product
from simulator.benchmark.bench import Commission
from simulator.benchmark.crew import try_lots
from simulator.benchmark.entrants import Entrant
from simulator.benchmark.guarding import PolicyError
from simulator.benchmark.results import RECORD, TABLE, read_record, read_rows
from simulator.benchmark.rows import OUTCOME, parquet
from simulator.benchmark.suite import AXES
from simulator.benchmark.tickets import Settings, Ticket, lots

SCORE = Product(noun="score", last_file=RECORD, read_finished=read_record, start_model=Settings)
NEW_FOLDER = Path("scores")  # as `out`: a folder in it that is named after the policy


def folder_for(out: str | Path | None, entrant: Entrant, settings: Settings) -> Path:
    if out is None:
        return Path(tempfile.mkdtemp(prefix="nico-score-"))
    if out is not NEW_FOLDER:
        return Path(out).expanduser()
    name = re.sub(r"\W+", "-", entrant.name).strip("-")
    for number in count(1):
        job = Job(SCORE, NEW_FOLDER / (name if number == 1 else f"{name}-{number}"), settings)
        # Its weights or its server may have changed since a policy that isn't sealed was scored.
        fits = job.begun or (entrant.sealed and (job.folder / RECORD).is_file())
        if not job.folder.exists() or (fits and not job.clashes()):
            break
    return job.folder


def complete(job: Job, commission: Commission, workers: int, keeps: bool) -> None:
    """Try the lots that are missing, and write the table of all trials that are done."""
    every = lots(commission.settings)
    missing = {n: lot for n, lot in enumerate(every) if not commission.finished(n).is_file()}
    total, left = (sum(map(len, own)) for own in (every, missing.values()))
    if job.begun:
        note(f"Resuming {job.folder}: at most {left:,} of {total:,} trials are left.")
    job.begin(job.settings)
    try:
        with progress("Trying the policy", total, total - left) as advance:
            if missing:
                with closing(try_lots(commission, missing, workers)) as finished:
                    for lot in finished:
                        advance(len(missing[lot]))
    except NicoError as error:
        if not (kept := len(_write_table(job, commission, every))):
            job.abandon([TABLE])
        elif keeps and isinstance(error, PolicyError):
            raise PolicyError(
                f"{error}\n{kept:,} finished trials are kept in {job.folder / TABLE}. The same "
                "command goes on from there."
            ) from error.__cause__
        raise
    _write_table(job, commission, every)


def _write_table(job: Job, commission: Commission, every: Sequence[Sequence[Ticket]]) -> pa.Table:
    """In the order of the axes and then the controls, each by number."""
    parts = [OUTCOME.empty_table()]
    for lot, tickets in enumerate(every):
        whole = commission.finished(lot)
        paths = [whole] if whole.is_file() else commission.parts(lot, len(tickets))
        parts += [read_rows(path, OUTCOME.names) for path in paths]
    rows, kinds = pa.concat_tables(parts), [*AXES, *commission.settings.controls]
    names = rows.select(["axis", "control"]).to_pylist()
    ranks = [kinds.index(row["axis"] or row["control"]) for row in names]
    rows = rows.take(pa.array(sorted(range(len(rows)), key=ranks.__getitem__), pa.int64()))
    job.put(TABLE, parquet(rows.combine_chunks()))
    return rows
