"""Token files as rows for the model."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from annualbert.training.job import Recipe, TokenFile
from annualbert.vocabulary.reserved import CLS, PAD, SEP

_SCANNED = 1 << 20  # tokens at once


class Blocks:
    """Token files read as one stream, cut into rows of [CLS] text [SEP].

    The last row reaches back over the one before it, so no token is lost and none is padding.
    Rows are read, not mapped, as mapped pages would make the process grow to the corpus's size.
    """

    def __init__(self, root: Path, files: Sequence[TokenFile], max_length: int) -> None:
        self._root, self._files = root, [file for file in files if file.tokens]
        self._starts = np.cumsum([0, *(file.tokens for file in self._files)])
        self.tokens = int(self._starts[-1])
        self.width = max(1, min(max_length - 2, self.tokens))

    def __len__(self) -> int:
        return -(-self.tokens // self.width)

    def rows(self, indices: np.ndarray) -> np.ndarray:
        starts = np.minimum(indices * self.width, self.tokens - self.width)
        return self._framed(starts, np.full_like(starts, self.width), self.width)

    def counts(self, vocabulary_size: int) -> np.ndarray:
        total = np.zeros(vocabulary_size, np.int64)
        for _, ids in self._scan():
            total += np.bincount(ids, minlength=vocabulary_size)
        return total

    def _framed(self, starts: np.ndarray, lengths: np.ndarray, width: int) -> np.ndarray:
        rows = np.full((len(starts), width + 2), PAD, np.int64)
        rows[:, 0], rows[np.arange(len(rows)), lengths + 1] = CLS, SEP
        self._read(starts, [row[1 : n + 1] for row, n in zip(rows, lengths, strict=True)])
        return rows

    def _scan(self) -> Iterator[tuple[int, np.ndarray]]:
        for start in range(0, self.tokens, _SCANNED):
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

    def __init__(self, root: Path, files: Sequence[TokenFile], max_length: int) -> None:
        super().__init__(root, files, max_length)
        ends = [start + np.flatnonzero(ids == SEP) for start, ids in self._scan()]
        self._seps = np.concatenate([[-1], *ends])

    def __len__(self) -> int:
        return len(self._seps) - 1

    def rows(self, indices: np.ndarray) -> np.ndarray:
        starts = self._seps[indices] + 1
        lengths = np.minimum(self._seps[indices + 1] - starts, self.width)
        return self._framed(starts, lengths, lengths.max(initial=0))


def open_rows(root: Path, files: Sequence[TokenFile], recipe: Recipe) -> Blocks:
    return (Blocks if recipe.packed else PaperRows)(root, files, recipe.max_length)
