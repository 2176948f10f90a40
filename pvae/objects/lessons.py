"""What each stage of training draws its batches from, and the losses that it minimises."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dataset.plumbing.errors import NicoError
from pvae.inputs import Tokens
from pvae.losses import kl_loss
from pvae.objects.language.listener import TWO_ROLES, Heard, others, reference_losses, second_role
from pvae.objects.language.primer import Primer
from pvae.objects.language.reader import unpadded
from pvae.objects.language.sentences import Kind
from pvae.objects.moving.mover import Held
from pvae.objects.networks import Networks
from pvae.objects.seeing.finder import halved
from pvae.objects.seeing.outlines import Outlines
from pvae.objects.seeing.pictures import spread
from pvae.objects.seeing.scene import Scenes, pick
from pvae.objects.seeing.spotter import hand_patches
from pvae.objects.watching import GLIMPSES, Outing

Losses = Callable[[torch.Generator], dict[str, Tensor]]
POOL, HAND_POOL = 5000, 1500  # steps whose frames the finder and the spotter learn from
CHUNK = 128  # pictures at a time
VIEWS = 4  # of each object, from which the listener and the speaker get its looks
GROUP = 3  # sentences of each step in a batch
FURTHEST = 0.6  # from a visit to the object that it is taken to be for
NEAR = 0.45  # the spread of the distance from the last visit to a second object
TIMES = 40  # of each step's frames that its loss is taken at


class Lessons:
    """Each method prepares a stage from what the stages before have learnt."""

    def __init__(
        self,
        networks: Networks,
        steps: Sequence[Outing],
        primer: Primer,
        seed: int,
        device: torch.device,
    ) -> None:
        self._nets, self._steps, self._primer, self._seed, self._device = (
            networks,
            steps,
            primer,
            seed,
            device,
        )
        networks.fit_units(steps)
        self._traces = networks.traces(steps)
        self._pool = [steps[n] for n in np.random.default_rng(seed).permutation(len(steps))[:POOL]]

    def finding(self, batch: int) -> Losses:
        nets, device = self._nets, self._device
        chosen = self._pool
        pool = torch.empty(
            (len(chosen), 1 + GLIMPSES, 3, *(side // 2 for side in nets.body.size)),
            dtype=torch.uint8,
        )
        for row, step in enumerate(chosen):
            pool[row] = halved(step.pictures(range(1 + GLIMPSES)))
        visited = torch.tensor(
            nets.body.pixels(np.array([step.visited_m for step in chosen])), dtype=torch.float32
        )

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            rows = torch.randint(len(pool), (batch,), generator=generator)
            later = torch.randint(1, 1 + GLIMPSES, (max(batch // 3, 1),), generator=generator)
            parts = pool[rows, 0], pool[rows[: len(later)], later], visited[rows]
            return nets.finder.losses(*(part.to(device) for part in parts), generator=generator)

        return losses

    def recognising(self, batch: int) -> Losses:
        nets, device = self._nets, self._device
        self._find_objects()
        distances, nearest = self._scenes.distances(self._traces.visited[:, 1]).min(1)
        last = nearest.where(distances < FURTHEST / 2, self._first)
        visited = torch.stack([pick(self._patch_of, own) for own in (self._first, last)], 1)
        places, shares = self._scenes.places[self._scenes.present], self._primer.word_shares()
        usual, moved = shares.mean(0), self._traces.samples[:, ::2].clone()
        moved[..., :2] -= self._traces.visited[:, :1]
        moved = (moved - moved.mean(0)).flatten(1)

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            rows = self._draw(batch, generator)
            used, order = visited[rows].unique(return_inverse=True)
            looks = nets.looks(*(part.to(device) for part in self._varied(used, places, generator)))
            parts = moved[rows], shares[rows], usual
            return {"words": nets.looks.loss(looks[order], *(part.to(device) for part in parts))}

        return losses

    def listening(self, batch: int) -> Losses:
        self._take_views()
        distances = self._scenes.distances(self._traces.aimed)
        self._nearness = self._among_others((-distances.square() / NEAR**2 / 2).exp() + 1e-4)
        return self._listening(batch, tie_weight=0.02)

    def relistening(self, batch: int) -> Losses:
        """Now that all of a step's sentences can be heard, they settle its second object."""
        named, _, chances = self._second_objects()
        sharpened = self._among_others(chances + 1e-3)
        self._nearness = sharpened.where(named[:, None], self._nearness)
        return self._listening(batch, tie_weight=0.4)

    def splitting(self, batch: int) -> Losses:
        self._nets.splitter.note_pairs(self._primer.tokens)

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            parts = self._primer.to_split(batch, generator)
            return {"clauses": self._nets.splitter.loss(*(part.to(self._device) for part in parts))}

        return losses

    def spotting(self, batch: int) -> Losses:
        chunks = (
            self._hand_patches(self._pool[first : first + CHUNK])
            for first in range(0, min(len(self._pool), HAND_POOL), CHUNK)
        )
        stored, remainders, in_view = map(torch.cat, zip(*chunks, strict=True))
        usable = in_view.nonzero()[:, 0] if in_view.any() else torch.arange(len(stored))

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            rows = usable[torch.randint(len(usable), (batch,), generator=generator)]
            parts = (part[rows].to(self._device) for part in (stored, remainders))
            return {"hand": self._nets.spotter.loss(*parts, generator=generator)}

        return losses

    def _hand_patches(self, steps: Sequence[Outing]) -> tuple[Tensor, Tensor, Tensor]:
        body = self._nets.body
        pictures = torch.cat([step.pictures(range(1, 1 + GLIMPSES)) for step in steps])
        joints_rad = np.concatenate([step.joints_rad[step.glimpsed[1:]] for step in steps])
        return hand_patches(pictures, torch.from_numpy(body.pixels(body.hand_m(joints_rad))))

    def _eye_errors(self, steps: Sequence[Outing]) -> Tensor:
        """(N, 2): by how many pixels the eye was off in each step."""
        found = []
        for first in range(0, len(steps), CHUNK):
            stored, remainders, in_view = self._hand_patches(steps[first : first + CHUNK])
            errors = (self._nets.spotter.errors(stored, remainders) * in_view[:, None]).view(
                -1, GLIMPSES, 2
            )
            found.append(errors.sum(1) / in_view.view(-1, GLIMPSES, 1).sum(1).clamp(min=1))
        return torch.cat(found)

    def _among_others(self, weights: Tensor) -> Tensor:
        """Weights (N, M) scaled to a mean of 1 over the objects that are not a step's first."""
        among = others(self._scenes.present, self._first)
        weights = weights * among
        return weights * (among.sum(1) / weights.sum(1).clamp(min=1e-9))[:, None]

    def _listening(self, batch: int, tie_weight: float) -> Losses:
        """No training sentence is ambiguous, so breaking ties at random would cost nothing. It is
        given a price, which only the words that do compare objects are worth."""
        nets, device = self._nets, self._device
        # Long sentences have the most to teach.
        weights = self._primer.mean_lengths()[self._usable].square()

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            steps = self._usable[weights.multinomial(batch, True, generator=generator)]
            rows = steps.repeat_interleave(GROUP)
            tokens, kinds = self._primer.of_steps(rows, generator)
            count = len(rows)
            if refused := self._primer.to_refuse(batch // 2, generator):
                tokens, kinds = _stacked(tokens, refused[0]), torch.cat([kinds, refused[1]])
                rows = torch.cat([rows, steps[: batch // 2]])
            scenes, kinds = self._viewed(rows, generator), kinds.to(device)
            heard = nets.listener(tokens.to(device), scenes)
            first, nearness = self._first[rows[:count]].to(device), self._nearness[steps].to(device)
            good = Heard(*(part[:count] for part in heard))
            terms = reference_losses(
                good, scenes.present[:count], first, kinds[:count] == Kind.COMMAND, nearness
            )
            return terms | {
                "kind": functional.cross_entropy(3 * heard.kinds, kinds),
                "ties": tie_weight * heard.weighing.mean(),
            }

        return losses

    def moving(self, batch: int) -> Losses:
        nets, device, traces = self._nets, self._device, self._traces
        self._second = self._second_objects()[1]
        nets.spotter.fit_trust(self._eye_errors(self._pool[:CHUNK]))
        self._errors = (
            self._eye_errors(self._steps)
            if nets.spotter.trust
            else torch.zeros(len(self._steps), 2)
        )
        poses = torch.cat([nets.scaled(step) for step in self._steps])
        lengths = traces.frames.long()
        starts = lengths.cumsum(0) - lengths
        cares = torch.cat([_cares(step) for step in self._steps])
        aloft = torch.from_numpy(np.concatenate([~_is_low(step) for step in self._steps]))
        # The more the joints do among the objects, the more there is to get right.
        handling = torch.tensor([_handling_rad(step) for step in self._steps])[self._usable]
        weights = handling + 0.5 * handling.mean()

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            rows = self._usable[weights.multinomial(batch, True, generator=generator)]
            scenes, first, second = (
                self._viewed(rows, generator),
                self._first[rows].to(device),
                self._second[rows].to(device),
            )
            said = nets.sentence_encoder(self._primer.of_steps(rows, generator)[0].to(device))
            own = (part[rows].to(device) for part in (traces.samples, traces.frames, traces.aimed))
            logits, each = nets.action_encoder(*own, _redealt(scenes, first, second), first)
            allowed = functional.pad(others(scenes.present, first), (1, 0), value=True)
            done = each.of(lambda part: pick(part, 1 + second))
            crossed = (torch.rand((batch, 1), generator=generator) < 0.1).to(device)
            movement = nets.mover(
                torch.where(crossed, done.sample(generator), said.sample(generator)),
                self._held(rows, scenes, generator),
            )

            frames = (torch.rand((batch, TIMES), generator=generator) * lengths[rows, None]).long()
            at = starts[rows, None] + frames
            errors = movement.at(
                (frames / (lengths[rows, None] - 1).clamp(min=1)).to(device)
            ) - poses[at].to(device)
            care = cares[at].to(device)
            terms = {
                "hand": 10 * (care * (errors[..., :3].square().sum(2) + 1e-4).sqrt()).mean(),
                # Too high over the objects does no harm, and too low does.
                "clearance": 4 * ((-errors[..., 2]).relu() * aloft[at].to(device)).mean(),
                "joints": 2 * (care * errors[..., 3:].abs().sum(2)).mean(),
                "time": 2 * (movement.frames / traces.frames[rows].to(device)).log().abs().mean(),
                "binding": 0.1
                * (done.mean - said.mean.detach().lerp(said.mean, 0.1)).norm(dim=1).mean(),
                "other": 0.2
                * functional.cross_entropy(
                    logits.masked_fill(~allowed, -30), 1 + second * allowed.any(1)
                ),
            }
            if said.log_variance is not None and done.log_variance is not None:
                terms["kl"] = 0.002 * (
                    kl_loss(said.mean, said.log_variance) + kl_loss(done.mean, done.log_variance)
                )
            return terms

        return losses

    def speaking(self, batch: int, tokens: Tokens) -> Losses:
        nets, device, traces, texts = self._nets, self._device, self._traces, self._primer.texts
        numbered = tokens.encode([text for own in texts for text in own])
        counts = torch.tensor(list(map(len, texts)))
        starts = counts.cumsum(0) - counts
        with torch.no_grad():
            each = nets.action_encoder(
                traces.samples, traces.frames, traces.aimed, self._scenes, self._first
            )[1]
            said = nets.sentence_encoder(
                self._primer.of_steps(
                    torch.arange(len(texts)), torch.Generator().manual_seed(self._seed), 0
                )[0]
            )
        latents = torch.stack([said.mean, pick(each.mean, 1 + self._second)], 1)
        nets.latent_spread.fill_((2 * said.mean.var(0, correction=0).sum()).sqrt().clamp(min=1e-3))
        objects = torch.stack(
            [self._first, torch.where(self._second < 0, self._first, self._second)], 1
        )

        def losses(generator: torch.Generator) -> dict[str, Tensor]:
            steps = self._draw(batch, generator)
            topics = nets.speaker.topics(self._viewed(steps, generator), objects[steps].to(device))
            rows = steps.repeat_interleave(GROUP)
            wanted = numbered[
                starts[rows] + (torch.rand(len(rows), generator=generator) * counts[rows]).long()
            ]
            latent = latents[rows, torch.randint(2, (len(rows),), generator=generator)]
            return {
                "language": nets.speaker.loss(
                    latent.to(device), topics.repeat_interleave(GROUP, 0), wanted.to(device)
                )
            }

        return losses

    def _draw(self, count: int, generator: torch.Generator) -> Tensor:
        return self._usable[torch.randint(len(self._usable), (count,), generator=generator)]

    def _varied(
        self, rows: Tensor, places: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """What `Looks` takes for some objects, a little shifted, relit, and perhaps mirrored."""
        forms = self._outlines.shifted(rows, generator)[0]
        forms = forms.flip(3) if spread((), generator) > 0 else forms
        gains = (
            1
            + 0.15 * spread((len(rows), 1), generator)
            + 0.04 * spread((len(rows), 3), generator).repeat(1, 4)
        )
        return forms, gains * self._outlines.colours[rows], places[rows]

    def _find_objects(self) -> None:
        nets = self._nets
        chunks = [self._steps[first : first + CHUNK] for first in range(0, len(self._steps), CHUNK)]
        nets.finder.usual_share.fill_(
            nets.finder.find(torch.cat([step.pictures([0]) for step in chunks[0]]))[1][
                :, :2
            ].median()
        )
        found = [nets.locate(torch.cat([step.pictures([0]) for step in chunk])) for chunk in chunks]
        self._scenes = Scenes.joined([scenes for scenes, _ in found]).trimmed()
        self._outlines = Outlines(*map(torch.cat, zip(*(own for _, own in found), strict=True)))
        self._patch_of = (
            (self._scenes.present.flatten().cumsum(0) - 1)
            .clamp(min=0)
            .view_as(self._scenes.present)
        )
        distances, self._first = self._scenes.distances(self._traces.visited[:, 0]).min(1)
        self._usable = (distances < FURTHEST).nonzero()[:, 0]
        if not len(self._usable):
            raise NicoError(
                "the model found no object where the hand went; train with --vision separated."
            )

    @torch.no_grad()
    def _take_views(self) -> None:
        """Each object's looks from several patches, so that no step's are learnt by heart."""
        generator, scenes = torch.Generator().manual_seed(self._seed), self._scenes
        places, chunks = (
            scenes.places[scenes.present],
            torch.arange(int(scenes.present.sum())).split(CHUNK),
        )
        self._views = torch.zeros(VIEWS, *scenes.looks.shape)
        for looks in self._views:
            own = [self._nets.looks(*self._varied(rows, places, generator)) for rows in chunks]
            looks[scenes.present] = torch.cat(own)
        self._scenes = replace(scenes, looks=self._views[0])

    def _viewed(self, rows: Tensor, generator: torch.Generator) -> Scenes:
        scenes = self._scenes[rows]
        views = torch.randint(VIEWS, (len(rows),), generator=generator)
        looks = self._views[views, rows] + 0.15 * torch.randn(
            scenes.looks.shape, generator=generator
        )
        places = scenes.places + 0.02 * torch.randn(scenes.places.shape, generator=generator)
        return replace(scenes, looks=looks, places=places).to(self._device)

    @torch.no_grad()
    def _second_objects(self) -> tuple[Tensor, Tensor, Tensor]:
        """Whether each step's sentences name another object, which it is or -1, and the chances."""
        generator, gains, odds = torch.Generator().manual_seed(self._seed), [], []
        for steps in torch.arange(len(self._steps)).split(CHUNK):
            rows = steps.repeat_interleave(8)
            scenes, tokens = (
                self._scenes[rows],
                self._primer.of_steps(rows, generator, reworded=0)[0],
            )
            heard, among = (
                self._nets.listener(tokens, scenes),
                others(scenes.present, self._first[rows]),
            )
            odds.append(
                second_role(2 * heard.wins(1, among).clamp(min=-5), among, self._nearness[steps])
            )
            gains.append(heard.gain.view(-1, 8).mean(1))
        chances, count = torch.cat(odds).softmax(1), self._scenes.present.sum(1)
        named = (torch.cat(gains) > TWO_ROLES) & (count > 1)
        return named, chances.argmax(1).where(named | (count == 2), -1), chances

    def _held(self, rows: Tensor, scenes: Scenes, generator: torch.Generator) -> Held:
        nets, device = self._nets, self._device
        objects = torch.stack([self._first[rows], self._second[rows]], 1)
        step, role = (objects >= 0).nonzero().T
        which = rows[step], objects[step, role]
        patches, shifts = self._outlines.shifted(self._patch_of[which], generator)
        pixels = (self._scenes.pixels[which] + shifts).to(device)
        offsets, forms = nets.measurer(patches.to(device), nets.places(pixels))
        both = torch.cat(
            [nets.places(pixels + offsets - self._errors[which[0]].to(device)), forms], 1
        )
        both = both.new_zeros(len(rows), 2, both.shape[1]).index_put(
            (step.to(device), role.to(device)), both
        )
        return Held(
            both[..., :2],
            both[..., 2:],
            (objects[:, 1] >= 0).to(device),
            scenes.looks,
            scenes.present,
        )


def _cares(step: Outing) -> Tensor:
    """(T,): how much each frame counts. It is most where the hand is low and slow."""
    speeds_m = np.linalg.norm(np.gradient(step.hand_m, axis=0), axis=1)
    return torch.tensor((0.4 + 1.6 * _is_low(step)) / (1 + speeds_m / 0.012), dtype=torch.float32)


def _is_low(step: Outing) -> np.ndarray:
    """(T,): whether the hand is on a visit, or about to be."""
    low = np.zeros(len(step.hand_m), bool)
    for visit in step.visits:
        low[max(visit.start - 3, 0) : visit.stop + 1] = True
    return low


def _handling_rad(step: Outing) -> float:
    moves_rad = (np.diff(step.commands_rad[visit], axis=0) for visit in step.visits)
    return 1e-3 + sum(float(np.abs(own).sum()) for own in moves_rad)


def _redealt(scenes: Scenes, first: Tensor, second: Tensor) -> Scenes:
    """Scenes whose bystanders stand where another scene's objects do, if a step has two objects.

    Otherwise the action encoder would learn each step's second object by heart.
    """
    bystanders = others(others(scenes.present, first), second) & (second >= 0)[:, None]
    borrowed = scenes.places.roll(1, 0)
    apart = [
        (borrowed - pick(scenes.places, own)[:, None]).norm(dim=2) > FURTHEST
        for own in (first, second)
    ]
    moved = bystanders & scenes.present.roll(1, 0) & apart[0] & apart[1]
    return replace(scenes, places=borrowed.where(moved[..., None], scenes.places))


def _stacked(*parts: Tensor) -> Tensor:
    longest = max(part.shape[1] for part in parts)
    return unpadded(
        torch.cat([functional.pad(part, (0, longest - part.shape[1])) for part in parts])
    )
