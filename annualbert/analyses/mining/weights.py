"""Models between, or beyond, two others (the paper's Eq. 5)."""

import json
import shutil
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import AutoModelForMaskedLM

from annualbert.analyses.encoders.loading import load_model, load_tokenizer
from annualbert.errors import UserError
from annualbert.storage.files import atomically
from annualbert.storage.layout import WEIGHTS
from annualbert.training.portable import BIAS_COPY, with_bias_copy

_BESIDE_THE_WEIGHTS = (
    "config.json",
    "tokenizer*",
    "vocab.*",
    "merges.txt",
    "*_tokens*.json",
    "*.model",
)


def interpolate(first: Path, second: Path, share: float, out: Path) -> None:
    """`share` 0 is `first` and 1 is `second`. A word that only one has keeps that one's row."""
    with atomically(out) as draft:
        mix(first, second, share, draft)


def mix(
    first: Path, second: Path, share: float, folder: Path, noise_seed: int | None = None
) -> None:
    """With `noise_seed`, noise of the same mean and variance stands for each tensor of `first`."""
    words = [load_tokenizer(each).get_vocab() for each in (first, second)]
    fewer, more = sorted(words, key=len)
    if any(more.get(word) != index for word, index in fewer.items()):
        raise UserError(
            f"{first} and {second} number their words differently, so they cannot be mixed."
        )
    a, b = _weights(first), _weights(second)
    if noise_seed is not None:
        generator = torch.Generator().manual_seed(noise_seed)
        a = {name: _noise_like(a[name], generator) for name in sorted(a.keys() - {BIAS_COPY})}
    a, b = with_bias_copy(a), with_bias_copy(b)
    configs = (json.loads((each / "config.json").read_bytes()) for each in (first, second))
    sizes = {config["vocab_size"] for config in configs}
    if a.keys() != b.keys() or not all(_fit(a[name], b[name], sizes) for name in a):
        raise UserError(
            f"{first} and {second} differ in their layers or width, so they cannot be mixed."
        )
    if share in (0, 1):
        like, mixed = (second, b) if share else (first, a)
    else:
        like = second if more is words[1] else first
        mixed = {name: _between(a.pop(name), b.pop(name), share) for name in list(a)}
    folder.mkdir(exist_ok=True)
    save_file(mixed, folder / WEIGHTS, metadata={"format": "pt"})
    for file in (file for pattern in _BESIDE_THE_WEIGHTS for file in like.glob(pattern)):
        shutil.copyfile(file, folder / file.name)


def _weights(folder: Path) -> dict[str, Tensor]:
    if (folder / WEIGHTS).exists():
        return load_file(folder / WEIGHTS)
    model = load_model(folder, AutoModelForMaskedLM)
    return {name: weights.detach() for name, weights in model.named_parameters()}


def _fit(a: Tensor, b: Tensor, sizes: set[int]) -> bool:
    return a.shape == b.shape or (a.shape[1:] == b.shape[1:] and {len(a), len(b)} == sizes)


def _between(a: Tensor, b: Tensor, share: float) -> Tensor:
    if not a.is_floating_point():
        return a
    shared, mixed = min(len(a), len(b)), max(a, b, key=len).clone()
    mixed[:shared] = torch.lerp(a[:shared].float(), b[:shared].float(), share)
    return mixed


def _noise_like(weights: Tensor, generator: torch.Generator) -> Tensor:
    noise = torch.randn(weights.shape, generator=generator)
    return noise * weights.std(correction=0) + weights.mean()
