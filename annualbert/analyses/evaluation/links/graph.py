"""The citation graph as the analyses see it: its parts, its folds and what became of each link."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Rows
from annualbert.analyses.evaluation.links import pairs
from annualbert.analyses.evaluation.links.analyses import PACKAGE
from annualbert.analyses.evaluation.links.parts import LINKS, joined
from annualbert.errors import UserError

READING = TaskType("citations", f"{PACKAGE}.citations.reading:store_citations", Machine.CPU)
BUILDING = TaskType("graph", f"{PACKAGE}.building:build_graph", Machine.CPU)
FEWEST_LINKS = 20  # in a fold or a year; with fewer, a figure says nothing
BYTES_A_MINUTE = 1e9


class Fold(BaseModel, frozen=True):
    links: list[Source]
    number: int  # from 1
    folds: int
    test_links: int | None
    seed: int


class LaterYear(BaseModel, frozen=True):
    t0: int
    graph: list[Source]  # the links of the parts through t0
    links: Source  # of this year
    years: list[Source]  # of the papers of the parts through this year
    test_links: int | None
    seed: int

    def tests(self) -> dict[str, pairs.Examples]:
        known = joined(self.graph), joined([self.links]), joined(self.years), self.t0
        return {
            protocol: pairs.future(*known, protocol, self.seed).first(self.test_links)
            for protocol in (pairs.OLD, pairs.MATCHED)
        }


class Graph:
    def __init__(self, context: AnalysisContext) -> None:
        self._config = config = context.config
        files = context.inputs("citations")
        size = sum(file.path.stat().st_size for file in files)
        memory_mb = 4000 if size < 1e7 else 16_000
        arguments = {"files": files, "names": [file.path.name for file in files]}
        minutes = 0.02 + size / BYTES_A_MINUTE
        read = context.ask(CachedTask(READING, "citations", arguments, minutes, memory_mb))
        self._read = read.value
        if self._read["unreadable"] > config.corpus.max_unreadable * self._read["read"]:
            raise UserError(
                f"{self._unreadable} That is over `corpus.max_unreadable`. Mend the file, or raise "
                "that share."
            )
        arguments = {"citations": read.source(), "corpus": context.corpus}
        self._built = context.ask(CachedTask(BUILDING, "citation graph", arguments, 2, memory_mb))
        self.parts = {int(year): part for year, part in self._built.value["parts"].items()}

    def years(self, through: int | None = None) -> list[int]:
        return [year for year in sorted(self.parts) if through is None or year <= through]

    def count(self, what: str, through: int | None = None) -> int:
        """Of "links", "papers" or "categorised" papers."""
        return sum(self.parts[year][what] for year in self.years(through))

    def file(self, name: str, year: int) -> Source:
        return self._built.source(f"{year}/{name}")

    def files(self, name: str, through: int | None = None) -> list[Source]:
        return [self.file(name, year) for year in self.years(through)]

    @property
    def folds(self) -> list[Fold]:
        """None of them where the graph is too small."""
        settings, links = self._config.evaluation.links, self.files(LINKS)
        if self.count("links") < FEWEST_LINKS * settings.folds:
            return []
        shared = settings.model_dump(include={"folds", "test_links"}) | {"seed": self._config.seed}
        return [Fold(links=links, number=n + 1, **shared) for n in range(settings.folds)]

    @property
    def too_small(self) -> str:
        folds = self._config.evaluation.links.folds
        return (
            f"{self.count('links'):,} links are too few to score: {folds} folds need "
            f"{FEWEST_LINKS * folds:,}."
        )

    @property
    def _dropped(self) -> dict[str, int]:
        return self._read["dropped"] | self._built.value["dropped"]

    @property
    def accounting(self) -> Rows:
        dropped = [("dropped", reason, count) for reason, count in self._dropped.items()]
        return Rows(("outcome", "reason", "links"), [("kept", None, self.count("links")), *dropped])

    @property
    def _unreadable(self) -> str:
        return (
            f"{self._read['unreadable']:,} line(s) of `inputs.citations` cannot be read. The first "
            f"is {self._read['first_unreadable']}."
        )

    @property
    def notes(self) -> list[str]:
        notes = [
            f"Of {self._read['read']:,} citations, {self.count('links'):,} are kept as links "
            f"between {self.count('papers'):,} papers."
            + "".join(f" {n:,} are dropped as {reason}." for reason, n in self._dropped.items())
        ]
        if unmatched := self._built.value["unmatched"]:
            notes.append(f"One id that matches no paper of the corpus is {unmatched[:60]!r}.")
        if self._read["unreadable"]:
            notes.append(self._unreadable)
        if others := self._read["passed_over"]:
            more = f" and {len(others) - 5:,} more" if len(others) > 5 else ""
            notes.append(f"Not read, as they hold no citations: {', '.join(others[:5])}{more}.")
        return notes


def shortfalls(outcomes: Iterable[dict[str, Any]]) -> list[str]:
    """Notes on what the cached tasks that score had to leave out."""
    outcomes, notes = list(outcomes), []
    if most := max((each["left_out"] for each in outcomes), default=0):
        notes.append(f"Up to {most:,} link(s) of a test are left out: no non-link matches them.")
    if not all(each["scores"] for each in outcomes):
        notes.append("Some rows are missing, as the graph has too few pairs that are not linked.")
    return notes
