"""A word's probability over the years, with the interval that says whether it moved."""

from typing import Any

import numpy as np

from annualbert.analyses.mining.intervals import Estimate, over_replicates

CONTEXTS = 50  # held-out sentences in which a word is asked for, where the user gives none
DISPERSION = 3  # the variance of a word's count over its mean: a document repeats its words


def probability(logs: Any, count: int | None) -> Estimate:
    """From each replicate's log probability, and the word's uses in the model's own text."""
    sampling = 0 if count is None else DISPERSION / (count + 1)
    return Estimate(
        *(float(np.exp(np.minimum(each, 0))) for each in over_replicates(logs, sampling))
    )


def direction(before: Estimate, after: Estimate) -> int:
    """1 for a real rise and -1 for a real fall: the intervals do not overlap. Otherwise 0."""
    return int(after.low > before.high) - int(after.high < before.low)
