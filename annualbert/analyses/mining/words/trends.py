"""A word's probability over the years, with the interval that says whether it moved."""

from collections.abc import Sequence

import numpy as np

from annualbert.analyses.mining.intervals import Estimate, over_replicates

CONTEXTS = 50  # held-out sentences in which a word is asked for, where the user gives none
DISPERSION = 3  # the variance of a word's count over its mean: a document repeats its words
WANDER = 0.8  # nats in a year, at 95%: further training moves a word even on shuffled years


def line(logs: Sequence[Sequence[float]], counts: Sequence[int | None]) -> list[Estimate]:
    """For each year, from its replicates' log probabilities and the word's uses in its text.

    A year whose model lacks the word has no logs, and gets NaN. An unknown count is taken for 0.
    """
    found = np.full((len(logs), 3), np.nan)
    if known := [place for place, own in enumerate(logs) if own]:
        sampling = [DISPERSION / ((count or 0) + 1) for count in counts]
        values = np.transpose([logs[place] for place in known])
        found[known] = np.transpose(over_replicates(values, np.array(sampling)[known], pooled=True))
    return [Estimate(*row) for row in np.exp(np.minimum(found, 0)).tolist()]


def direction(before: Estimate, after: Estimate, years_apart: int) -> int:
    """1 for a real rise and -1 for a real fall. See docs/guides/replicates.md."""
    with np.errstate(divide="ignore", invalid="ignore"):
        (start, start_low), (end, end_low) = np.log([before[:2], after[:2]])
        reaches = [start - start_low, end - end_low]  # `high` stops at a probability of 1
        needed = np.minimum(sum(reaches), np.linalg.norm([*reaches, WANDER * years_apart**0.5]))
        return int(end - start > needed) - int(start - end > needed)
