"""A scenario, or the corpus that holds one."""

from collections.abc import Sequence
from pathlib import Path

from dataset.corpus import Corpus
from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFile
from dataset.tasks.curriculum import Scenario
from dataset.tasks.scenario_file import ScenarioSource, built_in_names, load_scenario

Source = ScenarioSource | Corpus


def open_source(source: Source, files: Sequence[SkillFile] = ()) -> tuple[Scenario, Corpus | None]:
    """A scenario or its name or file, or a corpus or its folder or URL. A name comes first."""
    if isinstance(source, str | Path) and source not in built_in_names():
        is_corpus = "://" in str(source) or Path(source).expanduser().is_dir()
        source = Corpus(source) if is_corpus else source
    if not isinstance(source, Corpus):
        return load_scenario(source, files), None
    if source.scenario is None:
        raise NicoError(f"{source.location} was imported, so it has no world to act in.")
    return source.scenario, source
