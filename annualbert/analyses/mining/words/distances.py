"""How far each word's uses moved between two periods, beside how far chance moves them."""

from typing import NamedTuple

import numpy as np

GROUPS = 8  # into which each period's papers are dealt
SHUFFLES = 100


class Uses(NamedTuple):
    """Sums of unit vectors, one from each paper that has the word."""

    sums: np.ndarray  # period, group, word, dimension
    counts: np.ndarray  # period, group, word

    def means(self) -> np.ndarray:
        return self.sums.sum(1) / self.counts.sum(1)[..., None]


def shift(products: np.ndarray, counts: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Mean cosine of two uses on the same side, less that of two uses on different sides.

    No use is paired with itself, so without a change this is 0 on average at any frequency, where
    the distance between two means would grow as a word gets rarer. `products` (word, group, group)
    holds the dot products of the groups' sums, and `first` marks the groups of one side.
    """
    a, b = first.astype(float), (~first).astype(float)
    n, m = a @ counts, b @ counts
    with np.errstate(divide="ignore", invalid="ignore"):
        within = (products @ a @ a - n) / (n * (n - 1)) + (products @ b @ b - m) / (m * (m - 1))
        return np.where(np.minimum(n, m) > 1, within / 2 - products @ a @ b / (n * m), np.nan)


def shifts_and_floors(uses: Uses, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The floors come from a permutation test with a family-wise error rate of 5%.

    Each is scaled to its word's counts and spread. A shuffle puts half of each period's groups on
    each side, so only chance tells the sides apart.
    """
    sums = uses.sums.reshape(2 * GROUPS, *uses.sums.shape[2:]).swapaxes(0, 1)
    products = (sums @ sums.swapaxes(1, 2)).astype(float)
    counts = uses.counts.reshape(2 * GROUPS, -1)
    spread = np.maximum(1 - products.sum(axis=(1, 2)) / counts.sum(0) ** 2, 1e-3)

    def scale(first: np.ndarray) -> np.ndarray:
        return spread * sum(1 / np.maximum(counts[side].sum(0), 1) for side in (first, ~first))

    random, largest = np.random.default_rng(seed), []
    for _ in range(SHUFFLES):
        side = np.concatenate([random.permutation(GROUPS) % 2 == 0 for _ in range(2)])
        largest.append(np.nanmax(shift(products, counts, side) / scale(side), initial=0))
    early = np.arange(2 * GROUPS) < GROUPS
    return shift(products, counts, early), np.quantile(largest, 0.95) * scale(early)
