"""Timing commands, and printing tables."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

CLI = Path(__file__).parents[1] / "cli.py"


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float  # of the largest process, workers included
    printed: str

    @property
    def result(self) -> Any:
        return json.loads(self.printed)

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds > 2 else 2}f} s, {self.peak_mb:,.0f} MB"


def nico(*arguments: object) -> Measured:
    """Run a command from start to exit."""
    peak, began = 0, time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen([sys.executable, CLI, *map(str, arguments)], stdout=output)
        while True:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(member.memory_info().rss for member in family))
            pause_s = min(0.25, 0.02 + (time.perf_counter() - began) / 100)
            with suppress(psutil.TimeoutExpired):
                status = process.wait(pause_s)
                break
        seconds = time.perf_counter() - began
        if status:
            raise subprocess.CalledProcessError(status, process.args)
        output.seek(0)
        return Measured(seconds, peak / 1e6, output.read())


@contextmanager
def workspace() -> Iterator[Path]:
    """The folder named on the command line, which is kept, or else a temporary one."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(sys.argv[1] if len(sys.argv) > 1 else folder)


def header(*cells: str) -> None:
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
