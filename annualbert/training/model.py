"""The masked language model of BERT and its kin, computing only what the loss needs.

Packed rows have no padding, so attention needs no mask and takes the fused kernel. After the last
layer's attention only the masked positions go on. `families.py` has the weights' stock names.
"""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, linear, pad, scaled_dot_product_attention

from annualbert.training.families import ROBERTA, Family
from annualbert.training.job import Recipe
from annualbert.training.kernels import NO_TARGET, DroppedAttention, WordLoss, kept_mask
from annualbert.training.passes import TILE
from annualbert.vocabulary.reserved import PAD

NEVER_PREDICTED = -1e4


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        if not (self.training and self.p and _takes_our_kernels(states)):
            return super().forward(states)
        return states * kept_mask(states.shape, self.p).to(states.dtype).div_(1 - self.p)


class Layer(nn.Module):
    def __init__(self, recipe: Recipe, fused_qkv: bool, family: Family) -> None:
        super().__init__()
        hidden = recipe.hidden
        self.heads, self.fused_qkv = recipe.heads, fused_qkv
        self.query = nn.Linear(hidden, hidden)
        self.key = nn.Linear(hidden, hidden)
        self.value = nn.Linear(hidden, hidden)
        self.attended = nn.Linear(hidden, hidden)
        self.attended_norm = nn.LayerNorm(hidden, family.epsilon)
        self.expand = nn.Linear(hidden, 4 * hidden)
        self.contract = nn.Linear(4 * hidden, hidden)
        self.output_norm = nn.LayerNorm(hidden, family.epsilon)
        self.dropout = Dropout(recipe.dropout)
        self.attended_dropout = Dropout(recipe.dropout * family.drops_after_attention)

    def forward(self, states: Tensor, seen: Tensor | None, keep: Tensor | None = None) -> Tensor:
        query, key, value = (
            each.unflatten(-1, (self.heads, -1)).transpose(1, 2) for each in self._project(states)
        )
        dropout = self.dropout.p if self.training else 0.0
        if dropout and seen is None and _takes_our_kernels(states):
            context = DroppedAttention.apply(query, key, value, dropout)
        else:
            context = scaled_dot_product_attention(query, key, value, seen, dropout_p=dropout)
        context = context.transpose(1, 2).flatten(2)
        if keep is not None:
            states, context = (x.flatten(0, 1).index_select(0, keep) for x in (states, context))
        states = self.attended_norm(states + self.attended_dropout(self.attended(context)))
        return self.output_norm(states + self.dropout(self.contract(gelu(self.expand(states)))))

    def _project(self, states: Tensor) -> Sequence[Tensor]:
        """Fused, one product gives query, key and value. Their weights are still kept apart."""
        parts = (self.query, self.key, self.value)
        if not self.fused_qkv:
            return [part(states) for part in parts]
        weight = torch.cat([part.weight for part in parts])
        return linear(states, weight, torch.cat([part.bias for part in parts])).chunk(3, -1)


class MaskedLM(nn.Module):
    def __init__(
        self,
        recipe: Recipe,
        vocabulary_size: int,
        fused_qkv: bool = False,
        family: Family = ROBERTA,
    ) -> None:
        super().__init__()
        hidden = recipe.hidden
        self.packed, self.family = recipe.packed, family
        self.compiled = False
        self.words = nn.Embedding(vocabulary_size, hidden)
        positions = family.positions or family.first_position + recipe.max_length
        self.positions = nn.Embedding(positions, hidden)
        self.segment = nn.Embedding(family.segments, hidden) if family.segments else None
        self.embedding_norm = nn.LayerNorm(hidden, family.epsilon)
        self.dropout = Dropout(recipe.dropout)
        self.layers = nn.ModuleList(Layer(recipe, fused_qkv, family) for _ in range(recipe.layers))
        self.head = nn.Linear(hidden, hidden)
        self.head_norm = nn.LayerNorm(hidden, family.epsilon)
        self.word_bias = nn.Parameter(torch.zeros(vocabulary_size))

    def stock_weights(self) -> dict[str, Tensor]:
        return {self.family.stock_name(name): each for name, each in self.state_dict().items()}

    def logits(self, inputs: Tensor, chosen: Tensor) -> Tensor:
        """`chosen` indexes the flattened inputs."""
        return linear(self._states(inputs, chosen), self.words.weight, self.word_bias)

    def forward(self, inputs: Tensor, chosen: Tensor, targets: Tensor) -> Tensor:
        """The summed loss; the caller divides by the whole batch's count."""
        states = self._states(inputs, chosen)
        return self._part(word_loss)(states, self.words.weight, self.word_bias, targets)

    def _states(self, inputs: Tensor, chosen: Tensor) -> Tensor:
        first = self.family.first_position
        positions = self.positions.weight[first : first + inputs.shape[1]]
        if self.segment:
            positions = positions + self.segment.weight[:1]
        states = self.dropout(self.embedding_norm(self.words(inputs) + positions))
        seen = None if self.packed else (inputs != PAD)[:, None, None, :]
        *earlier, last = self.layers
        through = self._part(Layer.forward)
        for layer in earlier:
            states = through(layer, states, seen)
        return self.head_norm(gelu(self.head(through(last, states, seen, chosen))))

    def _part(self, function: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """Compiled a layer at a time: one compilation serves all, and DDP syncs between them."""
        return _compile(function) if self.compiled and self.training else function


def word_loss(states: Tensor, rows: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    if _takes_our_kernels(states):
        return WordLoss.apply(states, rows, bias, targets)
    odd = -len(bias) % TILE  # tensor cores are several times slower on an odd vocabulary
    logits = linear(states, pad(rows, (0, 0, 0, odd)), pad(bias, (0, odd), value=NEVER_PREDICTED))
    return cross_entropy(logits, targets, ignore_index=NO_TARGET, reduction="sum")


def _takes_our_kernels(states: Tensor) -> bool:
    return states.is_cpu and not torch.compiler.is_compiling()


@cache
def _compile(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return torch.compile(function, dynamic=False)
