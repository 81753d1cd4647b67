"""A pretrained architecture in our loop: the tuned step where it fits, or else its own module."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from annualbert.storage.layout import WEIGHTS
from annualbert.storage.store import Store
from annualbert.training.families import Family, tuned_family
from annualbert.training.job import Job
from annualbert.training.kernels import NO_TARGET
from annualbert.training.model import MaskedLM
from annualbert.training.stock import write_weights

CONFIG = "config.json"
BESIDE_THE_WEIGHTS = (CONFIG, "tokenizer.json", "tokenizer_config.json")


class StockLM(nn.Module):
    """Any masked language model of transformers, called as `MaskedLM` is."""

    def __init__(self, folder: Path, dropout: float) -> None:
        from transformers import AutoConfig, AutoModelForMaskedLM

        super().__init__()
        config = AutoConfig.from_pretrained(folder)
        config.update({name: min(own, dropout) for name, own in dropouts(config).items()})
        self.stock = AutoModelForMaskedLM.from_config(config, dtype=torch.float32)

    def stock_weights(self) -> dict[str, Tensor]:
        return weights_once(self.stock)

    def forward(self, inputs: Tensor, chosen: Tensor, targets: Tensor) -> Tensor:
        logits = logits_at(self.stock, {"input_ids": inputs}, chosen)
        return cross_entropy(logits, targets, ignore_index=NO_TARGET, reduction="sum")


Model = MaskedLM | StockLM


def logits_at(model: Any, inputs: dict[str, Tensor], chosen: Tensor) -> Tensor:
    """The output layer on the chosen positions only, whatever the model calls that layer.

    `chosen` is a mask of the inputs' shape, or indexes the flattened inputs.
    """

    def keep_chosen(_module: Any, _inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[chosen.flatten()][None]

    with model.base_model.register_forward_hook(keep_chosen):
        return model(**inputs).logits[0]


def dropouts(config: Any) -> dict[str, float]:
    """Those of the encoder, by their names in a stock config."""
    return {
        name: rate
        for name, rate in config.to_dict().items()
        if "dropout" in name and isinstance(rate, float) and not ("class" in name or "qa_" in name)
    }


def weights_once(model: Any) -> dict[str, Tensor]:
    """A tied weight goes by its name in the encoder, which others load without the head."""
    names: dict[Tensor, list[str]] = {}
    for name, weight in model.named_parameters(remove_duplicate=False):
        names.setdefault(weight, []).append(name)
    encoder = f"{model.base_model_prefix}."
    ranked = (sorted(each, key=lambda n: not n.startswith(encoder)) for each in names.values())
    repeated = {name for each in ranked for name in each[1:]}
    return {name: each for name, each in model.state_dict().items() if name not in repeated}


def is_stock(job: Job, store: Store) -> bool:
    return job.borrows_tokenizer and not _family(store / job.tokenizer)


def _family(folder: Path) -> Family | None:
    return tuned_family(json.loads((folder / CONFIG).read_bytes()))


def architecture(job: Job, folder: Path, fused_qkv: bool) -> Model:
    """Without its weights. `folder` has the starting model's config."""
    if family := _family(folder):
        return MaskedLM(job.recipe, job.vocabulary_size, fused_qkv, family)
    return StockLM(folder, job.recipe.dropout)


@torch.no_grad()
def load_weights(model: Model, folder: Path) -> None:
    stored = load_file(folder / WEIGHTS)
    for name, own in model.stock_weights().items():
        own.copy_(stored[name])


def write_model(model: Model, like: Path, folder: Path) -> None:
    write_weights(model.stock_weights(), folder)
    for name in BESIDE_THE_WEIGHTS:
        shutil.copyfile(like / name, folder / name)
