import json

import pytest

from dataset.storage.manifest import EPISODES
from dataset.verification import CHECKS, verify

SHARD = "data/chunk-001/file-000.parquet"


def test_our_corpus_has_no_faults(small_corpus):
    audit = verify(small_corpus.location)
    assert (audit.faults, audit.skipped, audit.passed) == ([], {}, list(CHECKS))


@pytest.mark.parametrize("pointers", [SHARD, "data/*/*", "**/*.parquet"])
def test_no_check_passes_on_git_lfs_pointers(nico, corpus_copy, pointers):
    for path in corpus_copy.glob(pointers):
        path.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{0:064}\nsize 9\n")
    text = nico("verify", corpus_copy, status=1).stdout
    assert "Passed: nothing." in text and "git lfs pull" in text and "truncated" not in text
    audit = json.loads(nico("verify", corpus_copy, "--json", status=1).stdout)
    assert (audit["passed"], list(audit["skipped"])) == ([], list(CHECKS[1:]))
    assert "git lfs pull" in nico("info", corpus_copy, status=1).stderr


def test_checks_that_a_bad_number_stops_do_not_pass(forge, corpus_copy):
    forge(corpus_copy, SHARD, "action", lambda values: [[float("inf")] * 5, *values[1:]])
    assert verify(corpus_copy).skipped.keys() == {"smoothness", "labels", "leakage"}


def test_each_bad_file_is_named(nico, corpus_copy):
    first, second, third, fourth = sorted(corpus_copy.glob("data/*/*"))
    first.unlink()
    second.write_bytes(second.read_bytes()[:-10])
    third.write_bytes(third.read_bytes().replace(b"IDAT", b"IDAX", 1))
    fourth.with_name("extra.parquet").write_bytes(b"")
    lines = nico("verify", corpus_copy, status=1).stdout.splitlines()
    for chunk, word in enumerate(["missing", "truncated", "altered", "not listed"]):
        assert f"data/chunk-00{chunk}/" in lines[chunk] and word in lines[chunk]


@pytest.mark.parametrize(
    ("column", "change", "check"),
    [
        ("index", lambda v: v[::-1], "indices"),
        ("task_index", lambda v: [x + 1 for x in v], "indices"),
        ("observation.images.eye", lambda v: [{"bytes": b"junk"}, *v[1:]], "frames"),
        ("observation.state", lambda v: [v[-1], *v[1:]], "smoothness"),
        ("action", lambda v: [[float("nan")] * 5, *v[1:]], "schema"),
    ],
)
def test_faults_behind_good_hashes_are_found(forge, corpus_copy, column, change, check):
    forge(corpus_copy, SHARD, column, change)
    assert [(fault.check, fault.file) for fault in verify(corpus_copy).faults] == [(check, SHARD)]


def test_motion_that_runs_backwards_is_found(forge, corpus_copy):
    forge(corpus_copy, SHARD, "object_poses", lambda values: values[::-1])
    faults = verify(corpus_copy).faults
    assert [(fault.check, fault.file) for fault in faults] == [("labels", SHARD)] * 2
    assert "not the stored start" in faults[0].message
    assert "not what the label says" in faults[1].message


@pytest.mark.parametrize(
    ("column", "value", "check"),
    [("length", 10**12, "hashes"), ("verb", "throw", "hashes"), ("fold", 3, "indices")],
)
def test_a_forged_episodes_table_is_found(forge, corpus_copy, column, value, check):
    forge(corpus_copy, EPISODES, column, lambda values: [value, *values[1:]])
    assert {(fault.check, fault.file) for fault in verify(corpus_copy).faults} == {
        (check, EPISODES)
    }


def test_the_published_corpus_has_its_known_faults(published_corpus):
    audit = verify(published_corpus.location)
    found = "\n".join(fault.message for fault in audit.faults)
    assert "in 216 episodes" in found and "864 episodes hold 72 distinct" in found
    assert "subsampled" in found and "jumps" in found and "predict the label 'word 1'" in found
    assert audit.skipped.keys() == {"frames", "labels"}
