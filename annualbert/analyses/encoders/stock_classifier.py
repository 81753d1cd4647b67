"""A stock sequence classifier whose last layer reads the mean of a text's vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from transformers import AutoConfig, AutoModelForSequenceClassification

from annualbert.analyses.encoders import loading
from annualbert.storage.layout import WEIGHTS
from annualbert.training.families import FAMILIES, Family
from annualbert.training.pretrained import CONFIG, weights_once
from annualbert.training.stock import copy_tokenizer, write_weights

MEAN_OVER_OWN = 1000.0
# Where tanh, ReLU and GELU are all close to a straight line.
HEAD_SLOPE, HEAD_OFFSET = 0.1, 0.4


def new_classifier(encoder: Path, labels: Sequence[str], **changes: Any) -> Any:
    """The encoder's weights under its architecture's own head, which is random."""
    ids = {label: index for index, label in enumerate(labels)}
    config = AutoConfig.from_pretrained(encoder)
    config.update({"id2label": dict(enumerate(labels)), "label2id": ids, **changes})
    return AutoModelForSequenceClassification.from_pretrained(
        encoder, config=config, dtype=torch.float32
    )


@torch.no_grad()
def frozen_classifier(encoder: Path, labels: Sequence[str]) -> Any:
    """Only `last_layer` is left to fit.

    BERT and its kin read [CLS] alone, which masked words never train. So they get one more layer,
    which puts the text's mean there.
    """
    config = AutoConfig.from_pretrained(encoder)
    family, depth = FAMILIES.get(config.model_type), config.num_hidden_layers
    changes = {"num_hidden_layers": depth + 1} if family else {"classifier_pooling": "mean"}
    model, pretrained = new_classifier(encoder, labels, **changes), load_file(encoder / WEIGHTS)
    for name, module in model.named_modules():
        is_new = isinstance(module, nn.Linear) and f"{name}.weight" not in pretrained
        if is_new and module is not last_layer(model):
            _pass_on(module, HEAD_SLOPE, HEAD_OFFSET)
    if family:
        _average(model, family, depth)
    return model.eval()


def _average(model: Any, family: Family, layer: int) -> None:
    """Without queries, attention is even over the text."""
    slopes = {"query": 0, "key": 0, "value": 1, "attended": MEAN_OVER_OWN, "contract": 0}
    for name, slope in slopes.items():
        _pass_on(model.get_submodule(family.stock_name(f"layers.{layer}.{name}")), slope)


def _pass_on(linear: nn.Linear, slope: float, offset: float = 0) -> None:
    linear.weight.copy_(slope * torch.eye(*linear.weight.shape))
    if linear.bias is not None:
        linear.bias.fill_(offset)


def last_layer(model: Any) -> nn.Linear:
    encoder = set(model.base_model.modules())
    return [m for m in model.modules() if isinstance(m, nn.Linear) and m not in encoder][-1]


@torch.inference_mode()
def features_and_logits(
    tokenizer: Any, model: Any, texts: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """What `last_layer` reads and gives for each text, in full precision."""
    rows, layer, device = loading.token_ids(tokenizer, texts), last_layer(model), model.device
    features, logits = (np.empty((len(rows), n), np.float32) for n in layer.weight.shape[::-1])
    read: list[torch.Tensor] = []
    with layer.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0])):
        for batch in loading.by_length([*map(len, rows)], loading.TOKENS_A_BATCH[device.type]):
            inputs = loading.padded([rows[n] for n in batch], tokenizer.pad_token_id, device)
            logits[batch] = model(**inputs).logits.cpu().numpy()
            features[batch] = read.pop().cpu().numpy()
    return features, logits


def save_classifier(model: Any, encoder: Path, max_length: int, folder: Path) -> None:
    write_weights(weights_once(model), folder)
    model.config.architectures = [type(model).__name__]
    model.config.to_json_file(folder / CONFIG)
    copy_tokenizer(encoder, folder, max_length)


class SavedClassifier:
    def __init__(self, folder: Path) -> None:
        self._tokenizer, self._model = loading.load_reader(
            folder, AutoModelForSequenceClassification
        )
        self.labels = [label for _, label in sorted(self._model.config.id2label.items())]
        self.device = loading.device_name()

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        return features_and_logits(self._tokenizer, self._model, texts)[1]
