"""How well a run predicts the joints of episodes."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

from torch import Tensor

from dataset.corpus import Episode
from pvae.paired import Actions
from pvae.run import Run

MAX_UNLIKE = 200  # sets of words among which a wrong sentence is sought


def nrmse(predicted: Tensor, actions: Actions, joint_range: Tensor) -> float:
    """Root mean squared error as a share of each joint's range, without padding."""
    return float(
        ((predicted - actions.commands) / joint_range)[actions.unpadded].square().mean().sqrt()
    )


def joint_errors(run: Run, episodes: Sequence[Episode], actions: Actions) -> dict[str, float]:
    """nRMSE both ways, and the controls that show whether the sentence is used at all."""
    right, joint_range = [episode.task for episode in episodes], run.joint_range
    cut = cache(run.tokens.lexicon.cut)
    words = {
        e.task: frozenset(p for sentence in e.descriptions for p in cut(sentence)) for e in episodes
    }
    example = {own: task for task, own in words.items()}
    others = list(islice(example, MAX_UNLIKE))
    unlike = {own: example[min(others, key=lambda other: len(own & other))] for own in example}
    wrong = [unlike[words[task]] for task in right]
    cases = {
        "first_frame": (right, False),
        "recorded_video": (right, True),
        "wrong_sentence_first_frame": (wrong, False),
        "wrong_sentence_recorded_video": (wrong, True),
    }
    return {
        name: nrmse(run.predict_joints(sentences, actions, video), actions, joint_range)
        for name, (sentences, video) in cases.items()
    } | {"standing_still": nrmse(actions.joints[:, :1], actions, joint_range)}
