"""Our weights as a stock Hugging Face RoBERTa folder, and back."""

import json
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save
from torch import Tensor

from annualbert.storage.layout import WEIGHTS
from annualbert.training.families import FIRST_POSITION, NORM_EPSILON
from annualbert.training.job import Recipe
from annualbert.training.model import MaskedLM
from annualbert.training.portable import with_bias_copy, with_joined_merges
from annualbert.vocabulary.reserved import CLS, PAD, SEP


def read_weights(folder: Path, like: MaskedLM) -> dict[str, Tensor]:
    weights = load_file(folder / WEIGHTS)
    return {name: weights[like.family.stock_name(name)] for name in like.state_dict()}


def write_weights(weights: dict[str, Tensor], folder: Path) -> None:
    folder.mkdir(parents=True)
    weights = {name: tensor.cpu().contiguous() for name, tensor in weights.items()}
    (folder / WEIGHTS).write_bytes(save(with_bias_copy(weights), metadata={"format": "pt"}))


def write_model(model: MaskedLM, recipe: Recipe, tokenizer: Path, folder: Path) -> None:
    write_weights(model.stock_weights(), folder)
    config = stock_config(recipe, model.words.num_embeddings)
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n")
    copy_tokenizer(tokenizer, folder, recipe.max_length)


def stock_config(recipe: Recipe, vocabulary_size: int) -> dict[str, Any]:
    return {
        "architectures": ["RobertaForMaskedLM"],
        "model_type": "roberta",
        "vocab_size": vocabulary_size,
        "hidden_size": recipe.hidden,
        "intermediate_size": 4 * recipe.hidden,
        "num_hidden_layers": recipe.layers,
        "num_attention_heads": recipe.heads,
        "max_position_embeddings": FIRST_POSITION + recipe.max_length,
        "type_vocab_size": 1,
        "hidden_act": "gelu",
        "hidden_dropout_prob": recipe.dropout,
        "attention_probs_dropout_prob": recipe.dropout,
        "layer_norm_eps": NORM_EPSILON,
        "tie_word_embeddings": True,
        "bos_token_id": CLS,
        "pad_token_id": PAD,
        "eos_token_id": SEP,
    }


def copy_tokenizer(tokenizer: Path, folder: Path, max_length: int) -> None:
    (folder / "tokenizer.json").write_bytes(with_joined_merges(tokenizer / "tokenizer.json"))
    settings = json.loads((tokenizer / "tokenizer_config.json").read_bytes())
    settings["model_max_length"] = max_length
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=1) + "\n")
