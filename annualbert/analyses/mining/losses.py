"""A model's loss on texts, with masks that are the same for every model of a series."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForMaskedLM

from annualbert.analyses.encoders import loading
from annualbert.training.batches import SAMPLE_MASK_RATE
from annualbert.training.pretrained import logits_at


def masked_losses(
    folder: Path, texts: Sequence[str], known: int, passes: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's summed loss and its count of masked words."""
    return losses_under(*loading.load_reader(folder, AutoModelForMaskedLM), texts, known, passes)


@torch.inference_mode()
def losses_under(
    tokenizer: Any, model: Any, texts: Sequence[str], known: int, passes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Only ids below `known` are read, masked and predicted. Each pass masks other words."""
    device, rows = model.device, loading.token_ids(tokenizer, texts)
    special = sorted({*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder})
    never = torch.tensor(special, device=device)
    sums, counts = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
    for batch in loading.by_length([*map(len, rows)], loading.TOKENS_A_BATCH[device.type]):
        inputs = loading.padded([rows[index] for index in batch], tokenizer.pad_token_id, device)
        ids = inputs.pop("input_ids")
        if known < model.config.vocab_size:
            ids[ids >= known] = tokenizer.unk_token_id
        draws = np.stack([_draws(texts[index], ids.shape[1]) for index in batch])
        for turn in range(passes):
            drawn = (draws - turn * SAMPLE_MASK_RATE) % 1 < SAMPLE_MASK_RATE
            chosen = torch.from_numpy(drawn).to(device) & ~torch.isin(ids, never)
            masked = ids.masked_fill(chosen, tokenizer.mask_token_id)
            logits = logits_at(model, {**inputs, "input_ids": masked}, chosen)[:, :known]
            losses = cross_entropy(logits, ids[chosen], reduction="none").cpu().numpy()
            owners = np.array(batch)[chosen.nonzero()[:, 0].cpu().numpy()]
            np.add.at(sums, owners, losses)
            np.add.at(counts, owners, 1)
    return sums, counts


def _draws(text: str, count: int) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(text.encode(errors="replace"))).random(count)
