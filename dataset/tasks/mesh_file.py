"""Reading a user's mesh into a scenario."""

import json
from pathlib import Path
from typing import Any

from dataset.plumbing.errors import NicoError
from dataset.tasks.sections import choices
from dataset.tasks.solids import MAX_MESH_FACES

MESH_SUFFIXES = (".obj", ".stl", ".gltf", ".glb")
GLTF_COMPRESSIONS = {
    "KHR_draco_mesh_compression": "Draco",
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
}
MAX_FILE_BYTES = 200_000_000


def within_limit(path: Path) -> Path:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise NicoError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
    return path


def with_mesh(thing: dict[str, Any], where: str, folder: Path) -> dict[str, Any]:
    """The object with its mesh file, named by `mesh` or by `shape`, read in."""
    key = "mesh" if "mesh" in thing else "shape"
    path = folder / Path(str(thing.get(key, ""))).expanduser()
    if key == "shape" and path.suffix.lower() not in MESH_SUFFIXES:
        return thing
    if path.suffix.lower() not in MESH_SUFFIXES or not path.is_file():
        raise NicoError(f"{where}.{key}: {path} is no file of {choices(MESH_SUFFIXES)}")
    import trimesh

    is_gltf = path.suffix.lower() in (".gltf", ".glb")
    try:
        if is_gltf:
            _require_uncompressed(within_limit(path))
        mesh = trimesh.load_mesh(within_limit(path), skip_materials=True)
    except Exception as error:  # each format's parser fails in its own way
        raise NicoError(f"{where}.{key}: {path} can't be read ({error})") from None
    if not 4 <= len(mesh.faces) <= MAX_MESH_FACES or mesh.extents.min() < mesh.extents.max() / 100:
        raise NicoError(
            f"{where}.{key}: {path} must be a solid of 4 to {MAX_MESH_FACES:,} triangles, "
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
