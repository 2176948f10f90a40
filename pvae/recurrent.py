"""The recurrent encoders and decoders of the two autoencoders."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.recipes import Recipe

NOISE = 0.1  # the deviation of ε in equation 15
State = tuple[Tensor, Tensor]  # an LSTM's h and c, each (layers, B, hidden)


class Latent(NamedTuple):
    mean: Tensor  # (B, Z)
    log_variance: Tensor | None  # None in a plain autoencoder

    def of(self, choose: Callable[[Tensor], Tensor]) -> "Latent":
        """Some of its rows."""
        return Latent(
            choose(self.mean), None if self.log_variance is None else choose(self.log_variance)
        )

    def repeated(self, times: int) -> "Latent":
        """Each row several times over, (B × times, Z)."""
        return self.of(lambda part: part.repeat_interleave(times, 0))

    def sample(self, generator: torch.Generator) -> Tensor:
        """Equation 15."""
        if self.log_variance is None:
            return self.mean
        noise = torch.randn(self.mean.shape, generator=generator).to(self.mean.device)
        return self.mean + (self.log_variance / 2).exp() * NOISE * noise


class Encoder(nn.Module):
    """Equations 1 to 3 and 8 to 10. It reads its input in reverse."""

    def __init__(
        self, *, inputs: int, hidden: int, layers: int, latent: int, variational: bool
    ) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, layers, batch_first=True)
        self.mean = nn.Linear(2 * layers * hidden, latent)
        self.log_variance = nn.Linear(2 * layers * hidden, latent) if variational else None

    def forward(self, sequences: Tensor, lengths: Tensor | None = None) -> Latent:
        """Encode (B, T, inputs): the first `lengths` (B,) steps of each, or all."""
        if lengths is None:
            summary = self._summarise(sequences)
        else:  # a batch for each length runs several times faster than a packed one
            groups = [(int(n), (lengths == n).nonzero()[:, 0]) for n in lengths.unique()]
            summary = torch.cat([self._summarise(sequences[rows, :n]) for n, rows in groups])
            summary = summary[torch.cat([rows for _, rows in groups]).argsort()]
        return Latent(self.mean(summary), self.log_variance(summary) if self.log_variance else None)

    def _summarise(self, sequences: Tensor) -> Tensor:
        return torch.cat(self.lstm(sequences.flip(1))[1]).transpose(0, 1).flatten(1)


class Decoder(nn.Module):
    """An LSTM whose whole state starts as a linear map of the latent: equations 5 and 12."""

    gain = 1.0  # on its outputs

    def __init__(self, *, inputs: int, hidden: int, layers: int, latent: int, outputs: int) -> None:
        super().__init__()
        self.expand = nn.Linear(latent, 2 * layers * hidden)
        self.lstm = nn.LSTM(inputs, hidden, layers, batch_first=True)
        self.out = nn.Linear(hidden, outputs)

    def start(self, latent: Tensor) -> State:
        both = self.expand(latent).unflatten(1, (2, self.lstm.num_layers, -1))
        h, c = both.permute(1, 2, 0, 3).contiguous()
        return h, c

    def run(self, inputs: Tensor, state: State) -> Tensor:
        """Outputs (B, T, outputs) for inputs (B, T, inputs) that are known in advance."""
        return self.gain * self.out(self.lstm(inputs, state)[0])

    def step(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        """One step, for inputs (B, inputs). Cells are far quicker at it than the whole module."""
        layers = []
        for h, c, weights in zip(*state, self.lstm.all_weights, strict=True):
            layers.append(torch.lstm_cell(inputs, (h, c), *weights))
            inputs = layers[-1][0]
        hs, cs = map(torch.stack, zip(*layers, strict=True))
        return self.gain * self.out(inputs), (hs, cs)


class LanguageDecoder(Decoder, ABC):
    """Equations 6 and 7. Token 0 begins and ends a sentence."""

    def __init__(self, words: int, latent: int, recipe: Recipe) -> None:
        super().__init__(inputs=words, hidden=recipe.hidden, layers=1, latent=latent, outputs=words)
        self._words = words

    @abstractmethod
    def forward(self, latent: Tensor, tokens: Tensor) -> Tensor:
        """Logits (B, N - 1, W) for all but the first of tokens (B, N)."""

    @abstractmethod
    def _heard(self, scores: Tensor, chosen: Tensor) -> Tensor:
        """The next input (B, W), after a step's logits (B, W) and the tokens (B,) chosen."""

    def one_hot(self, tokens: Tensor) -> Tensor:
        return functional.one_hot(tokens, self._words).float()

    def sample(self, latent: Tensor, length: int, generator: torch.Generator) -> Tensor:
        """Tokens (B, length), each drawn from its softmax."""
        state, heard, tokens = self.start(latent), self._beginning(latent), []
        for _ in range(length):
            scores, state = self.step(heard, state)
            chances = scores.softmax(1)
            tokens.append(chances.cpu().multinomial(1, generator=generator)[:, 0])
            heard = self._heard(scores, tokens[-1].to(latent.device))
        return torch.stack(tokens, 1)

    def likeliest(self, latent: Tensor, length: int, beams: int = 8) -> Tensor:
        """Tokens (B, length) of the likeliest sentence, by beam search."""
        rows = torch.arange(len(latent), device=latent.device)[:, None] * beams
        latent = latent.repeat_interleave(beams, 0)
        state, heard = self.start(latent), self._beginning(latent)
        tokens = torch.zeros((len(latent), 0), dtype=torch.long, device=latent.device)
        total = torch.full((len(rows), beams), -torch.inf, device=latent.device)
        total[:, 0] = 0
        for _ in range(length):
            scores, (h, c) = self.step(heard, state)
            ended = (tokens == 0).any(1, keepdim=True)
            gains = torch.where(ended, self._beginning(latent).log(), scores.log_softmax(1))
            total, best = (total.view(-1, 1) + gains).view(len(rows), -1).topk(beams)
            parents, chosen = (rows + best // self._words).flatten(), best.flatten() % self._words
            tokens, state = (
                torch.column_stack([tokens[parents], chosen]),
                (h[:, parents], c[:, parents]),
            )
            heard = self._heard(scores[parents], chosen)
        return tokens[::beams]

    def _beginning(self, latent: Tensor) -> Tensor:
        return self.one_hot(torch.zeros(len(latent), dtype=torch.long, device=latent.device))


class ActionDecoder(Decoder, ABC):
    """Equations 13 and 14. A step is given a pose and features, and gives `stride` poses."""

    def __init__(self, joints: int, features: int, latent: int, recipe: Recipe) -> None:
        super().__init__(
            inputs=joints + features,
            hidden=recipe.hidden,
            layers=2,
            latent=latent,
            outputs=recipe.stride * joints,
        )

    @abstractmethod
    def forward(self, latent: Tensor, first_pose: Tensor, features: Tensor) -> Tensor:
        """Poses (B, T × stride, J) that follow a first pose (B, J), given features (B, T, F)."""
