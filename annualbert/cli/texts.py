"""The texts of a question: typed, a line each in a file, or the rows of a table."""

import csv
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from annualbert.config.table import Columns, Table
from annualbert.corpus.metadata import delimited, json_rows, parquet
from annualbert.corpus.metadata.columns import Layout, find_layout, listed, plain
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.metadata.rows import Row
from annualbert.corpus.metadata.source import InputFile, encodable
from annualbert.corpus.record import Unreadable
from annualbert.errors import UserError
from annualbert.series.years import is_bare_year, year_of


def read_texts(typed: list[str], file: Path | None, dated: bool) -> tuple[list[str], list[Any]]:
    """With `dated`, also each one's year or date. Only a wholly blank row is passed over."""
    if bool(typed) == bool(file):
        raise UserError("Give either texts or --file.")
    if dated and typed:
        raise UserError("Give the texts' --year, so that no later model reads them.")
    texts, years = [*map(encodable, typed)], []
    for source in _sources(file) if file else ():
        for row in _rows(source):
            if isinstance(row, Unreadable):
                raise UserError(f"{row.file}, {row.place}: {row.reason}.")
            try:
                texts.append(_text(row[1]))
                years += [_date(row[1])] if dated else []
            except UserError as error:
                raise UserError(f"{source.name}, {row[0]}: {error}") from error
    if not texts:
        raise UserError(f"{file} holds no text.")
    return texts, years


def _sources(file: Path) -> Iterator[InputFile]:
    if file == Path("-"):
        return iter([InputFile("standard input", sys.stdin.buffer)])
    if not file.exists() or file.is_dir():
        raise UserError(f"{file} is not a file. Give the path of one, or - for standard input.")
    return open_sources(file)


def _rows(source: InputFile) -> Iterator[Row | Unreadable]:
    table, first = Table(), source.head.lstrip().partition("\n")[0]
    for reader in (parquet, json_rows):
        if reader.recognises(source, table):
            return reader.rows(source, table)
    if "\0" in source.head or source.head.startswith("%PDF"):
        raise UserError(f"{source.name} is not text, CSV, JSON or parquet. Save it as one.")
    if re.match(r'\s*\[\s*"', source.head):
        raise UserError(f'{source.name} is a JSON list of texts. Write each as {{"text": ...}}.')
    names = [name.strip('" ') for name in re.split(r"[,;\t]", first.rstrip(",;\t"))]
    headed = any(name.lower() in ("text", "abstract") for name in names)
    if not (headed or {".csv", ".tsv"} & set(Path(source.name.lower()).suffixes)):
        return _lines(source)
    if len(names) == 1 and find_layout(tuple(names), Columns()).abstract:
        return _only_column(source, names[0])
    if delimited.recognises(source, table):
        with suppress(delimited.NoTextColumn):
            return delimited.rows(source, table)
    raise UserError(f"{source.name}: name a column `text`. Its first line is {first[:80]!r}.")


def _only_column(source: InputFile, name: str) -> Iterator[Row]:
    reader = csv.reader(source.text(), delimiter="\0", strict=True)
    try:
        rows = [(f"line {reader.line_num}", {name: cells[0]}) for cells in reader if cells]
    except csv.Error as error:
        raise UserError(f"{source.name}: a quote is not closed or doubled ({error}).") from error
    return iter(rows[1:])


def _lines(source: InputFile) -> Iterator[Row | Unreadable]:
    for item in source.lines():
        if isinstance(item, Unreadable):
            yield item
        elif item[1].strip():
            yield f"line {item[0]}", {"text": item[1]}


def _text(cells: dict[str, Any]) -> str:
    columns = _layout(cells)
    if columns.abstract is None:
        raise UserError(f"name a column `text`. The columns are {listed(cells)}.")
    parts = [cells[name] for name in (columns.title, columns.abstract) if name]
    if text := " ".join(" ".join(part for part in parts if isinstance(part, str)).split()):
        return encodable(text)
    raise UserError("there is no text. Fill it in, or remove the row.")


def _date(cells: dict[str, Any]) -> Any:
    """Another column counts only within the year: it may date the download."""
    columns = _layout(cells)
    for name in (columns.dates or columns.events)[:1]:
        if cells[name] not in (None, ""):
            year = year_of(cells[name])  # refused here, where the row can be named
            dates = (cells[each] for each in find_layout(tuple(cells), Columns()).dates)
            within = (date for date in dates if str(year) in str(date) and not is_bare_year(date))
            return next(within, cells[name])
    raise UserError("there is no year. Give --year, or a .csv with the columns `text` and `year`.")


def _layout(cells: dict[str, Any]) -> Layout:
    """`text` and `year` come before the other usual names."""
    names = {plain(name): name for name in cells}
    return find_layout(tuple(cells), Columns(abstract=names.get("text"), date=names.get("year")))
