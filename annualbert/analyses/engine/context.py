"""What an analysis works with. It is a plain function, run again until nothing is pending."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from annualbert.analyses.engine.cached_tasks import FORMAT, RESULT, CachedTask, Source
from annualbert.analyses.engine.inputs import model_digest, signed
from annualbert.config.inputs import input_files
from annualbert.config.invocation import Invocation
from annualbert.config.schema import Config
from annualbert.corpus.terms import Terms
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.files import digest, read_versioned
from annualbert.storage.manifests import by_year, read_manifest
from annualbert.storage.store import Store
from annualbert.training.job import Job
from annualbert.training.provenance import job_of, read_provenance


class Pending(Exception):
    """The analysis has looked at a cached task that is not computed yet."""


class Result:
    """Looking at one that is not there ends the round, so ask for all that you can first."""

    def __init__(self, folder: Path, stored: bool, failure: str | None) -> None:
        self._folder, self._stored, self._failure = folder, stored, failure

    @property
    def missing(self) -> str | None:
        """Why it could not be had in this run."""
        if not (self._stored or self._failure):
            raise Pending
        return None if self._stored else self._failure

    @cached_property
    def _record(self) -> dict[str, Any]:
        if self.missing:
            raise UserError(self.missing)
        return read_versioned(self._folder / RESULT, FORMAT)

    @property
    def value(self) -> Any:
        """What the cached task's function returned."""
        return self._record["value"]

    def source(self, name: str = ".") -> Source:
        """A file or folder that it wrote, known by its content."""
        files = {
            str(Path(file).relative_to(name)): content
            for file, content in self._record["files"].items()
            if Path(file).is_relative_to(name)
        }
        if not files:
            raise KeyError(f"{self._folder} holds no {name}")
        return Source(path=self._folder / name, digest=digest(files))


class AnalysisContext:
    def __init__(self, config: Config, failures: Mapping[str, str], invocation: Invocation) -> None:
        self.config, self.store, self._failures = config, Store.at(config.store), failures
        self.invocation = invocation
        self.asked: dict[str, CachedTask] = {}
        self.pending: dict[str, CachedTask] = {}
        self._inputs: dict[str, list[Source]] = {}

    def ask(self, task: CachedTask) -> Result:
        store, entry = self.store, task.entry
        stored, failure = store.holds(entry), self._failures.get(entry)
        self.asked[entry] = task
        if not (stored or failure):
            self.pending[entry] = task
        return Result(store / entry, stored, failure)

    def inputs(self, key: str) -> list[Source]:
        """The files of `inputs.<key>`, hashed once however many cached tasks stand on them."""
        if key not in self._inputs:
            self._inputs[key] = signed(input_files(key, getattr(self.config.inputs, key)))
        return self._inputs[key]

    @cached_property
    def corpus_summaries(self) -> dict[int, dict[str, Any]]:
        return by_year(read_manifest("corpus")["years"])

    @property
    def terms(self) -> Terms:
        return Terms.of(self.config.corpus.noun, self.corpus_summaries.values())

    @property
    def corpus(self) -> dict[int, Source]:
        """Each year's folder for `read_papers`, the years before the base year included."""
        return {
            year: Source(path=self.store / summary["entry"], digest=summary["entry"])
            for year, summary in sorted(self.corpus_summaries.items())
        }

    def model(self, name: str | int) -> Source:
        """A year of the series or `all`, which the analysis must list in the catalogue."""
        if (content := model_digest(str(name))) is None:
            raise UserError(f"{layout.model(str(name))} is gone. Run the same command again.")
        return Source(path=layout.model(str(name)), digest=content)

    def replicates(self, year: int) -> list[Source]:
        return [self.model(layout.model_name(year, each)) for each in self.config.chains]

    def job(self, name: str | int) -> Job:
        """What that model was trained on, and how."""
        return job_of(read_provenance(self.model(name).path))


class Rows(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


@dataclass(frozen=True)
class Tables:
    tables: Mapping[str, Rows]  # by the names in the catalogue
    notes: Sequence[str] = ()  # sentences for the terminal and the report: what is left out, why
    about: Mapping[str, Any] = field(default_factory=dict)  # JSON, for the report
    folders: Mapping[Path, Source] = field(default_factory=dict)  # to show under results/
