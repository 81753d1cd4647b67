"""The architectures that the tuned step computes, and what each calls its weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from annualbert.vocabulary.reserved import PAD

FIRST_POSITION = PAD + 1
NORM_EPSILON = 1e-5
_BERTS_LAYER = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


def _embeddings(prefix: str) -> dict[str, str]:
    return {
        "words": f"{prefix}.embeddings.word_embeddings",
        "positions": f"{prefix}.embeddings.position_embeddings",
        "segment": f"{prefix}.embeddings.token_type_embeddings",
        "embedding_norm": f"{prefix}.embeddings.LayerNorm",
    }


@dataclass(frozen=True)
class Family:
    names: Mapping[str, str]  # from those of `MaskedLM`
    first_position: int = 0
    positions: int | None = None  # rows; None is as many as a block needs
    segments: int = 0
    epsilon: float = 1e-12
    drops_after_attention: bool = True

    def stock_name(self, name: str) -> str:
        return ".".join(self.names.get(part, part) for part in name.split("."))


ROBERTA = Family(
    _embeddings("roberta")
    | _BERTS_LAYER
    | {
        "layers": "roberta.encoder.layer",
        "head": "lm_head.dense",
        "head_norm": "lm_head.layer_norm",
        "word_bias": "lm_head.bias",
    },
    FIRST_POSITION,
    segments=1,
    epsilon=NORM_EPSILON,
)
_BERT = Family(
    _embeddings("bert")
    | _BERTS_LAYER
    | {
        "layers": "bert.encoder.layer",
        "head": "cls.predictions.transform.dense",
        "head_norm": "cls.predictions.transform.LayerNorm",
        "word_bias": "cls.predictions.bias",
    }
)
_DISTILBERT = Family(
    _embeddings("distilbert")
    | {
        "layers": "distilbert.transformer.layer",
        "query": "attention.q_lin",
        "key": "attention.k_lin",
        "value": "attention.v_lin",
        "attended": "attention.out_lin",
        "attended_norm": "sa_layer_norm",
        "expand": "ffn.lin1",
        "contract": "ffn.lin2",
        "output_norm": "output_layer_norm",
        "head": "vocab_transform",
        "head_norm": "vocab_layer_norm",
        "word_bias": "vocab_projector.bias",
    },
    drops_after_attention=False,
)
FAMILIES = {"bert": _BERT, "distilbert": _DISTILBERT, "roberta": ROBERTA, "xlm-roberta": ROBERTA}


def tuned_family(config: Mapping[str, Any]) -> Family | None:
    """From a config.json. None where the tuned step would not be that model's arithmetic."""
    family = FAMILIES.get(config["model_type"])
    if family is _DISTILBERT:
        usual = (config["activation"], config["hidden_dim"]) == ("gelu", 4 * config["dim"])
        usual &= not config["sinusoidal_pos_embds"]
    elif family:
        usual = config["intermediate_size"] == 4 * config["hidden_size"]
        usual &= config["hidden_act"] == "gelu" and not config.get("is_decoder")
        usual &= config.get("position_embedding_type", "absolute") == "absolute"
    if not (family and usual and config.get("tie_word_embeddings", True)):
        return None
    return replace(
        family,
        first_position=config["pad_token_id"] + 1 if family is ROBERTA else 0,
        positions=config["max_position_embeddings"],
        segments=0 if family is _DISTILBERT else config["type_vocab_size"],
        epsilon=config.get("layer_norm_eps", family.epsilon),
    )
