"""The optimisation loop, which can be killed and taken up again with the same result."""

import hashlib
import json
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from dataset.plumbing.console import progress
from dataset.plumbing.errors import NicoError
from dataset.plumbing.writing import RESUME, write_atomically
from pvae.architectures import architecture_of
from pvae.recipes import ObjectRecipe, Recipe, Schedule

CHECKPOINT_EVERY_S = 20
CURVE_POINTS = 300
Curve = list[dict[str, float]]  # the step and each loss term, averaged since the point before


def pick_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA or MPS where there is one, and else the CPU."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    available = [kind for kind, there in present.items() if there]
    available += [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if name not in ("auto", *available):
        raise NicoError(
            f"there is no device {name!r} here; choose from auto, {', '.join(available)}."
        )
    return torch.device(available[0] if name == "auto" else name)


@contextmanager
def threads_for(recipe: Recipe | ObjectRecipe) -> Iterator[None]:
    """Hold PyTorch to the number of threads that suits a recipe's architecture."""
    usual = torch.get_num_threads()
    if isinstance(recipe, Recipe):
        torch.set_num_threads(architecture_of(recipe).threads or usual)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def fit(
    title: str,
    module: nn.Module,
    losses: Callable[[torch.Generator], dict[str, Tensor]],
    *,
    schedule: Schedule,
    seed: int,
    checkpoint: Path,
) -> Curve:
    """Minimise the sum of `losses`. Each step's draws follow from the seed and its number alone."""
    parameters = list(module.parameters())
    optimiser = torch.optim.Adam(
        parameters,
        betas=(0.9, 0.98 if schedule.one_cycle else 0.999),
        fused=True,
    )
    curve = _restore(checkpoint, module, optimiser) if checkpoint.exists() else []
    first = int(curve[-1]["step"]) if curve else 0
    generator, saved, recent = torch.Generator(), time.monotonic(), []
    every = min(25, math.ceil(schedule.steps / CURVE_POINTS))
    deterministic = torch.backends.cudnn.flags(enabled=True, deterministic=True)
    with progress(title, schedule.steps, first) as advance, deterministic:
        for step in range(first + 1, schedule.steps + 1):
            generator.manual_seed(int(np.random.SeedSequence([seed, step]).generate_state(1)[0]))
            terms = losses(generator)
            values = torch.stack(list(terms.values()))
            optimiser.zero_grad()
            values.sum().backward()
            if schedule.one_cycle:
                nn.utils.clip_grad_norm_(
                    parameters, 1.0, foreach=parameters[0].device.type != "mps"
                )
            optimiser.param_groups[0]["lr"] = learning_rate(schedule, step)
            optimiser.step()
            recent.append(values.detach())
            if step % every and step < schedule.steps:
                continue
            means = torch.stack(recent).mean(0).tolist()
            if not all(map(math.isfinite, means)):
                raise NicoError(f"training diverged by step {step}; try another --seed.")
            curve.append({"step": step, **dict(zip(terms, means, strict=True))})
            advance(len(recent))
            recent = []
            if time.monotonic() - saved > CHECKPOINT_EVERY_S or step == schedule.steps:
                _save(checkpoint, module, optimiser, curve)
                saved = time.monotonic()
    return curve


def learning_rate(schedule: Schedule, step: int) -> float:
    share = step / (schedule.steps + 1)
    shape = min(share / 0.05, 1, (1 - share) / 0.7) if schedule.one_cycle else 1
    return schedule.learning_rate * shape


def tensor_bytes(tensors: dict[str, Tensor], metadata: dict[str, str] | None = None) -> bytes:
    return safetensors.torch.save({k: v.cpu().contiguous() for k, v in tensors.items()}, metadata)


def _save(path: Path, module: nn.Module, optimiser: torch.optim.Optimizer, curve: Curve) -> None:
    tensors = {f"module/{name}": value for name, value in module.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": value for name, value in state.items()}
    metadata = {"curve": json.dumps(curve), "sha256": _digest(tensors)}
    write_atomically(path, tensor_bytes(tensors, metadata), remedy=RESUME)


def _digest(tensors: dict[str, Tensor]) -> str:
    return hashlib.sha256(tensor_bytes(tensors)).hexdigest()


def _read(path: Path) -> tuple[dict[str, Tensor], Curve]:
    with suppress(safetensors.SafetensorError), safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (it is no dict)
        if metadata.get("sha256") == _digest(tensors):
            return tensors, json.loads(metadata["curve"])
    raise NicoError(f"{path} is damaged; delete it, and run the same command again.")


def _restore(path: Path, module: nn.Module, optimiser: torch.optim.Optimizer) -> Curve:
    groups: dict[str, dict[str, Tensor]] = {}
    tensors, curve = _read(path)
    for key, tensor in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = tensor
    module.load_state_dict(groups.pop("module"))
    # Fused Adam needs each moment laid out in memory as its parameter is.
    state = {
        number: {
            name: torch.empty_like(parameter).copy_(value) if value.ndim else value
            for name, value in groups[str(number)].items()
        }
        for number, parameter in enumerate(module.parameters())
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return curve
