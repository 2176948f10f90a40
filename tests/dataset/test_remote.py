"""Corpora at URLs, from a loopback server that counts what it sends."""

import asyncio
import hashlib
import json
import multiprocessing
import pickle
import re
import shutil
import subprocess
import sys
import threading
import traceback
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from aiohttp import web

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.storage.columns import EYE, STATE

HUB = "hf://datasets/someone/corpus"
SECRET = "opensesame"
SHARD = "data/chunk-000/file-000.parquet"
STORED = Path(__file__).parents[1] / "stored/corpus-1"


@pytest.fixture
def server(corpus_copy, monkeypatch):
    """Has the corpus under /plain, /locked and /whole, and as the Hub's dataset someone/corpus."""
    root, sent = corpus_copy, []

    def entry(path):
        found = {"type": "directory", "oid": "0", "path": path.relative_to(root).as_posix()}
        if path.is_file():
            found |= {"type": "file", "size": path.stat().st_size}
        if path.suffix == ".parquet":
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            found["lfs"] = {"oid": digest, "size": found["size"], "pointerSize": 130}
        return found

    async def answer(request):
        if found := re.fullmatch(
            r"/(plain|locked|whole|datasets/.*/resolve/\w+)/(.+)", request.path
        ):
            keys = request.headers.get("Authorization"), request.query.get("token")
            if found[1] == "locked" and not {"Basic YWxpOm9wZW5zZXNhbWU=", SECRET} & set(keys):
                raise web.HTTPUnauthorized
            path = root / found[2]
            if request.method == "GET" and found[2].startswith("data/"):
                sent.append(len(range(path.stat().st_size)[request.http_range]))
            if found[1] == "whole":
                return web.Response(body=path.read_bytes())
            return web.FileResponse(path)
        if found := re.search(r"/tree/\w+/?(.*)", request.path):
            return web.json_response([entry(path) for path in (root / found[1]).iterdir()])
        if "/paths-info/" in request.path:
            paths = [root / path for path in (await request.post()).getall("paths")]
            return web.json_response([entry(path) for path in paths if path.exists()])
        return web.json_response({"id": "someone/corpus", "sha": "0" * 40})

    loop = asyncio.new_event_loop()
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    runner = web.AppRunner(app)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    host = f"127.0.0.1:{runner.addresses[0][1]}"
    monkeypatch.setenv("HF_ENDPOINT", f"http://{host}")  # for the processes that a test starts
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    yield SimpleNamespace(host=host, plain=f"http://{host}/plain", root=root, sent=sent)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.run_until_complete(runner.cleanup())


def evaluated(expression, url):
    """In a new process, since the Hub's client reads its address when it is imported."""
    code = f"from dataset.corpus import Corpus; corpus = Corpus({url!r}); print({expression})"
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)


def leaves(shard, column):
    footer = pq.read_metadata(shard)
    groups = map(footer.row_group, range(footer.num_row_groups))
    found = (group.column(i) for group in groups for i in range(group.num_columns))
    return [leaf for leaf in found if leaf.path_in_schema.startswith(column)]


def test_commands_read_urls(nico, server, small_corpus):
    for url in (f"{server.plain}/", HUB):
        assert "Faults: none" in nico("verify", url).stdout
    np.testing.assert_array_equal(Corpus(server.plain)[7].images, small_corpus[7].images)
    assert "no finished corpus" in nico("info", f"{server.plain}/data", status=1).stderr


@pytest.mark.parametrize("hub", [False, True])
@pytest.mark.parametrize(
    "joints",
    ["e.joints for e in corpus", f"c['{STATE}'] for _, c in corpus.stream(corpus, ['{STATE}'])"],
)
def test_reading_joints_fetches_them_and_the_footers(server, small_corpus, hub, joints):
    done = evaluated(f"sum(j.sum() for j in ({joints}))", HUB if hub else server.plain)
    assert float(done.stdout) == pytest.approx(sum(e.joints.sum() for e in small_corpus))
    shards = list(server.root.glob("data/*/*"))
    footers = sum(pq.read_metadata(shard).serialized_size + 8 for shard in shards)
    wanted = sum(leaf.total_compressed_size for shard in shards for leaf in leaves(shard, STATE))
    assert sum(server.sent) <= wanted + footers
    assert len(server.sent) <= len(small_corpus) + 2 * len(shards)


def test_a_whole_shard_takes_one_request_and_is_hashed(server):
    corpus, shards = Corpus(server.plain), sorted(server.root.glob("data/*/*"))
    assert len(list(corpus.stream(corpus, [STATE, EYE]))) == 24
    assert server.sent == [shard.stat().st_size for shard in shards]
    shards[0].write_bytes(shards[0].read_bytes().replace(b"IDAT", b"IDAX", 1))
    with pytest.raises(NicoError, match="SHA-256"):
        list(corpus.stream(corpus, [EYE]))


def test_an_altered_part_is_refused(server):
    shard = server.root / SHARD
    shard.write_bytes(shard.read_bytes().replace(b"IDAT", b"IDAX", 1))
    with pytest.raises(NicoError, match="checksum"):
        list(Corpus(server.plain).stream(Corpus(server.plain)[:1], [EYE]))
    assert "SHA-256" in evaluated("corpus[0].joints", HUB).stderr
    shard.write_bytes(shard.read_bytes()[:-1])
    with pytest.raises(NicoError, match="truncated"):
        Corpus(server.plain)[0].read(STATE)


@pytest.mark.parametrize(("column", "read"), [(STATE, STATE), ("episode_index", EYE)])
def test_a_part_is_held_against_the_episodes_table(server, column, read):
    """The shard is well formed and of the recorded size, but holds other numbers."""
    shard, manifest = server.root / SHARD, server.root / "meta/nico.json"
    file = pq.ParquetFile(shard)
    groups = [file.read_row_group(i) for i in range(file.num_row_groups)]
    other = next(group for group in groups[1:] if len(group) == len(groups[0]))
    groups[0] = groups[0].set_column(other.column_names.index(column), column, other[column])
    with pq.ParquetWriter(shard, other.schema) as writer:
        for group in groups:
            writer.write_table(group)
    fields = json.loads(manifest.read_text())
    fields["files"][SHARD]["bytes"] = shard.stat().st_size
    manifest.write_text(json.dumps(fields))
    with pytest.raises(NicoError, match="episode 0 is not as"):
        Corpus(server.plain)[0].read(read)


def test_a_server_without_ranges_is_named(server):
    with pytest.raises(NicoError, match="doesn't send the parts"):
        Corpus(f"http://{server.host}/whole")[0].read(STATE)


def test_parts_of_a_stored_corpus_are_read_through_other_file_systems(tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "all", "zip", STORED.parent, STORED.name))
    for url in (STORED.as_uri(), f"zip://corpus-1::{archive.as_uri()}"):
        for remote, local in zip(Corpus(url), Corpus(STORED), strict=True):
            np.testing.assert_array_equal(remote.joints, local.joints)
            np.testing.assert_array_equal(remote.images, local.images)


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_corpus_in_use_can_be_pickled_and_forked(server, small_corpus):
    corpus = Corpus(f"http://ali:{SECRET}@{server.host}/locked")
    remote, local = (pa.table(own.table) for own in (corpus, small_corpus))  # cells are nested
    assert len(corpus[0].joints) and remote.equals(local)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(corpus))[1].joints, corpus[1].joints)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: corpus[9].joints, daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "form",
    [
        "http://ali:{secret}@{host}/locked",
        "http://{host}/locked/?token={secret}",
        "simplecache::http://{host}/locked?token={secret}",
    ],
)
def test_credentials_work_and_are_never_shown(nico, server, tmp_path, form):
    url = form.format(secret=SECRET, host=server.host)
    assert Corpus(url).location.endswith(f"http://{server.host}/locked")
    runs = [nico("info", url, "--json"), nico("view", url, cwd=tmp_path)]
    runs.append(nico("info", url.replace(SECRET, f"{SECRET}1"), status=1))
    shown = [run.stdout + run.stderr for run in runs]
    shown.append((tmp_path / "views/locked/index.html").read_text("utf-8"))
    shown.append(repr(vars(Corpus(url).files)))
    with pytest.raises(NicoError, match="is missing" if "::" in url else "401") as refused:
        Corpus(url.replace(SECRET, f"{SECRET}2"))
    shown += traceback.format_exception(refused.value)
    assert SECRET not in "".join(shown)
