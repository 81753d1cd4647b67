"""The kinds of value that settings take."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _as_list(value: object) -> object:
    return [] if value is None else [value] if isinstance(value, str | int | dict) else value


OneOrMore = BeforeValidator(_as_list)
Paths = Annotated[list[str], OneOrMore]
Year = Annotated[int, Field(ge=1000, le=9999)]
Pooling = Literal["mean", "cls"]
Count = Annotated[int, Field(gt=0)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
BelowOne = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
