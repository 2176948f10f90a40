"""Studios on a Ray cluster. Jobs and shards travel through Ray, so no disk is shared."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dataset.plumbing.errors import NicoError
from simulator.jobs.workers import ATTEMPTS, Pool, Worker, default_workers
from simulator.rendering.scene import Part
from simulator.rendering.studio import RendererName

_workers: dict[str, Worker] = {}  # in each of Ray's processes, the studio of the current job


class RayPool:
    """Ray runs each call on a node with a free core, and on another if that node is lost."""

    def __init__(self, ray: Any, parts: Sequence[Part], renderer: RendererName, size: int) -> None:
        self.size, self._ray = size, ray
        self._scene = ray.put((parts, renderer))
        self._task = ray.remote(num_cpus=1, max_retries=ATTEMPTS, scheduling_strategy="SPREAD")(
            _call
        )

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._ray.get(
                self._task.remote(self._scene.hex(), self._scene, function, *arguments)
            )
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            raise NicoError(f"a job failed on the cluster: {cause}") from None


@contextmanager
def ray_pool(
    parts: Sequence[Part], renderer: RendererName, workers: int | None, address: str
) -> Iterator[Pool]:
    """Join the cluster at an address, or with `local` start one on loopback."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    options: dict[str, Any] = {}
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = (
            "0"  # Ray's switch for loopback, on any system
        )
        cores = workers or default_workers()
        options = {"num_cpus": cores, "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    try:
        import ray
    except ImportError:
        raise NicoError("--ray needs Ray: in a checkout, run `pip install '.[ray]'`.") from None
    if ray.is_initialized():  # the caller's own connection, which is theirs to end
        yield RayPool(ray, parts, renderer, workers or _cores(ray))
        return
    try:
        host, _, port = address.removeprefix("ray://").rpartition(":")
        if port.isdigit():  # Ray would keep trying a wrong address for many minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **options)
    except (OSError, ValueError) as error:
        raise NicoError(f"can't join a Ray cluster at {address}: {error}") from None
    try:
        yield RayPool(ray, parts, renderer, workers or _cores(ray))
    finally:
        ray.shutdown()


def _cores(ray: Any) -> int:
    return max(1, int(ray.cluster_resources().get("CPU", 0)))


def _call(
    key: str,
    scene: tuple[Sequence[Part], RendererName],
    function: Callable[..., Any],
    *arguments: object,
) -> Any:
    if key not in _workers:
        for stale in list(_workers):
            _workers.pop(stale).close()
        _workers[key] = Worker(*scene)
    return _workers[key].call(function, *arguments)
