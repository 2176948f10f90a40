"""Laying an open table for a sentence that someone has typed."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from dataset.plumbing.errors import NicoError
from dataset.tasks.curriculum import Setting
from dataset.tasks.layout import Body, Thing
from dataset.tasks.sampled.arranging import Arranger
from dataset.tasks.sampled.parsing import Reading
from dataset.tasks.sampled.references import Reference, View
from dataset.tasks.sections import choices
from dataset.tasks.task import Task

if TYPE_CHECKING:
    from dataset.tasks.sampled.curriculum import OpenCurriculum

MAX_TABLES = 3000
UNNAMED_TABLES = 300  # if the sentence names its objects on none of so many, it never will
ROOMIEST_OF = 6
TALL_WEIGHT = 0.35  # beside other sizes, since tall objects are in the way of most skills
LONGEST_NAME, MAX_SCANNED = 4, 1000  # words, and characters


def tables_for(
    curriculum: "OpenCurriculum",
    arranger: Arranger,
    sentence: str,
    objects: Sequence[str] | None,
    setting: Setting,
) -> Iterator[tuple[list[Thing], Task]]:
    """Layouts on which the sentence names its objects and there is room to do it, with the task."""
    reading, rng = read(curriculum, sentence), setting.rng
    fault, named = "the objects don't fit on the table", False
    for number in range(MAX_TABLES):
        if objects is not None and number == UNNAMED_TABLES and not named:
            break
        references = [reference for order in reading for reference in order.references]
        bodies = _bodies(curriculum, references, objects, rng)
        if not (layout := _laid(arranger, bodies, objects is not None, rng)):
            continue
        view = View(layout, setting.eye)
        task = resolve(curriculum, arranger, reading, view)
        named = named or reading[0].resolve(view) is not None
        if isinstance(task, str):
            fault = task
        else:
            yield layout, task
    raise NicoError(f"can't lay a table for this sentence: {fault}.")


def free_layouts(
    curriculum: "OpenCurriculum",
    arranger: Arranger,
    sentence: str,
    objects: Sequence[str] | None,
    rng: np.random.Generator,
) -> Iterator[list[Thing]]:
    """Layouts for no task, each the roomiest of several."""
    references = _mentioned(curriculum, sentence)
    for _ in range(MAX_TABLES // ROOMIEST_OF):
        bodies = _bodies(curriculum, references, objects, rng)
        drawn = (_laid(arranger, bodies, objects is not None, rng) for _ in range(ROOMIEST_OF))
        if layouts := list(filter(None, drawn)):
            yield max(layouts, key=_least_gap_m)
    raise NicoError("the objects don't fit on the table.")


def read(curriculum: "OpenCurriculum", sentence: str) -> Reading:
    lexicon = curriculum.lexicon
    for word in lexicon.cut(sentence):
        if word not in lexicon.phrases:
            raise NicoError(f"unknown word {word!r}. The words are: {choices(lexicon.phrases)}.")
    readings = curriculum.parser.readings(sentence)
    if len(readings) != 1:
        examples = (skill.phrasings[0] for skill in curriculum.scenario.skills.values())
        raise NicoError(
            f"the sentence has {len(readings) or 'no'} readings in this scenario's grammar. "
            f"Word it like one of these: {'; '.join(examples)}."
        )
    (reading,) = readings
    for name in {order.skill for order in reading} - curriculum.skills.keys():
        raise NicoError(f"the skill {name} is not built in; name its file with --skills.")
    return reading


def _mentioned(curriculum: "OpenCurriculum", sentence: str) -> list[Reference]:
    """The objects that any of a sentence's words name: a colour, a noun, or both."""
    words, found = curriculum.lexicon.cut(sentence[:MAX_SCANNED]), []
    noun = next(iter(curriculum.scenario.grammar.things.values()))[0]
    while words:
        for count in range(min(LONGEST_NAME, len(words)), 0, -1):
            name = " ".join(words[:count])
            reference = curriculum.parser.thing(name) or curriculum.parser.thing(f"{name} {noun}")
            if reference and (reference.colours or reference.shapes):
                found.append(reference)
                break
        words = words[count:]
    return found


def _bodies(
    curriculum: "OpenCurriculum",
    references: Sequence[Reference],
    objects: Sequence[str] | None,
    rng: np.random.Generator,
) -> list[Body]:
    """The typed objects, or else some that include those referred to."""
    wanted = _drawn(curriculum, references, rng) if objects is None else _typed(curriculum, objects)
    return [_body(curriculum, own, rng) for own in wanted]


def _laid(
    arranger: Arranger, bodies: Sequence[Body], in_order: bool, rng: np.random.Generator
) -> list[Thing] | None:
    layout = arranger.scatter(bodies, rng)
    return _in_order(layout) if layout and in_order else layout


def _least_gap_m(layout: Sequence[Thing]) -> float:
    return min(a.gap_m(b) for number, a in enumerate(layout) for b in layout[:number])


def _typed(curriculum: "OpenCurriculum", objects: Sequence[str]) -> list[Reference]:
    scenario = curriculum.scenario
    if not 2 <= len(objects) <= scenario.most_objects:
        raise NicoError(f"--objects needs 2 to {scenario.most_objects} objects, left to right.")
    found = [curriculum.parser.thing(typed) for typed in objects]
    for typed, reference in zip(objects, found, strict=True):
        if not reference or not reference.colours or not reference.shapes:
            raise NicoError(
                f"there is no object {typed.strip()!r}; give a colour "
                f"({choices(scenario.colours)}) and a shape ({choices(scenario.shapes)})."
            )
    return list(filter(None, found))


def _drawn(
    curriculum: "OpenCurriculum", references: Sequence[Reference], rng: np.random.Generator
) -> list[Reference]:
    """An object for each reference, a rival for each that compares, and some others."""
    named = list(dict.fromkeys(references))
    wanted = [*named, *dict.fromkeys(r.anchor for r in named if r.anchor and r.anchor not in named)]
    wanted += [reference for reference in named if reference.qualifier and not reference.anchor]
    least, most = curriculum.scenario.on_table
    count = max(len(wanted), rng.integers(least, most + 1))
    return [*wanted, *[Reference()] * (count - len(wanted))][:most]


def _body(curriculum: "OpenCurriculum", wanted: Reference, rng: np.random.Generator) -> Body:
    colours = sorted(wanted.colours or curriculum.scenario.colours)
    shapes = sorted(wanted.shapes or curriculum.scenario.shapes)
    sizes = curriculum.caster.bodies(str(rng.choice(colours)), str(rng.choice(shapes)))
    weights = np.array([TALL_WEIGHT if body.solid.tall else 1 for body in sizes])
    return sizes[rng.choice(len(sizes), p=weights / weights.sum())]


def _in_order(layout: list[Thing]) -> list[Thing]:
    """The same places, dealt to the objects from left to right. Empty if two then overlap."""
    places_m = sorted((thing.pose[:2] for thing in layout), key=lambda place_m: -place_m[1])
    dealt = [
        Thing(thing.body, np.append(place_m, thing.pose[2:]))
        for thing, place_m in zip(layout, places_m, strict=True)
    ]
    return dealt if _least_gap_m(dealt) > 0.01 else []


def resolve(
    curriculum: "OpenCurriculum", arranger: Arranger, reading: Reading, view: View
) -> Task | str:
    """The task, or why there is none on this table."""
    steps = []
    for order in reading:
        if not (step := order.resolve(view)):
            return f"what it asks to {order.skill} is not one object of these"
        skill, (solid, *others) = (
            curriculum.skills[step.skill],
            (view.layout[number].solid for number in step.objects),
        )
        if not skill.suits(solid) or not all(skill.suits_other(solid, other) for other in others):
            return f"{step.skill} can't be done with such objects"
        if not (after := arranger.after(step, view.layout)):
            return f"there is no room to {step.skill}"
        steps.append(step)
        view = View(after, view.eye)
    return tuple(steps)
