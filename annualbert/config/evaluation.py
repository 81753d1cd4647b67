"""The settings of `snakemake evaluate`."""

from collections import Counter
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from annualbert.config.links import Links
from annualbert.config.values import BelowOne, Count, OneOrMore, Positive, Section, Year

OWN_YEAR = "M_t"
EVERY_YEAR = "all"  # in a table that is by year
SIMPLE_METHODS = ("majority", "tf-idf")
TaskName = Literal[
    "scierc_rel",
    "acl_arc",
    "scicite",
    "arxiv_major",
    "arxiv_sub",
    "arxiv_cross_field",
    "scierc_ner",
    "scienceexamcer",
    "scienceie",
    "arxiv_rel",
]


def frozen(model: str) -> str:
    return f"{model}, frozen"


class Baseline(Section):
    """A model from elsewhere: a name on the Hugging Face Hub, or a folder."""

    name: Annotated[str, Field(min_length=1)]
    model: Annotated[str, Field(min_length=1)]
    subfolder: Annotated[str, Field(coerce_numbers_to_str=True)] = ""
    revision: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_after_the_model(cls, value: Any) -> Any:
        value = {"model": value} if isinstance(value, str) else value
        if isinstance(value, dict) and "name" not in value and "model" in value:
            parts = (value["model"], value.get("subfolder"))
            return {"name": "/".join(str(part) for part in parts if part), **value}
        return value


Baselines = Annotated[list[Baseline], OneOrMore]


def require_distinct(names: list[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{count} {what} are called {name}: give each a `name` of its own")


class OwnTask(Section):
    name: Annotated[str, Field(min_length=1)]
    kind: Literal["classification", "pairs", "ner"] = "classification"
    train: str
    dev: str
    test: str
    year: Year | None = None
    text: str = "text"
    second_text: str = "text_b"
    label: str = "label"


class DatedTask(Section):
    """A labelled, dated table. A column that is None goes by its usual names."""

    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
    file: str
    text: str = "text"
    label: str = "label"
    date: str | None = None
    id: str | None = None
    first: Year | None = None  # year to predict
    fine_tune: bool = False


class FineTuning(Section):
    epochs: Count = 4
    batch_size: Count = 16
    learning_rate: Positive = 2e-5
    warmup: BelowOne = 0.0
    weight_decay: Annotated[float, Field(ge=0)] = 0.01
    max_length: Annotated[int, Field(ge=8)] = 512
    check_steps: Count | None = 100


class Tagging(FineTuning):
    epochs: Count = 10
    batch_size: Count = 32
    warmup: BelowOne = 0.06
    weight_decay: Annotated[float, Field(ge=0)] = 0.0
    check_steps: Count | None = None


class ArxivTasks(Section):
    train: Count = 20_000
    dev: Count = 2_000
    test: Count = 4_000
    heldout_test: bool = True


class Evaluation(Section):
    models: Annotated[list[Annotated[str, Field(pattern=r"^M_(t|all|\d{4})$")]], OneOrMore] = [
        OWN_YEAR,
        "M_all",
    ]
    baselines: Baselines = [
        Baseline(name="BERT", model="google-bert/bert-base-cased"),
        Baseline(name="BioBERT", model="dmis-lab/biobert-v1.1"),
        Baseline(name="SciBERT", model="allenai/scibert_scivocab_uncased"),
        Baseline(name="BiomedBERT", model="microsoft/BiomedNLP-BiomedBERT-base-uncased-abstract"),
    ]
    vocabularies: Baselines = [Baseline(name="ScholarBERT", model="globuslabs/ScholarBERT")]
    tasks: list[TaskName] | None = None
    own_tasks: Annotated[list[OwnTask], OneOrMore] = []
    walk_forward: Annotated[list[DatedTask], OneOrMore] = []
    seeds: Count = 3
    classification: FineTuning = FineTuning()
    ner: Tagging = Tagging()
    arxiv: ArxivTasks = ArxivTasks()
    links: Links = Links()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        others = [each.name for each in [*self.baselines, *self.vocabularies]]
        require_distinct([*self.models, *others], "models")
        require_distinct([*get_args(TaskName), *(task.name for task in self.own_tasks)], "tasks")
        require_distinct([task.name.lower() for task in self.walk_forward], "dated tasks")
        return self
