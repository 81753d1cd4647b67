"""What the workflow knows of an analysis without running it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from annualbert.config.schema import Config
from annualbert.storage import layout


@dataclass(frozen=True)
class Needs:
    settings: object  # JSON values and config sections: a change makes its tables stale
    corpus: bool = False
    models: Sequence[str] = ()  # years, or `all`
    files: Sequence[Path] = ()
    absent: str | None = None  # an input that the config names and that is not there
    lacking: str | None = None  # what the config would need for this analysis to run at all


@dataclass(frozen=True)
class Analysis:
    name: str
    group: str  # its folder under results/
    function: str  # "module:name", from an `AnalysisContext` to `Tables`
    needs: Callable[[Config], Needs]
    more_tables: Sequence[str] = ()  # beside the one of its own name
    on_request: bool = False  # too costly to be part of its group

    @property
    def tables(self) -> dict[str, Path]:
        names = (self.name, *self.more_tables)
        return {name: layout.RESULTS / self.group / f"{name}.csv" for name in names}

    @property
    def record(self) -> Path:
        return layout.RESULTS / self.group / "provenance" / f"{self.name}.json"

    @property
    def tasks_in_use(self) -> Path:
        return layout.TASKS_IN_USE / f"{self.name}.json"
