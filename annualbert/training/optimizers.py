"""The update of the weights: AdamW, alone or with Muon on the matrices between layers."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from annualbert.training.job import Recipe

# Of the quintic Newton-Schulz iteration, from Keller Jordan and others, "Muon" (2024).
QUINTIC, ITERATIONS = (3.4445, -4.7750, 2.0315), 5
MOMENTUM = 0.9


def make_optimizer(model: nn.Module, recipe: Recipe, beta1: float) -> Optimizer:
    matrices = [p for p in model.parameters() if p.ndim > 1]
    others = [p for p in model.parameters() if p.ndim < 2]
    vectors: dict[str, Any] = {"params": others, "weight_decay": 0.0}
    settings: dict[str, Any] = {
        "betas": (beta1, recipe.beta2),
        "eps": recipe.epsilon,
        "weight_decay": recipe.weight_decay,
        "fused": True,
    }
    if recipe.optimizer == "adamw":
        return AdamW([{"params": matrices}, vectors], **settings)
    hidden = [module.weight for module in model.modules() if isinstance(module, nn.Linear)]
    embeddings = [module.weight for module in model.modules() if isinstance(module, nn.Embedding)]
    groups = [{"params": embeddings, "rate": recipe.embedding_rate}, vectors]
    return MuonAdamW([*groups, {"params": hidden, "size": recipe.update_size}], **settings)


class MuonAdamW(AdamW):
    """Muon on the last group and AdamW on the others.

    torch.optim.Muon takes one matrix at a time and always in bf16, which a CPU lacks.
    """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        group = self.param_groups[-1]
        alike: dict[torch.Size, list[Any]] = defaultdict(list)
        for weights in group["params"]:
            alike[weights.shape].append(weights)
        for shape, matrices in alike.items():
            gradients = [weights.grad for weights in matrices]
            momenta = [self._momentum(weights) for weights in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
            torch._foreach_lerp_(gradients, momenta, MOMENTUM)  # Nesterov's look ahead
            updates = orthogonalized(torch.stack(gradients)).unbind()
            size = group["size"] * math.sqrt(max(shape))
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(matrices, updates, alpha=-group["lr"] * size)
            for weights in matrices:
                weights.grad = None  # so AdamW passes it by
        super().step()

    def _momentum(self, weights: Tensor) -> Tensor:
        state = self.state[weights]
        if not state:  # AdamW loads no state without a step
            state.update(momentum=torch.zeros_like(weights), step=torch.zeros(()))
        return state["momentum"]


def orthogonalized(matrices: Tensor) -> Tensor:
    """Each matrix of a stack with its singular values brought near one."""
    tall = matrices.shape[-2] > matrices.shape[-1]
    wide = matrices.mT if tall else matrices
    wide = wide / wide.norm(dim=(-2, -1), keepdim=True).clamp_min(1e-12)
    if wide.is_cuda and torch.cuda.is_bf16_supported(False):
        wide = wide.bfloat16()
    linear, cubic, quintic = QUINTIC
    for _ in range(ITERATIONS):
        gram = wide @ wide.mT
        powers = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        wide = torch.baddbmm(wide, powers, wide, beta=linear)
    return (wide.mT if tall else wide).to(matrices.dtype).contiguous()
