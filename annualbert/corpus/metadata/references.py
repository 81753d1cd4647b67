"""What RIS, BibTeX and PubMed's exports share: an entry for each paper, with fixed fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from annualbert.config.table import Table
from annualbert.corpus.metadata.dates import MONTH_NAME
from annualbert.corpus.metadata.rows import Cells, Row, records_of
from annualbert.corpus.metadata.source import LONGEST_RECORD, TOO_LONG, CutShort, InputFile
from annualbert.corpus.record import Record, Unreadable

_YEAR = re.compile(r"(?<!\d)((?:1[5-9]|2[01])\d\d)(?:[/-](0?[1-9]|1[0-2]))?(?!\d)")


class Entry(NamedTuple):
    line: int
    text: str  # from its opening line to the next one's
    is_last: bool

    def cut_short(self, source: InputFile) -> CutShort:
        return CutShort(source.name, f"the one from line {self.line}")


def has_entries(source: InputFile, opening: re.Pattern[str]) -> bool:
    """Databases put a few lines above the first. An open quote there is a cell of a CSV."""
    first = opening.search(source.head, 0, 20_000)
    return first is not None and source.head.count('"', 0, first.start()) % 2 == 0


def entry_rows(
    source: InputFile, opening: re.Pattern[str], parse: Callable[[Entry], Iterable[Cells]]
) -> Iterator[Row | Unreadable]:
    """The libraries hold whole files and pass over faults, so each gets one entry at a time."""
    for entry in _entries(source, opening):
        place = f"line {entry.line}"
        try:
            if len(entry.text) > LONGEST_RECORD:
                raise ValueError(f"the record {TOO_LONG}")
            yield from ((place, cells) for cells in parse(entry))
        except ValueError as error:
            yield source.unreadable(place, str(error), entry.text)


def _entries(source: InputFile, opening: re.Pattern[str]) -> Iterator[Entry]:
    start, size = 0, 0
    lines: list[str] = []
    for item in source.lines():
        number, line = (0, " " * (LONGEST_RECORD + 1)) if isinstance(item, Unreadable) else item
        if number and opening.match(line):
            if start:
                yield Entry(start, "".join(lines), is_last=False)
            start, size, lines = number, 0, []
        if size <= LONGEST_RECORD:
            lines.append(line)
            size += len(line)
    if start:
        yield Entry(start, "".join(lines), is_last=True)


def published(*dates: str) -> str:
    """The first year in `dates`, with its month: "1998 Dec-1999 Jan" is December 1998."""
    found = [(text, _YEAR.search(text)) for text in dates]
    year = next((each[1] for _, each in found if each), "")
    for text, each in found:
        if year and (each is None or each[1] == year):
            if each and each[2]:
                return f"{year}-{each[2]}"
            if month := MONTH_NAME.search(text):
                return f"{month[0]} {year}"
    return year


def records(
    rows: Iterator[Row | Unreadable], source: InputFile, table: Table, tex: bool | None = None
) -> Iterator[Record | Unreadable]:
    """`tex` is the format's default. A column mapping is meant for the user's other files."""
    return records_of(rows, source, type(table)(tex=tex if table.tex is None else table.tex))
