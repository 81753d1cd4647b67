"""A vector for each use of a word or phrase, read in its sentence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import normalize

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.fill_mask import Question

REACH = 24  # tokens that are read on each side
LAYERS = 4  # the last ones, which are averaged


class Span(NamedTuple):
    """`text[start:end]` is the word."""

    text: str
    start: int
    end: int


def around(tokenizer: Any, spans: Sequence[Span]) -> list[Question]:
    """The ids that a model reads for each span, and where the span's own lie among them."""
    encoded = tokenizer(
        [span.text for span in spans], split_special_tokens=True, return_offsets_mapping=True
    )
    longest, found = loading.longest_input(tokenizer), []
    for span, ids, offsets in zip(spans, encoded.input_ids, encoded.offset_mapping, strict=True):
        own = [n for n, (start, end) in enumerate(offsets) if start < span.end and end > span.start]
        own = own[: longest - 2]
        reach = min(REACH, (longest - 2 - len(own)) // 2)
        first, last = max(own[0] - reach, 1), min(own[-1] + 1 + reach, len(ids) - 1)
        row = [ids[0], *ids[first:last], ids[-1]]
        found.append(Question(row, slice(own[0] - first + 1, own[-1] - first + 2)))
    return found


@torch.inference_mode()
def span_vectors(tokenizer: Any, model: Any, spans: Sequence[Span]) -> np.ndarray:
    """The mean of each span's tokens, of length 1."""
    vectors = np.empty((len(spans), model.config.hidden_size), np.float32)
    read = around(tokenizer, spans)
    for batch, states in loading.hidden_states(model, [row for row, _ in read], LAYERS):
        means = [own[read[index].span].mean(0) for index, own in zip(batch, states, strict=True)]
        vectors[batch] = normalize(torch.stack(means)).cpu().numpy()
    return vectors
