import json
import struct

import numpy as np
import pytest
import trimesh

from dataset.plumbing.errors import NicoError
from dataset.tasks.listed.scenario import ListedScenario
from dataset.tasks.scenario_file import built_in_names, load_scenario

PAPER = load_scenario("colours-6")


def test_a_table_replaces_the_papers_and_the_rest_stays(scenario_from):
    scenario = scenario_from('[verbs]\npush = ["shove"]\n[variation]\nlighting = 0.5')
    assert scenario.verbs == {"push": ("shove",)}
    assert (scenario.objects, scenario.speeds) == (PAPER.objects, PAPER.speeds)
    assert scenario.variation.placement_m == PAPER.variation.placement_m


def test_a_file_as_people_save_it(scenario_from):
    clean = scenario_from('[objects.a]\ncolour = "#ffa500"\nshape = "prism"\n[objects.red]')
    typed = (
        '\ufeff[Objects.a]\r\nColor = "Orange"\r\nshape = "Prism"\r\nwords = "a"\r\n[Objects.red]'
    )
    assert scenario_from(typed) == clean
    assert clean.groups == (("a", "red"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grops = []", "grops: no such key; choose from .*groups"),
        ('groups = [["red", "teal"]]', "groups: 'teal' is no object; choose from red"),
        ('groups = [["red"]]', "groups.*2 or more"),
        ("groups = []", "groups"),
        ('[verbs]\nlift = ["lift"]', "verbs.lift.*'push', 'pull' or 'slide'"),
        ("[variation]\nlight = 1", "variation.light: no such key; choose from .*lighting"),
        ('[objects.red]\nshape = "ball"\n[objects.blue]', "objects.red.shape.*'cylinder'"),
        ('[objects.red]\ncolour = "reddish"\n[objects.blue]', "objects.red.colour"),
        ('objects.red.colour = "rgb(0,256,9)"\n[objects.blue]', r"'rgb\(0,256,9\)'.*0 to 255"),
        ('objects.red.colour = "#0f08"\n[objects.blue]', "'#0f08' is translucent.*'#00ff00'"),
        ('objects.a.colour = "lime-"\nobjects.b.colour = "tan-"', "(?s)'lime-'.*'tan-'"),
        ('[objects.red]\nwords = ["Azure"]\n[objects.blue]', "objects.red and objects.blue both"),
        ('[objects.red]\nmesh = "none.obj"\n[objects.blue]', "objects.red.mesh.*none.obj"),
        ('templates = ["{verb} {object}"]', "templates.*speed"),
        ('templates = ["{verb.__class__} {object} {speed}"]', "templates"),
        ('templates = ["{verb} greenish {object} {speed}"]', "reads as"),
        ("[camera]\nwidth = 100000", "camera.width.*1024"),
        ('[split]\nkind = "words"', "held_out"),
        ("", "empty"),
        ("groups = [", "scenario.toml"),
    ],
)
def test_a_mistake_names_its_key(scenario_from, text, message):
    with pytest.raises(NicoError, match=message):
        scenario_from(text)


@pytest.mark.parametrize("suffix", ["obj", "stl", "glb"])
def test_meshes_are_kept_in_the_scenario_with_z_up(scenario_from, tmp_path, suffix):
    trimesh.creation.box([4, 1, 2] if suffix == "glb" else [4, 2, 1]).export(
        tmp_path / f"m.{suffix}"
    )
    mesh = scenario_from(f'[objects.red]\nmesh = "m.{suffix}"\n[objects.blue]').objects["red"].mesh
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), [1, 0.5, 0.25])


def test_an_unknown_name_lists_the_built_ins():
    with pytest.raises(NicoError, match=", ".join(built_in_names())):
        load_scenario("nothing")


def test_a_colour_may_say_that_it_is_opaque(scenario_from):
    scenario = scenario_from('objects.red.colour = "#804020ff"\n[objects.blue]')
    assert scenario.objects["red"].colour == "#804020"


def pair(second, more=""):
    return f'{more}\nobjects.moss.colour = "#408040"\nobjects.fern = {{ {second} }}\n[objects.red]'


@pytest.mark.parametrize(
    "second", ['colour = "rgb(64,128,64)"', 'colour = "#428243", size_m = 0.041']
)
def test_objects_that_look_the_same_are_refused(scenario_from, second):
    with pytest.raises(NicoError, match=r"objects.moss .* objects.fern .* tell them apart"):
        scenario_from(pair(second))


def test_one_mesh_in_two_formats_looks_the_same(scenario_from, tmp_path):
    for name in ("m.obj", "m.stl"):
        trimesh.creation.cone(1, 1.5).export(tmp_path / name)
    with pytest.raises(NicoError, match="tell them apart"):
        scenario_from("""
            objects.a = { colour = "tan", mesh = "m.obj" }
            objects.b = { colour = "tan", mesh = "m.stl" }
        """)


@pytest.mark.parametrize(
    "text",
    [
        pair('colour = "#50a050"'),
        pair('colour = "#408040", shape = "prism"'),
        pair('colour = "#408040", size_m = 0.05'),
        pair('colour = "#408040"', 'groups = [["moss", "red"], ["fern", "red"]]'),
    ],
)
def test_any_visible_difference_or_another_table_will_do(scenario_from, text):
    assert len(scenario_from(text).objects) == 3


def test_a_stored_scenario_with_twins_opens_but_is_not_used_again():
    fields = PAPER.model_dump()
    fields["objects"]["green"]["colour"] = fields["objects"]["blue"]["colour"]
    stored = ListedScenario.model_validate(fields)
    with pytest.raises(NicoError, match="tell them apart"):
        load_scenario(stored)


@pytest.mark.parametrize("suffix", ["gltf", "glb"])
@pytest.mark.parametrize(
    ("extension", "name"),
    [("KHR_draco_mesh_compression", "Draco"), ("EXT_meshopt_compression", "meshopt")],
)
def test_a_compressed_gltf_is_named_as_such(
    scenario_from, tmp_path, caplog, suffix, extension, name
):
    primitive = {"attributes": {"POSITION": 0}, "extensions": {extension: {"bufferView": 0}}}
    gltf = {
        "asset": {"version": "2.0"},
        "extensionsRequired": [extension],
        "accessors": [{"componentType": 5126, "count": 12, "type": "VEC3"}],
        "meshes": [{"primitives": [primitive]}],
    }
    data = json.dumps(gltf).encode()
    if suffix == "glb":
        data = struct.pack("<4s3I4s", b"glTF", 2, 20 + len(data), len(data), b"JSON") + data
    (tmp_path / f"m.{suffix}").write_bytes(data)
    with pytest.raises(NicoError, match=f"compressed with {name}; export it without"):
        scenario_from(f'[objects.red]\nmesh = "m.{suffix}"\n[objects.blue]')
    assert not caplog.records
