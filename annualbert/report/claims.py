"""What the summary may say: only what an interval shows."""

from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from annualbert.analyses.mining.intervals import Estimate, over_replicates

Z = 1.96


def over(values: Iterable[float], sampling_variance: float = 0) -> Estimate:
    """Their mean, with Student's 95% interval. One value has none."""
    return Estimate(*map(float, over_replicates(list(values), sampling_variance)))


def around(value: float, *errors: float) -> Estimate:
    """With the standard errors of the terms that it is a difference of."""
    reach = Z * float(np.linalg.norm(errors))
    return Estimate(value, value - reach, value + reach)


def is_established(lead: Estimate) -> bool:
    return bool(lead.low > 0 or lead.high < 0)


def compared(rival: str, lead: Estimate, unit: str, digits: int = 2) -> str:
    """What follows a subject in the singular."""
    if not is_established(lead):
        size = f"{lead.value:+.{digits}f} {unit}".strip()
        return (
            f"is not shown to differ from {rival} ({size}{', with no interval' * isnan(lead.low)})"
        )
    sign = 1 if lead.value > 0 else -1
    low, high = sorted((sign * lead.low, sign * lead.high))
    size = f"{abs(lead.value):.{digits}f} [{low:.{digits}f}, {high:.{digits}f}] {unit}".strip()
    return f"{'beats' if sign > 0 else 'loses to'} {rival} by {size}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
