"""The statistics behind the intervals, on data whose truth is known."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from annualbert.analyses.mining.alignment import RIDGE, fit_map, mapped
from annualbert.analyses.mining.intervals import over_replicates
from annualbert.analyses.mining.words import trends
from annualbert.analyses.mining.words.change import changes


def test_without_sampling_noise_an_interval_is_students():
    values = [1.0, 1.4, 2.3]
    expected = stats.t.interval(0.95, 2, np.mean(values), stats.sem(values))
    assert over_replicates(values)[1:] == pytest.approx(expected)
    assert np.isnan(over_replicates([1.0], 0.5)[1:]).all()


def test_a_pooled_interval_covers_the_truth_95_times_in_100():
    draws = np.random.default_rng(0).normal(size=(400, 3, 8))
    _, low, high = np.transpose([over_replicates(each, pooled=True) for each in draws], (1, 0, 2))
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.02)


def measured(random, moved, replicates=3):
    periods = np.repeat([2008, 2009], [15, 60])
    uses = 1 + random.normal(size=(75, 8)) + moved * np.outer(periods == 2009, np.eye(8)[0])
    read = [normalize(uses + 0.1 * random.normal(size=uses.shape)) for _ in range(replicates)]
    return changes(np.array([each @ each.T for each in read]), periods, [2008, 2009, 2010])


def test_no_change_is_seldom_called_real_and_a_true_one_is_inside_its_interval():
    random = np.random.default_rng(0)
    steady, moved = ([measured(random, by)[1] for _ in range(150)] for by in (0, 2))
    assert np.mean([each.real for each in steady]) <= 0.05
    assert np.mean([each.change > each.floor for each in steady]) == pytest.approx(0.05, abs=0.04)
    truth = np.mean([each.change for each in moved])
    assert np.mean([each.low < truth < each.high for each in moved]) > 0.88
    assert np.mean([each.real for each in moved]) > 0.6


def test_one_chain_calls_nothing_real_and_a_year_without_uses_has_no_change():
    _, moved, unused = measured(np.random.default_rng(0), 5, replicates=1)
    assert moved.change > moved.floor and moved.real is None and unused.change is None


def test_the_alignment_is_a_ridge_on_what_differs_from_the_first_model():
    own, first, new = np.random.default_rng(0).normal(1, 1, size=(3, 40, 6))
    ridge = Ridge(RIDGE * len(own) * own.var(axis=0).mean()).fit(own, first - own)
    assert np.allclose(mapped(new, fit_map(own, first)), new + ridge.predict(new), atol=1e-5)


def test_of_words_that_stay_as_they_are_at_most_one_in_twenty_is_said_to_move():
    random = np.random.default_rng(0)

    def calls(rise):
        drawn = random.normal([[-9], [-9 + rise]], 0.5, (400, 2, 3))
        return np.array(
            [trends.direction(*trends.line(each.tolist(), [10**6] * 2), 1) for each in drawn]
        )

    assert np.mean(calls(0) != 0) < 0.05
    assert np.mean(calls(2.5) == 1) > 0.9 and np.mean(calls(-2.5) == -1) > 0.9
