"""Training with `--vision objects`, too briefly to be good."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.storage.columns import ACTION, EYE, INDICES, STATE, arrow_schema
from dataset.storage.files import Files
from dataset.storage.manifest import EPISODES, INFO, MANIFEST
from dataset.tasks.scenario_file import load_scenario
from pvae import execution, training
from pvae.evaluation import evaluate
from pvae.exporting import export_nico2blocks
from pvae.objects import stages
from pvae.objects.language.thesaurus import Encoder
from pvae.recipes import OBJECTS
from pvae.run import Run
from pvae.settings import name_for, settings_for
from pvae.training import train

BRIEF = OBJECTS.shortened(0.02)
USUAL = {"fold": 0, "model": "pvae", "vision": "auto", "language": "learnt", "recipe": "fast"}


@pytest.fixture(scope="module")
def run(open_corpus, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(execution, "TRIALS", 2)
        yield train(open_corpus, tmp_path_factory.mktemp("run"), recipe=BRIEF)


@pytest.fixture
def real_robots(open_corpus, tmp_path):
    """The corpus with nothing but pictures, joints, actions and sentences."""
    folder = shutil.copytree(open_corpus.location, tmp_path / "real")
    kept = {name: open_corpus.columns[name] for name in (EYE, STATE, ACTION, "timestamp", *INDICES)}
    for path in folder.glob("data/*/*.parquet"):
        shard = pq.ParquetFile(pa.BufferReader(path.read_bytes()))
        with pq.ParquetWriter(path, arrow_schema(kept)) as writer:
            for group in range(shard.num_row_groups):
                writer.write_table(shard.read_row_group(group).select(list(kept)))
    table = pq.read_table(folder / EPISODES)
    steps = [
        [{key: step[key] for key in ("first_frame", "sentences")} for step in own]
        for own in table["steps"].to_pylist()
    ]
    labels = ["steps", "objects", "start", "cameras", "first_draw", "reserved_descriptions"]
    pq.write_table(table.drop_columns(labels).append_column("steps", [steps]), folder / EPISODES)
    info, manifest = (json.loads((folder / name).read_text()) for name in (INFO, MANIFEST))
    info["features"] = {name: info["features"][name] for name in kept}
    (folder / INFO).write_text(json.dumps(info))
    files = {path: Files(folder).record(path).model_dump() for path in manifest["files"]}
    manifest |= {"scenario": None, "held_out": {}, "files": files}
    (folder / MANIFEST).write_text(json.dumps(manifest))
    return Corpus(folder)


def weights(run):
    return (run.folder / "model.safetensors").read_bytes()


def test_it_learns_the_same_without_poses_masks_or_labels(real_robots, open_corpus, tmp_path):
    assert not real_robots[0].objects and not real_robots[0].steps[0].skill
    bare = train(real_robots, tmp_path / "bare", recipe=BRIEF)
    with pytest.MonkeyPatch.context() as patch:  # reserved phrasings are only ever left out
        patch.setattr(training, "reserved_phrasings", lambda _: [])
        patch.setattr(execution, "TRIALS", 2)
        assert weights(train(open_corpus, tmp_path / "whole", recipe=BRIEF)) == weights(bare)
    assert bare.record.vision == "objects" and "skipped" in bare.metrics["execute"]
    assert "objects.png" in evaluate(bare)["plots"]


def test_it_resumes_to_the_same_weights(run, open_corpus, tmp_path, monkeypatch):
    fit, fitted = stages.fit, []

    def interrupted(title, module, losses, **options):
        fitted.append(title)
        if options["checkpoint"].stem == "speaking" and fitted.count(title) == 1:
            raise KeyboardInterrupt
        return fit(
            title,
            module,
            losses if fitted.count(title) == 1 or "describe" in title else None,
            **options,
        )

    monkeypatch.setattr(stages, "fit", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(open_corpus, tmp_path, recipe=BRIEF)
    assert weights(train(open_corpus, tmp_path, recipe=BRIEF)) == weights(run)


def test_a_loaded_run_says_what_it_said(run, open_corpus):
    said = run.describe(open_corpus[0], samples=5)
    assert len(set(said)) == 5 and Run.load(run.folder).describe(open_corpus[0], samples=5) == said


def test_a_plain_autoencoder_has_no_divergence(run, open_corpus, tmp_path):
    plain = train(open_corpus, tmp_path, recipe=BRIEF, model="prae")
    assert "kl" in run.record.curves["moving"][0] and "kl" not in plain.record.curves["moving"][0]


def test_auto_keeps_the_papers_vision_for_its_experiments(small_corpus, open_corpus, monkeypatch):
    def chosen(corpus, **options):
        settings = settings_for(corpus, seed=0, **(USUAL | options))
        return settings.vision, name_for(corpus, settings)

    assert chosen(open_corpus) == ("objects", "corpus")
    assert chosen(open_corpus, vision="separated") == ("separated", "corpus-separated")
    assert chosen(open_corpus, recipe="paper") == ("separated", "corpus-paper")
    assert chosen(small_corpus)[0] == "objects"
    monkeypatch.setattr(small_corpus, "scenario", load_scenario("colours-3"))
    assert chosen(small_corpus) == ("separated", "petit café")
    assert chosen(small_corpus, vision="objects") == ("objects", "petit café-objects")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vision": "objects", "recipe": "paper"}, "doesn't go with --vision objects"),
        ({"vision": "regular", "language": "any"}, "--language needs --vision objects"),
    ],
)
def test_options_that_clash_are_refused(open_corpus, tmp_path, options, message):
    with pytest.raises(NicoError, match=message):
        train(open_corpus, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_an_encoder_may_be_a_folder(open_corpus, tmp_path):
    transformers, name = (
        pytest.importorskip("transformers"),
        "sentence-transformers/all-MiniLM-L6-v2",
    )
    for kind in (transformers.AutoTokenizer, transformers.AutoModel):
        kind.from_pretrained(name).save_pretrained(tmp_path / "mine")
    settings = settings_for(open_corpus, seed=0, **(USUAL | {"language": str(tmp_path / "mine")}))
    assert (settings.language.name, settings.language.sha256) == ("mine", Encoder(name).sha256)
    with pytest.raises(NicoError, match="can't be loaded"):
        settings_for(open_corpus, seed=0, **(USUAL | {"language": str(tmp_path)}))


def test_the_authors_layout_needs_a_cae(run, open_corpus, tmp_path):
    with pytest.raises(NicoError, match="--vision separated"):
        export_nico2blocks(open_corpus, run, tmp_path / "out")
