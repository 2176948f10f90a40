import numpy as np
import pytest
from torch.utils.data import DataLoader

from pvae.loading import Episodes, Frames


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_workers_serve_each_frame_of_a_fold_once(small_corpus, context):
    frames = Frames(small_corpus.location, fold=1, split="test")
    batches = list(
        DataLoader(frames, 64, shuffle=True, num_workers=2, multiprocessing_context=context)
    )
    expected = [e.first_frame + n for e in small_corpus.split(1)[1] for n in range(e.length)]
    assert sorted(index for batch in batches for index in batch["index"].tolist()) == expected
    item = {name: values[0] for name, values in batches[0].items()}
    episode, frame = small_corpus[int(item["episode_index"])], int(item["frame_index"])
    np.testing.assert_array_equal(
        item["observation.images.eye"].permute(1, 2, 0), episode.images[frame]
    )
    np.testing.assert_array_equal(item["action"], episode.commands[frame])
    assert item["task"] == episode.task


def test_episodes_come_whole(small_corpus):
    items = list(DataLoader(Episodes(small_corpus.location, fold=1), None, num_workers=2))
    for item, episode in zip(items, small_corpus.split(1)[0], strict=True):
        assert item["observation.images.eye"].shape == (episode.length, 3, 120, 160)
        np.testing.assert_array_equal(item["observation.state"], episode.joints)
