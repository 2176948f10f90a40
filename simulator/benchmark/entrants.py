"""The ways to name a policy."""

import hashlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from dataset.plumbing.errors import NicoError
from dataset.plumbing.urls import without_credentials
from dataset.tasks.curriculum import Scenario

EXPERT, LOOKUP = "expert", "lookup"


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """A policy, and what is known of it.

    Attributes:
        make: Gives the policy, once in each process that tries it.
        sealed: Whether it is known whole, so that an earlier score of it still holds.
        workers: Its usual number of processes. With 0 it runs in the caller's; None is one a core.
        trained_on: The scenario that it learnt from, and the fold that it held out.
        lenient: Whether a user's skill that lacks its file is left out, instead of refused.
    """

    name: str
    make: Callable[[], Any]
    sha256: str | None = None
    sealed: bool = False
    workers: int | None = None
    trained_on: tuple[Scenario, int] | None = None
    lenient: bool = False


def entrant_of(policy: Any) -> Entrant:
    """From a policy itself, or from `expert`, `lookup`, `FILE.py:Name` or `ws://HOST:PORT`."""
    if isinstance(policy, Entrant):
        return policy
    if not isinstance(policy, str | Path):
        name = getattr(policy, "__name__", type(policy).__name__)
        return Entrant(name=name, make=partial(_instance, policy), workers=0)
    text = str(policy).strip()
    if text.lower() in (EXPERT, LOOKUP):
        return Entrant(name=text.lower(), make=partial(str, text.lower()), sealed=True)
    if text.lower().startswith(("ws://", "wss://")):
        return _served(text)
    file, _, name = text.rpartition(":")
    if not file.lower().endswith(".py") or not name.isidentifier():
        raise NicoError(
            f"{without_credentials(text)} is no policy. Give a run's folder, FILE.py:Name, "
            f"ws://HOST:PORT, {EXPERT} or {LOOKUP}."
        )
    if not (path := Path(file).expanduser()).is_file():
        raise NicoError(f"there is no file {path}.")
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    return Entrant(
        name=f"{path.name}:{name}", make=partial(_load, path.resolve(), name), sha256=sha256
    )


def _served(url: str) -> Entrant:
    if importlib.util.find_spec("vla_eval") is None:
        raise NicoError("a served policy needs the extra `serve`: pip install vla-eval")
    from simulator.benchmark.served import Served

    # A server that keeps one state for all its clients would mix up trials that ran side by side.
    return Entrant(name=without_credentials(url), make=partial(Served, url), workers=1)


def _instance(policy: Any) -> Any:
    return policy() if isinstance(policy, type) else policy


def _load(path: Path, name: str) -> Any:
    """Run a user's file, which can import its neighbours as a script would."""
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location("nico_policy", path)
    if spec is None or spec.loader is None:
        raise NicoError(f"{path} is no Python file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (ImportError, AttributeError) as error:
        if "dataset" not in str(error) or not any(path.parent.glob("dataset*")):
            raise
        raise NicoError(
            f"the `dataset` beside {path.name} has the name of one of this program's packages "
            f"({error}). Serve the policy from a process of its own, and score ws://HOST:PORT."
        ) from None
    if not hasattr(module, name):
        raise NicoError(f"{path.name} has nothing called {name}.")
    return _instance(getattr(module, name))
