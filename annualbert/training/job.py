"""Everything that decides a model's weights, and where the trainer finds it."""

import math
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from annualbert.storage import layout
from annualbert.storage.files import digest, read_versioned, write_json
from annualbert.storage.layout import ONE_TIME
from annualbert.training.start import Start

FORMAT = 1
# Raise this when the trainer's arithmetic changes. tests/training/test_reference.py says when.
RECIPE_VERSION = 1
# What each `training.recipe` decides; see docs/reference/method.md. Changing either would
# retrain users' series, so a better one gets a new name.
PAPER: dict[str, Any] = {"mask_rate": 0.15}
FAST: dict[str, Any] = {
    "mask_rate": 0.3,
    "optimizer": "muon",
    "update_size": 0.4,
    "embedding_rate": 4.0,
    "decay": 0.5,
}


class Recipe(BaseModel):
    """A setting at its default stays out of the fingerprint, so a new one stales no model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    layers: int
    heads: int
    hidden: int
    max_length: int
    dropout: float
    epochs: int
    learning_rate: float
    batch_size: int
    warmup: float
    weight_decay: float
    mask_rate: float
    frequency_bias: bool
    init: Literal["roberta", "local"]
    seed: int
    version: int = RECIPE_VERSION
    beta2: float = 0.98
    epsilon: float = 1e-6
    packed: bool = True  # False gives each paper a padded row of its own
    optimizer: Literal["adamw", "muon"] = "adamw"
    update_size: float = 0.2  # of Muon, over the learning rate; AdamW's own is about 0.2
    embedding_rate: float = 1.0  # with Muon, the embeddings' learning rate over the others'
    decay: float = 1.0  # share of the steps after the warm-up over which the rate falls
    replay: float = 0.0  # blocks of earlier years, as a share of the year's own

    @model_serializer(mode="wrap")
    def _without_later_defaults(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        return {
            name: value
            for name, value in dump(self).items()
            if name == "version" or value != fields[name].default
        }


class TokenFile(BaseModel):
    path: str  # within the store
    dtype: str
    tokens: int
    digest: str


class Job(BaseModel):
    format: int = FORMAT
    name: str
    parent_name: str | None = None
    parent: str | None = None  # its fingerprint
    start: Start | None = None  # the pretrained model at the root of its chain
    recipe: Recipe
    tokenizer: str  # a store entry
    vocabulary: str  # digest of the word list
    vocabulary_size: int
    train: list[TokenFile]
    heldout: list[TokenFile]
    earlier: list[TokenFile] = []  # its ancestors' tokens, which `parent` already fingerprints
    data: dict[str, Any] = {}  # what the tokens were made from, for the card and the plan
    # Not stored: one project's second replicate may be another's first.
    replicate: int = Field(default=1, exclude=True)

    @property
    def published_name(self) -> str:
        return layout.model_name(self.name, self.replicate)

    @property
    def published_parent(self) -> str | None:
        return self.parent_name and layout.model_name(self.parent_name, self.replicate)

    @property
    def title(self) -> str:
        """Its folder in results/."""
        of_the_series = self.name.isdigit() or self.name == ONE_TIME
        return layout.title(self.published_name) if of_the_series else self.name

    @property
    def phase(self) -> str:
        """Its section under `training`."""
        return "later" if self.parent else "one_time" if self.name == ONE_TIME else "base"

    @property
    def fingerprint(self) -> str:
        parts: dict[str, Any] = {
            "parent": self.parent,
            "recipe": self.recipe.model_dump(),
            "vocabulary": self.vocabulary,
            "tokens": [file.digest for file in self.train],
        }
        return digest(parts | {"start": self.origin} if self.start and not self.parent else parts)

    @property
    def origin(self) -> tuple[str, int | None] | None:
        """The starting model's digest, with its cutoff if that lies after this model's year.

        Without the cutoff, a stored model whose card mentions no lookahead could be reused.
        """
        start = self.start
        return (start.digest, start.cutoff if self.lookahead else None) if start else None

    @property
    def borrows_tokenizer(self) -> bool:
        """Whether it has the tokenizer and architecture of a starting model that is not ours."""
        return bool(self.start and not self.start.whole_words)

    @property
    def lookahead(self) -> str | None:
        return self.start.lookahead([self.data["cutoff"]]) if self.start and self.data else None

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.train)

    @property
    def tokens_seen(self) -> float:
        return self.tokens * self.recipe.epochs * (1 + self.recipe.replay)

    @property
    def steps(self) -> int:
        """The number of updates, if the rows are packed."""
        recipe = self.recipe
        blocks = math.ceil(self.tokens / (recipe.max_length - 2))
        replayed = round(recipe.replay * blocks) if self.earlier else 0
        return recipe.epochs * math.ceil((blocks + replayed) / recipe.batch_size)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate(read_versioned(path, FORMAT))

    def save(self, path: Path) -> None:
        write_json(path, self.model_dump())


def training_flops(job: Job) -> float:
    """Six operations a weight and token, plus attention; the output layer sees masked ones only."""
    recipe = job.recipe
    encoder = recipe.layers * recipe.hidden * (72 * recipe.hidden + 12 * recipe.max_length)
    output = 6 * recipe.mask_rate * recipe.hidden * (recipe.hidden + job.vocabulary_size)
    return job.tokens_seen * (encoder + output)
