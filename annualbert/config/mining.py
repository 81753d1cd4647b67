"""The settings of `snakemake mine`."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from annualbert.config.values import Count, OneOrMore, Pooling, Section, Year

Phrase = Annotated[str, Field(pattern=r"\S")]


class Sentence(Section):
    text: str
    words: Annotated[list[Phrase], OneOrMore] = []  # followed beside the likeliest ones

    @model_validator(mode="before")
    @classmethod
    def _text_alone(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value

    @field_validator("text")
    @classmethod
    def _one_mask(cls, text: str) -> str:
        if text.count("[MASK]") != 1:
            raise ValueError("write [MASK] once, in place of the word to predict")
        return text


class Probes(Section):
    train: Count = 1600
    test: Count = 200
    heldout_test: bool = True
    runs: Count = 50
    trees: Count = 100
    pool: Count | None = 20_000
    largest_subcategories: Count = 10
    pooling: Pooling = "mean"


class Shifts(Section):
    words: Count = 30
    min_count: Annotated[int, Field(ge=4)] = 50
    contexts: Annotated[int, Field(ge=4)] = 500
    papers: Count = 50_000
    early: tuple[Year, Year] | None = None
    late: tuple[Year, Year] | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if (self.early is None) != (self.late is None):
            raise ValueError("give both early and late, or neither")
        if self.early and self.late:
            (a, b), (c, d) = self.early, self.late
            if not a <= b < c <= d:
                raise ValueError("write each period as [first, last], with early before late")
        return self


class Prescience(Section):
    horizon: Count = 5
    papers: Count | None = 2000


# The paper's Fig. 5, which is asked of arXiv's models unless the user gives other sentences.
ON_ARXIV = Sentence(
    text="In this paper, we prove that edges cannot be represented properly in the first "
    "convolutional layer of a neural network, and further show that they are poorly "
    "captured in popular neural network architectures such as VGG-16 and [MASK].",
    words=["resnet", "alexnet"],
)


class Mining(Section):
    sentences: Annotated[list[Sentence], OneOrMore] | None = None
    top_words: Count = 5
    probes: Probes = Probes()
    interpolation_year: Year | None = 2014
    heldout_papers: Count = 1000
    shuffled_control: bool = False
    shifts: Shifts = Shifts()
    words: Annotated[list[Phrase], OneOrMore] = []
    prescience: Prescience = Prescience()
