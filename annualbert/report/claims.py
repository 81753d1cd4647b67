"""What the summary may say: only what an interval shows."""

from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from annualbert.analyses.mining.intervals import Estimate, over_replicates, sampling_reach


def over(values: Iterable[float], sampling_variance: float = 0) -> Estimate:
    """Their mean, with Student's 95% interval. One value has none."""
    return Estimate(*map(float, over_replicates(list(values), sampling_variance)))


def around(value: float, *errors: float) -> Estimate:
    """A difference with its 95% interval, from the standard errors of its terms."""
    reach = float(sampling_reach(np.square(errors).sum()))
    return Estimate(value, value - reach, value + reach)


def compared(rival: str, lead: Estimate, unit: str, digits: int = 2) -> str:
    """The rest of a sentence, such as "beats TF-IDF by 1.0 [0.8, 1.2] points"."""
    if not (lead.low > 0 or lead.high < 0):
        size = f"{lead.value:+z.{digits}f} {unit}".strip()
        return (
            f"is not shown to differ from {rival} ({size}{', with no interval' * isnan(lead.low)})"
        )
    sign = 1 if lead.value > 0 else -1
    low, high = sorted((sign * lead.low, sign * lead.high))
    size = f"{abs(lead.value):.{digits}f} [{low:.{digits}f}, {high:.{digits}f}] {unit}".strip()
    return f"{'beats' if sign > 0 else 'loses to'} {rival} by {size}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
