import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import yaml

from dataset.nico2blocks import import_corpus, write_layout
from dataset.plumbing.errors import NicoError
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import EPISODE_FRAMES
from dataset.tasks.listed.splits import plan_episodes
from dataset.tasks.scenario_file import load_scenario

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


def test_what_macos_leaves_is_ignored(source, tmp_path):
    for path in list(source.rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5")
    shutil.make_archive(tmp_path / "download/all", "gztar", tmp_path, "source")
    (tmp_path / "out").mkdir()
    for litter in ("download/._all.tar.gz", "download/.DS_Store", "out/.DS_Store", "out/._x"):
        (tmp_path / litter).write_bytes(b"\0\5")
    assert len(import_corpus(tmp_path / "download", tmp_path / "out")) == 3


@pytest.mark.parametrize(
    ("licence", "header"),
    [
        ("CC-BY-4.0", {"license": "cc-by-4.0"}),
        ("Apache 2.0", {"license": "apache-2.0"}),
        ("Our lab's terms, v2", {"license": "other", "license_name": "our-lab-s-terms-v2"}),
        ("GPL-3.0+", {"license": "other", "license_name": "gpl-3.0-plus"}),
        ("MIT 非商业", {"license": "other", "license_name": "custom-mit"}),
        ("保留", {"license": "other", "license_name": "custom"}),
    ],
)
def test_the_card_has_a_licence_that_the_hub_accepts(source, tmp_path, licence, header):
    for _ in range(2):  # the second finds it finished
        assert import_corpus(source, tmp_path / "out", licence).manifest.licence == licence
    found = yaml.safe_load((tmp_path / "out/README.md").read_text("utf-8").split("---")[1])
    assert {key: value for key, value in found.items() if "license" in key} == header


def exported_lengths(name, repeats, fold, folder, monkeypatch):
    """Each side's episodes in the order of their files' paths."""
    scenario, corpus, lengths = load_scenario(name), [], {}
    for index, plan in enumerate(plan_episodes(scenario, repeats)):
        length = EPISODE_FRAMES[plan.combination.speed]
        corpus.append(SimpleNamespace(**vars(plan), length=length, index=index, corpus=corpus))
    monkeypatch.setattr(np, "savetxt", lambda path, table, fmt: lengths.update({path: len(table)}))
    tables = ((e, np.ones((e.length, 5)), np.ones((e.length, 2))) for e in corpus)
    write_layout(folder, Language(scenario).lexicon, fold, tables)
    assert len(lengths) == 3 * len(corpus)
    return [
        np.array([lengths[path] for path in sorted(lengths) if f"behavior_{side}" in path.parts])
        for side in ("train", "test")
    ]


@pytest.mark.parametrize("fold", range(4))
@pytest.mark.parametrize("name", ["colours-3", "colours-6"])
def test_zeroing_by_position_hits_just_the_fast_episodes(name, fold, tmp_path, monkeypatch, capsys):
    sides = exported_lengths(name, 6, fold, tmp_path, monkeypatch)
    for lengths, block in zip(sides, (108, 36), strict=True):
        assert 2 * (lengths == 100).sum() == len(lengths)
        zeroed = np.arange(len(lengths)) % block >= block / 2
        np.testing.assert_array_equal(lengths, np.where(zeroed, 50, 100))
    assert not capsys.readouterr().err


def test_an_export_that_does_not_suit_that_zeroing_says_so(tmp_path, monkeypatch, capsys):
    exported_lengths("colours-3", 1, 0, tmp_path, monkeypatch)
    assert "pad_with_zeros" in capsys.readouterr().err


def test_the_published_corpus_keeps_its_split(published_corpus):
    train, test = published_corpus.split(0)
    assert (len(train), len(test), published_corpus.folds) == (648, 216, [0])
    assert {len(episode.descriptions) for episode in published_corpus} == {8}
