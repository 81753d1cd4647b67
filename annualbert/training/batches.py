"""Packed blocks and their masks. Both are functions of the seed and the step alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annualbert.training.job import Recipe, TokenFile
from annualbert.vocabulary.reserved import CLS, FIRST_WORD, MASK, PAD, SEP

HELDOUT_TOKENS = 1_000_000
SAMPLE_MASK_RATE = 0.15
_ORDER, _MASKS = 0, 1
_SCANNED = 1 << 22  # tokens at once


class Blocks:
    """Memory-mapped token files read as one stream, cut into rows of [CLS] text [SEP].

    The last row reaches back over the one before it, so no token is lost and none is padding.
    """

    def __init__(self, root: Path, files: Sequence[TokenFile], max_length: int) -> None:
        self._parts = [np.memmap(root / f.path, f.dtype, "r") for f in files if f.tokens]
        self._starts = np.cumsum([0, *map(len, self._parts)])
        self.tokens = int(self._starts[-1])
        self.width = max(1, min(max_length - 2, self.tokens))

    def __len__(self) -> int:
        return -(-self.tokens // self.width)

    def rows(self, indices: np.ndarray) -> np.ndarray:
        rows = np.empty((len(indices), self.width + 2), np.int64)
        rows[:, 0], rows[:, -1] = CLS, SEP
        starts = np.minimum(indices * self.width, self.tokens - self.width)
        parts = np.searchsorted(self._starts, starts, side="right") - 1
        for row, start, part in zip(rows[:, 1:-1], starts, parts, strict=True):
            filled, offset = 0, start - self._starts[part]
            while filled < self.width:
                piece = self._parts[part][offset : offset + self.width - filled]
                row[filled : filled + len(piece)] = piece
                filled, offset, part = filled + len(piece), 0, part + 1
        return rows

    def counts(self, vocabulary_size: int) -> np.ndarray:
        total = np.zeros(vocabulary_size, np.int64)
        for part in self._parts:
            for start in range(0, len(part), _SCANNED):
                total += np.bincount(part[start : start + _SCANNED], minlength=vocabulary_size)
        return total


class PaperRows(Blocks):
    """A row a paper, cut at the longest input and padded to the longest of its batch."""

    def __init__(self, root: Path, files: Sequence[TokenFile], max_length: int) -> None:
        super().__init__(root, files, max_length)
        ends = [
            first + start + np.flatnonzero(part[start : start + _SCANNED] == SEP)
            for first, part in zip(self._starts, self._parts, strict=False)
            for start in range(0, len(part), _SCANNED)
        ]
        self._seps = np.concatenate([[-1], *ends])

    def __len__(self) -> int:
        return len(self._seps) - 1

    def rows(self, indices: np.ndarray) -> np.ndarray:
        starts = self._seps[indices] + 1
        lengths = np.minimum(self._seps[indices + 1] - starts, self.width)
        rows = np.full((len(indices), lengths.max(initial=0) + 2), PAD, np.int64)
        parts = np.searchsorted(self._starts, starts, side="right") - 1
        for row, start, length, part in zip(rows, starts, lengths, parts, strict=True):
            offset = start - self._starts[part]
            row[0], row[length + 1] = CLS, SEP
            row[1 : length + 1] = self._parts[part][offset : offset + length]
        return rows


def open_rows(root: Path, files: Sequence[TokenFile], recipe: Recipe) -> Blocks:
    return (Blocks if recipe.packed else PaperRows)(root, files, recipe.max_length)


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
    """The global batches of a run: every block once an epoch, with a short last batch kept."""

    def __init__(self, blocks: Blocks, recipe: Recipe, vocabulary_size: int, salt: int) -> None:
        self._blocks, self._recipe, self._vocabulary_size = blocks, recipe, vocabulary_size
        self._seed = [recipe.seed, salt]
        self._steps_an_epoch = -(-len(blocks) // recipe.batch_size)
        self.steps = self._steps_an_epoch * recipe.epochs

    def from_step(self, first: int) -> Iterator[Batch]:
        size, order = self._recipe.batch_size, None
        for step in range(first, self.steps):
            epoch, within = divmod(step, self._steps_an_epoch)
            if order is None or within == 0:
                shuffler = np.random.default_rng([*self._seed, _ORDER, epoch])
                order = shuffler.permutation(len(self._blocks))
            rows = self._blocks.rows(order[within * size : (within + 1) * size])
            rng = np.random.default_rng([*self._seed, _MASKS, step])
            yield mask(rows, self._recipe.mask_rate, self._vocabulary_size, rng)


def fixed_sample(blocks: Blocks, tokens: int = HELDOUT_TOKENS) -> Batch:
    """Evenly spaced blocks with every chosen word as [MASK], the same for any seed or recipe."""
    count = min(len(blocks), tokens // blocks.width)
    rows = blocks.rows(np.arange(count) * len(blocks) // max(count, 1))
    draw = np.random.default_rng(0).random(rows.shape)
    chosen = (draw < SAMPLE_MASK_RATE) & (rows >= FIRST_WORD)
    return Batch(rows, np.where(chosen, MASK, rows), chosen)
