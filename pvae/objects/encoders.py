"""The two encoders, whose latents say what is done and leave out what it is done to."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.language.listener import others
from pvae.objects.language.reader import Reader, pooled
from pvae.objects.moving.mover import LATENT
from pvae.objects.seeing.looks import LOOKS
from pvae.objects.seeing.scene import Scenes, pick
from pvae.recurrent import Latent

SAMPLES = 32  # of a step's frames, evenly spread


def _latent(values: Tensor, variational: bool) -> Latent:
    mean, log_variance = values.chunk(2, -1)
    return Latent(mean, log_variance if variational else None)


class SentenceEncoder(nn.Module):
    def __init__(self, words: int, variational: bool) -> None:
        super().__init__()
        self._variational = variational
        self.reader, self.gist = Reader(words, 40), nn.Linear(80, 96)
        self.out = nn.Sequential(nn.SiLU(), nn.Linear(96, 2 * LATENT))

    def forward(self, tokens: Tensor) -> Latent:
        gist = pooled(self.gist(self.reader(tokens)), tokens)
        return _latent(3 * self.out(gist), self._variational)


class ActionEncoder(nn.Module):
    """It reads a movement beside each object that it may have been about, and beside none."""

    def __init__(self, joints: int, variational: bool) -> None:
        super().__init__()
        self._variational = variational
        self.path = nn.Sequential(
            nn.Linear(SAMPLES * (4 + joints) + 3, 128), nn.SiLU(), nn.Linear(128, 128)
        )
        self.rival = nn.Linear(8, 128)
        self.look = nn.Sequential(nn.Linear(LOOKS // 2, 4), nn.Linear(4, 128))
        self.out = nn.Sequential(
            nn.SiLU(), nn.Linear(128, 128), nn.SiLU(), nn.Linear(128, 1 + 2 * LATENT)
        )

    def forward(
        self, samples: Tensor, frames: Tensor, visited: Tensor, scenes: Scenes, first: Tensor
    ) -> tuple[Tensor, Latent]:
        """Logits (B, 1 + M) for no other object and for each, and the latent (B, 1 + M, Z) of each.

        `samples` (B, 32, 3 + J) are as a movement's knots, and `visited` (B, 2) is the last place.
        """
        place = pick(scenes.places, first)
        path = samples - functional.pad(place, (0, samples.shape[2] - 2))[:, None]
        path[..., :2] = 3 * path[..., :2].tanh()
        paces = (
            samples[..., :3].diff(dim=1, prepend=samples[:, :1, :3]).norm(dim=2) / frames[:, None]
        )
        moved = self.path(
            torch.cat(
                [path.flatten(1), (200 * paces).tanh(), 3 * (frames[:, None] / 80).log(), place], 1
            )
        )
        ways = [scenes.places - own[:, None] for own in (place, visited)]
        lengths = [way.norm(dim=2, keepdim=True) for way in ways]
        facts = [
            3 * ways[1].tanh(),
            *(way / (n + 0.1) for way, n in zip(ways, lengths, strict=True)),
            *lengths,
        ]
        forms = scenes.looks[..., : LOOKS // 2]
        rivals = functional.pad(self.rival(torch.cat(facts, 2)) + self.look(forms), (0, 0, 1, 0))
        out = 3 * self.out(moved[:, None] + rivals)
        allowed = functional.pad(others(scenes.present, first), (1, 0), value=True)
        return out[..., 0].masked_fill(~allowed, -30), _latent(out[..., 1:], self._variational)
