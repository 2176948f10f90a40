"""The failures that users are expected to meet."""


class NicoError(Exception):
    """A failure whose message names its cause and, where there is one, the remedy."""
