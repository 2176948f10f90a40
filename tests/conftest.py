import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side
CLI = [sys.executable, str(Path(__file__).parents[1] / "cli.py")]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Runs note their corpus's place in the user's cache. Downloaded models stay where they are."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def few_trials():
    """For runs that are trained in the tests' own process, most of them too briefly to act."""
    from pvae import execution

    execution.TRIALS, execution.CONTROL_TRIALS, execution.MOVED_TRIALS = 6, 1, 2


@pytest.fixture(scope="session")
def run_page():
    """Runs a page's examples in a folder. NICO_DOCS_VENV picks the install.

    A block whose first line names a file is saved as that.
    """
    programs = Path(os.environ.get("NICO_DOCS_VENV", sys.prefix), "bin")

    def run(page, folder):
        environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        environment.pop("PYTHONPATH", None)
        for kind, code in re.findall(
            r"^```(sh|python|toml)\n(.*?)^```", page.read_text(), re.M | re.S
        ):
            if named := re.match(r"# (\S+\.(toml|py))\n", code):
                (folder / named[1]).write_text(code, encoding="utf-8")
                continue
            command = ["bash", "-euc", code] if kind == "sh" else [programs / "python", "-c", code]
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, code + done.stderr
            assert "EGL" not in done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data that some tests compare against."""
    if not os.environ.get("NICO_REFERENCE_DATA"):
        pytest.skip("NICO_REFERENCE_DATA is not set")
    return Path(os.environ["NICO_REFERENCE_DATA"]).resolve()


@pytest.fixture(scope="session")
def cli():
    return CLI


@pytest.fixture(scope="session")
def nico():
    """Runs the command line, and checks its exit status and that it shows no traceback."""

    def run(*arguments, status=0, **options):
        command = [*CLI, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def scenario_from(tmp_path):
    from dataset.tasks.scenario_file import load_scenario

    def load(text):
        (tmp_path / "scenario.toml").write_text(text, encoding="utf-8")
        return load_scenario(tmp_path / "scenario.toml")

    return load


@pytest.fixture(scope="session")
def small_scenario(tmp_path_factory):
    """A file with 24 patterns."""
    path = tmp_path_factory.mktemp("scenario") / "small.toml"
    path.write_text('groups = [["red", "blue"]]\n')
    return path


@pytest.fixture(scope="session")
def small_corpus(small_scenario, tmp_path_factory):
    from dataset.corpus import Corpus
    from simulator.generation import generate

    out = tmp_path_factory.mktemp("corpora") / "petit café"
    return Corpus(generate(small_scenario, out, repeats=1, workers=1, licence="cc-by-4.0").path)


@pytest.fixture
def corpus_copy(small_corpus, tmp_path):
    return Path(shutil.copytree(small_corpus.location, tmp_path / "copy"))


@pytest.fixture(scope="session")
def shard_bytes():
    def read(folder):
        files = sorted(path for path in Path(folder, "data").rglob("*") if path.is_file())
        return {path.relative_to(folder): path.read_bytes() for path in files}

    return read


@pytest.fixture(scope="session")
def published_corpus(reference_data, tmp_path_factory):
    from dataset.nico2blocks import import_corpus

    return import_corpus(reference_data / "nico2blocks", tmp_path_factory.mktemp("published"))


@pytest.fixture(scope="session")
def brief_recipe():
    from pvae.recipes import FAST

    return FAST.with_steps(60, vision_steps=30)


@pytest.fixture(scope="session")
def small_run(small_corpus, brief_recipe, tmp_path_factory):
    """Trained too briefly to be good."""
    from pvae.training import train

    return train(small_corpus, tmp_path_factory.mktemp("runs") / "brief", recipe=brief_recipe)


@pytest.fixture(scope="session")
def open_corpus(tmp_path_factory):
    """Every skill in every fold, in small pictures with depth and masks."""
    from dataset.corpus import Corpus
    from simulator.generation import generate

    folder = tmp_path_factory.mktemp("open")
    (folder / "small.toml").write_text(
        'base = "open"\ncamera = {width = 64, height = 48, depth = true, masks = true}\n'
    )
    return Corpus(generate(folder / "small.toml", folder / "corpus", episodes=52, workers=1).path)


@pytest.fixture(scope="session")
def forge():
    """Changes a column and records the new hash, as a careless tool might."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from dataset.storage.files import Files

    def change_column(folder, path, column, change):
        file = pq.ParquetFile(folder / path)
        groups = [file.read_row_group(i) for i in range(file.num_row_groups)]
        values = pa.array(change(groups[0][column].to_pylist()), groups[0][column].type)
        groups[0] = groups[0].set_column(groups[0].column_names.index(column), column, values)
        with pq.ParquetWriter(folder / path, groups[0].schema) as writer:
            for group in groups:
                writer.write_table(group)
        manifest = json.loads((folder / "meta/nico.json").read_text())
        manifest["files"][path] = Files(folder).record(path).model_dump()
        (folder / "meta/nico.json").write_text(json.dumps(manifest))

    return change_column


def pytest_collection_modifyitems(items):
    """The two files that train in full begin at once, so that neither is left for the end."""
    items.sort(key=lambda item: item.path.name not in ("test_trained.py", "test_end_to_end.py"))
