"""A device's share of a batch, cut into the passes that it can hold."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from annualbert.training.batches import Batch
from annualbert.training.kernels import NO_TARGET

TILE = 64


class Pass(NamedTuple):
    inputs: Tensor
    chosen: Tensor  # indexes the flattened inputs
    targets: Tensor


@dataclass(frozen=True)
class Shape:
    """With `targets`, every pass is padded to these very sizes, so that one compilation serves."""

    rows: int
    targets: int | None = None

    @classmethod
    def static(cls, rows: int, length: int, mask_rate: float) -> Self:
        """Room for four standard deviations more targets than expected, and for any one row."""
        expected = rows * length * mask_rate
        most = max(length, expected + 4 * math.sqrt(expected * (1 - mask_rate)))
        return cls(rows, TILE * math.ceil(most / TILE))

    def cut(self, batch: Batch) -> list[Pass]:
        return [each for part in batch.split(self.rows) for each in self._fitted(part)]

    def _fitted(self, batch: Batch) -> list[Pass]:
        inputs, chosen = batch.inputs, np.flatnonzero(batch.chosen)
        targets = batch.original[batch.chosen]
        if self.targets:
            if len(chosen) > self.targets:
                halves = batch.split(math.ceil(len(inputs) / 2))
                return [each for half in halves for each in self._fitted(half)]
            inputs = np.pad(inputs, ((0, self.rows - len(inputs)), (0, 0)), "edge")
            lacking = (0, self.targets - len(chosen))
            chosen = np.pad(chosen, lacking)
            targets = np.pad(targets, lacking, constant_values=NO_TARGET)
        return [Pass(*map(torch.tensor, (inputs, chosen, targets)))]


def even_rows(share: int, most: int) -> int:
    """The rows of a pass when `share` goes in as few and as equal passes as `most` allows."""
    return math.ceil(share / math.ceil(share / most))


def rows_that_fit(share: int, most: int, attempt: Callable[[int], None]) -> int:
    """Halve the pass until `attempt` has the memory for it."""
    while True:
        rows = even_rows(share, most)
        try:
            attempt(rows)
            return rows
        except torch.OutOfMemoryError:
            if rows == 1:
                raise
        most = math.ceil(rows / 2)
