"""Which objects a clause singles out.

Each word is dealt, softly, to a noun phrase, and tests each object's looks. An object wins a role
if it passes its phrase's tests and every rival that passes them too is beaten in whatever the
phrase compares. So a win is a chance that may be low for all: nothing fits, or several do.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.language.reader import PADDING, Reader, pooled
from pvae.objects.language.sentences import Kind
from pvae.objects.seeing.looks import LOOKS
from pvae.objects.seeing.scene import Scenes, pick

SIZE = 48
ROLES = 2  # the object, and the other one; each has a phrase of its own and one for an anchor
TIE = 3.5  # the log odds that a rival which is not beaten spoils a win
SHARPNESS = 6.0  # on places, whose unit is large beside a margin that people see
TWO_ROLES = 0.25  # the least gain of a clause that names a second object
SLIP = 0.005  # the share of labels that are taken to be wrong


class Heard(NamedTuple):
    """Logs of chances, but for `gain` and the logits `kinds`."""

    heads: Tensor  # (B, 2, M): that an object has the looks that a role's phrase names
    fits: Tensor  # (B, 2, M): that it also lies as the phrase says to the anchor
    spoils: Tensor  # (B, 2, M, M): that the second object, if it fits, keeps the first from winning
    anchors: Tensor  # (B, 2, M): that it passes the tests of the role's anchor
    breadth: Tensor  # (B,): how readily the first phrase fits the objects of another scene
    vetoes: Tensor  # (B,): how firmly its words, each by itself, rule those objects out
    mixing: Tensor  # (B,): how far its words each test both form and colour
    weighing: Tensor  # (B,): how far places and sizes decide, from 0 if they are left out
    gain: Tensor  # (B,): the expected log of the evidence for a second object
    kinds: Tensor  # (B, kinds)

    def wins(self, role: int, among: Tensor) -> Tensor:
        """(B, M): that each object is the one meant, of those that are `among` (B, M)."""
        fits = self.fits[:, role].masked_fill(~among, -30)
        rivals = (fits[:, None] + self.spoils[:, role]).exp()
        return fits + torch.log1p(-0.999 * rivals).sum(2)


class Listener(nn.Module):
    # 0 while words first learn their tests. Else "cube" might come to mean "the most cubic one",
    # which fits any table, and is never ambiguous.
    heeds_size: Tensor

    def __init__(self, words: int) -> None:
        super().__init__()
        self.register_buffer("heeds_size", torch.zeros(()))
        self.reader = Reader(words, SIZE)
        self.phrases = nn.Linear(2 * SIZE, 2)
        self.places = nn.Linear(2 * SIZE, 7)
        self.senses = nn.Embedding(words, 64, padding_idx=PADDING)
        # Neighbours can only modify a word's own sense, as "light" does that of "blue".
        self.before, self.after = (nn.Embedding(words, 64, padding_idx=PADDING) for _ in range(2))
        self.tests = nn.Sequential(nn.SiLU(), nn.Linear(64, LOOKS + 1))
        self.gist = nn.Linear(2 * SIZE, 96)
        self.whole = nn.Sequential(nn.SiLU(), nn.Linear(96, 1 + len(Kind)))
        self.sizes = nn.Sequential(nn.Linear(LOOKS + 2, 32), nn.SiLU(), nn.Linear(32, 2))

    def forward(self, tokens: Tensor, scenes: Scenes, leads: float = 1) -> Heard:
        """For clauses (B, T), each with its scene. A `leads` under 1 asks for wider margins."""
        read = self.reader(tokens)
        second, anchor = (2 * self.phrases(read) - 1).sigmoid().chunk(2, 2)
        roles = torch.cat([1 - second, second], 2) * (tokens != PADDING)[..., None]
        shares = torch.cat([roles * (1 - anchor), roles * anchor], 2)
        framed = functional.pad(tokens, (1, 1))
        modified = 1 + 0.25 * (self.before(framed[:, :-2]) + self.after(framed[:, 2:]))
        tests = self.tests(self.senses(tokens) * modified)
        passed = _passing(tests, scenes.looks)
        strangers = scenes[torch.arange(len(tokens), device=tokens.device).roll(len(tokens) // 2)]
        elsewhere = _passing(tests, strangers.looks)
        fitting = (shares[..., :1].mT @ elsewhere)[:, 0]
        vetoes = -((elsewhere * strangers.present[:, None]).mean(2) * (tokens != PADDING)).sum(1)
        halves = tests[..., :-1].unflatten(2, (2, -1)).norm(dim=3)
        mixing = (halves.amin(2) * (tokens != PADDING)).sum(1)
        breadth = (-(1e-7 - fitting.expm1()).log() * strangers.present).mean(1)
        heads, anchors = (shares.mT @ passed).split(ROLES, 1)
        whole = self.whole(pooled(self.gist(read), tokens))
        compared, sides, slack = (roles.mT @ self.places(read) / 2).split([4, 2, 1], 2)

        places = SHARPNESS * scenes.places
        itself = 30 * torch.eye(places.shape[1], device=places.device)
        along = sides @ places.mT
        beside = functional.logsigmoid(leads * _leads(along) + 3 * slack[..., None] + 3) - itself
        anchored = anchors.masked_fill(~scenes.present[:, None], -30)[:, :, None] + beside
        related = (1 - (1 - 0.999 * anchored.exp()).prod(3)).clamp(min=1e-6).log()
        sizes = 3 * self.heeds_size * self.sizes(torch.cat([scenes.looks, scenes.places], 2))
        spoils = functional.logsigmoid(
            TIE - leads * _leads(compared @ torch.cat([places, sizes], 2).mT)
        )
        pairs = (scenes.present[:, None] & scenes.present[..., None] & (itself == 0))[:, None]
        decided = ((2 - spoils.exp() - beside.exp()) * pairs).sum((1, 2, 3)) / pairs.sum(
            (1, 2, 3)
        ).clamp(min=1)
        weighing = decided + 0.02 * (compared.norm(dim=2) + sides.norm(dim=2)).sum(1)
        return Heard(
            heads,
            heads + related,
            spoils - itself,
            anchors,
            breadth,
            vetoes,
            mixing,
            weighing,
            whole[:, 0],
            whole[:, 1:],
        )


def others(present: Tensor, first: Tensor) -> Tensor:
    """(B, M): the objects that are not the `first` (B,)."""
    return present & (torch.arange(present.shape[1], device=first.device) != first[:, None])


def second_role(picked: Tensor, among: Tensor, nearness: Tensor) -> Tensor:
    """The log evidence (S, M) for each second object, from how S groups of clauses pick (B, M).

    Nothing says which steps have one. It shows where the words pick, more often than chance would,
    an object that the hand went near. `nearness` (S, M) is 1 on average, so the sum is 1 by chance.
    """
    picked = picked.masked_fill(~among, -60).unflatten(0, (len(nearness), -1))
    return picked.mean(1).log_softmax(1) + nearness.clamp(min=1e-9).log()


def reference_losses(
    heard: Heard, present: Tensor, first: Tensor, named: Tensor, nearness: Tensor
) -> dict[str, Tensor]:
    """For clauses (B,) in groups, a group a step. `named` (B,) is false of those that say "it"."""
    group, among = len(first) // len(nearness), others(present, first)
    # By places alone any clause could pick an object near the hand, so only looks are evidence.
    gains = second_role(heard.heads[:, 1], among, nearness).logsumexp(1)
    found, wins = gains.detach().clamp(-1, 1).repeat_interleave(group), heard.wins(1, among)
    second = second_role(wins.detach(), among, nearness).softmax(1).repeat_interleave(group, 0)
    # Until the words are known to have a second role, they are not held to single anything out.
    sure = (20 * (heard.gain.detach() - TWO_ROLES)).sigmoid()
    unused = ((heard.fits[:, 1] + heard.anchors[:, 1]) * among).sum(1)
    return {
        "object": (named * pick(_singling_out(heard.wins(0, present), present), first)).mean(),
        "other": (sure * (second * _singling_out(wins, among)).sum(1)).mean(),
        "roles": 1
        - functional.softplus(gains).mean()
        + ((heard.gain - found).square() * (among.sum(1) > 1)).mean(),
        # A corpus may never say "blue" beside a cyan object, so a word is held to what it named.
        "breadth": 0.05 * (named * heard.breadth).mean(),
        # But a verb mustn't rule out a colour that it happened never to meet. The noun phrase does.
        "vetoes": 0.01 * heard.vetoes.mean(),
        # Or "cube" would come to mean "not red", where training has no red cube.
        "mixing": 0.05 * heard.mixing.mean(),
        "idle words": -0.003
        * ((1 - sure) * unused + (heard.anchors[:, 0] * present).sum(1)).mean(),
    }


def _singling_out(wins: Tensor, among: Tensor) -> Tensor:
    """(B, M): the loss if each object is the one meant, so that it must win and no other may."""
    losing = -torch.log1p(-(1 - SLIP) * wins.exp()) * among
    missing = -torch.logaddexp(wins, wins / 10 + torch.tensor(SLIP).log())
    return missing + losing.sum(1, keepdim=True) - losing


def _passing(tests: Tensor, looks: Tensor) -> Tensor:
    """(B, T, M): the log chance that each object passes each word's test."""
    return functional.logsigmoid(tests[..., :-1] @ looks.mT + tests[..., -1:] + 4)


def _leads(values: Tensor) -> Tensor:
    """(..., M, M): how far each of values (..., M) exceeds each other."""
    return values[..., None] - values[..., None, :]
