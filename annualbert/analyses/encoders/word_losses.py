"""A model's loss at every word of whole texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from annualbert.analyses.encoders import loading
from annualbert.corpus.markers import MARKERS

PASSES = 4  # each masks every fourth word


class Scored(NamedTuple):
    words: list[str]  # in lower case; punctuation and markers are not words
    losses: np.ndarray  # in nats, and infinite for a word that the model lacks


@torch.inference_mode()
def word_losses(tokenizer: Any, model: Any, texts: Sequence[str]) -> list[Scored]:
    """The pieces of a split word are masked together, and their losses add up."""
    encodings, device = loading.whole_texts(tokenizer, texts), model.device
    windows = loading.windows(tokenizer, [each.ids for each in encodings])
    word_ids = [np.array(each.word_ids, int) for each in encodings]
    losses = [np.zeros(len(each)) for each in word_ids]
    lengths = [len(window.ids) for window in windows]
    for batch in loading.by_length(lengths, loading.TOKENS_A_BATCH[device.type]):
        inputs = loading.padded([windows[n].ids for n in batch], tokenizer.pad_token_id, device)
        ids = inputs.pop("input_ids")
        places = [
            (text, slice(start, start + len(row) - 2))
            for text, start, row in (windows[n] for n in batch)
        ]
        turns, found = torch.full(ids.shape, -1), torch.zeros(ids.shape, device=device)
        for row, (text, part) in enumerate(places):
            turns[row, 1 : 1 + part.stop - part.start] = torch.tensor(word_ids[text][part] % PASSES)
        for turn in range(PASSES):
            chosen = (turns == turn).to(device)
            masked = {**inputs, "input_ids": ids.masked_fill(chosen, tokenizer.mask_token_id)}
            logits = loading.logits_at(model, masked, chosen)
            found[chosen] = cross_entropy(logits, ids[chosen], reduction="none")
        found[ids == tokenizer.unk_token_id] = torch.inf
        for (text, part), own in zip(places, found.cpu().numpy(), strict=True):
            losses[text][part] = own[1 : 1 + part.stop - part.start]
    return list(map(_by_word, texts, encodings, losses))


def _by_word(text: str, encoding: Any, losses: np.ndarray) -> Scored:
    spans: dict[int, tuple[int, int]] = {}
    for word, (start, end) in zip(encoding.word_ids, encoding.offsets, strict=True):
        spans[word] = (spans.get(word, (start,))[0], end)
    spelled = {number: text[slice(*span)].strip() for number, span in spans.items()}
    kept = [n for n, word in spelled.items() if word not in MARKERS and any(map(str.isalnum, word))]
    totals = np.bincount(np.array(encoding.word_ids, int), losses)
    return Scored([spelled[number].lower() for number in kept], totals[kept])
