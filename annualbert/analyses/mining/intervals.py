"""Means over replicates, with 95% intervals. One chain has none."""

from typing import Any, NamedTuple

import numpy as np
from scipy.stats import norm, t

UPPER = 0.975


class Estimate(NamedTuple):
    value: Any
    low: Any
    high: Any


def over_replicates(values: Any, sampling_variance: Any = 0.0) -> Estimate:
    """`values` has a row for each replicate.

    They have all read the same text, so the variance from the choice of text comes on top.
    """
    values = np.asarray(values, float)
    count, mean = len(values), values.mean(axis=0)
    if count == 1:
        return Estimate(mean, mean + np.nan, mean + np.nan)
    by_seed = t.ppf(UPPER, count - 1) * values.std(axis=0, ddof=1) / count**0.5
    reach = np.hypot(by_seed, norm.ppf(UPPER) * np.sqrt(sampling_variance))
    return Estimate(mean, mean - reach, mean + reach)
