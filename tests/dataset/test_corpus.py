import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.storage import files


def test_reading_loads_neither_blender_nor_torch(small_corpus):
    code = (
        "import sys; from dataset.corpus import Corpus; e = Corpus(sys.argv[1])[0];"
        "print(e.images.shape[1:], {'bpy', 'torch', 'mujoco'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", code, small_corpus.location], cwd=root)
    assert printed.strip() == b"(120, 160, 3) set()"


def test_info(nico, small_corpus):
    summary = json.loads(nico("info", small_corpus.location, "--json").stdout)
    assert (summary["episodes"], summary["frames"], summary["sentences"]) == (24, 1800, 96)
    assert summary["folds"]["fold2"] == {"train": 18, "test": 6}
    assert "no finished corpus" in nico("info", "nowhere", status=1).stderr


def test_statistics_come_from_the_default_folds_training_episodes(small_corpus):
    stored = json.loads(Path(small_corpus.location, "meta/stats.json").read_text())
    joints = np.concatenate([episode.joints for episode in small_corpus.split(0)[0]]).astype(float)
    np.testing.assert_allclose(stored["observation.state"]["mean"], joints.mean(0), atol=1e-7)
    np.testing.assert_allclose(stored["observation.state"]["std"], joints.std(0), atol=1e-7)
    assert np.shape(stored["observation.images.eye"]["mean"]) == (3, 1, 1)


RECORD = {"sha256": "0", "bytes": 1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 4, "episodes": "changed"}, "format version 4.*upgrade"),
        ({"files": {"../../outside": RECORD}}, "not valid: files"),
        ({"files": {"data/../../outside": RECORD}}, "not valid: files"),
        ({"files": {"/etc/passwd": RECORD}}, "not valid: files"),
        ({"episodes": 10**15}, "not valid: episodes"),
        ({"frames": 7}, "other totals"),
    ],
)
def test_a_strangers_manifest_is_not_trusted(corpus_copy, change, message):
    path = corpus_copy / "meta/nico.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(NicoError, match=message):
        len(Corpus(corpus_copy))


def swap(first, second):
    held = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(held)


def test_an_altered_shard_is_not_read_even_after_it_was_found_intact(corpus_copy):
    corpus = Corpus(corpus_copy)
    corpus.require_intact()
    assert len(corpus[0].joints)
    shard = corpus_copy / corpus[0].path
    before = shard.stat()
    shard.write_bytes(shard.read_bytes().replace(b"IDAT", b"IDAX", 1))
    os.utime(shard, ns=(before.st_atime_ns, before.st_mtime_ns))
    for reader in (corpus, Corpus(corpus_copy)):
        with pytest.raises(NicoError, match=f"{corpus[0].path} has been altered"):
            reader[0].read("action")


def test_a_swapped_shard_is_not_read(corpus_copy):
    corpus = Corpus(corpus_copy)
    alike = next(e for e in corpus[6:] if e.row_group == 0 and e.length == corpus[0].length)
    swap(corpus_copy / corpus[0].path, corpus_copy / alike.path)
    with pytest.raises(NicoError, match=r"altered|truncated"):
        corpus[0].read("action")


def test_a_shard_is_hashed_once(corpus_copy, monkeypatch):
    corpus, hashed, record = Corpus(corpus_copy), [], files._record
    monkeypatch.setattr(files, "_record", lambda file: hashed.append(file.name) or record(file))
    for _ in range(2):
        assert sum(len(episode.joints) for episode in corpus) == 1800
        corpus.require_intact()
        corpus = pickle.loads(pickle.dumps(corpus))
    assert len(hashed) == len(set(hashed)) > 4


def test_info_refuses_a_corpus_that_lacks_its_frames(nico, corpus_copy):
    shard = corpus_copy / "data/chunk-002/file-000.parquet"
    shard.write_bytes(shard.read_bytes()[:-1])
    assert "chunk-002/file-000.parquet is truncated" in nico("info", corpus_copy, status=1).stderr
    shutil.rmtree(corpus_copy / "data")
    assert "is missing" in nico("info", corpus_copy, status=1).stderr
