"""The one place where a record chooses its kind of run."""

from pathlib import Path

from pvae.cae_run import CaeRun
from pvae.record import Record
from pvae.run import Run


def untrained(record: Record, folder: Path) -> Run:
    return CaeRun(record, folder)
