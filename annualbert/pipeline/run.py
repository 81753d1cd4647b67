"""What one Snakemake run asks of its jobs."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Any, Self

from pydantic import BaseModel, Field

from annualbert.config.invocation import Invocation
from annualbert.config.schema import Config
from annualbert.config.scilit import CORPUS_NAME
from annualbert.storage import layout
from annualbert.storage.files import write_json
from annualbert.storage.store import Store


class Run(BaseModel):
    """Fixed when the run starts, so editing the config cannot change a job that is queued."""

    config: Config
    id: str = Field(default_factory=lambda: f"{datetime.now():%Y%m%dT%H%M%S}-{token_hex(2)}")
    invocation: Invocation = Invocation()
    conda: bool = False  # whether each rule has its environment from envs/
    metadata: list[Path] = []
    sources: list[Path] = []
    start: str | None = None  # the store entry of `training.start`
    batches: dict[str, Any] = {}
    metadata_bytes: int = 0
    text_bytes: int = 0  # of extracted text, with an estimate for what is still to extract
    input_digests: dict[str, str] = {}  # by stage: of the settings, inputs and code that it reads
    software: dict[str, str] = {}
    wanted: list[str] = []  # the models that the targets need
    to_plan: list[str] = []  # those, and the trained ones that may be out of date
    rules: list[str] = []  # of its jobs, as far as they are known at its start

    @property
    def store(self) -> Store:
        return Store.at(self.config.store)

    @property
    def has_series(self) -> bool:
        """A project of journal abstracts alone need not say that it has no arXiv dump."""
        return self.config.has_series and bool(self.metadata or not self.config.inputs.scilit)

    @property
    def reads_scilit_shards(self) -> bool:
        """Whether `inputs.metadata` names the shards that are made from `inputs.scilit`."""
        inputs, shards = self.config.inputs, layout.corpus(CORPUS_NAME).absolute()
        own = (Path(each).absolute().is_relative_to(shards) for each in inputs.metadata)
        return bool(inputs.scilit) and any(own)

    @property
    def only_reports(self) -> bool:
        """Whether only the report is asked for. Such a run takes nothing out of results/."""
        return "report" in self.rules and not (self.wanted or "find_tasks" in self.rules)

    def approving(self, *codes: str) -> str:
        """This run's command, with the codes that let it go ahead."""
        return self.invocation.command(approve=self.config.approving(*codes))

    @classmethod
    def load(cls) -> Self:
        return cls.model_validate_json(layout.RUN.read_bytes())

    def save(self) -> None:
        write_json(layout.RUN, self.model_dump(mode="json"))

    def finish(
        self,
        stage: str,
        upstream: str,
        entries: Iterable[str] = (),
        published: Iterable[Path] = (),
        **content: Any,
    ) -> None:
        """Write a stage's manifest, which names the files that Snakemake is not told of."""
        made = {"entries": sorted(entries), "published": [str(path) for path in published]}
        manifest = {"inputs": self.input_digests[stage], "upstream": upstream, **content, **made}
        write_json(layout.manifest(stage), manifest)
