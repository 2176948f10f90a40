import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from simulator.benchmark.intervals import difference_interval, share_interval

OUTCOMES = st.lists(st.booleans(), min_size=1, max_size=60).map(lambda own: np.array(own, float))


@given(OUTCOMES)
def test_independent_trials_get_wilsons_interval(outcomes):
    expected = binomtest(int(outcomes.sum()), len(outcomes)).proportion_ci(method="wilson")
    assert share_interval(outcomes, np.arange(len(outcomes))) == pytest.approx(expected, abs=1e-6)


@given(OUTCOMES, st.integers(2, 9))
def test_copies_of_a_trial_narrow_nothing(outcomes, copies):
    clusters = np.arange(len(outcomes))
    for interval in (share_interval, difference_interval):
        copied = interval(outcomes.repeat(copies), clusters.repeat(copies))
        assert copied == pytest.approx(interval(outcomes, clusters))


@pytest.mark.parametrize("chances", [(0.02, 0.96, 0.02), (0.1, 0.5, 0.4), (0, 0.1, 0.9)])
def test_a_paired_interval_holds_the_true_lead_19_times_in_20(chances):
    draws = np.random.default_rng(0).choice([-1.0, 0, 1], (1000, 40), p=chances)
    low, high = np.array([difference_interval(own, np.arange(40)) for own in draws]).T
    lead = chances[2] - chances[0]
    assert ((low <= lead) & (lead <= high)).mean() > 0.93 and (high - low).mean() < 0.45
