"""A labelled, dated table, and how it is divided for one year."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from annualbert.analyses.encoders.texts import read_lines, write_lines
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.datasets import require_one_spelling
from annualbert.analyses.evaluation.tasks.labelled import cell, labelled_rows
from annualbert.corpus.cleaning import clean_text
from annualbert.corpus.metadata.dates import year_and_month
from annualbert.corpus.sorting import content_hash
from annualbert.errors import UserError

DEV_SHARE = 0.2
FEWEST_LABELS = 20


class Row(NamedTuple):
    id: str
    year: int
    label: str
    text: str


class Split(NamedTuple):
    """Places among the rows. Dev is the latest of the earlier labels."""

    train: range
    dev: range
    test: range

    @property
    def earlier(self) -> range:
        return range(self.dev.stop)

    @classmethod
    def of(cls, rows: Sequence[Row], year: int) -> "Split":
        earlier, through = (sum(row.year < end for row in rows) for end in (year, year + 1))
        train = round((1 - DEV_SHARE) * earlier)
        return cls(range(train), range(train, earlier), range(earlier, through))

    def is_enough(self, rows: Sequence[Row]) -> bool:
        return len(self.earlier) >= FEWEST_LABELS and len({rows[n].label for n in self.train}) > 1


def write_rows(
    context: TaskContext, files: list[Source], columns: dict[str, Any], tex: bool
) -> int:
    """In order of time, and cleaned as the corpus was. Returns the last year."""
    placed = list(_placed_rows([file.path for file in files], columns, tex))
    if not placed:
        raise UserError(f"{files[0].path} has no rows. Give a table with a text, label and date.")
    require_one_spelling((place, row.label) for place, _, row in placed)
    # Within a month by lot, since a file may be sorted by its labels.
    placed.sort(key=lambda each: (each[2].year, each[1], content_hash(each[2].text)))
    rows = [row for *_, row in placed]
    years = {row.year for row in rows}
    for year in years:  # so that later labels leave a year's fine-tuning as it is
        write_lines(context.folder / through(year), (tuple(r) for r in rows if r.year <= year))
    return max(years)


def through(year: int) -> str:
    return f"rows-{year}.jsonl"


def read_rows(file: Path) -> list[Row]:
    return [Row(*line) for line in read_lines(file)]


def _placed_rows(
    files: list[Path], columns: dict[str, Any], tex: bool
) -> Iterator[tuple[str, int, Row]]:
    """Each with its place and month."""
    for number, (place, cells, found) in enumerate(labelled_rows(files, **columns), start=1):
        text = cell(place, cells, columns["text"], found.abstract)
        label = cell(place, cells, columns["label"], found.categories)
        named = cell(place, cells, columns["id"], found.id) if columns["id"] or found.id else number
        if not (dated := next(iter(found.dates or found.events), None)):
            raise UserError(f"{place}: no column has a date. Name one as the task's `date`.")
        try:
            year, month = year_and_month(cells[dated])
        except ValueError:
            raise UserError(
                f"{place}: {cells[dated]!r:.60} is not a date. Write it as 2015 or 2015-03-01."
            ) from None
        yield place, month or 0, Row(str(named), year, label, clean_text(text, tex) or text)
