"""A model's loss at every word of whole texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from annualbert.analyses.encoders import loading
from annualbert.corpus.markers import MARKERS
from annualbert.training.pretrained import logits_at
from annualbert.vocabulary.tokenizer import word_spans

PASSES = 4  # each masks every fourth word
Spans = list[tuple[int, int]]


class Scored(NamedTuple):
    words: list[str]  # in lower case; punctuation and markers are not words
    losses: np.ndarray  # in nats, and infinite for a word that the model lacks


@torch.inference_mode()
def word_losses(tokenizer: Any, model: Any, texts: Sequence[str]) -> list[Scored]:
    """Words are the corpus's, whatever the tokenizer. Their pieces are masked together."""
    encodings, device = loading.whole_texts(tokenizer, texts), model.device
    windows, spans = loading.windows(tokenizer, [each.ids for each in encodings]), word_spans(texts)
    word_ids = list(map(_words_of_tokens, encodings, spans))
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
            logits = logits_at(model, masked, chosen)
            found[chosen] = cross_entropy(logits, ids[chosen], reduction="none")
        found[ids == tokenizer.unk_token_id] = torch.inf
        for (text, part), own in zip(places, found.cpu().numpy(), strict=True):
            losses[text][part] = own[1 : 1 + part.stop - part.start]
    return list(map(_by_word, texts, spans, word_ids, losses))


def _words_of_tokens(encoding: Any, spans: Spans) -> np.ndarray:
    """The first word that ends after a token's start, which may be the space before that word."""
    starts = [start for start, _ in encoding.offsets]
    return np.searchsorted([end for _, end in spans[:-1]], starts, side="right")


def _by_word(text: str, spans: Spans, word_ids: np.ndarray, losses: np.ndarray) -> Scored:
    spelled = {n: text[slice(*spans[n])] for n in dict.fromkeys(word_ids.tolist()) if spans}
    kept = [n for n, word in spelled.items() if word not in MARKERS and any(map(str.isalnum, word))]
    return Scored([spelled[n].lower() for n in kept], np.bincount(word_ids, losses)[kept])
