"""The network that reads a sentence's words in both directions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PADDING = 0


class Reader(nn.Module):
    """What it makes of a word doesn't depend on how far the sentence is padded."""

    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, size, padding_idx=PADDING)
        self.onwards, self.backwards = (nn.LSTM(size, size, batch_first=True) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        """(B, T, 2 × size) for tokens (B, T)."""
        lengths = (tokens != PADDING).sum(1).clamp(min=1)
        groups, parts = by_length(lengths), []
        for rows in groups:
            longest = int(lengths[rows].max())
            read = self._read(tokens[rows, :longest], lengths[rows])
            parts.append(functional.pad(read, (0, 0, 0, tokens.shape[1] - longest)))
        return torch.cat(parts).index_select(0, torch.cat(groups).argsort())

    def _read(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        places = torch.arange(tokens.shape[1], device=tokens.device)
        turned = (lengths[:, None] - 1 - places) % tokens.shape[1]
        backwards = self.backwards(self.embedding(tokens.gather(1, turned)))[0]
        backwards = backwards.gather(1, turned[..., None].expand_as(backwards))
        return torch.cat([self.onwards(self.embedding(tokens))[0], backwards], 2)


def by_length(lengths: Tensor) -> tuple[Tensor, ...]:
    """The rows of a batch in groups, so that the many short sentences needn't be padded far."""
    order = lengths.argsort(stable=True)
    return order.tensor_split([len(order) * 2 // 3]) if len(order) > 32 else (order,)


def pooled(values: Tensor, tokens: Tensor) -> Tensor:
    """The greatest of values (B, T, F) over each sentence's words."""
    return values.masked_fill((tokens == PADDING)[..., None], -10).max(1).values


def unpadded(tokens: Tensor) -> Tensor:
    """Tokens (B, T) without the columns that hold only padding."""
    return tokens[:, : max(int((tokens != PADDING).sum(1).max()), 1)].long()
