import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from aiohttp import web

from dataset.corpus import Corpus
from dataset.errors import NicoError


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
        ({"format_version": 2, "episodes": "changed"}, "format version 2.*upgrade"),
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


@pytest.fixture
def server(small_corpus):
    """A loopback server with the corpus under /plain, and as the Hub's dataset someone/corpus."""
    import asyncio

    root = Path(small_corpus.location)

    def entry(path):
        kind, size = ("directory", 0) if path.is_dir() else ("file", path.stat().st_size)
        return {"type": kind, "oid": "0", "size": size, "path": path.relative_to(root).as_posix()}

    async def answer(request):
        if found := re.fullmatch(r"/(?:plain|datasets/.*/resolve/\w+)/(.+)", request.path):
            return web.FileResponse(root / found[1])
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
    yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.run_until_complete(runner.cleanup())


def test_commands_read_urls(nico, server, small_corpus, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server)
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    for url in (f"{server}/plain/", "hf://datasets/someone/corpus"):
        assert "Faults: none" in nico("verify", url).stdout
    np.testing.assert_array_equal(Corpus(f"{server}/plain")[7].images, small_corpus[7].images)
    assert "no finished corpus" in nico("info", f"{server}/plain/data", status=1).stderr
