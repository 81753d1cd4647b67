"""The order of the blocks and their masks. Both are functions of the seed and the step alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from annualbert.training.job import Recipe
from annualbert.training.rows import Blocks
from annualbert.vocabulary.reserved import FIRST_WORD, MASK

HELDOUT_TOKENS = 1_000_000
SAMPLE_MASK_RATE = 0.15
_ORDER, _MASKS, _REPLAY = 0, 1, 2


class Batch(NamedTuple):
    original: np.ndarray
    inputs: np.ndarray
    chosen: np.ndarray  # the positions to predict

    def select(self, rows: slice) -> "Batch":
        return Batch(self.original[rows], self.inputs[rows], self.chosen[rows])

    def split(self, size: int) -> list["Batch"]:
        starts = range(0, len(self.inputs), size)
        return [self.select(slice(start, start + size)) for start in starts]


def mask(rows: np.ndarray, rate: float, vocabulary_size: int, rng: np.random.Generator) -> Batch:
    """Choose words only; of those, 80% become [MASK], 10% another word and 10% stay."""
    draw = rng.random(rows.shape)
    chosen = (draw < rate) & (rows >= FIRST_WORD)
    inputs = np.where(chosen & (draw < 0.8 * rate), MASK, rows)
    swapped = chosen & (draw >= 0.9 * rate)
    if swapped.any():
        inputs[swapped] = rng.integers(FIRST_WORD, vocabulary_size, swapped.sum())
    return Batch(rows, inputs, chosen)


class Schedule:
    """The global batches of a run: every block once an epoch, with a short last batch kept.

    With `recipe.replay`, blocks drawn afresh each epoch from `earlier` are shuffled in among them.
    """

    def __init__(
        self,
        blocks: Blocks,
        recipe: Recipe,
        vocabulary_size: int,
        salt: int,
        earlier: Blocks | None = None,
    ) -> None:
        self._blocks, self._recipe, self._vocabulary_size = blocks, recipe, vocabulary_size
        self._seed, self._earlier = [recipe.seed, salt], earlier
        replayed = round(recipe.replay * len(blocks)) if earlier else 0
        self._blocks_an_epoch = len(blocks) + replayed
        self._steps_an_epoch = -(-self._blocks_an_epoch // recipe.batch_size)
        self.steps = self._steps_an_epoch * recipe.epochs

    def from_step(self, first: int) -> Iterator[Batch]:
        recipe, size, order = self._recipe, self._recipe.batch_size, None
        for step in range(first, self.steps):
            epoch, within = divmod(step, self._steps_an_epoch)
            if order is None or within == 0:
                order = self._rng(_ORDER, epoch).permutation(self._blocks_an_epoch)
            rows = self._rows(order[within * size : (within + 1) * size], step)
            yield mask(rows, recipe.mask_rate, self._vocabulary_size, self._rng(_MASKS, step))

    def _rows(self, indices: np.ndarray, step: int) -> np.ndarray:
        own = indices[indices < len(self._blocks)]
        rows = self._blocks.rows(own)
        if not self._earlier:
            return rows
        drawn = self._rng(_REPLAY, step).integers(len(self._earlier), size=len(indices) - len(own))
        earlier = self._earlier.rows(drawn)
        width = min(rows.shape[1], earlier.shape[1])  # unequal only if one is under a block long
        return np.concatenate([rows[:, :width], earlier[:, :width]])

    def _rng(self, purpose: int, number: int) -> np.random.Generator:
        return np.random.default_rng([*self._seed, purpose, number])


def fixed_sample(blocks: Blocks, tokens: int = HELDOUT_TOKENS) -> Batch:
    """Evenly spaced blocks with every chosen word as [MASK], the same for any seed or recipe."""
    count = min(len(blocks), tokens // blocks.width)
    rows = blocks.rows(np.arange(count) * len(blocks) // max(count, 1))
    draw = np.random.default_rng(0).random(rows.shape)
    chosen = (draw < SAMPLE_MASK_RATE) & (rows >= FIRST_WORD)
    return Batch(rows, np.where(chosen, MASK, rows), chosen)
