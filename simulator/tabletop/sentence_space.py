"""A Gymnasium space of sentences that also works in an asynchronous vector of environments."""

from collections.abc import Sequence
from typing import Any

from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory


class Sentences(spaces.Text):
    """Text of up to so many of some characters."""

    def __init__(self, longest: int, characters: str) -> None:
        super().__init__(longest, charset=characters)


@read_from_shared_memory.register(Sentences)
class _SharedSentences(Sequence[str]):
    """A live view of the sentences in shared memory, as an array would be of numbers.

    `AsyncVectorEnv` reads shared memory once, before anything is in it, and hands out deep copies
    of what it got. For a plain `Text` that is a tuple of blanks for ever.
    """

    def __init__(self, space: Sentences, shared_memory: Any, n: int = 1) -> None:
        self._space, self._memory, self._count = space, shared_memory, n

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __deepcopy__(self, memo: object) -> Any:
        return self._read()

    def _read(self) -> Any:
        read_text = read_from_shared_memory.dispatch(spaces.Text)
        return read_text(self._space, self._memory, self._count)
