"""The words nearest to a word in a year's embedding matrix."""

from itertools import islice
from typing import Any

import numpy as np

from annualbert.analyses.encoders.word_lookup import PIECE, WordLookup
from annualbert.analyses.mining.intervals import over_replicates


def similarities(lookup: WordLookup, model: Any, word: int) -> np.ndarray:
    """Cosines, after taking away the mean, which every row of a trained model shares."""
    rows = model.get_input_embeddings().weight.detach().cpu().numpy()
    rows = rows - rows[lookup.words].mean(axis=0)
    lengths = np.linalg.norm(rows, axis=1)
    return rows @ rows[word] / np.maximum(lengths * lengths[word], 1e-12)


def nearest(
    lookup: WordLookup, cosines: np.ndarray, word: int, count: int
) -> list[tuple[Any, ...]]:
    """By the mean of the replicates' `cosines`. Each word comes with that mean and its interval."""
    estimates = np.clip(over_replicates(cosines), -1, 1)
    others = (int(index) for index in lookup.ranked(estimates[0]) if index != word)
    spelled = ((lookup.spell(index), *estimates[:, index].tolist()) for index in others)
    return list(islice((each for each in spelled if not each[0].startswith(PIECE)), count))
