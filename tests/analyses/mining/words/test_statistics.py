from itertools import combinations

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from annualbert.analyses.mining.dating.fitting import cross_validated, errors, fit, year_classes
from annualbert.analyses.mining.fields import differ
from annualbert.analyses.mining.words.distances import GROUPS, Uses, shifts_and_floors


def drawn(random, counts, moved=()):
    """For each word, its unit vectors in the two periods."""
    words = []
    for word, count in enumerate(counts):
        vectors = random.normal(size=8) + random.normal(size=(2, count, 8))
        vectors[1] += 1.0 * (word in moved)
        words.append(vectors / np.linalg.norm(vectors, axis=2, keepdims=True))
    return words


def summed(words):
    parts = [[[w[p, g::GROUPS] for w in words] for g in range(GROUPS)] for p in range(2)]
    sums = [[[each.sum(0) for each in group] for group in period] for period in parts]
    return Uses(np.array(sums), np.array([[[*map(len, g)] for g in period] for period in parts]))


def test_a_shift_is_the_mean_cosine_within_periods_less_that_across():
    [word] = words = drawn(np.random.default_rng(0), [21], moved=[0])
    within = [a @ b for period in word for a, b in combinations(period, 2)]
    expected = np.mean(within) - (word[0] @ word[1].T).mean()
    assert shifts_and_floors(summed(words), 0)[0][0] == pytest.approx(expected)


def test_rare_words_do_not_shift_by_being_rare_and_chance_seldom_passes_the_floor():
    random, counts, alarms, rare = np.random.default_rng(0), [16] * 30 + [160] * 10, 0, []
    for seed in range(60):
        shifts, floors = shifts_and_floors(summed(drawn(random, counts, moved=[39])), seed)
        assert shifts[39] > floors[39]
        alarms += (shifts > floors)[:39].any()
        rare += shifts[:30].tolist()
    assert alarms <= 8
    assert abs(np.mean(rare)) < 3 * np.std(rare) / len(rare) ** 0.5


@pytest.mark.parametrize("years", [[2008, 2010], [2008, 2009, 2010]])
def test_the_stored_calibration_answers_as_scikit_learn_does(years):
    truth = np.repeat(years, 30)
    rows = np.random.default_rng(0).normal(size=(len(truth), 4)) + (truth[:, None] - 2008) / 2
    scaled, shrinkage = rows / rows.std(0), 4 / (4 + len(rows))
    expected = LinearDiscriminantAnalysis("lsqr", shrinkage).fit(scaled, truth)
    assert np.allclose(fit(rows, truth).chances(rows), expected.predict_proba(scaled))


def test_the_error_is_never_measured_on_the_papers_that_were_fitted():
    truth = np.repeat([2008, 2009], 40)
    noise = np.random.default_rng(0).normal(size=(80, 60))
    assert (fit(noise, truth).chances(noise).argmax(1) == truth - 2008).mean() > 0.85
    assert (cross_validated(noise, truth, np.arange(80)) == truth).mean() < 0.65


def test_each_year_weighs_the_same_in_the_error():
    truth, guess = np.array([(2008, 2008), (2008, 2010), *[(2010, 2010)] * 98]).T
    assert errors(guess, truth, np.arange(100)) == [100, 0.5, 0.5, 0.75]


def test_years_with_few_documents_are_joined():
    truth = np.array([2000, 2001, 2002, 2003, 2003, 2003, 2003, 2004, 2004, 2004, 2005])
    assert year_classes(truth, np.arange(11)).tolist() == [2001] * 3 + [2003] * 4 + [2004] * 4


def test_a_change_of_fields_is_told_from_the_noise_of_a_small_year():
    assert differ({"cs": 1000, "physics": 7000}, {"cs": 3200, "physics": 4000})
    assert not differ({"cs": 3, "physics": 21}, {"cs": 8, "physics": 16})
    assert not differ({}, {"cs": 8})
