import numpy as np
import pytest

from dataset.errors import NicoError
from dataset.nico2blocks import import_corpus

VISION = "target/vision_test/day/target000002.txt"


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    for number, split in enumerate(["train", "train", "test"]):
        rng = np.random.default_rng(number)
        tables = {
            "behavior": rng.random((7 + number, 3)),
            "vision": rng.random((7 + number, 4)),
            "language": np.eye(4)[[0, 1, 3, 0, 0, 2, 3, 0]],
        }
        for kind, table in tables.items():
            path = folder / f"target/{kind}_{split}/day/target{number:06d}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(path, table)
    (folder / "vocabulary.txt").write_bytes(
        "\ufeff#\r\nheb-hoch\r\nnimm\r\nWürfel\r\n\r\n".encode()
    )
    return folder


def test_any_words_and_sizes_are_imported(source, tmp_path):
    train, (test,) = import_corpus(source, tmp_path / "out").split(0)
    assert len(train) == 2 and test.descriptions == ["heb-hoch Würfel", "nimm Würfel"]
    np.testing.assert_allclose(test.read("observation.features"), np.loadtxt(source / VISION), 1e-6)
    np.testing.assert_array_equal(test.commands[:-1], test.joints[1:])


@pytest.mark.parametrize(
    "text", [None, "", "1 2 3 4\n1 2 3\n", "1 2 3 4\n" * 3, "1 2\n" * 9, "a b\n"]
)
def test_a_missing_or_ragged_file_is_named(source, tmp_path, text):
    (source / VISION).unlink() if text is None else (source / VISION).write_text(text)
    with pytest.raises(NicoError, match=VISION):
        import_corpus(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_imported_words_stay_apart_however_alike(source, tmp_path):
    (source / "vocabulary.txt").write_text("#\nA\na\n-\n")
    corpus = import_corpus(source, tmp_path / "out")
    assert list(map(corpus.lexicon.cut, corpus[0].descriptions)) == [("A", "-"), ("a", "-")]


def test_the_published_corpus_keeps_its_split(published_corpus):
    train, test = published_corpus.split(0)
    assert (len(train), len(test), published_corpus.folds) == (648, 216, [0])
    assert {len(episode.descriptions) for episode in published_corpus} == {8}
