import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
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
    said = {task for batch in batches for task in batch["task"]}
    assert said == {text for episode in small_corpus.split(1)[1] for text in episode.descriptions}
    assert item["task"] in episode.descriptions


def test_episodes_come_whole(small_corpus):
    items = list(DataLoader(Episodes(small_corpus.location, fold=1), None, num_workers=2))
    for item, episode in zip(items, small_corpus.split(1)[0], strict=True):
        assert item["observation.images.eye"].shape == (episode.length, 3, 120, 160)
        np.testing.assert_array_equal(item["observation.state"], episode.joints)


@pytest.fixture(scope="module")
def spans(open_corpus):
    return Frames(open_corpus, fold=2, split="test", chunk=30, history=3)


@given(st.integers(0, 12), st.sampled_from([0, 1, 20, -29, -1]))
def test_chunks_and_history_stay_within_an_episode(spans, number, frame):
    episode = spans.episodes[number]
    frame %= episode.length
    item = spans[sum(e.length for e in spans.episodes[:number]) + frame]
    ahead, behind = frame + np.arange(30), frame + np.arange(-2, 1)
    assert item["action_is_pad"].tolist() == (ahead >= episode.length).tolist()
    assert item["observation_is_pad"].tolist() == (behind < 0).tolist()
    for name in ("action", "hand_action"):
        np.testing.assert_array_equal(
            item[name], episode.read(name, ahead.clip(0, episode.length - 1))
        )
    np.testing.assert_array_equal(item["observation.state"], episode.joints[behind.clip(0)])
    depth = "observation.images.eye_depth"
    np.testing.assert_array_equal(item[depth][:, 0], episode.read(depth, behind.clip(0)))
    np.testing.assert_array_equal(item["masks.eye"], episode.read("masks.eye", frame))
    assert item["observation.images.eye"].shape == (3, 3, 48, 64)


def test_statistics_are_of_the_folds_own_training(spans, open_corpus):
    actions = np.concatenate([episode.commands for episode in open_corpus.split(2)[0]])
    found = spans.statistics["action"]
    assert found["mean"].numpy() == pytest.approx(actions.mean(0), abs=1e-4)
    assert found["q99"].numpy() == pytest.approx(np.quantile(actions, 0.99, axis=0), abs=1e-4)


def test_episodes_are_batched_with_a_mask(open_corpus):
    episodes = Episodes(open_corpus, split="test")
    batch = next(iter(DataLoader(episodes, 3, collate_fn=Episodes.collate)))
    lengths = [episode.length for episode in episodes.episodes[:3]]
    assert (~batch["is_pad"]).sum(1).tolist() == batch["length"].tolist() == lengths
    assert batch["observation.images.eye_depth"].shape == (3, max(lengths), 1, 48, 64)
    assert batch["is_pad"].any() and not batch["action"][batch["is_pad"]].any()
