"""The lesson that pairs the two encoders, and teaches the action decoder from both."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pvae.losses import kl_loss
from pvae.objects.language.listener import others
from pvae.objects.lessons.course import FURTHEST, Course, Losses
from pvae.objects.lessons.listening import second_objects
from pvae.objects.lessons.seeing import eye_errors
from pvae.objects.moving.mover import Held, Movement
from pvae.objects.networks import Networks
from pvae.objects.seeing.scene import Scenes, pick
from pvae.objects.watching import Outing
from pvae.recurrent import Latent

TIMES = 40  # of each step's frames that its loss is taken at
FROM_ACTION = 0.1  # the share of movements that are decoded from the action's own latent


class Demonstrations:
    """The training steps' frames, end to end."""

    def __init__(self, nets: Networks, steps: Sequence[Outing]) -> None:
        self._poses = torch.cat([nets.scaled(step) for step in steps])
        self._lengths = torch.tensor([len(step.hand_m) for step in steps])
        self._starts = self._lengths.cumsum(0) - self._lengths
        self._low = torch.from_numpy(np.concatenate([_is_low(step) for step in steps]))
        twists = np.concatenate([_outward_twist(step) for step in steps], dtype=np.float32)
        self._twists = torch.from_numpy(twists)
        speeds_m = np.concatenate([_speeds_m(step) for step in steps], dtype=np.float32)
        # A frame counts most where the hand is low and slow.
        self._cares = (0.4 + 1.6 * self._low) / (1 + torch.from_numpy(speeds_m) / 0.012)

    def losses(
        self, movement: Movement, rows: Tensor, towards: Tensor, generator: torch.Generator
    ) -> dict[str, Tensor]:
        """`towards` (B, 2) is the direction of an object that a stroke must stop short of, or 0."""
        lengths = self._lengths[rows, None]
        frames = (torch.rand((len(rows), TIMES), generator=generator) * lengths).long()
        at, times = self._starts[rows, None] + frames, frames / (lengths - 1).clamp(min=1)
        device = movement.knots.device
        times, lengths = times.to(device), lengths[:, 0].to(device)
        parts = self._poses, self._cares, self._low, self._twists
        poses, cares, low, twists = (part[at].to(device) for part in parts)
        errors = movement.at(times) - poses
        beyond = (errors[..., :2] * towards[:, None]).sum(2)
        return {
            "hand": 10 * (cares * (errors[..., :3].square().sum(2) + 1e-4).sqrt()).mean(),
            # Too high or too short does little harm, and too low or too far does.
            "clearance": 4 * ((-errors[..., 2]).relu() * ~low + 3 * beyond.relu() * low).mean(),
            "joints": 2 * (cares * errors[..., 3:].abs().sum(2)).mean(),
            # The expert twists for as long as the object lags. Unable to see that, it is safer to
            # twist as the wider demonstrations do than as the middling ones.
            "twist": 10 * (cares * (-errors[..., 3:] * twists).sum(2).relu()).mean(),
            "time": 2 * (movement.frames / lengths).log().abs().mean(),
        }


def moving(course: Course, batch: int) -> Losses:
    nets, traces, errors = course.nets, course.traces, eye_errors(course)
    objects = torch.stack([course.found.first, second_objects(course).objects], 1)
    demonstrations = Demonstrations(nets, course.steps)
    nets.measurer.encoder.convolutions.load_state_dict(nets.looks.form.convolutions.state_dict())
    strokes = _is_stroke_to_other(course, objects)
    # There is most to get right where the joints do much, or a stroke may go any way.
    handling = torch.tensor([_handling_rad(step) for step in course.steps])
    weights = handling + handling.mean() * (0.4 + 2 * strokes)

    def losses(generator: torch.Generator) -> dict[str, Tensor]:
        rows = course.draw(batch, generator, weights)
        scenes, (first, second) = course.viewed(rows, generator), course.moved(*objects[rows].T)
        said = nets.sentence_encoder(course.primer.of_steps(rows, generator)[0].to(course.device))
        trace = course.moved(traces.samples[rows], traces.frames[rows], traces.aimed[rows])
        logits, each = nets.action_encoder(*trace, _redealt(scenes, first, second), first)
        done = each.of(lambda part: pick(part, 1 + second))
        own = (torch.rand((batch, 1), generator=generator) < FROM_ACTION).to(course.device)
        latent = done.sample(generator).where(own, said.sample(generator))
        both = _measured(course, rows, objects[rows], errors, generator)
        held = Held(both[..., :2], both[..., 2:], second >= 0, scenes.looks, scenes.present)
        towards = functional.normalize(held.places.detach().diff(dim=1)[:, 0])
        towards = towards * strokes[rows, None].to(course.device)
        terms = demonstrations.losses(nets.mover(latent, held), rows, towards, generator)
        other = 0.2 * functional.cross_entropy(logits, 1 + second)
        return terms | _pairing(said, done) | {"other": other}

    return losses


def _pairing(said: Latent, done: Latent) -> dict[str, Tensor]:
    """Equation 16 without its hinge, which would part two episodes of one skill, and the KL term.

    The action's latent does most of the moving, since a sentence can't know how a step went.
    """
    distances = (done.mean - said.mean.detach().lerp(said.mean, 0.1)).norm(dim=1)
    terms = {"binding": 0.1 * distances.mean()}
    if said.log_variance is not None and done.log_variance is not None:
        divergence = kl_loss(said.mean, said.log_variance) + kl_loss(done.mean, done.log_variance)
        terms["kl"] = 0.002 * divergence
    return terms


def _is_stroke_to_other(course: Course, objects: Tensor) -> Tensor:
    """(N,): whether each step has a second object, and a last visit that travels."""
    travels = (course.traces.aimed - course.traces.visited[:, 1]).norm(dim=1) > FURTHEST / 2
    return travels & (objects[:, 1] >= 0)


def _measured(
    course: Course, rows: Tensor, objects: Tensor, errors: Tensor, generator: torch.Generator
) -> Tensor:
    """(B, 2, 2 + FORM): the places and forms of steps' objects (B, 2), from shifted patches."""
    nets, found = course.nets, course.found
    step, role = (objects >= 0).nonzero().T
    which = rows[step], objects[step, role]
    forms, shifts = found.outlines.shifted(found.outline_of[which], generator)
    forms, pixels, error = course.moved(
        forms, found.scenes.pixels[which] + shifts, errors[which[0]]
    )
    offsets, forms = nets.measurer(forms, nets.places(pixels))
    both = torch.cat([nets.places(pixels + offsets - error), forms], 1)
    return both.new_zeros(len(rows), 2, both.shape[1]).index_put((*course.moved(step, role),), both)


def _redealt(scenes: Scenes, first: Tensor, second: Tensor) -> Scenes:
    """Scenes whose bystanders stand where another scene's objects do, if a step has two objects.

    Otherwise the action encoder would learn each step's second object by heart.
    """
    moved = others(others(scenes.present, first), second) & (second >= 0)[:, None]
    borrowed = scenes.places.roll(1, 0)
    for own in (first, second):
        moved &= (borrowed - pick(scenes.places, own)[:, None]).norm(dim=2) > FURTHEST
    moved &= scenes.present.roll(1, 0)
    return replace(scenes, places=borrowed.where(moved[..., None], scenes.places))


def _is_low(step: Outing) -> np.ndarray:
    """(T,): whether the hand is on a visit, or about to be."""
    low = np.zeros(len(step.hand_m), bool)
    for visit in step.visits:
        low[max(visit.start - 3, 0) : visit.stop + 1] = True
    return low


def _outward_twist(step: Outing) -> np.ndarray:
    """(T, J), and 0 outside the visits."""
    twists = np.zeros(step.commands_rad.shape)
    for visit in step.visits:
        twists[visit] = step.body.outward_twist(step.commands_rad[visit])
    return twists


def _speeds_m(step: Outing) -> np.ndarray:
    """(T,): how far the hand goes in each frame."""
    return np.linalg.norm(np.diff(step.hand_m, axis=0, prepend=step.hand_m[:1]), axis=1)


def _handling_rad(step: Outing) -> float:
    moves_rad = (np.diff(step.commands_rad[visit], axis=0) for visit in step.visits)
    return 1e-3 + sum(float(np.abs(own).sum()) for own in moves_rad)
