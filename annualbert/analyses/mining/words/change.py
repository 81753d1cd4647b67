"""How far a word's uses in each period are from its first uses, as one model reads them all."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from annualbert.analyses.encoders.contextual import span_vectors
from annualbert.analyses.mining.intervals import over_replicates, sampling_reach
from annualbert.analyses.mining.words.usage import Usage

USES = 200  # that are read of a period
FEWEST_USES = 5
SHUFFLES = 400


class Change(NamedTuple):
    year: int
    uses: int
    since: int | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    floor: float | None = None
    real: bool | None = None


def read_uses(
    usage: Usage, periods: Mapping[int, Sequence[int]], readers: Iterable[tuple[Any, Any]]
) -> tuple[np.ndarray, np.ndarray]:
    """Each use's period, and the cosines between the uses for each tokenizer and model.

    `periods` has the years of each model.
    """
    uses = {model: usage.sample(years, USES) for model, years in periods.items()}
    spans = [span for own in uses.values() for _, span in own]
    vectors = (span_vectors(*reader, spans) for reader in readers if spans)
    return np.repeat([*uses], [*map(len, uses.values())]), np.array([v @ v.T for v in vectors])


def shift(similar: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Mean cosine of two uses on the same side, less that of two uses on different sides.

    Each row of `first` marks the uses of one side; `distances.shift` is the same from sums.
    """
    a, b = first.astype(float), (~first).astype(float)
    n, m, others = a.sum(-1), b.sum(-1), similar - np.diag(np.diag(similar))
    within = (a @ others * a).sum(-1) / (n * (n - 1)) + (b @ others * b).sum(-1) / (m * (m - 1))
    return within / 2 - (a @ others * b).sum(-1) / (n * m)


def changes(similar: np.ndarray, periods: np.ndarray, years: Iterable[int]) -> list[Change]:
    """From what `read_uses` gives."""
    counts = {year: int((periods == year).sum()) for year in years}
    since = next((year for year, uses in counts.items() if uses >= FEWEST_USES), None)
    rows = []
    for year, uses in counts.items():
        if since is None or uses < FEWEST_USES:
            rows.append(Change(year, uses, since))
        elif year == since:
            end, real = (0.0, False) if len(similar) > 1 else (None, None)
            rows.append(Change(year, uses, since, 0.0, end, end, 0.0, real))
        else:
            own = np.flatnonzero(np.isin(periods, [since, year]))
            found = _compare(similar[:, own[:, None], own], periods[own] == since)
            rows.append(Change(year, uses, since, *found))
    return rows


def _compare(
    similar: np.ndarray, first: np.ndarray
) -> tuple[float, float, float, float, bool | None]:
    mean = similar.mean(axis=0)
    shuffled = np.random.default_rng(0).permuted(np.tile(first, (SHUFFLES, 1)), axis=1)
    by_chance = shift(mean, shuffled)
    floor = float(np.quantile(by_chance, 0.95))
    # Each use's pull towards its own side gives the variance where there is a change.
    others = mean - np.diag(np.diag(mean))
    pull = others @ first / (first.sum() - first) - others @ ~first / ((~first).sum() - ~first)
    variance = max(
        by_chance.var(), sum(pull[side].var(ddof=1) / side.sum() for side in (first, ~first))
    )
    each = np.array([shift(own, first) for own in similar])
    change = float(each.mean())
    below, above = np.hypot(_reach_of_seeds(each), sampling_reach(variance)).tolist()
    low, high = change - below, change + above
    return change, low, high, floor, (change > floor and low > 0) if len(similar) > 1 else None


def _reach_of_seeds(each: np.ndarray) -> np.ndarray:
    """Downwards and upwards. Where all seeds see a change, they differ by a factor."""
    if each.min() > 0:
        middle, *ends = over_replicates(np.log(each))
        return each.mean() * np.expm1(np.subtract(ends, middle))
    middle, *ends = over_replicates(each)
    return np.subtract(ends, middle)
