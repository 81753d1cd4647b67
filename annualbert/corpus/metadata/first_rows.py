"""A table's first rows as they stand, before it is known what its columns hold."""

from itertools import islice
from typing import Any

from annualbert.config.table import Columns, Table
from annualbert.corpus.metadata import delimited, json_rows, parquet, reader_of, works, xlsx
from annualbert.corpus.metadata.nested import dotted_names, with_named
from annualbert.corpus.metadata.source import InputFile
from annualbert.corpus.record import Unreadable

ROWS = 1000
_ANY_COLUMNS = Table(columns=Columns(abstract="?"))  # so that no reader insists on a usual name


def first_rows(source: InputFile) -> list[dict[str, Any]]:
    """Empty for a format with fixed fields, such as RIS. Nested fields get dotted names."""
    reader = reader_of(source, _ANY_COLUMNS)
    if reader is None or reader not in (parquet, xlsx, json_rows, delimited):
        return []
    found = (
        parquet.rows_in(source, list) if reader is parquet else reader.rows(source, _ANY_COLUMNS)
    )
    rows = [row[1] for row in islice(found, ROWS) if not isinstance(row, Unreadable)]
    if rows and (works.is_work(rows[0]) or "abstract_inverted_index" in rows[0]):
        return []
    return [with_named(cells, [n for n in dotted_names(cells) if "." in n]) for cells in rows]
