"""The weights that training starts from: new ones, or the parent's with rows for new words."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from annualbert.training.batches import Batch, Blocks, fixed_sample
from annualbert.training.families import FIRST_POSITION
from annualbert.training.job import Recipe
from annualbert.training.model import Layer, MaskedLM
from annualbert.vocabulary.reserved import FIRST_WORD

SPREAD = 0.02
CALIBRATION_TOKENS = 16_384
RARE_SHARE = 0.25
NEW_ROW_NOISE = 0.1  # of the rare rows' spread


@torch.no_grad()
def from_scratch(model: MaskedLM, recipe: Recipe, blocks: Blocks) -> None:
    for module in model.modules():
        if isinstance(module, nn.Linear | nn.Embedding):
            module.weight.normal_(std=SPREAD)
        if isinstance(module, nn.Linear):
            module.bias.zero_()
    if recipe.frequency_bias:
        smoothed = _target_counts(blocks.counts())
        model.word_bias.copy_((smoothed / smoothed.sum()).log())
    if recipe.init == "local":
        _attend_to_neighbours(model, recipe)


@torch.no_grad()
def from_parent(model: MaskedLM, parent: dict[str, Tensor], blocks: Blocks) -> None:
    """A new word starts as a typical rare word, made as likely as its own frequency says."""
    rows, bias = parent["words.weight"], parent["word_bias"]
    counts = blocks.counts()
    known, smoothed = len(bias), _target_counts(counts)
    rare = FIRST_WORD + bias[FIRST_WORD:].argsort(stable=True)
    rare = rare[: math.ceil(RARE_SHARE * len(rare))]
    noise = torch.randn(len(counts) - known, rows.shape[1])
    new_rows = rows[rare].mean(0) + NEW_ROW_NOISE * rows[rare].std(correction=0) * noise
    new_bias = bias[rare].mean() + (smoothed[known:] / smoothed[rare].mean()).log()
    grown = {"words.weight": torch.cat([rows, new_rows]), "word_bias": torch.cat([bias, new_bias])}
    model.load_state_dict(parent | grown)
    # An average row never stands out in a context as real rare words do, so it falls short.
    sample = fixed_sample(blocks, CALIBRATION_TOKENS)
    if len(new_rows) and sample.chosen.any():
        wanted = (smoothed[known:].sum() / smoothed.sum()).logit()
        model.word_bias[known:] += float(wanted - new_word_share(model, sample, known).logit(1e-9))


@torch.no_grad()
def new_word_share(model: MaskedLM, batch: Batch, known: int) -> Tensor:
    """The probability that the ids from `known` on get, on average over the masked positions."""
    model.eval()
    total, device = torch.zeros(()), model.word_bias.device
    for part in batch.split(8):
        inputs, chosen = torch.tensor(part.inputs), torch.tensor(np.flatnonzero(part.chosen))
        logits = model.logits(inputs.to(device), chosen.to(device))
        total += logits.softmax(-1)[:, known:].sum().cpu()
    return total / int(batch.chosen.sum())


def _target_counts(counts: np.ndarray) -> Tensor:
    smoothed = torch.tensor(counts, dtype=torch.float32) + 0.5
    smoothed[:FIRST_WORD] = 0.5  # never predicted, however common
    return smoothed


def _attend_to_neighbours(model: MaskedLM, recipe: Recipe) -> None:
    """Start each head on one nearby position: 1 back, 1 on, 2 back and so on.

    From random positions a small model spends most of a short run finding word order. Here the
    first dimensions carry waves, which a query turns by its offset so that it meets that key.
    Embeddings and values are scaled to the width, or the first updates would drown the waves.
    """
    spread = recipe.hidden**-0.5
    model.words.weight.normal_(std=spread)
    waves = min(recipe.hidden // recipe.heads, recipe.hidden // 4) // 2
    width = 2 * waves
    # Spread by the golden ratio, so that the waves do not line up again further along the row.
    frequencies = math.pi * (torch.arange(1, waves + 1) * (math.sqrt(5) - 1) / 2 % 1)
    angles = torch.arange(recipe.max_length)[:, None] * frequencies
    model.positions.weight.zero_()
    model.positions.weight[FIRST_POSITION:, :width] = (
        3 * spread * torch.cat([angles.cos(), angles.sin()], dim=1)
    )
    assert model.segment
    model.words.weight[:, :width] = model.segment.weight[:, :width] = 0
    for layer in model.layers:
        assert isinstance(layer, Layer)
        layer.value.weight.normal_(std=spread)
        layer.attended.weight.normal_(std=spread)
        for head in range(recipe.heads):
            turn = frequencies * (head // 2 + 1) * (1 if head % 2 else -1)
            cos, sin = turn.cos().diag(), turn.sin().diag()
            first = head * recipe.hidden // recipe.heads
            rotation = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            layer.query.weight[first : first + width, :width] = 0.8 * rotation
            layer.key.weight[first : first + width, :width] = 0.8 * torch.eye(width)
