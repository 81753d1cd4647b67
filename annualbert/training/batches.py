"""Packed blocks and their masks. Both are functions of the seed and the step alone."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annualbert.training.job import Job, Recipe, TokenFile
from annualbert.training.token_kinds import TokenKinds

HELDOUT_TOKENS = 1_000_000
SAMPLE_MASK_RATE = 0.15
_ORDER, _MASKS, _REPLAY = 0, 1, 2
_SCANNED = 1 << 20  # tokens at once


class Blocks:
    """Token files read as one stream, cut into rows of [CLS] text [SEP].

    The last row reaches back over the one before it, so no token is lost and none is padding.
    Rows are read, not mapped, as mapped pages would make the process grow to the corpus's size.
    """

    def __init__(
        self, root: Path, files: Sequence[TokenFile], max_length: int, kinds: TokenKinds
    ) -> None:
        self.kinds = kinds
        self._root, self._files = root, [file for file in files if file.tokens]
        self._starts = np.cumsum([0, *(file.tokens for file in self._files)])
        self.tokens = int(self._starts[-1])
        self.width = max(1, min(max_length - 2, self.tokens))

    def __len__(self) -> int:
        return -(-self.tokens // self.width)

    def rows(self, indices: np.ndarray) -> np.ndarray:
        starts = np.minimum(indices * self.width, self.tokens - self.width)
        return self._framed(starts, np.full_like(starts, self.width), self.width)

    def counts(self) -> np.ndarray:
        total = np.zeros(len(self.kinds.predicted), np.int64)
        for _, ids in self.scan():
            total += np.bincount(ids, minlength=len(total))
        return total

    def _framed(self, starts: np.ndarray, lengths: np.ndarray, width: int) -> np.ndarray:
        rows = np.full((len(starts), width + 2), self.kinds.pad, np.int64)
        rows[:, 0], rows[np.arange(len(rows)), lengths + 1] = self.kinds.cls, self.kinds.sep
        self._read(starts, [row[1 : n + 1] for row, n in zip(rows, lengths, strict=True)])
        return rows

    def scan(self, first: int = 0) -> Iterator[tuple[int, np.ndarray]]:
        """The stream in stretches, each with its start."""
        for start in range(first, self.tokens, _SCANNED):
            ids = np.empty(min(_SCANNED, self.tokens - start), np.int64)
            self._read(np.array([start]), [ids])
            yield start, ids

    def _read(self, starts: np.ndarray, buffers: list[np.ndarray]) -> None:
        """Fill each buffer from its start in the stream, opening each file once."""
        ends = starts + [len(buffer) for buffer in buffers]
        for file, first in zip(self._files, self._starts, strict=False):
            lows, highs = np.maximum(starts, first), np.minimum(ends, first + file.tokens)
            if not (wanted := np.flatnonzero(lows < highs)).size:
                continue
            size = np.dtype(file.dtype).itemsize
            with (self._root / file.path).open("rb") as stream:
                for index in wanted:
                    low, high, start = lows[index], highs[index], starts[index]
                    stream.seek((low - first) * size)
                    ids = np.frombuffer(stream.read((high - low) * size), file.dtype, high - low)
                    buffers[index][low - start : high - start] = ids


class PaperRows(Blocks):
    """A row a paper, cut at the longest input and padded to the longest of its batch."""

    def __init__(
        self, root: Path, files: Sequence[TokenFile], max_length: int, kinds: TokenKinds
    ) -> None:
        super().__init__(root, files, max_length, kinds)
        ends = [start + np.flatnonzero(ids == kinds.sep) for start, ids in self.scan()]
        self._seps = np.concatenate([[-1], *ends])

    def __len__(self) -> int:
        return len(self._seps) - 1

    def rows(self, indices: np.ndarray) -> np.ndarray:
        starts = self._seps[indices] + 1
        lengths = np.minimum(self._seps[indices + 1] - starts, self.width)
        return self._framed(starts, lengths, lengths.max(initial=0))


def open_rows(root: Path, files: Sequence[TokenFile], job: Job) -> Blocks:
    rows = Blocks if job.recipe.packed else PaperRows
    return rows(root, files, job.recipe.max_length, TokenKinds.of(job, root))


class Batch(NamedTuple):
    original: np.ndarray
    inputs: np.ndarray
    chosen: np.ndarray  # the positions to predict

    def select(self, rows: slice) -> "Batch":
        return Batch(self.original[rows], self.inputs[rows], self.chosen[rows])

    def split(self, size: int) -> list["Batch"]:
        starts = range(0, len(self.inputs), size)
        return [self.select(slice(start, start + size)) for start in starts]


def mask(rows: np.ndarray, rate: float, kinds: TokenKinds, rng: np.random.Generator) -> Batch:
    """Choose words only; of those, 80% become [MASK], 10% other tokens and 10% stay."""
    draw = _by_word(rows, kinds, rng)
    chosen = (draw < rate) & kinds.predicted[rows]
    inputs = np.where(chosen & (draw < 0.8 * rate), kinds.mask, rows)
    swapped = chosen & (draw >= 0.9 * rate)
    if swapped.any():
        inputs[swapped] = kinds.words[rng.integers(len(kinds.words), size=swapped.sum())]
    return Batch(rows, inputs, chosen)


def _by_word(rows: np.ndarray, kinds: TokenKinds, rng: np.random.Generator) -> np.ndarray:
    """A random number for each position, which the pieces of one word share."""
    return np.take_along_axis(rng.random(rows.shape), kinds.first_pieces(rows), axis=1)


class Schedule:
    """The global batches of a run: every block once an epoch, with a short last batch kept.

    With `recipe.replay`, blocks drawn afresh each epoch from `earlier` are shuffled in among them.
    """

    def __init__(
        self, blocks: Blocks, recipe: Recipe, salt: int, earlier: Blocks | None = None
    ) -> None:
        self._blocks, self._recipe = blocks, recipe
        self._seed, self._earlier = [recipe.seed, salt], earlier if recipe.replay else None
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
            yield mask(rows, recipe.mask_rate, self._blocks.kinds, self._rng(_MASKS, step))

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
    kinds, draw = blocks.kinds, _by_word(rows, blocks.kinds, np.random.default_rng(0))
    chosen = (draw < SAMPLE_MASK_RATE) & kinds.predicted[rows]
    return Batch(rows, np.where(chosen, kinds.mask, rows), chosen)
