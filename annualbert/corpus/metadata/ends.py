"""Whether a plain file was cut short, told from its end alone."""

import io
import re
from collections import deque
from contextlib import closing
from pathlib import Path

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
    reader_of,
    ris,
    wos,
)
from annualbert.corpus.metadata.containers import is_workbook, open_sources
from annualbert.corpus.metadata.source import CutShort, InputFile
from annualbert.corpus.metadata.xml_elements import root_name

TAIL_BYTES = 1 << 18
_ENDS_OF_JSON = {"[": r"[\[}\]]\s*\]", "{": r"\}"}


def check_end(path: Path, table: Table | None) -> None:
    """`table` is None for citations. Of a packed file only the start is looked at."""
    size = path.stat().st_size
    with closing(open_sources(path)) as sources:
        source = next(sources)
        opens_from_its_end = source.start.startswith(parquet.MAGIC) or is_workbook(source.start)
        if opens_from_its_end or not source.on_disk:
            return
        if size <= TAIL_BYTES:
            reader = reader_of(source, table) if table else None
            deque(reader.read(source, table) if reader else source.lines(), maxlen=0)
            return
        try:
            _read_tail(source, source.tail(TAIL_BYTES), table)
        except CutShort:
            raise CutShort(source.name, f"byte {size:,}") from None


def _read_tail(source: InputFile, tail: str, table: Table | None) -> None:
    """A format of lines is read from mid-file. An XML or JSON document must close at its end."""
    lines = InputFile(source.name, io.BytesIO(tail.partition("\n")[2].encode()))
    reader = reader_of(source, table) if table else None
    closing_mark = ""
    if reader in (oai, atom, pubmed):
        closing_mark = rf"</(?:\w+:)?{root_name(source)}\s*>(?:\s*<!--(?s:.*)-->)?"
    elif json_rows.is_document(source):
        closing_mark = _ENDS_OF_JSON[source.head.lstrip()[0]]
    elif table and reader and reader in (kdd, ris, medline, bibtex):
        deque(reader.read(lines, table), maxlen=0)
    elif reader is wos and wos.is_plain(source):
        deque(wos.tagged_rows(lines), maxlen=0)
    elif table and reader in (wos, delimited):
        own = type(table)() if reader is wos else table
        deque(delimited.rows_under_header_of(source, lines, own), maxlen=0)
    else:
        deque(lines.lines(), maxlen=0)
    if "\0" in tail[-2:] or not re.search(rf"{closing_mark}\Z", tail.rstrip()[-2000:]):
        raise CutShort(source.name, "its end")
