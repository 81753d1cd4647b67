"""Two parts of the model with hand-written gradients, for the CPU.

They do the stock arithmetic with fewer passes over memory, and keep less for the backward pass. On
a GPU the fused attention kernel and the compiler do the same.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

NO_TARGET = -100
_DRAWS = 2**16


class WordLoss(Function):
    """The output layer and its summed cross-entropy, in one buffer of logits."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, rows: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        counted, targets = (targets != NO_TARGET).to(states.dtype), targets.clamp_min(0)[:, None]
        logits = torch.addmm(bias, states, rows.T)
        errors = torch.softmax(logits, -1, out=logits)
        right = errors.gather(1, targets)
        errors.scatter_(1, targets, right - 1)
        ctx.save_for_backward(states, rows, errors, counted)
        return -counted @ right.clamp_min(torch.finfo(right.dtype).tiny).log().flatten()

    @staticmethod
    def backward(ctx: Any, of_loss: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        states, rows, errors, counted = ctx.saved_tensors
        scale = (counted * of_loss)[:, None]
        return (errors @ rows) * scale, errors.T @ (states * scale), scale[:, 0] @ errors, None


class DroppedAttention(Function):
    """Attention with dropout, which torch's fused CPU kernel lacks.

    It works a row at a time, and computes the weights again in the backward pass. Torch's fallback
    keeps three copies of them, which is most of a base model's activations.
    """

    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, rate: float) -> Tensor:
        rows, heads, length, width = query.shape
        query, value = query * width**-0.5, value / (1 - rate)
        kept = kept_mask((rows, heads, length, length), rate)
        context = query.new_empty(query.shape)
        weights, mask = query.new_empty(2, heads, length, length)
        for row in range(rows):
            _attend(query[row], key[row], weights)
            torch.bmm(weights.mul_(mask.copy_(kept[row])), value[row], out=context[row])
        ctx.save_for_backward(query, key, value, kept)
        ctx.rate = rate
        return context

    @staticmethod
    def backward(ctx: Any, of_context: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        query, key, value, kept = ctx.saved_tensors
        of_query, of_key, of_value = query.new_empty(3, *query.shape)
        weights, dropped, of_scores = query.new_empty(3, *kept.shape[1:])
        for row in range(len(query)):
            _attend(query[row], key[row], weights)
            dropped.copy_(kept[row]).mul_(weights)
            torch.bmm(dropped.mT, of_context[row], out=of_value[row])
            torch.bmm(of_context[row], value[row].mT, out=of_scores).mul_(dropped)
            of_scores.addcmul_(weights, of_scores.sum(-1, keepdim=True), value=-1)
            torch.bmm(of_scores, key[row], out=of_query[row])
            torch.bmm(of_scores.mT, query[row], out=of_key[row])
        return of_query * query.shape[-1] ** -0.5, of_key, of_value / (1 - ctx.rate), None


def kept_mask(shape: tuple[int, ...], rate: float) -> Tensor:
    """From torch's seed, with 16 bits a draw: ten times as fast as its own CPU generator."""
    size = int(np.prod(shape))
    bits = np.random.SFC64(int(torch.randint(2**62, ())))
    draws = bits.random_raw(-(-size // 4)).view(np.uint16)[:size]
    return torch.from_numpy((draws >= round(rate * _DRAWS)).view(np.uint8)).view(shape)


def _attend(query: Tensor, key: Tensor, weights: Tensor) -> None:
    torch.softmax(torch.bmm(query, key.mT, out=weights), -1, out=weights)
