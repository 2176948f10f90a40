import numpy as np
import pytest
import trimesh

from dataset.errors import NicoError
from dataset.scenario_file import built_in_names, load_scenario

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
