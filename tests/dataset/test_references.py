"""The open table's sentences, held against scenes whose answers are plain to see."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.plumbing.errors import NicoError
from dataset.tasks.curricula import curriculum_of
from dataset.tasks.curriculum import Plan
from dataset.tasks.layout import Thing, standing_pose
from dataset.tasks.sampled.references import View
from dataset.tasks.scenario_file import load_scenario
from dataset.tasks.task import Step
from simulator.tabletop.filming import Filming

OPEN = curriculum_of(load_scenario("open"))
EYE = Filming(OPEN).calibration("eye").world_from_camera


def view_of(*things, curriculum=OPEN):
    """Objects given as a colour, a shape, the number of its size, x and y."""
    layout = []
    for colour, shape, size, *place_m in things:
        body = curriculum.caster.bodies(colour, shape)[size]
        layout.append(Thing(body, standing_pose(body.solid, np.array(place_m), 0)))
    return View(layout, EYE)


TABLE = view_of(
    ("red", "cube", 0, 0.3, 0.15),
    ("blue", "bowl", 1, 0.32, 0.05),
    ("red", "cube", 2, 0.4, -0.02),
    ("green", "prism", 0, 0.305, -0.08),
    ("cyan", "cylinder", 0, 0.41, 0.14),
)


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("the blue one", 1),
        ("the light blue one", 4),
        ("the triangle", 3),
        ("the green block", 3),
        ("the leftmost cube", 0),
        ("the rightmost thing", 3),
        ("the farthest red one", 2),
        ("the cube that is closest to you", 0),
        ("the biggest object", 1),
        ("the smallest cube", 0),
        ("the cube that is to the left of the bowl", 0),
        ("the block that is behind the red cube", None),  # which red cube?
        ("the red cube", None),
        ("the block", None),
        ("the yellow one", None),
        ("the leftmost one", None),  # by one centimetre
        ("the nearest block", None),  # by half of one
        ("the smallest block", None),
        ("the block that is left of the bowl", None),  # the cylinder is too, more or less
        ("the biggest bowl", None),  # than what?
    ],
)
def test_a_phrase_names_one_object_or_none(phrase, meant):
    assert OPEN.parser.readings(f"touch {phrase}")
    tasks = OPEN.parser.tasks(f"touch {phrase}", [TABLE])
    assert list(tasks) == ([] if meant is None else [(Step("touch", (meant,)),)])


def test_a_sentence_is_true_only_with_the_steps_speed_side_and_order():
    task = Step("put-beside", (3, 1), "fast", "left"), Step("touch", (0,))
    unhurried = replace(task[0], speed=None), task[1]
    for sentence, asked in {
        "Quickly put the wedge left of the dish, then tap the leftmost box!": task,
        "put the wedge left of the dish, then tap the leftmost box": unhurried,
        "slowly put the wedge left of the dish, then tap the leftmost box": None,
        "put the wedge right of the dish, then tap the leftmost box": None,
        "put the dish left of the wedge, then tap the leftmost box": None,
        "tap the leftmost box, then put the wedge left of the dish": None,
        "put the wedge left of the dish": None,
        "put the wedge left of the dish, then do not tap the leftmost box": None,
    }.items():
        assert OPEN.asked(sentence, task, [TABLE, TABLE]) == asked, sentence


def test_blue_is_not_said_where_light_blue_could_be_meant():
    things = ("blue", "cube", 0, 0.3, 0.1), ("red", "prism", 0, 0.3, 0)
    task = (Step("touch", (0,)),)
    for colour, said in (("green", True), ("cyan", False)):
        view = view_of(*things, (colour, "cube", 0, 0.3, -0.08))
        wordings = [OPEN.word(None, task, [view], seed).descriptions for seed in range(9)]
        assert bool(re.search("the blue (one|cube)", str(wordings))) == said


def test_the_biggest_must_look_so_too():
    for x_m, named in (((0.3, 0.3), True), ((0.405, 0.255), False)):
        view = view_of(("red", "cylinder", 1, x_m[0], 0.1), ("blue", "cube", 0, x_m[1], 0))
        assert bool(OPEN.parser.tasks("touch the biggest one", [view])) == named


@given(st.integers(0, 3999), st.integers(0, 99))
def test_each_sentence_that_is_made_names_its_object_and_no_other(number, seed):
    plan, rng = Plan(number % 4, number), np.random.default_rng(seed)
    draft = next(OPEN.drafts(plan, np.zeros(8), rng))
    step, view = draft.task[0], View(draft.start.layout, EYE)
    if wording := OPEN.word(plan, (step,), [view], seed):
        assert len(wording.descriptions) >= 6 and wording.reserved
        others = set(range(len(view.layout))) - {step.objects[0]}
        for sentence in (*wording.descriptions, *wording.reserved):
            assert OPEN.asked(sentence, (step,), [view])
            for other in others:
                wrong = replace(step, objects=(other, *step.objects[1:]))
                assert not OPEN.asked(sentence, (wrong,), [view])
            assert step.speed != "slow" or "slow" in sentence


GERMAN = """
base = "open"
references = ["colour", "shape"]
colours.red.words = { m = "roten", f = "rote" }
colours.blue.words = { m = "blauen", f = "blaue" }
colours.green.words = { m = "grünen", f = "grüne" }
colours.yellow.words = { m = "gelben", f = "gelbe" }
shapes.cube.words = { m = "Würfel" }
shapes.bowl.words = { f = "Schale" }
skills.put-in.phrasings = ["lege {object} in {other}"]
skills.touch.phrasings = ["berühre {object}"]
[grammar]
things = { m = "Gegenstand" }
plain = { m = "den {thing}", f = "die {thing}" }
slow = "{step}, aber langsam"
fast = "{step}, aber schnell"
sentences = "{task}"
"""


def test_words_agree_with_their_nouns_in_another_language(scenario_from):
    german = curriculum_of(scenario_from(GERMAN))
    view = view_of(
        ("red", "cube", 0, 0.3, 0.1),
        ("blue", "bowl", 0, 0.3, 0),
        ("green", "cube", 0, 0.4, 0),
        curriculum=german,
    )
    task = (Step("put-in", (0, 1), "slow"),)
    said = {s for seed in range(9) for s in german.word(None, task, [view], seed).descriptions}
    assert said == {
        f"lege den roten {noun} in {bowl}, aber langsam"
        for noun in ("Würfel", "Gegenstand")
        for bowl in ("die Schale", "die blaue Schale", "den blauen Gegenstand")
    }


def test_a_script_without_spaces(scenario_from):
    chinese = curriculum_of(
        scenario_from("""
            base = "open"
            references = ["colour"]
            colours = {red.words = "红色", blue.words = "蓝色", green.words = "绿色", pink.words = "粉色"}
            skills.touch.phrasings = ["碰一下{object}"]
            grammar = {things = "东西", coloured = "{colour}的{noun}", plain = "{thing}", sentences = "请{task}。"}
        """)  # noqa: E501
    )
    view = view_of(("red", "cube", 0, 0.3, 0.1), ("blue", "bowl", 0, 0.3, 0), curriculum=chinese)
    wording = chinese.word(None, (Step("touch", (1,)),), [view], 0)
    assert wording.descriptions == ["请碰一下蓝色的东西。"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('skills = ["throw"]', "skills.throw: no such skill; choose from push.*--skills"),
        ('skills.lift.phrasings = ["lift it"]', r"skills.lift.*must hold \{object\}"),
        ('skills.lift.code = "x.py"', "skills.lift.code: no such key"),
        ('shapes = ["cube"]', "skills.topple: no object of this scenario suits it"),
        ('shapes = ["ball"]', "shapes.ball.shape.*'bowl'"),
        ('colours = ["red", "reddish"]', "colours.reddish.colour"),
        ('colours = ["aqua", "#00fffe"]', "no eye can tell"),
        ('colours = ["red"]\nshapes = ["cube"]\nskills = ["push"]', "only fold 0.*add colours"),
        ('references = ["weight"]', "references.*'relation'"),
        ("on_table = 9", "on_table.*8"),
        ("on_table = [5, 3]", "least number first"),
        ("region_m.x = [0.1, 0.3]", "region_m.*x must rise"),
        ("variation.placement_m = 0.01", "region_m sets the places"),
        ('grammar.left = "the {thing} to the left"', r"grammar.left.*\{anchor\}"),
        ('grammar.plain = {m = "den {thing}"}', "grammar.plain: nouns have the class any"),
        ('grammar.then = "{rest} after you {first}"', "grammar.then.*begin with"),
        ("groups = []", "groups: no such key; choose from base"),
    ],
)
def test_a_mistake_in_an_open_scenario_names_its_key(scenario_from, text, message):
    with pytest.raises(NicoError, match=message):
        scenario_from(f'base = "open"\n{text}')


@pytest.mark.parametrize("text", ['verbs.lift = "lift"', "on_table = 4", 'skills = ["lift"]'])
def test_asking_more_of_the_papers_table_points_to_the_open_one(scenario_from, text):
    with pytest.raises(NicoError, match='base = "open"'):
        scenario_from(text)


def test_letter_case_does_not_change_what_a_name_stands_for(scenario_from):
    text = 'base = "open"\nshapes = ["Cube", "BOWL"]\ncolours = ["Red", "Green", "Blue", "Pink"]\n'
    text += 'skills = ["Lift", "Touch"]'
    assert scenario_from(text) == scenario_from(text.lower())
