"""Labelled texts or pairs of texts, as JSON, JSON lines, CSV, TSV or parquet."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from annualbert.analyses.evaluation.tasks.examples import Example
from annualbert.config.table import Columns, Table
from annualbert.corpus.metadata import delimited, json_rows, parquet
from annualbert.corpus.metadata.columns import Layout, find_layout, listed
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.metadata.source import encodable
from annualbert.corpus.record import Unreadable
from annualbert.errors import UserError


def read_labelled(
    files: Iterable[Path], text: str = "text", label: str = "label", second_text: str | None = None
) -> Iterator[Example]:
    for place, cells, found in labelled_rows(files, text, label, second_text):
        asked = {text: found.abstract, **({second_text: found.title} if second_text else {})}
        texts = [cell(place, cells, *each) for each in asked.items()]
        yield Example(texts, cell(place, cells, label, found.categories))


def cell(place: str, cells: dict[str, Any], asked: str, found: str | None) -> str:
    if found is None:
        raise UserError(
            f"{place}: there is no {asked!r} among {listed(cells)}. Set the task's `text`, `label` "
            "and so on to the names of its columns."
        )
    return _plain(cells[found], f"{place}: {found!r}")


def labelled_rows(
    files: Iterable[Path], text: str, label: str, second_text: str | None = None, **more: str | None
) -> Iterator[tuple[str, dict[str, Any], Layout]]:
    """A row that cannot be read is an error, since leaving it out would change the scores."""
    columns = Columns(abstract=text, title=second_text, categories=label, **more)
    table, wanted = Table(columns=columns), [text, *filter(None, [second_text]), label]
    for source in (source for file in files for source in open_sources(file)):
        readers = (parquet, json_rows, delimited)
        reader = next((each for each in readers if each.recognises(source, table)), None)
        if reader is None:
            raise UserError(
                f"{source.name} is no JSON, CSV, TSV or parquet with the columns {listed(wanted)}; "
                f"it starts with {source.head[:60]!r}. See docs/guides/evaluation.md."
            )
        for row in reader.rows(source, table):
            if isinstance(row, Unreadable):
                raise UserError(f"{row.file}, {row.place}: {row.reason}. Mend or remove it.")
            place, cells = row
            yield f"{source.name}, {place}", cells, find_layout(tuple(cells), columns)


def _plain(value: object, place: str) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int | float) or value != value or not str(value).strip():
        raise UserError(
            f"{place} is {value!r:.60}. Give one text or number there, or remove the row."
        )
    return " ".join(encodable(str(value)).split())
