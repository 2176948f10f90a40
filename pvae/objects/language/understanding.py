"""The objects that a clause means in a scene, or the reason not to act on it."""

from typing import NamedTuple

import torch
from torch import Tensor

from pvae.objects.language.hearing import Clause
from pvae.objects.language.listener import TWO_ROLES, Heard, Listener, others
from pvae.objects.language.sentences import Kind
from pvae.objects.seeing.scene import Scenes
from pvae.performing import Refusal

LEAST_WIN = 0.15  # below it, no object is clearly meant
CONTESTED_WIN = 0.25  # where several fit, since one may lead by a little for no reason
FITTING = 0.4
SHUFFLES = 24
REASONS = {
    Kind.NEGATED: 'It is negated, and I only do what I am asked to do: "{}".',
    Kind.NO_SKILL: 'I have no skill that does this: "{}".',
    Kind.FOREIGN_THING: 'It names something that I have never seen: "{}".',
}


class Cast(NamedTuple):
    """For each of B clauses, the objects that are likeliest meant, and the chance of each."""

    objects: Tensor  # (B, 2); the second is -1 where there is none
    wins: Tensor  # (B, 2); the second is 1 where none is named


def cast(heard: Heard, present: Tensor, first: Tensor | None = None) -> Cast:
    """`first` (B,) is the object, if that is known already."""
    win, best = heard.wins(0, present).exp().max(1)
    if first is not None:
        win, best = torch.ones_like(win), first
    other_win, other = heard.wins(1, others(present, best)).max(1)
    named = heard.gain > TWO_ROLES
    # Where a table has only two objects, words can't show that a skill is about both.
    other = torch.where(named | (present.sum(1) == 2), other, -1)
    return Cast(
        torch.stack([best, other], 1), torch.stack([win, other_win.exp().where(named, 1)], 1)
    )


def kind_of(listener: Listener, clause: Clause, scene: Scenes) -> Kind:
    """What a clause is. One that is never to be done is refused."""
    kind = Kind(int(listener(clause.tokens, scene).kinds.argmax()))
    if kind in REASONS:
        raise Refusal(REASONS[kind].format(clause.text))
    return kind


def objects_meant(listener: Listener, clause: Clause, scene: Scenes, it: int | None) -> Tensor:
    """(2,), as in `Cast`. `it` is the object of the step before."""
    same = kind_of(listener, clause, scene) == Kind.SAME_OBJECT
    if same and it is None:
        raise Refusal(f'I can\'t tell which object "it" is: "{clause.text}".')
    heard = listener(clause.tokens, scene)
    found = cast(heard, scene.present, torch.tensor([it]) if same else None)
    for role, win in enumerate(found.wins[0].tolist()):
        among = others(scene.present, found.objects[:, 0]) if role else scene.present
        fits = heard.fits[:, role].exp()[among]
        if win < (CONTESTED_WIN if (fits > FITTING).sum() > 1 else LEAST_WIN):
            raise Refusal(_why_not(clause, fits))
    return found.objects[0]


def require_possible(listener: Listener, clause: Clause, scene: Scenes) -> None:
    """Refuse a later clause now if it would single nothing out, wherever the objects then lay."""
    same = kind_of(listener, clause, scene) == Kind.SAME_OBJECT
    copies = scene[torch.zeros(SHUFFLES, dtype=torch.long)]
    copies.places[1:] = (
        2 * torch.rand(copies.places[1:].shape, generator=torch.Generator().manual_seed(0)) - 1
    )
    heard = listener(clause.tokens.expand(SHUFFLES, -1), copies)
    if not same and cast(heard, copies.present).wins.amin(1).max() < LEAST_WIN:
        objects_meant(listener, clause, scene, None)


def _why_not(clause: Clause, fits: Tensor) -> str:
    count = int((fits > FITTING).sum())
    if count > 1:
        return f'It is ambiguous: I see {count} objects that could be meant in "{clause.text}".'
    return f'I see no such object as is named in "{clause.text}".'
