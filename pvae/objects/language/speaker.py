"""The language decoder: a latent and two objects become sentences."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pvae.objects.language.listener import others
from pvae.objects.language.reader import by_length
from pvae.objects.moving.mover import LATENT
from pvae.objects.seeing.looks import LOOKS
from pvae.objects.seeing.scene import Scenes, pick

SIZE, TOPIC = 96, 64


class Speaker(nn.Module):
    """Token 0 begins and ends a sentence."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 48)
        self.glance = nn.Linear(2 * 128, 8)
        self.skill = nn.Sequential(nn.Linear(LATENT + 8, 64), nn.SiLU(), nn.Linear(64, 48))
        self.lstm = nn.LSTM(48, SIZE, batch_first=True)
        self.rival = nn.Sequential(nn.Linear(2 * LOOKS + 2, 64), nn.SiLU(), nn.Linear(64, TOPIC))
        self.thing = nn.Sequential(nn.Linear(LOOKS, 64), nn.SiLU(), nn.Linear(64, TOPIC))
        self.turn, self.state = nn.Linear(SIZE, 2), nn.Linear(SIZE, 128)
        self.topic = nn.Linear(TOPIC, 128)
        self.out = nn.Sequential(nn.SiLU(), nn.Linear(128, words))

    def topics(self, scenes: Scenes, objects: Tensor) -> Tensor:
        """(B, 2, 128): what there is to say of two objects (B, 2) as in `Cast`, among the rest."""
        found = []
        for own in objects.where(objects >= 0, objects[:, :1]).T:
            looks, place = pick(scenes.looks, own), pick(scenes.places, own)
            apart = scenes.looks - looks[:, None]
            rivals = self.rival(
                torch.cat([apart, apart.abs(), 3 * (scenes.places - place[:, None])], 2)
            )
            rivals = rivals.masked_fill(~others(scenes.present, own)[..., None], -2).amax(1)
            found.append(self.thing(looks) + rivals)
        return self.topic(torch.stack(found, 1))

    def loss(self, latent: Tensor, topics: Tensor, tokens: Tensor) -> Tensor:
        """Tokens (B, N): 0, the sentence, and 0 to the end."""
        lengths, total = (tokens != 0).sum(1), tokens.new_zeros((), dtype=torch.float32)
        skill = self._skill(latent, topics)
        for rows in by_length(lengths):
            own = tokens[rows, : 2 + int(lengths[rows].max())]
            states = self.lstm(self.embedding(own[:, :-1]) + skill[rows, None])[0]
            spoken = functional.pad(own[:, 1:-1] != 0, (1, 0), value=True)
            logits = self._logits(states, topics[rows])
            total = total + functional.cross_entropy(
                logits[spoken], own[:, 1:][spoken], reduction="sum"
            )
        return total / (lengths + 1).sum()

    def sample(
        self, latent: Tensor, topics: Tensor, length: int, heat: float, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """Tokens (B, length), and the log (B,) of each sentence's chance. A low `heat` is wary."""
        tokens, logs = (
            torch.zeros((len(latent), 1 + length), dtype=torch.long),
            torch.zeros(len(latent)),
        )
        rows, skill, state = torch.arange(len(latent)), self._skill(latent, topics), None
        for place in range(length):
            heard = self.embedding(tokens[rows, place]) + skill[rows]
            states, state = self.lstm(heard[:, None], state)
            logits = self._logits(states, topics[rows])[:, 0]
            edges = (logits / heat).softmax(1).cumsum(1)[:, :-1]
            chosen = (edges < torch.rand((len(rows), 1), generator=generator)).sum(1)
            tokens[rows, place + 1] = chosen
            logs[rows] += pick(logits.log_softmax(1), chosen)
            rows, state = rows[chosen != 0], tuple(part[:, chosen != 0] for part in state)
            if not len(rows):
                break
        return tokens[:, 1:], logs

    def _skill(self, latent: Tensor, topics: Tensor) -> Tensor:
        """A verb may depend on the objects, as "in" does on a bowl."""
        return self.skill(torch.cat([latent, self.glance(topics.flatten(1))], 1))

    def _logits(self, states: Tensor, topics: Tensor) -> Tensor:
        return 3 * self.out(self.state(states) + (3 * self.turn(states)).softmax(2) @ topics)
