"""The one place where a record chooses its kind of run."""

from pathlib import Path

from pvae.cae_run import CaeRun
from pvae.objects.run import ObjectRun
from pvae.record import Record
from pvae.run import Run


def untrained(record: Record, folder: Path) -> Run:
    return (ObjectRun if record.vision == "objects" else CaeRun)(record, folder)
