"""Studios that take shards from a queue, on this machine's cores or on a Ray cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from queue import SimpleQueue
from typing import Any, Protocol

import psutil

from dataset.plumbing.errors import NicoError
from simulator.rendering.scene import Part
from simulator.rendering.studio import RendererName, Studio, StudioDiedError

ATTEMPTS = 3


class Pool(Protocol):
    size: int

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Run a function in a free studio, and again in a new one if that one dies."""


def default_workers(shard_bytes: float = 0) -> int:
    """One a core, as long as each has a gigabyte of the memory that is free.

    Each also needs room for a finished shard, twice: in its studio, and in the process it goes to.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // int(1e9 + 2 * shard_bytes)))


class Worker:
    """A studio that is replaced when it dies."""

    def __init__(self, parts: Sequence[Part], renderer: RendererName) -> None:
        self._start = lambda: Studio(parts, renderer)
        self._studio, self._closed = self._start(), False

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        for _ in range(ATTEMPTS):
            try:
                return self._studio.call(function, *arguments)
            except StudioDiedError as error:
                if self._closed:
                    raise
                death = error
                self._studio.close()
                self._studio = self._start()
        raise NicoError(f"a worker died {ATTEMPTS} times on one job: {death}")

    def close(self) -> None:
        self._closed = True
        self._studio.close()


class LocalPool:
    def __init__(self, workers: Sequence[Worker]) -> None:
        self.size = len(workers)
        self._free: SimpleQueue[Worker] = SimpleQueue()
        for worker in workers:
            self._free.put(worker)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        worker = self._free.get()
        try:
            return worker.call(function, *arguments)
        finally:
            self._free.put(worker)


@contextmanager
def local_pool(parts: Sequence[Part], renderer: RendererName, size: int) -> Iterator[Pool]:
    workers = [Worker(parts, renderer) for _ in range(size)]
    try:
        yield LocalPool(workers)
    finally:
        for worker in workers:
            worker.close()


def completed(
    pool: Pool, work: Callable[[Any], Any], jobs: Iterable[Any], *, in_order: bool = False
) -> Iterator[tuple[Any, Any]]:
    """Each job with its result, when done or in order. Few are in flight, so memory stays flat."""
    waiting = iter(jobs)
    running: dict[Future[Any], Any] = {}
    threads = ThreadPoolExecutor(pool.size + 1)
    try:
        while True:
            for job in islice(waiting, pool.size + 1 - len(running)):
                running[threads.submit(work, job)] = job
            if not running:
                return
            future = next(iter(running if in_order else wait(running, None, FIRST_COMPLETED).done))
            yield running.pop(future), future.result()
            del future  # and its result, while the next is awaited
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
