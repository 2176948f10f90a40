"""Reading scenarios from TOML."""

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from dataset.plumbing.errors import NicoError
from dataset.skills.library import SkillFile, known_words, with_hashes
from dataset.tasks.curriculum import Scenario
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import ListedScenario, Object, Split
from dataset.tasks.looks import check_colours, check_looks
from dataset.tasks.mesh_file import with_mesh, within_limit
from dataset.tasks.sampled.curriculum import OpenCurriculum
from dataset.tasks.sampled.scenario import Grammar, OpenScenario, Paint, Region, Shape, SkillWords
from dataset.tasks.sections import Cameras, Variation, choices

BUILT_IN = Path(__file__).parents[1] / "scenarios"
SECTIONS: dict[str, Any] = {
    "objects": Object,
    "split": Split,
    "variation": Variation,
    "camera": Cameras,
    "colours": Paint,
    "shapes": Shape,
    "skills": SkillWords,
    "grammar": Grammar,
    "region_m": Region,
}
NAMED = ("objects", "colours", "shapes", "skills", "variants")  # tables whose keys are users' names
TRY_OPEN = '; for more, start the file with base = "open"'
Fields = dict[str, Any]
ScenarioSource = str | Path | Scenario


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_scenario(
    source: ScenarioSource = "colours-6", files: Sequence[SkillFile] = ()
) -> Scenario:
    """A scenario from a TOML file, a corpus's `meta/nico.json`, or a built-in's name.

    The skills in `files` join the built-in ones. The scenario itself names no code.
    """
    if isinstance(source, ListedScenario | OpenScenario):
        return _checked(source, files)
    path = Path(source).expanduser()
    if not path.is_file():
        if str(source) not in built_in_names():
            raise NicoError(
                f"{source} is neither a file nor a built-in scenario ({choices(built_in_names())})."
            )
        path = BUILT_IN / f"{source}.toml"
    skills = known_words(files)
    try:
        if path.suffix == ".json":
            fields = json.loads(within_limit(path).read_bytes()).get("scenario") or {}
        elif "base" in (given := _read_toml(path)):
            fields = _over_the_open_table(given, skills, path.parent)
        else:
            fields = _over_the_paper(given, path.parent)
        return _checked(TypeAdapter(Scenario).validate_python(fields), files)
    except ValidationError as error:
        raise NicoError(f"{path}: {_explain(error)}") from None
    except (ValueError, NicoError) as error:
        raise NicoError(f"{path}: {error}") from None


def _checked(scenario: Scenario, files: Sequence[SkillFile]) -> Scenario:
    if isinstance(scenario, OpenScenario):
        check_colours(scenario)
        OpenCurriculum(scenario, files).caster.check()
        return scenario.model_copy(update={"skills": with_hashes(scenario.skills, files)})
    if files:
        raise NicoError("skills of your own need the open table; add --scenario open.")
    Language(scenario).check()
    check_looks(scenario)
    return scenario


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return _tidy(tomllib.loads(within_limit(path).read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise NicoError("it is not UTF-8 text; save it as UTF-8") from None


def _tidy(table: dict[str, Any], names: bool = False) -> dict[str, Any]:
    """Keys in one letter case and spelling. Users' `names` stay as written."""
    tidied = {}
    for key, value in table.items():
        plain = key if names else key.lower().replace("color", "colour").replace("-", "_")
        if plain in tidied:
            raise NicoError(f"{plain} is given twice")
        nested = isinstance(value, dict)
        tidied[plain] = _tidy(value, plain in NAMED and not names) if nested else value
    return tidied


def _over_the_paper(given: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The paper's scenario, with each table that is given in place of the paper's."""
    if not given:
        raise NicoError("it is empty; for the paper's scenario, use --colours 6")
    paper = _read_toml(BUILT_IN / "colours-6.toml")
    fields = paper | given
    objects = fields["objects"]
    if not isinstance(objects, dict) or not all(isinstance(o, dict) for o in objects.values()):
        raise NicoError("objects: give each object a table of its own, as in [objects.red]")
    if "groups" not in given and objects.keys() != paper["objects"].keys():
        fields["groups"] = [list(objects)]
    groups = fields["groups"]
    if not isinstance(groups, list) or not all(isinstance(group, list) for group in groups):
        raise NicoError('groups: give a list of lists of names, as in [["red", "blue"]]')
    used = [name for group in groups for name in group]
    if all(isinstance(name, str) and name in objects for name in used) and len(set(used)) > 1:
        objects = {name: thing for name, thing in objects.items() if name in used}
    fields["objects"] = {
        name: {"words": [name]}
        | paper["objects"].get(name, {})
        | with_mesh(thing, f"objects.{name}", folder)
        for name, thing in objects.items()
    }
    return fields


def _over_the_open_table(given: Fields, skills: dict[str, Fields], folder: Path) -> Fields:
    """The open table with what is given. A list of colours, shapes or skills keeps those alone."""
    usual: Fields = _read_toml(BUILT_IN / "open.toml") | {"skills": skills}
    fields: Fields = usual | given | {"base": str(given["base"]).strip().lower()}
    for key in ("grammar", "variation", "region_m"):
        if isinstance(fields[key], dict):
            fields[key] = usual[key] | fields[key]
    chosen = {
        key: _entries(key, fields[key], usual[key]) for key in ("colours", "shapes", "skills")
    }
    fields["colours"] = {
        name: {"colour": name, "words": [name]} | usual["colours"].get(name, {}) | own
        for name, own in chosen["colours"].items()
    }
    fields["shapes"] = {}
    for name, own in chosen["shapes"].items():
        own = with_mesh(own, f"shapes.{name}", folder)
        default = {"words": [name]} if "mesh" in own else {"shape": name, "words": [name]}
        fields["shapes"][name] = default | usual["shapes"].get(name, {}) | own
    fields["skills"] = {name: _skill(name, own, skills) for name, own in chosen["skills"].items()}
    return fields


def _entries(key: str, given: Any, usual: Fields) -> dict[str, Fields]:
    """A table for each name. A usual name may be given in any letter case."""
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        given = {name: {} for name in given}
    if not isinstance(given, dict) or not all(isinstance(own, dict) for own in given.values()):
        raise NicoError(f"{key}: give a list of names, or a table for each, as in [{key}.NAME]")
    spellings, entries = {name.casefold(): name for name in usual}, dict[str, Fields]()
    for name, own in given.items():
        spelt = name if name in usual else spellings.get(name.casefold()) or name
        if spelt in entries:
            raise NicoError(f"{key}.{spelt} is given twice")
        entries[spelt] = own
    return entries


def _skill(name: str, own: Fields, known: dict[str, Fields]) -> Fields:
    """A skill with the scenario's own words. New phrasings leave none of the old ones reserved."""
    if name not in known:
        raise NicoError(
            f"skills.{name}: no such skill; choose from {choices(known)}, or name its file with "
            "--skills"
        )
    words = ("phrasings", "reserved", "variants")
    for key in own.keys() - set(words):
        if own[key] != known[name].get(key):
            raise NicoError(f"skills.{name}.{key}: no such key; choose from {choices(words)}")
    return known[name] | ({"reserved": ()} if "phrasings" in own else {}) | own


def _explain(error: ValidationError) -> str:
    """The first mistake, and a few more of its kind, such as the colours of other objects."""
    mistakes = error.errors()
    first = next((m for m in mistakes if m["type"] == "extra_forbidden"), mistakes[0])
    alike = [
        m for m in mistakes if (m["type"], m["loc"][-1:]) == (first["type"], first["loc"][-1:])
    ]
    return "\n  ".join(dict.fromkeys(map(_in_words, alike[:5])))


def _in_words(mistake: ErrorDetails) -> str:
    """A mistake with its key and the choices."""
    kind, *where = (str(step) for step in mistake["loc"] if isinstance(step, str))
    where = [step for step in where if step not in ("[key]", "any")]
    text = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "extra_forbidden":
        whole = OpenScenario if kind == "open" else ListedScenario
        keys = (SECTIONS[where[0]] if len(where) > 1 else whole).model_fields
        text = f"no such key; choose from {choices(keys)}"
    only_open = OpenScenario.model_fields.keys() - ListedScenario.model_fields.keys()
    if kind == "listed" and where[:1] and where[0] in {"verbs", "on_table", *only_open}:
        text += TRY_OPEN
    return f"{'.'.join(where)}: {text}" if where else text
