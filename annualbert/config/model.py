"""The size of an encoder."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from annualbert.config.values import BelowOne, Count, Section


class Model(Section):
    layers: Count = 12
    heads: Count = 12
    hidden: Count = 768
    max_length: Annotated[int, Field(ge=8)] = 512
    dropout: BelowOne = 0.1

    @model_validator(mode="after")
    def _heads_divide_hidden(self) -> Self:
        if self.hidden % self.heads:
            raise ValueError(f"hidden ({self.hidden}) must be a multiple of heads ({self.heads})")
        return self

    def within(self, limits: "Model") -> Self:
        """The config may shorten a pretrained model's blocks, and lower its dropout."""
        names = ("max_length", "dropout")
        return self.model_copy(update={n: min(getattr(self, n), getattr(limits, n)) for n in names})
