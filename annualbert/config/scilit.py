"""The settings of `snakemake scilit`."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from annualbert.config.evaluation import (
    SIMPLE_METHODS,
    Baseline,
    Baselines,
    FineTuning,
    require_distinct,
)
from annualbert.config.model import Model
from annualbert.config.table import Columns, Table
from annualbert.config.values import BelowOne, Count, OneOrMore, Positive, Section

CORPUS_NAME = "scilit"
OWN, UNTRAINED = "ScilitBERT", "no pretraining"
FINDER = "the finder"


def _year_or_month(value: object) -> str:
    if not re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", str(value)):
        raise ValueError(f"write {value} as a year or a month, such as 2017 or 2017-01")
    return str(value)


Month = Annotated[str, BeforeValidator(_year_or_month)]


class Window(Section):
    first: Month | None = "2017-01"
    last: Month | None = "2021-03"

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first and self.last and self.first[: len(self.last)] > self.last:
            raise ValueError(f"last ({self.last}) comes before first ({self.first})")
        return self

    def holds(self, year: int, month: int | None) -> bool:
        """Where either gives only a year, the years are compared."""
        when = f"{year}-{month:02}" if month else str(year)
        first, last = self.first or when, self.last or when
        return first[: len(when)] <= when and when[: len(last)] <= last


class ArticleColumns(Columns):
    journal: str | None = None


class ArticleTable(Table):
    columns: ArticleColumns = ArticleColumns()

    setting = "scilit.table"


class Tokenizers(Section):
    bpe: Annotated[int, Field(ge=300)] = 52_000
    wordpiece: Annotated[int, Field(ge=300)] = 32_000
    articles: Count = 1_000_000


class HalfDepth(Model):
    layers: Count = 6


class Pretraining(Section):
    epochs: Count = 2
    learning_rate: Positive = 5e-5
    batch_size: Count = 20
    packed: bool = True
    warmup: BelowOne = 0.048
    weight_decay: Annotated[float, Field(ge=0)] = 0.01
    beta2: BelowOne = 0.999
    epsilon: Positive = 1e-8
    mask_rate: Annotated[float, Field(gt=0, lt=1)] = 0.15
    frequency_bias: bool = True
    init: Literal["roberta", "local"] = "roberta"


class Journals(Section):
    min_articles: Annotated[int, Field(ge=3)] = 200
    max_articles: Annotated[int, Field(ge=3)] | None = None
    only: Annotated[list[str], OneOrMore] = []
    dev: Annotated[float, Field(gt=0, lt=0.5)] = 0.083
    test: Annotated[float, Field(gt=0, lt=0.5)] = 0.09


class Topics(Journals):
    max_articles: Annotated[int, Field(ge=3)] | None = 2000
    dev: Annotated[float, Field(gt=0, lt=0.5)] = 0.024
    test: Annotated[float, Field(gt=0, lt=0.5)] = 0.024


class JournalTuning(FineTuning):
    epochs: Count = 3
    learning_rate: Positive = 3e-5
    check_steps: Count | None = None


class TopicTuning(JournalTuning):
    batch_size: Count = 10


class Tunings(Section):
    journals: JournalTuning = JournalTuning()
    topics: TopicTuning = TopicTuning()


class JournalMap(Section):
    dimensions: Annotated[int, Field(ge=2)] = 32
    articles: Annotated[int, Field(ge=2)] = 500


class Categories(Section):
    file: str | None = None
    margin: Annotated[float, Field(ge=0)] = 0.5
    articles: Count | None = 200_000


class Scilit(Section):
    window: Window = Window()
    table: ArticleTable = ArticleTable()
    min_sentences: Count = 4
    heldout: BelowOne = 0.01
    tokenizers: Tokenizers = Tokenizers()
    model: HalfDepth = HalfDepth()
    training: Pretraining = Pretraining()
    baselines: Baselines = [
        Baseline(name="RoBERTa", model="FacebookAI/roberta-base"),
        Baseline(name="SciBERT", model="allenai/scibert_scivocab_cased"),
    ]
    seeds: Count = 1
    journals: Journals = Journals()
    topics: Topics = Topics()
    max_task_articles: Count = 1_000_000
    fine_tuning: Tunings = Tunings()
    map: JournalMap = JournalMap()
    categories: Categories = Categories()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        others = [each.name for each in self.baselines]
        require_distinct([OWN, UNTRAINED, *SIMPLE_METHODS, *others], "models")
        return self
