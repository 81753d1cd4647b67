"""From the models' evidence to a year. Later models win every raw comparison, so it is learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

RIDGE = "TF-IDF ridge"  # the baseline's name in the tables


class Calibration(NamedTuple):
    years: list[int]
    weights: list[list[float]]  # year, feature
    offsets: list[float]

    def chances(self, features: np.ndarray) -> np.ndarray:
        """Of each year, for each row of features."""
        return softmax(features @ np.array(self.weights).T + self.offsets, axis=1)


def means(totals: np.ndarray) -> np.ndarray:
    """From a row of sums and a row of counts; NaN where nothing was counted."""
    return totals[0] / np.where(totals[1], totals[1], np.nan)


def features(losses: np.ndarray, unknown: np.ndarray, *word_scores: np.ndarray) -> np.ndarray:
    """What each model (a column) gains on the one before, in loss and in words that it knows.

    How hard a text is for all of them drops out.
    """
    return np.hstack([np.diff(losses), np.diff(unknown), *word_scores])


def median_years(chances: np.ndarray, years: Sequence[int]) -> np.ndarray:
    """The answer with the least expected absolute error."""
    return np.array(years)[(chances.cumsum(axis=1) >= 0.5).argmax(axis=1)]
