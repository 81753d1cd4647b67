"""How far each model is ahead of TF-IDF on a task, and whether the data shows that."""

from collections.abc import Sequence
from math import isnan, nan
from typing import Any

import numpy as np
from scipy.stats import norm, sem, t

ERROR_RATE = 0.05  # for all of a model's tasks together


def lead_with_interval(
    by_seed: Sequence[float], sampling_variance: float, seeded: bool, tasks: int = 1
) -> tuple[float, float, float]:
    """The mean lead and its interval, which covers the test examples and, if `seeded`, the seeds.

    A single seed gives NaN for both ends.
    """
    level, seeds, mean = 1 - ERROR_RATE / (2 * tasks), len(by_seed), float(np.mean(by_seed))
    if seeded and seeds == 1:
        return mean, nan, nan
    from_seeds = t.ppf(level, seeds - 1) * sem(by_seed) if seeded else 0
    reach = float(np.hypot(from_seeds, norm.ppf(level) * sampling_variance**0.5))
    return mean, mean - reach, mean + reach


def lead(
    seeds: Sequence[np.ndarray], rival: np.ndarray, seeded: bool, tasks: int
) -> dict[str, Any]:
    """Each array has two rows from `resampled`: the score, and what chance would score.

    A lead is established if its interval excludes zero and the better method also beats chance.
    """
    own = np.mean(seeds, axis=0)
    by_seed = [each[0, 0] - rival[0, 0] for each in seeds]
    value, low, high = lead_with_interval(by_seed, (own[0] - rival[0])[1:].var(), seeded, tasks)
    if isnan(low):
        return {"lead": value, "low": None, "high": None, "established": False}
    score, chance = own if value > 0 else rival
    gain = score - chance
    beats_chance = lead_with_interval([gain[0]], gain[1:].var(), False, tasks)[1] > 0
    established = (low > 0 or high < 0) and beats_chance
    return {"lead": value, "low": low, "high": high, "established": established}
