"""What counting words alone would score at the held-out positions where a model is scored."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from annualbert.training.batches import Blocks, fixed_sample, open_rows
from annualbert.training.job import Job
from annualbert.vocabulary.reserved import FIRST_WORD

DISCOUNT = 0.75
MOST_TOKENS = 100_000_000  # only the latest are counted; more would keep the GPUs waiting


class NgramLosses(NamedTuple):
    positions: int
    unigram: float
    bigram: float


def ngram_losses(root: Path, job: Job) -> NgramLosses | None:
    """Unigram with add-half smoothing, and interpolated Kneser-Ney on the token to the left.

    Both are counted on the text of the model and its ancestors, and predict words only, as the
    model does. The bigram sees the true left token even where the model sees [MASK].
    """
    heldout, size = open_rows(root, job.heldout, job), job.vocabulary_size
    batch = fixed_sample(heldout)
    if not batch.chosen.any():
        return None
    target = batch.original[batch.chosen]
    context = np.roll(batch.original, 1, axis=1)[batch.chosen]
    pairs, counts = _count_pairs(Blocks(root, [*job.earlier, *job.train], 3, heldout.kinds), size)
    left, word = np.divmod(pairs, size)

    def smoothed(weights: np.ndarray | None) -> np.ndarray:
        totals = np.bincount(word, weights, minlength=size) + 0.5
        return totals[target] / totals[FIRST_WORD:].sum()

    unigram, continuation = smoothed(counts), smoothed(None)
    wanted = context * size + target
    place = np.searchsorted(pairs, wanted)
    is_seen = np.append(pairs, -1)[place] == wanted
    seen = np.where(is_seen, np.append(counts, 0)[place] - DISCOUNT, 0)
    total = np.bincount(left, counts, minlength=size)[context]
    kinds = np.bincount(left, minlength=size)[context]
    interpolated = (seen + DISCOUNT * kinds * continuation) / total.clip(min=1)
    bigram = np.where(total, interpolated, continuation)
    return NgramLosses(len(target), float(-np.log(unigram).mean()), float(-np.log(bigram).mean()))


def _count_pairs(text: Blocks, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct token and following word, as `token * size + word` in order, and its count."""
    none = np.zeros(0, np.int64)
    found, previous = [(none, none)], none
    for _, ids in text.scan(first=max(0, text.tokens - MOST_TOKENS)):
        ids, previous = np.concatenate([previous, ids]), ids[-1:]
        codes = (ids[:-1] * size + ids[1:])[ids[1:] >= FIRST_WORD]
        found.append(np.unique(codes, return_counts=True))
    codes, counts = map(np.concatenate, zip(*found, strict=True))
    pairs, pair_of = np.unique(codes, return_inverse=True)
    return pairs, np.bincount(pair_of, counts)
