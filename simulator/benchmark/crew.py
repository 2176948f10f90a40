"""Processes that share out a score's lots. A policy that crashes takes only its own down."""

import faulthandler
import os
import re
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from pathlib import Path

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from simulator.benchmark.bench import Bench, Commission
from simulator.benchmark.guarding import Guard, PolicyError
from simulator.benchmark.tickets import Ticket

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
LAST_WORDS = "last-words"
_bench: Bench | None = None


def try_lots(
    commission: Commission, lots: Mapping[int, Sequence[Ticket]], workers: int
) -> Generator[int, None, None]:
    """The number of each lot, once it is written. With no workers, they are tried right here."""
    if not workers:
        with Bench(commission, Guard(commission.timeout_s), seeding=False) as bench:
            for lot, tickets in lots.items():
                bench.run(lot, tickets)
                yield lot
        return
    with crew(min(workers, len(lots)), _take_on, commission) as (pool, scratch):
        try:
            for future in as_completed([pool.submit(_run, *lot) for lot in lots.items()]):
                yield future.result()
        except BrokenProcessPool as error:
            raise PolicyError(_cause_of_death(scratch, error, commission.timeout_s)) from None


@contextmanager
def crew(
    workers: int, set_up: Callable[..., None], *arguments: object
) -> Iterator[tuple[ProcessPoolExecutor, Path]]:
    """Processes that each call `set_up`, and the folder of their temporary files.

    Unlike those of `multiprocessing`, they don't run the user's script again.
    """
    with tempfile.TemporaryDirectory(prefix="nico-", ignore_cleanup_errors=True) as scratch:
        # One thread each, whatever their number, since sums depend on how they are shared out.
        environment = dict.fromkeys(THREADS, os.environ.get(THREADS[0], "1")) | {"TMPDIR": scratch}
        pool = ProcessPoolExecutor(
            workers, initializer=_begin, initargs=(os.getpid(), set_up, arguments), env=environment
        )
        try:
            yield pool, Path(scratch)
        finally:
            pool.shutdown(kill_workers=True)


def _begin(owner: int, set_up: Callable[..., None], arguments: Sequence[object]) -> None:
    def end_with_the_owner() -> None:
        psutil.Process(owner).wait()
        os._exit(1)

    threading.Thread(target=end_with_the_owner, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the owner to handle
    os.dup2(2, 1)  # what a policy prints is no part of the result
    sys.stdout = sys.stderr
    set_up(*arguments)


def _take_on(commission: Commission) -> None:
    global _bench
    last_words = Path(os.environ["TMPDIR"], f"{LAST_WORDS}-{os.getpid()}").open("w")  # noqa: SIM115
    faulthandler.enable(last_words)
    _bench = Bench(commission, Guard(commission.timeout_s, last_words), seeding=True)


def _run(lot: int, tickets: Sequence[Ticket]) -> int:
    if _bench is None:
        raise RuntimeError("this process has no commission")
    _bench.run(lot, tickets)
    return lot


def _cause_of_death(scratch: Path, error: Exception, timeout_s: float) -> str:
    words = "".join(path.read_text() for path in scratch.glob(f"{LAST_WORDS}-*"))
    # The main thread's stack comes last, and begins with its innermost call.
    found = re.search(r'File "(.+)", line (\d+)', words.rpartition("hread 0x")[2])
    place = f" ({Path(found[1]).name}, line {found[2]})" if found else ""
    if words.startswith("Timeout"):
        return f"the policy took over {timeout_s:g} s{place}. If it is only slow, raise --timeout."
    status = re.search(r"exit codes of the workers are \{(.*?)\}", str(error))
    ending = f" with status {status[1]}" if status else ""
    return (
        f"a process that ran the policy ended{ending}{place}. If memory ran out, try fewer "
        "--workers."
    )
