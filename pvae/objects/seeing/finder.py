"""Finding the objects in a picture. It learns that objects are what the hand comes down to."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.seeing.pictures import convolution, inside, levelled, recoloured, relit

CELL = 4  # pixels
MOST_OBJECTS = 10
FAINT, WEAK = 0.1, 0.45  # of the usual share: a peak that is nothing, and one that may be a part
LARGEST = 18  # pixels between two peaks of one object
REACH = 7.0  # pixels: how far from an object's middle a visit usually is
STANDS_OUT = 0.6  # from the table, in a levelled picture
SHIFT = 4  # half-size pixels, either way


def halved(pictures: Tensor) -> Tensor:
    """Pictures (N, 3, h, w) uint8 at the size that the finder takes."""
    size = pictures.shape[2] // 2, pictures.shape[3] // 2
    return functional.interpolate(pictures, size, mode="bilinear")


class Finder(nn.Module):
    """It maps a picture to how often the hand is expected at each cell of it."""

    usual_share: Tensor  # of an object's peak, in training

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("usual_share", torch.tensor(0.25))
        self.layers = nn.Sequential(
            convolution(3, 16, kernel=4, stride=2),
            convolution(16, 32, kernel=4, stride=2),
            convolution(32, 32),
            convolution(32, 32),
            convolution(32, 32),
            nn.Conv2d(32, 4, 1),
            nn.PixelShuffle(2),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, small: Tensor) -> Tensor:
        """Log rates (N, rows, columns) for levelled, halved pictures."""
        return (2 * self.layers(small)[:, 0] - 8).clamp(max=1)

    @torch.no_grad()
    def find(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The pixels (N, 10, 2) of the peaks, strongest first, and their shares (N, 10).

        A peak that is no object has the share 0.
        """
        rates = self(levelled(halved(pictures))).exp()[:, None]
        cells = _cells(rates).permute(2, 0, 1)
        sums = 9 * functional.avg_pool2d(torch.cat([rates, rates * cells], 1), 3, 1, 1)
        smooth = sums[:, :1] + rates
        peaks = sums[:, :1] * (smooth == functional.max_pool2d(smooth, 5, 1, 2))
        shares, best = peaks.flatten(1).topk(MOST_OBJECTS)
        means = (sums[:, 1:] / sums[:, :1].clamp(min=1e-12)).flatten(2).mT
        return _merged(means.take_along_dim(best[..., None], 1), shares, self.usual_share)

    def losses(
        self, first: Tensor, later: Tensor, visited: Tensor, *, generator: torch.Generator
    ) -> dict[str, Tensor]:
        """From halved first frames, later frames of some of them, and visits' pixels (N, V, 2).

        A later frame should give the map of its first one, whatever the arm hides.
        """
        small = torch.cat([first, later])
        x, y = torch.randint(2 * SHIFT + 1, (2,), generator=generator).tolist()
        padded = functional.pad(small, [SHIFT] * 4, mode="replicate")
        small = levelled(padded[..., y : y + small.shape[2], x : x + small.shape[3]])
        visited = visited + 2 * (SHIFT - visited.new_tensor([x, y]))
        plain, count = len(later), len(first)
        crowded, behind = _crowded(
            small[plain:count], small[: count - plain], visited[: count - plain, 0]
        )
        small[plain:count] = crowded
        logs = self(relit(recoloured(small, generator), generator, tint=0.15))
        own, others = logs[:count], logs[count:]
        met = (
            _met(own, visited).sum() + (behind * _met(own[plain:], visited[: count - plain])).sum()
        )
        wanted = own[:plain].detach()
        kept = others.exp() - wanted.exp() * (1 + others - wanted)
        return {
            "visits": (own.exp().sum() - met) / count,
            "behind the arm": 0.5 * kept.sum((1, 2)).mean(),
        }


def _merged(pixels: Tensor, shares: Tensor, usual: Tensor) -> tuple[Tensor, Tensor]:
    """Weak peaks that lie close together are the sides of one large object."""
    weak = shares < WEAK * usual
    together = weak[:, :, None] & weak[:, None] & (torch.cdist(pixels, pixels) < LARGEST)
    weights = (together | torch.eye(shares.shape[1], dtype=torch.bool)) * shares[:, None]
    totals = weights.sum(2)
    kept = ~together.tril(-1).any(2) & (totals > FAINT * usual)
    return weights @ pixels / totals[..., None].clamp(min=1e-12), totals * kept


def _met(logs: Tensor, visited: Tensor) -> Tensor:
    """(N,): the mean log of the rate near each of the visits (N, V, 2)."""
    distances = (visited[:, :, None, None] - _cells(logs)).square().sum(-1) / REACH**2
    nearness = torch.logaddexp(-distances / 2, -3 - distances.sqrt() / 2)
    return (logs[:, None] + nearness).flatten(2).logsumexp(2).mean(1)


def _crowded(front: Tensor, back: Tensor, pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Pictures with the objects of others behind their own, and whether pixels (N, 2) show.

    A demonstration needs room, so the hand seldom visits an object in a crowd. Without such
    pictures the finder would learn to overlook those.
    """
    tables = [p[..., ::4, ::4].flatten(2).median(2).values[..., None, None] for p in (front, back)]
    covered = (front - tables[0]).abs().amax(1, keepdim=True) > STANDS_OUT
    shown = ((back - tables[1]).abs().amax(1, keepdim=True) > STANDS_OUT) & ~covered
    columns, rows = inside(pixels / 2, front).T
    clear = functional.avg_pool2d((~covered).float(), 5, 1, 2)[range(len(front)), 0, rows, columns]
    return torch.where(shown, back, front), clear > 0.5


def _cells(maps: Tensor) -> Tensor:
    """The pixel (rows, columns, 2) in the middle of each cell."""
    rows, columns = (torch.arange(count, device=maps.device) for count in maps.shape[-2:])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1) * CELL + (CELL - 1) / 2
