"""What the listener is taught with: sentences as words, each with what should be made of it."""

from dataclasses import dataclass
from enum import IntEnum

Words = tuple[str, ...]
UNKNOWN = "¿"  # stands for any word that the model lacks; punctuation is never a word


class Kind(IntEnum):
    """What a clause is, whatever lies on the table."""

    COMMAND = 0
    NEGATED = 1
    NO_SKILL = 2
    FOREIGN_THING = 3  # it names a colour or a thing that the corpus never shows
    SAME_OBJECT = 4  # a command whose object is "it"


@dataclass(frozen=True)
class Example:
    words: Words
    kind: Kind = Kind.COMMAND
