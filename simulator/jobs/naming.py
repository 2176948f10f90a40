"""The default name of a corpus, and the command that makes it again."""

import hashlib
from pathlib import Path

from dataset.storage.manifest import MANIFEST, Settings
from dataset.tasks.listed.scenario import Scenario
from dataset.tasks.scenario_file import BUILT_IN, built_in_names, load_scenario


def scenario_name(source: str | Path | Scenario, scenario: Scenario) -> str:
    """A built-in's name, or else the file's with a hash that changes when the scenario does."""
    stem = "scenario" if isinstance(source, Scenario) else Path(source).stem
    digest = hashlib.sha256(scenario.model_dump_json().encode()).hexdigest()[:6]
    return _built_in_name(scenario) or f"{stem}-{digest}"


def corpus_name(source: str | Path | Scenario, settings: Settings) -> str:
    assert settings.scenario
    return (
        scenario_name(source, settings.scenario)
        + f"-repeats-{settings.repeats}" * (settings.repeats != 6)
        + f"-seed-{settings.seed}" * (settings.seed != 0)
        + "-cycles" * (settings.renderer == "cycles")
    )


def command_for(settings: Settings) -> str:
    assert settings.scenario
    name = _built_in_name(settings.scenario) or MANIFEST
    source = f"--colours {name[-1]}" if name.startswith("colours-") else f"--scenario {name}"
    return (
        f"nico generate {source} --repeats {settings.repeats} --seed {settings.seed} "
        f"--renderer {settings.renderer}"
    )


def _built_in_name(scenario: Scenario) -> str | None:
    for name in built_in_names():
        if load_scenario(BUILT_IN / f"{name}.toml").model_dump_json() == scenario.model_dump_json():
            return name
    return None
