"""A vector for each text: the mean of all its tokens, or the [CLS] vector of its start."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.baselines import VECTORS
from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.encoders.wording import knows_markers, without_markers
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.config.values import Pooling
from annualbert.training.launch import require_gpus

TEXTS_AT_ONCE = 20_000


def embed_file(
    context: TaskContext,
    encoder: Source,
    texts: Source,
    pooling: Pooling = "cls",
    baseline: bool = False,
) -> dict[str, float]:
    require_gpus(context.gpus, context.runtime)
    tokenizer, model = loading.shared_reader(encoder)
    lines = read_lines(texts.path)
    if baseline and not knows_markers(encoder.path, tokenizer):
        lines = list(map(without_markers, lines))
    shape = (len(lines), model.config.hidden_size)
    vectors = np.lib.format.open_memmap(context.folder / VECTORS, "w+", np.float16, shape)
    unknown = tokens = 0
    for start in range(0, len(lines), TEXTS_AT_ONCE):
        rows = loading.whole_ids(tokenizer, lines[start : start + TEXTS_AT_ONCE])
        unknown += sum(row.count(tokenizer.unk_token_id) for row in rows)
        tokens += sum(map(len, rows))
        vectors[start : start + len(rows)] = embed(tokenizer, model, rows, pooling)
    vectors.flush()
    return {"unknown_share": unknown / max(tokens, 1)}


@torch.inference_mode()
def embed(
    tokenizer: Any, model: Any, rows: Sequence[Sequence[int]], pooling: Pooling
) -> np.ndarray:
    """`rows` are the ids of whole texts."""
    if pooling == "cls":
        rows = [row[: loading.longest_input(tokenizer) - 2] for row in rows]
    windows = loading.windows(tokenizer, rows)
    owners = np.array([window.text for window in windows], int)
    sums = np.zeros((len(rows), model.config.hidden_size), np.float32)
    for batch, states in loading.hidden_states(model, [window.ids for window in windows]):
        pooled = states[:, 0] if pooling == "cls" else states.sum(1)
        np.add.at(sums, owners[batch], pooled.cpu().numpy())
    if pooling == "mean":
        sums /= np.bincount(owners, [len(window.ids) for window in windows])[:, None]
    return sums
