import json
import os
import subprocess
import sys

import pytest

import cli
from grounding.dialogue import GREETING, Dialogue
from grounding.model import Model
from grounding.talk.vocabulary import PAPER_PAIRS
from simulator.rendering.studio import blender_installed

needs_blender = pytest.mark.skipif(not blender_installed(), reason="bpy is not installed")

# Section 5.1: what the user does or says, and what the robot replies.
TRANSCRIPT = [
    ("load paper", None),
    ("Light.", "Light."),
    ("load box", None),
    ("Hev'y", "(Beep.) I don't know that word. Please say it again, or say 'help'."),
    ("Heavy.", "Heavy."),
    ("load none", None),
    ("Light.", "Light."),
    ("Bright.", "Bright."),
    ("lights off", None),
    ("Dark.", "Dark."),
    ("lights on", None),
    ("Predict.", "OK. Please configure me as desired and say 'predict' again."),
    ("Predict.", "Light. Bright."),
    ("lights off", None),
    ("load paper", None),
    ("Predict.", "Light. Dark."),
    ("load box", None),
    ("Predict.", "Heavy. Dark."),
    ("Done.", "Goodbye."),
]
REPLIES = [reply for _, reply in TRANSCRIPT if reply]


def said(dialogue, *lines):
    return [reply.text for line in lines for reply in dialogue.respond(line) if reply.spoken]


@pytest.fixture
def dialogue(dials, tmp_path):
    return Dialogue(Model(PAPER_PAIRS), dials, tmp_path / "m.json")


@needs_blender
def test_the_papers_transcript_through_a_pipe(nico):
    script = "\r\n".join(line for line, _ in TRANSCRIPT)
    result = subprocess.run(
        [sys.executable, cli.__file__, "teach"], input=script, text=True, capture_output=True
    )
    spoken = [line[6:] for line in result.stdout.splitlines() if line.startswith("NICO: ")]
    assert spoken == [GREETING, *REPLIES], result.stderr
    assert len(Model.load("adjectives.json").lessons) == 5
    answers = json.loads(nico("sense", "adjectives.json", "--world", "load 3 kg", "--json"))
    assert [answer["phrase"] for answer in answers.values()] == ["heavy", "bright"]


@needs_blender
def test_the_papers_transcript_with_other_noise():
    from grounding.simulated import simulated_world

    with simulated_world(seed=1) as world:
        for _ in range(10):
            world.obey("lights on")
            dialogue = Dialogue(Model(PAPER_PAIRS), world)
            assert said(dialogue, *(line for line, _ in TRANSCRIPT)) == REPLIES


@needs_blender
@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_has_line_editing(tmp_path):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    command = [sys.executable, cli.__file__, "teach"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, cwd=tmp_path, env=environment):
        os.close(theirs)
        for keys in (b"eavy\x01h\r", b"\x04"):  # Ctrl-A goes to the start; Ctrl-D ends
            screen = b""
            while b"\x1b[?2004h" not in screen:  # the prompt is listening
                screen += os.read(ours, 4096)
            os.write(ours, keys)
    os.close(ours)
    assert [x.adjective for x in Model.load(tmp_path / "adjectives.json").lessons] == ["heavy"]


def test_each_demonstration_is_saved_and_can_be_undone_later(dialogue, dials):
    said(dialogue, "light", "set load 5", "heavy", "light")
    assert len(Model.load(dialogue.path).lessons) == 3
    later = Dialogue(Model.load(dialogue.path), dials, dialogue.path)
    assert said(later, "undo", "predict", "predict")[::2] == [
        "I have forgotten the last 'light'.",
        "Heavy.",
    ]
    assert len(Model.load(dialogue.path).lessons) == 2
    said(later, "undo", "undo")
    assert "no demonstration to undo" in later.respond("undo")[0].text


def test_it_says_nothing_of_a_half_taught_pair(dialogue):
    assert said(dialogue, "heavy", "predict", "predict")[-1].startswith("I can't say yet")


def test_why_explains_the_last_answer_although_the_world_has_changed(dialogue):
    said(dialogue, "light", "set load 5", "heavy", "predict", "predict", "set load 0")
    assert said(dialogue, "why") == ["Heavy, because load is 5 (heavy 5, light 0): 100% for heavy."]


@pytest.mark.parametrize("answer", ["dark", "2", "light/dark", "not dark", "light, not dark"])
def test_an_ambiguous_word_is_asked_about(dialogue, answer):
    replies = said(dialogue, "pair light/dark", "light")
    assert "(1) heavy/light or (2) light/dark?" in replies[-1]
    assert not dialogue.model.lessons
    assert said(dialogue, answer) == ["Light (not dark)."]
    assert [(x.group, x.adjective) for x in dialogue.model.lessons] == [("light/dark", "light")]


def test_an_unanswered_question_teaches_nothing(dialogue):
    assert said(dialogue, "pair light/dark", "light", "near")[-1] == "Near."
    said(dialogue, "light", "undo")
    assert [lesson.adjective for lesson in dialogue.model.lessons] == ["near"]


def test_a_new_group_can_be_undone(dialogue):
    said(dialogue, "heavy", "pair heavy/middling/light", "middling", "undo", "undo")
    assert dialogue.model.groups == PAPER_PAIRS
    assert [lesson.group for lesson in Model.load(dialogue.path).lessons] == ["heavy/light"]


def test_it_asks_for_a_counterexample_once(dialogue):
    replies = said(dialogue, "light", "light", "set load 5", "set lux 9", *["heavy"] * 3)
    assert ["load and lux have always changed together" in reply for reply in replies] == [
        *[False] * 4,
        True,
        False,
    ]
    assert said(dialogue, "set load 0", "light", "ask")[-1] == "I have no questions."


def test_a_demonstration_that_cannot_be_saved_is_not_confirmed(dialogue):
    dialogue.path.write_text("someone else's")
    assert said(dialogue, "heavy") == []
    assert not dialogue.model.lessons
    assert dialogue.path.read_text() == "someone else's"
