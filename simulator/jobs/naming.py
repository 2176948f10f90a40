"""The default name of a corpus, and the command that makes it again."""

import hashlib
from pathlib import Path

from dataset.storage.manifest import MANIFEST, Settings
from dataset.tasks.curriculum import Scenario
from dataset.tasks.sampled.scenario import OpenScenario
from dataset.tasks.scenario_file import BUILT_IN, ScenarioSource, built_in_names, load_scenario

REPEATS = 6


def scenario_name(source: ScenarioSource, scenario: Scenario) -> str:
    """A built-in's name, or else the file's with a hash that changes when the scenario does."""
    stem = Path(source).stem if isinstance(source, str | Path) else "scenario"
    digest = hashlib.sha256(_essence(scenario).encode()).hexdigest()[:6]
    return _built_in_name(scenario) or f"{stem}-{digest}"


def corpus_name(source: ScenarioSource, scenario: Scenario, settings: Settings) -> str:
    parts = [scenario_name(source, scenario)]
    if isinstance(scenario, OpenScenario):
        if _essence(scenario, whole=True) != _essence(
            load_scenario(BUILT_IN / "open.toml"), whole=True
        ):
            parts.append(f"episodes-{scenario.episodes}")
    elif settings.repeats != REPEATS:
        parts.append(f"repeats-{settings.repeats}")
    if settings.seed:
        parts.append(f"seed-{settings.seed}")
    if settings.renderer == "cycles":
        parts.append("cycles")
    return "-".join(parts)


def command_for(scenario: Scenario, settings: Settings) -> str:
    name = _built_in_name(scenario) or MANIFEST
    options = [f"--colours {name[-1]}" if name.startswith("colours-") else f"--scenario {name}"]
    if isinstance(scenario, OpenScenario):
        options.append(f"--episodes {scenario.episodes}")
        if any(skill.source_sha256 for skill in scenario.skills.values()):
            options.append("--skills FILE.py")
    else:
        options.append(f"--repeats {settings.repeats}")
    return (
        f"nico generate {' '.join(options)} --seed {settings.seed} --renderer {settings.renderer}"
    )


def _built_in_name(scenario: Scenario) -> str | None:
    names = ["open"] if isinstance(scenario, OpenScenario) else set(built_in_names()) - {"open"}
    for name in names:
        if _essence(load_scenario(BUILT_IN / f"{name}.toml")) == _essence(scenario):
            return name
    return None


def _essence(scenario: Scenario, *, whole: bool = False) -> str:
    """A scenario as text, by default without the number of its episodes."""
    return scenario.model_dump_json(exclude=None if whole else {"episodes"})
