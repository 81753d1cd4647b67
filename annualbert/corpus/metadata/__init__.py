"""Reading a metadata dump, whatever its format, as a stream of records."""

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from annualbert.config.table import Table
from annualbert.corpus.metadata import (
    atom,
    bibtex,
    delimited,
    json_rows,
    kdd,
    medline,
    oai,
    parquet,
    pubmed,
    ris,
    works,
    wos,
    xlsx,
)
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.metadata.source import InputFile
from annualbert.corpus.record import Record, Unreadable
from annualbert.errors import UserError

# A format is a module with `recognises(source, table)` and `read(source, table)`. The first wins.
FORMATS = (
    parquet,
    xlsx,
    oai,
    atom,
    pubmed,
    kdd,
    wos,
    json_rows,
    ris,
    medline,
    bibtex,
    delimited,
)


def reader_of(source: InputFile, table: Table) -> ModuleType | None:
    return next((each for each in FORMATS if each.recognises(source, table)), None)


def read_metadata(path: Path, table: Table) -> Iterator[Record | Unreadable]:
    """Every record of one file, in the file's order. Title and abstract are left as they stand."""
    for source in open_sources(path):
        yield from read_source(source, table)


def read_source(source: InputFile, table: Table) -> Iterator[Record | Unreadable]:
    if works.BESIDE_SNAPSHOT.search(source.name):
        return
    if reader := reader_of(source, table):
        yield from reader.read(source, table)
    elif not source.head.strip():
        raise UserError(f"{source.name} is empty. Download or export it again.")
    else:
        raise UserError(
            f"{source.name} is in no format that annualbert reads; it starts with "
            f"{source.head[:60]!r}. Give JSON, JSON lines, CSV, TSV, xlsx, parquet, RIS, BibTeX, "
            "an export of arXiv, PubMed or Web of Science, or documents that end in .txt, .md, "
            ".html or .pdf (see docs/reference/metadata.md)."
        )
