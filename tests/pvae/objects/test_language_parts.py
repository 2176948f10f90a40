import random
import re

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pvae.objects.language.clauses import Splitter, Tag, joined, seams_in
from pvae.objects.language.hearing import Hearing
from pvae.objects.language.reader import Reader
from pvae.objects.language.rewording import Rewording, spelt_out
from pvae.objects.language.sentences import UNKNOWN, Kind
from pvae.objects.language.thesaurus import Encoder, slips_for
from pvae.objects.language.vocabulary import Cutter
from pvae.performing import Refusal
from pvae.record import ObjectFacts
from pvae.training import reserved_phrasings


def words(*texts):
    return [tuple(text.split()) for text in texts]


def test_choices_are_spelt_out():
    assert spelt_out("(pick|take) {a} (|up)") == [
        "pick {a}",
        "pick {a} up",
        "take {a}",
        "take {a} up",
    ]


def test_rewordings_keep_the_skill_and_avoid_reserved_phrasings(open_corpus):
    """The scenario's own parser is the witness, wherever it can read one."""
    cut, parser = Cutter(open_corpus.manifest.vocabulary), open_corpus.curriculum.parser
    steps = [(s.skill, [*map(cut, s.sentences)]) for e in open_corpus for s in e.steps]
    every = [own for _, sentences in steps for own in sentences]
    rewording, read = Rewording(every, reserved_phrasings(open_corpus.scenario), 0), 0
    for skill, sentences in steps * 300:
        for (order,) in parser.readings(" ".join(rewording.reworded(sentences).words)):
            assert order.skill == skill and not order.reserved
            read += 1
    assert read > 300
    for sentence in every * 5:
        example = rewording.not_to_act_on(sentence)
        text = " ".join(example.words).replace(UNKNOWN, "zorp")
        assert example.kind != Kind.COMMAND and not parser.readings(text)


def test_a_corpus_keeps_the_meanings_of_its_own_words():
    sentences = words(
        "lift the blue cube", "lift the navy cube", "shake the blue cube", "grab the navy cube"
    )
    rewording = Rewording(sentences, [], 0)
    made = [" ".join(rewording.reworded(sentences[:1]).words) for _ in range(2000)]
    assert any("cobalt" in text for text in made) and not any("navy" in text for text in made)
    assert not any(re.fullmatch(r"grab the blue cube", text) for text in made)
    refused = [rewording.not_to_act_on(sentences[0]) for _ in range(3000)]
    verbs = {word for own in refused if own.kind == Kind.NO_SKILL for word in own.words}
    assert {"juggle", "pull"} <= verbs and "shake" not in verbs


def test_another_language_is_left_alone():
    assert not Rewording(words("hebe den roten würfel hoch"), [], 0).applies


def test_joins_are_found_without_knowing_the_language():
    clauses = words("hebe rot hoch", "hebe blau hoch", "schiebe rot weg")
    pairs = [
        (*a, *join, *b)
        for a in clauses
        for b in clauses
        for join in words("dann", "dann", "und danach")
    ]
    assert seams_in(pairs, clauses) == (
        words("dann", "und danach"),
        ["hoch", "weg"],
        ["hebe", "schiebe"],
    )


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1).map(tuple), min_size=1), st.integers())
def test_tags_give_the_clauses_back(clauses, seed):
    found = []
    for word, tag in zip(
        *joined(clauses, words("then", "and then", ""), random.Random(seed)), strict=True
    ):
        found += [()] * (tag == Tag.FIRST)
        found[-1] += (word,) * (tag != Tag.JOIN)
    assert found == clauses


@given(st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=8), min_size=1, max_size=50))
def test_reading_depends_on_neither_padding_nor_the_batch(sentences):
    torch.manual_seed(0)
    reader, rows = Reader(10, 4), [torch.tensor(own) for own in sentences]
    together = reader(torch.nn.utils.rnn.pad_sequence(rows, batch_first=True))
    for row, read in zip(rows, together, strict=True):
        assert torch.allclose(reader(row[None])[0], read[: len(row)], atol=1e-5) and read.any()


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("Don't STOP!", ("don", "t", "stop")),
        ("推红色方块", ("推", "红色", "方块")),
        ("atop", ("atop",)),
    ],
)
def test_only_a_script_without_spaces_is_cut_within_words(text, cut):
    assert Cutter(["a", "s", "top", "推", "红色", "方块"])(text) == cut


def test_slips():
    known = ["blue", "green", "the", "pyramid"]
    assert [next(iter(slips_for(w, known)), None) for w in ("teh", "piramid", "zorp")] == [
        "the",
        "pyramid",
        None,
    ]


def test_without_examples_to_refuse_no_new_word_is_passed_over():
    known = ["hebe", "schiebe", "rot", "rote", "roten", "hoch", "würfel", "würfeln"]
    lists = {"foreign_words": [], "join": [], "closers": [], "openers": []}
    facts = ObjectFacts(joint_names=[], width=160, height=120, words=known, **lists)
    hearing = Hearing(
        facts, known, Splitter(10), lambda: Encoder("sentence-transformers/all-MiniLM-L6-v2")
    )
    assert hearing.clauses("hebbe rot hoch")
    with pytest.raises(Refusal, match="niemals"):
        hearing.clauses("hebe rot niemals hoch")
