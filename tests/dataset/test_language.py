import pytest
from hypothesis import given
from hypothesis import strategies as st

from dataset.plumbing.errors import NicoError
from dataset.tasks.lexicon import Lexicon, normalise
from dataset.tasks.listed.language import Language, Meaning
from dataset.tasks.scenario_file import load_scenario

PAPER = Language(load_scenario("colours-6"))


def test_vocabulary_is_that_of_table_one():
    assert len(PAPER.lexicon.phrases) == 22
    assert len(Language(load_scenario("colours-3")).lexicon.phrases) == 16
    assert {len(PAPER.wordings(meaning)) for meaning in PAPER.meanings()} == {8}
    assert "move down greenish blue quickly" in PAPER.wordings(Meaning("pull", "cyan", "fast"))


@pytest.mark.parametrize(
    ("typed", "wording"),
    [
        ("Pull the SCARLET cube, quickly!", "pull scarlet quickly"),
        ("move-up  greenish_blue slowly.", "move up greenish blue slowly"),
        ("please slowly slide the blue block", "slide blue slowly"),
    ],
)
def test_sentences_are_taken_as_people_type_them(typed, wording):
    assert PAPER.understand(typed)[1] == wording


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("push magenta fast", r"(?s)unknown word 'magenta'.*scarlet"),
        ("don't push red fast", "unknown word"),
        ("push red", "one speed.*unhurriedly"),
        ("push red blue fast", "one object, and has red, blue"),
        ("", "one verb"),
    ],
)
def test_bad_sentences_list_the_choices(typed, message):
    with pytest.raises(NicoError, match=message):
        PAPER.understand(typed)


@given(st.sampled_from(PAPER.meanings()), st.integers(0, 7), st.sampled_from([" ", "-", ", "]))
def test_every_wording_means_what_it_was_made_from(meaning, number, separator):
    wording = PAPER.wordings(meaning)[number]
    assert PAPER.understand(wording.upper().replace(" ", separator)) == (meaning, wording)


@given(st.text(max_size=40))
def test_cutting_loses_no_letter(text):
    phrases = Lexicon(["hot pink", "pink", "a", "红"]).cut(text)
    assert "".join(phrases).replace(" ", "") == normalise(text).replace(" ", "")


def test_the_longest_phrase_wins_but_splits_no_word():
    lexicon = Lexicon(["pink", "hot pink", "hot", "rosé"])
    assert lexicon.cut("Hot pink pinkish ROSE\u0301") == ("hot pink", "pinkish", "rosé")


def test_scripts_without_spaces(scenario_from):
    language = Language(
        scenario_from("""
            templates = ["请{speed}把{object}方块{verb}。"]
            objects.red.words = ["红", "深红"]
            objects.blue.words = ["蓝"]
            verbs = {push = ["推开"], pull = ["拉近"]}
            speeds = {slow = ["慢慢地"], fast = ["快速"]}
        """)
    )
    assert language.understand("请快速把深红方块拉近") == (
        Meaning("pull", "red", "fast"),
        "请快速把深红方块拉近。",
    )


@pytest.mark.parametrize("typed", ["push the red cylinder slowly", "push red cube prism fast"])
def test_a_shape_that_the_object_lacks_is_not_dropped(typed):
    with pytest.raises(NicoError, match="red is a cube, and the sentence says"):
        PAPER.understand(typed)


@pytest.fixture
def wordy(scenario_from):
    return Language(
        scenario_from("""
            templates = [
                "could you {verb} the {object} {speed}, but not too far",
                "do not hesitate to {verb} the {object} {speed}",
            ]
            objects.mug = {colour = "white", shape = "cylinder"}
            objects.red = {}
        """)
    )


@pytest.mark.parametrize(
    "typed",
    [
        "could you not slide the mug slowly",
        "do not slide the mug slowly",
        "slide the mug, but not slowly",
        "but not too far slide the mug slowly",
    ],
)
def test_a_templates_words_count_only_as_the_template_has_them(wordy, typed):
    with pytest.raises(NicoError, match=r"not.*may change the meaning"):
        wordy.understand(typed)


@pytest.mark.parametrize(
    ("typed", "wording"),
    [
        (
            "Could you please slide the mug slowly?",
            "could you slide the mug slowly, but not too far",
        ),
        ("do not hesitate to pull a red cube fast", "do not hesitate to pull the red fast"),
        ("fast push mug cylinder", "could you push the mug fast, but not too far"),
    ],
)
def test_parts_of_a_template_may_be_left_out(wordy, typed, wording):
    assert wordy.understand(typed)[1] == wording
