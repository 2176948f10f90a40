"""Reading scenarios from TOML."""

import json
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dataset.plumbing.errors import NicoError
from dataset.tasks.listed.language import Language
from dataset.tasks.listed.scenario import (
    MAX_MESH_FACES,
    Cameras,
    Object,
    Scenario,
    Split,
    Variation,
    choices,
)
from dataset.tasks.looks import check_looks

BUILT_IN = Path(__file__).parents[1] / "scenarios"
MESH_SUFFIXES = (".obj", ".stl", ".gltf", ".glb")
GLTF_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
MAX_FILE_BYTES = 200_000_000
TABLES = {"objects": Object, "variation": Variation, "camera": Cameras, "split": Split}


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_scenario(source: str | Path | Scenario = "colours-6") -> Scenario:
    """A scenario from a TOML file, a corpus's `meta/nico.json`, or a built-in's name."""
    if isinstance(source, Scenario):
        Language(source).check()
        check_looks(source)
        return source
    path = Path(source).expanduser()
    if not path.is_file():
        if str(source) not in built_in_names():
            raise NicoError(
                f"{source} is neither a file nor a built-in scenario ({choices(built_in_names())})."
            )
        path = BUILT_IN / f"{source}.toml"
    try:
        if path.suffix == ".json":
            fields = json.loads(_read(path).read_bytes()).get("scenario") or {}
        else:
            fields = _over_the_paper(_read_toml(path), path.parent)
        scenario = Scenario.model_validate(fields)
        Language(scenario).check()
        check_looks(scenario)
    except ValidationError as error:
        raise NicoError(f"{path}: {_explain(error)}") from None
    except (ValueError, NicoError) as error:
        raise NicoError(f"{path}: {error}") from None
    return scenario


def _read(path: Path) -> Path:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise NicoError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
    return path


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return _tidy(tomllib.loads(_read(path).read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise NicoError("it is not UTF-8 text; save it as UTF-8") from None


def _tidy(table: dict[str, Any], names: bool = False) -> dict[str, Any]:
    """Keys in one letter case and spelling. The `names` of objects stay as written."""
    tidied = {}
    for key, value in table.items():
        plain = key if names else key.lower().replace("color", "colour").replace("-", "_")
        if plain in tidied:
            raise NicoError(f"{plain} is given twice")
        nested = isinstance(value, dict)
        tidied[plain] = _tidy(value, plain == "objects" and not names) if nested else value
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
        name: {"words": [name]} | paper["objects"].get(name, {}) | _with_mesh(thing, name, folder)
        for name, thing in objects.items()
    }
    return fields


def _with_mesh(thing: dict[str, Any], name: str, folder: Path) -> dict[str, Any]:
    """The object with its mesh file, named by `mesh` or by `shape`, read in."""
    key = "mesh" if "mesh" in thing else "shape"
    path = folder / Path(str(thing.get(key, ""))).expanduser()
    if key == "shape" and path.suffix.lower() not in MESH_SUFFIXES:
        return thing
    if path.suffix.lower() not in MESH_SUFFIXES or not path.is_file():
        raise NicoError(f"objects.{name}.{key}: {path} is no file of {choices(MESH_SUFFIXES)}")
    import trimesh

    is_gltf = path.suffix.lower() in (".gltf", ".glb")
    try:
        if is_gltf:
            _require_uncompressed(_read(path))
        mesh = trimesh.load_mesh(_read(path), skip_materials=True)
    except Exception as error:  # each format's parser fails in its own way
        raise NicoError(f"objects.{name}.{key}: {path} can't be read ({error})") from None
    if not 4 <= len(mesh.faces) <= MAX_MESH_FACES or mesh.extents.min() < mesh.extents.max() / 100:
        raise NicoError(
            f"objects.{name}.{key}: {path} must be a solid of 4 to {MAX_MESH_FACES:,} triangles, "
            f"not flat; it has {len(mesh.faces):,}"
        )
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    mesh.fix_normals()
    vertices = (mesh.vertices - mesh.bounds.mean(0)) / mesh.extents.max()
    if is_gltf:  # glTF has y up
        vertices = vertices[:, [0, 2, 1]] * [1, -1, 1]
    rest = {other: value for other, value in thing.items() if other != key}
    return rest | {"mesh": {"vertices": vertices.round(5).tolist(), "faces": mesh.faces.tolist()}}


def _require_uncompressed(gltf: Path) -> None:
    """trimesh would read compressed geometry as zeros."""
    data = gltf.read_bytes()
    if data.startswith(b"glTF"):  # the binary form, whose first chunk is the JSON
        data = data[20 : 20 + int.from_bytes(data[12:16], "little")]
    required = json.loads(data.decode("utf-8-sig", "replace")).get("extensionsRequired", ())
    for extension in GLTF_COMPRESSIONS.keys() & required:
        raise NicoError(
            f"it is compressed with {GLTF_COMPRESSIONS[extension]}; export it without compression"
        )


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
    where = [str(step) for step in mistake["loc"] if isinstance(step, str) and step != "[key]"]
    text = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "extra_forbidden":
        table: Any = TABLES[where[0]] if len(where) > 1 else Scenario
        text = f"no such key; choose from {choices(table.model_fields)}"
    return f"{'.'.join(where)}: {text}" if where else text
