"""Every setting with its type, limits and default. `config.yaml` explains them to users."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from annualbert.config.evaluation import OWN_YEAR, Evaluation
from annualbert.config.mining import Mining
from annualbert.config.model import Model
from annualbert.config.scilit import CORPUS_NAME, Scilit
from annualbert.config.start import StartSetting
from annualbert.config.table import Table
from annualbert.config.values import (
    BelowOne,
    Count,
    OneOrMore,
    Paths,
    Positive,
    Section,
    Share,
    Year,
)

Noun = Annotated[str, Field(pattern=r"^\w[\w '’-]{0,39}$")]


class Years(Section):
    base: Year = 2008
    last: Year = 2020
    step: Count = 1
    fold: Annotated[list[Year], OneOrMore] = []
    allow_partial_last: bool = False

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.base:
            raise ValueError(f"last ({self.last}) comes before base ({self.base})")
        for year in self.fold:
            if not self.base <= year < self.last:
                raise ValueError(
                    f"fold holds {year}, but only {self.base} to {self.last - 1} have a next "
                    "year to fold into"
                )
        return self

    @property
    def modelled(self) -> list[int]:
        """The years that get a model of their own."""
        ends = [*range(self.base, self.last, self.step), self.last]
        return [year for year in ends if year not in self.fold]

    @property
    def first(self) -> int:
        """The first year of the base model's own period. It takes the years before it too."""
        return self.base - self.step + 1

    def period(self, model: int) -> range:
        before = max((year for year in self.modelled if year < model), default=self.first - 1)
        return range(before + 1, model + 1)

    def model_of(self, year: int) -> int:
        """The model that is trained on the papers of `year`."""
        return next(modelled for modelled in self.modelled if modelled >= year)


class Inputs(Section):
    metadata: Paths = ["data/arxiv-metadata-oai-snapshot.json"]
    sources: Paths = []
    citations: Paths = []
    scilit: Paths = []
    benchmarks: Paths = []


class Corpus(Section):
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")] = "arxiv"
    noun: Noun | tuple[Noun, Noun] | None = None
    generated: bool = False
    passage_words: Annotated[int, Field(ge=20)] | None = 100
    heldout: BelowOne = 0.01
    exclude_revised: bool = True
    max_unreadable: Share = 0.01
    table: Table = Table()


class Fulltext(Section):
    route: Literal["fast", "latexml"] = "fast"
    seconds_per_paper: Positive = 300
    batch_gb: Positive = 20
    min_share: Share = 0.9
    allow_missing_tars: bool = False


class Vocab(Section):
    min_count: Annotated[Count, BeforeValidator(lambda count: 50 if count is None else count)] = 50
    through: Year | None = None
    max_words: Count | None = None
    max_new_words: Count | None = None


class Phase(Section):
    """What is None here and in `Training` follows from the model's size and its tokens."""

    epochs: Count | None = None
    learning_rate: Positive | None = None


class OneTimePhase(Phase):
    through: Year | Literal["last"] | None = "last"


class Training(Section):
    start: StartSetting | None = None
    recipe: Literal["paper", "fast"] = "paper"
    base: Phase = Phase()
    later: Phase = Phase()
    one_time: OneTimePhase = OneTimePhase()
    batch_size: Count | None = None
    warmup: BelowOne = 0.06
    weight_decay: Annotated[float, Field(ge=0)] = 0.01
    mask_rate: Annotated[float, Field(gt=0, lt=1)] | None = None
    frequency_bias: bool = True
    init: Literal["roberta", "local"] | None = None
    replay: Annotated[float, Field(ge=0, le=10)] = 0
    min_tokens: Count | None = None
    tokens_per_year: Count | None = None

    @property
    def fewest_tokens(self) -> int:
        return self.min_tokens or (10_000 if self.start else 100_000)

    @field_validator("recipe", mode="before")
    @classmethod
    def _one_config_gives_one_model(cls, recipe: object) -> object:
        if recipe == "auto":
            raise ValueError(
                "there is no `auto`. Write `fast`, or `paper` to keep a series whose model cards "
                "say `optimizer | adamw`"
            )
        return recipe


class Runtime(Section):
    """How a job runs. Nothing here is part of a fingerprint."""

    micro_batch: Count = 32
    compile: bool | None = None
    checkpoint_minutes: Positive = 15
    log_seconds: Positive = 30
    save_margin_seconds: Positive = 180
    placeholder_gpus: bool = False
    job_minutes: Positive = 60


class Rerun(Section):
    max_gpu_hours: Annotated[float, Field(ge=0)] = 8


class Config(Section):
    years: Years = Years()
    inputs: Inputs = Inputs()
    corpus: Corpus = Corpus()
    fulltext: Fulltext = Fulltext()
    vocab: Vocab = Vocab()
    model: Model = Model()
    training: Training = Training()
    evaluation: Evaluation = Evaluation()
    mining: Mining = Mining()
    scilit: Scilit = Scilit()
    runtime: Runtime = Runtime()
    rerun: Rerun = Rerun()
    approve: str | None = None
    frozen_through: Year | None = None
    store: Annotated[str, Field(min_length=1)] = "store"
    seed: Annotated[int, Field(ge=0)] = 0
    replicates: Annotated[int, Field(ge=1, le=99)] = 1

    @model_validator(mode="before")
    @classmethod
    def _lower_min_count_for_a_pretrained_start(cls, given: Any) -> Any:
        """The corpus is then usually small, and the model's tokenizer does not grow with a word."""
        training, vocab = given.get("training"), given.get("vocab", {})
        started = isinstance(training, dict) and training.get("start")
        if started and isinstance(vocab, dict) and vocab.get("min_count") is None:
            return {**given, "vocab": {**vocab, "min_count": 5}}
        return given

    def approves(self, code: str) -> bool:
        return code in (self.approve or "").split(",")

    def approving(self, *codes: str) -> str:
        """The value of `approve` that also holds these codes."""
        return ",".join(dict.fromkeys(filter(None, [*(self.approve or "").split(","), *codes])))

    @property
    def has_series(self) -> bool:
        return bool(self.inputs.metadata)

    @model_validator(mode="after")
    def _models_under_test_exist(self) -> Self:
        known = [OWN_YEAR, "M_all", *(f"M_{year}" for year in self.years.modelled)]
        for name in set(self.evaluation.models) - set(known):
            raise ValueError(f"`evaluation.models` holds {name}, which is not among `years`")
        return self

    @model_validator(mode="after")
    def _start_is_early_enough(self) -> Self:
        start = self.training.start
        if start and start.cutoff and (refusal := start.refusal(start.cutoff, self.years.modelled)):
            raise ValueError(refusal)
        return self

    @model_validator(mode="after")
    def _corpora_have_their_own_folders(self) -> Self:
        if self.inputs.scilit and self.corpus.name.lower() == CORPUS_NAME:
            raise ValueError(f"`corpus.name` cannot be {CORPUS_NAME}: `inputs.scilit` goes there")
        return self

    @property
    def model_names(self) -> list[str]:
        """The years that get a model, and `all` if there is an M_all."""
        return [*map(str, self.years.modelled), *["all"] * bool(self.one_time_through)]

    @property
    def chains(self) -> range:
        """The numbers of the replicates."""
        return range(1, self.replicates + 1)

    def cutoff(self, model: str) -> int:
        """The last year that a model reads."""
        return self.one_time_through or 0 if model == "all" else int(model)

    def years_of(self, model: str) -> list[int]:
        """The modelled years whose tokens it trains on."""
        so_far = [year for year in self.years.modelled if year <= self.cutoff(model)]
        return so_far if model == "all" else so_far[-1:]

    @property
    def vocabulary_through(self) -> int:
        """The last year whose words the first model already has."""
        through = 0 if self.training.start else self.vocab.through or 0
        return min(max(through, self.years.modelled[0]), self.years.last)

    @property
    def one_time_through(self) -> int | None:
        """The last modelled year that `M_all` takes in; None where there is none."""
        through = self.training.one_time.through or 0
        through = self.years.last if through == "last" else through
        return max((year for year in self.years.modelled if year <= through), default=None)
