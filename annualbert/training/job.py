"""Everything that decides a model's weights, and where the trainer finds it."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from annualbert.files import digest, read_versioned, write_json

FORMAT = 1
# Raise this when the trainer's arithmetic changes. tests/training/test_reference.py says when.
RECIPE_VERSION = 1


class Recipe(BaseModel):
    """A new setting must stay out of the fingerprint at its default, or every model goes stale."""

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
    recipe: Recipe
    tokenizer: str  # a store entry
    vocabulary: str  # digest of the word list
    vocabulary_size: int
    train: list[TokenFile]
    heldout: list[TokenFile]
    data: dict[str, Any] = {}  # what the tokens were made from, for the card and the plan

    @property
    def fingerprint(self) -> str:
        return digest(
            {
                "parent": self.parent,
                "recipe": self.recipe.model_dump(),
                "vocabulary": self.vocabulary,
                "tokens": [file.digest for file in self.train],
            }
        )

    @property
    def tokens(self) -> int:
        return sum(file.tokens for file in self.train)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate(read_versioned(path, FORMAT))

    def save(self, path: Path) -> None:
        write_json(path, self.model_dump())
