"""`training.start`: the pretrained model that the base year continues."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, model_validator

from annualbert.config.values import Section, Year


class StartSetting(Section):
    model: Annotated[str, Field(min_length=1)]
    cutoff: Year | None = None  # only a model of ours may go without
    subfolder: Annotated[str, Field(coerce_numbers_to_str=True)] = ""
    revision: Annotated[str | None, Field(coerce_numbers_to_str=True)] = None
    allow_lookahead: bool = False

    @model_validator(mode="before")
    @classmethod
    def _a_name_alone(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value

    def refusal(self, cutoff: int, modelled: Sequence[int]) -> str | None:
        if cutoff <= modelled[0] or self.allow_lookahead:
            return None
        later_base = f"set `years.base: {cutoff}`, " * (cutoff <= modelled[-1])
        return (
            f"`training.start` has read text through {cutoff}, so M_{modelled[0]} would know what "
            f"came after its year. Start from an earlier model, {later_base}or accept that with "
            "`training.start.allow_lookahead: true`"
        )
