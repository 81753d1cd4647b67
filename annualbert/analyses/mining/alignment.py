"""One space for all years: a ridge map from each model's vectors to those of the first model.

It is fitted on text of the first model's own years, so no later text moves a vector.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pyarrow.dataset as ds
import torch

from annualbert.analyses.encoders import loading
from annualbert.analyses.mining.samples import whole_text
from annualbert.config.values import Pooling
from annualbert.corpus.sampling import sampled
from annualbert.corpus.shards import SHARD_COLUMNS

ANCHORS = 600  # texts
ANCHOR_TOKENS = 128
RIDGE = 0.1  # of the anchors' mean variance

ByPooling = dict[str, np.ndarray]


def draw_anchors(shards: Iterable[Path]) -> list[str]:
    files = [file for folder in shards for file in sorted(folder.rglob("*.parquet"))]
    batches = ds.dataset(files, schema=SHARD_COLUMNS).to_batches(
        ["id", "passage", "title", "abstract"]
    )
    rows = (row for batch in batches for row in batch.to_pylist())
    return [whole_text(row) for row in sampled(rows, ANCHORS, "anchors")]


@torch.inference_mode()
def anchor_vectors(tokenizer: Any, model: Any, anchors: Sequence[str]) -> ByPooling:
    rows = loading.token_ids(tokenizer, anchors, ANCHOR_TOKENS)
    found = {each: np.empty((len(rows), model.config.hidden_size)) for each in get_args(Pooling)}
    for batch, states in loading.hidden_states(model, rows):
        found["cls"][batch] = states[:, 0].cpu().numpy()
        found["mean"][batch] = states.sum(1).cpu().numpy() / [[len(rows[n])] for n in batch]
    return found


def fit_map(own: np.ndarray, first: np.ndarray) -> np.ndarray:
    """A matrix, with a last row of offsets. Where the anchors say little it changes nothing."""
    source, target = own - own.mean(axis=0), first - first.mean(axis=0)
    gram = source.T @ source
    ridge = max(RIDGE * np.trace(gram) / len(gram), 1e-9) * np.eye(len(gram))
    matrix = np.linalg.solve(gram + ridge, source.T @ target + ridge)
    return np.vstack([matrix, first.mean(axis=0) - own.mean(axis=0) @ matrix]).astype(np.float32)


def mapped(vectors: np.ndarray, by: np.ndarray) -> np.ndarray:
    return vectors @ by[:-1] + by[-1]
