import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.naive_bayes import GaussianNB

from grounding.methods.lessons import Lesson
from grounding.model import Model
from grounding.reasons import questions, why
from grounding.talk.phrases import PAPER_TEMPLATES, phrases

NAMES = ["p", "q", "r"]
seeds = st.integers(0, 10**6)


def taught(shown, method="robust", others=()):
    model = Model(["/".join(shown)], method)
    for word, rows in shown.items():
        for row in rows:
            model.teach(word, dict(zip(NAMES, row, strict=False)))
    for row in others:
        model.observe(dict(zip(NAMES, row, strict=False)))
    return model


def beliefs(model, values):
    (only,) = model.beliefs(NAMES, np.array(values, float)).values()
    return only


def phrase(model, **reading):
    (answer,) = model.describe(reading).values()
    return answer.phrase


@given(seeds, st.integers(2, 4), st.sampled_from([1, 3, 500]))
def test_paper_method_is_scikit_learns(seed, size, rows):
    rng = np.random.default_rng(seed)
    words = list("abcd"[:size])
    data = [rng.normal(rng.normal(size=3), [1, 0.01, 30], (rows + k, 3)) for k in range(size)]
    model = Model(["/".join(words)], "paper")
    model.lessons = tuple(
        Lesson.of(model.groups[0], word, NAMES, part)
        for word, values in zip(words, data, strict=True)
        for part in (values[:2], values[2:])
        if len(part)
    )
    reference = GaussianNB(priors=np.full(size, 1 / size))
    reference.fit(np.concatenate(data), np.repeat(words, [len(d) for d in data]))
    unseen = rng.normal(size=(20, 3))
    np.testing.assert_allclose(beliefs(model, unseen), reference.predict_proba(unseen), atol=1e-6)


@given(seeds)
def test_paper_method_leaves_a_missing_reading_out(seed):
    rng = np.random.default_rng(seed)
    a, b, unseen = rng.normal(size=(3, 5, 3))
    unseen[:, 2] = np.nan
    whole, without = ({"a": a[:, :n], "b": b[:, :n]} for n in (3, 2))
    np.testing.assert_allclose(
        beliefs(taught(whole, "paper"), unseen),
        beliefs(taught(without, "paper"), unseen),
        atol=1e-5,
    )


extreme = st.floats(-1e100, 1e100) | st.sampled_from([0.0, 1.0, np.nan, 5e-324])


@pytest.mark.filterwarnings("error")
@given(arrays(float, (4, 3, 3), elements=extreme), st.integers(1, 3))
def test_beliefs_are_always_probabilities(values, shown):
    values[:3, :, 0] = np.nan_to_num(values[:3, :, 0])
    model = taught({"a": values[0, :shown], "b": values[1, :shown]}, others=values[2])
    result = beliefs(model, values[3])
    assert (result >= 0).all()
    np.testing.assert_allclose(result.sum(axis=1), 1)


@given(seeds, st.integers(1, 4), st.sampled_from([1e-9, 1.8, -3, 1e9]), st.floats(-300, 300))
def test_a_change_of_unit_changes_no_answer(seed, shown, scale, zero):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(5, 8, 3)) + rng.normal(size=(5, 1, 3))
    values[..., 1] = values[..., 1].round()  # counts, which tie

    def answers(v):
        shows = {"a": v[0, :shown], "b": v[1, :shown], "c": v[2, :shown]}
        return beliefs(taught(shows, others=v[3]), v[4])

    for sensor in (0, 1):
        changed = values.copy()
        changed[..., sensor] = (changed[..., sensor] + zero) * scale
        np.testing.assert_allclose(answers(changed), answers(values), atol=1e-6)


@given(seeds)
def test_the_order_of_a_pair_changes_no_answer(seed):
    a, b, others, unseen = np.random.default_rng(seed).normal(size=(4, 3, 3))
    forward, backward = (taught(s, others=others) for s in ({"a": a, "b": b}, {"b": b, "a": a}))
    np.testing.assert_allclose(beliefs(forward, unseen), beliefs(backward, unseen)[:, ::-1], 1e-6)


@pytest.mark.parametrize("method", ["robust", "paper"])
def test_identical_demonstrations_give_even_beliefs(method):
    model = taught({"a": [[1, 2, 3]] * 2, "b": [[1, 2, 3]] * 2}, method)
    assert beliefs(model, [[1, 2, 3], [9, 9, 9]]).tolist() == [[0.5, 0.5]] * 2


def test_one_demonstration_grades_the_line_between_and_beyond():
    model = taught({"heavy": [[10]], "light": [[0]]})
    assert [phrase(model, p=load) for load in (-50, 0, 3.3, 5.2, 6.7, 10, 1e6)] == [
        "light",
        "light",
        "More light than heavy",
        "Neither heavy nor light",
        "More heavy than light",
        "heavy",
        "heavy",
    ]


def test_a_stray_touch_does_not_make_a_light_robot_heavy():
    shown = {"heavy": [[20, 0], [22, 1], [19, 0]], "light": [[1, 0], [0, 0], [2, 0]]}
    assert phrase(taught(shown), p=1, q=1) == "light"
    assert phrase(taught(shown, "paper"), p=1, q=1) == "heavy"


def test_missing_readings_count_for_nothing():
    model = taught({"a": [[10, 5, 1], [11, 5.2, 3]], "b": [[0, 0, 2.5], [1, 0.2, 0]]})
    assert phrase(model, p=None, q=5) == phrase(model, p=10, q=np.inf) == "a"
    assert phrase(model, r=3).startswith("Neither")
    assert beliefs(model, [[np.nan] * 3]).tolist() == [[0.5, 0.5]]


def test_a_group_of_three_has_a_middle():
    model = taught({"cold": [[4], [6]], "warm": [[19], [21]], "hot": [[34], [36]]})
    assert [phrase(model, p=t) for t in (-9, 20, 60)] == ["cold", "warm", "hot"]
    assert phrase(model, p=28) == "Neither hot nor warm"


def test_adjectives_that_differ_only_in_spread():
    rows = np.array([[-1], [1], [-0.5], [0.5]] * 5)
    assert beliefs(taught({"a": 10 * rows, "b": rows}), [[12, 0, 0], [0, 0, 0]]).argmax(
        1
    ).tolist() == [0, 1]


def test_a_counterexample_separates_two_senses():
    model = Model(["touching/uncovered"])
    for step in (0, 0.1):
        assert not list(questions(model))
        model.teach("touching", {"sonar.l": 0.3 + step, "sonar.r": 0.3 + step, "head": 1})
        model.teach("uncovered", {"sonar.l": 2.5 + step, "sonar.r": 2.4 + step, "head": 0})
    (question,) = questions(model)
    assert question.senses == ("head", "sonar")
    near = {"sonar.l": 0.4, "sonar.r": 0.4, "head": 0}
    assert phrase(model, **near) != "uncovered"
    model.teach("uncovered", near)
    assert phrase(model, **near) == "uncovered"
    assert not list(questions(model))
    assert why(model, near)["touching/uncovered"][0].sensor == "head"


@pytest.mark.parametrize("method", ["robust", "paper"])
@given(seed=seeds)
def test_evidence_adds_up_to_the_log_odds(method, seed):
    a, b, unseen = np.random.default_rng(seed).normal(size=(3, 6, 3))
    model = taught({"a": a, "b": b}, method)
    log_odds = model.fit().classifiers["a/b"].evidence(unseen, 1, 0).sum(axis=1)
    np.testing.assert_allclose(beliefs(model, unseen)[:, 0], 1 / (1 + np.exp(log_odds)), atol=1e-9)


def test_the_smallest_threshold_that_holds_picks_the_phrase():
    rows = np.array([[0.5, 0.5], [0.46, 0.54], [0.625, 0.375], [0.3, 0.7], [1, 0]])
    assert phrases(rows, "ab", PAPER_TEMPLATES) == [
        "Neither a nor b",
        "Neither b nor a",
        "More a than b",
        "b",
        "a",
    ]
    assert phrases(rows[2:3], "ab", {0.25: "at most", 1: "over"}) == ["at most"]
