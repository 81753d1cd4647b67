"""Means over replicates, with 95% intervals. One chain has none."""

from typing import Any, NamedTuple

import numpy as np
from scipy.stats import norm, t

UPPER = 0.975


class Estimate(NamedTuple):
    value: Any
    low: Any
    high: Any


def over_replicates(values: Any, sampling_variance: Any = 0.0, pooled: bool = False) -> Estimate:
    """`values` has a row for each replicate.

    They have all read the same text, so the variance from the choice of text comes on top.
    With `pooled`, half of each column's variance is the mean of all columns', which steadies it.
    """
    values = np.asarray(values, float)
    count, mean = len(values), values.mean(axis=0)
    if count == 1:
        return Estimate(mean, mean + np.nan, mean + np.nan)
    variance, freedom = values.var(axis=0, ddof=1), count - 1.0
    if pooled:
        variance = (variance + variance.mean()) / 2
        freedom *= 4 / (1 + 3 / len(variance))  # Satterthwaite's, for those weights
    by_seed = t.ppf(UPPER, freedom) * np.sqrt(variance / count)
    reach = np.hypot(by_seed, sampling_reach(sampling_variance))
    return Estimate(mean, mean - reach, mean + reach)


def sampling_reach(variance: Any) -> Any:
    return norm.ppf(UPPER) * np.sqrt(variance)
