"""The records of a corpus's files, whether they are dumps and tables or single documents."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from annualbert.config.table import Table
from annualbert.corpus.documents import names
from annualbert.corpus.documents.date_table import read_dates
from annualbert.corpus.documents.exports import is_an_export
from annualbert.corpus.documents.text import text_of
from annualbert.corpus.metadata import read_source
from annualbert.corpus.metadata.containers import SIDE_FILE, open_sources
from annualbert.corpus.metadata.first_rows import first_rows
from annualbert.corpus.metadata.source import InputFile, encodable
from annualbert.corpus.record import Record, Unreadable
from annualbert.errors import UserError

_PACKED = re.compile(r"\.(?:zip|tar|tgz|gz|bz2|xz|zst)$", re.I)
_DATA = re.compile(r"\.(?:[ct]sv|(?:nd)?jsonl?|parquet|xlsx|xml|ris|n?bib|ciw|abs)\b[\w.]*$", re.I)
_LIST_AS_TEXT = re.compile(r"(?:^|/)(?:dates|meta(?:data)?|index|files|documents)\.txt$", re.I)
_PICTURE_OR_STYLE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|ico|css|js|woff2?|ttf)$", re.I)
_MOST_NOTES = 5  # Markdown files beside a dump, which are about it
# An archive that starts with so many other files is a dump, and is not unpacked twice.
_MOST_OTHERS = 20


class CorpusReader:
    """A document's id is its path below the folder that has them all, packed or not."""

    def __init__(self, files: Sequence[Path], table: Table) -> None:
        self._table = table
        self.files = [file for file in files if len(files) == 1 or not SIDE_FILE.search(file.name)]
        paths = [path for file in self.files for path in _paths_in(file)]
        pages = (path for path in paths if "htm" in (names.format_of(path) or ""))
        self._beside_pages = {f"{names.without_suffix(path)}_files" for path in pages}
        documents = [path for path in paths if names.format_of(path) and not self._is_asset(path)]
        folders = [path.rpartition("/")[0] or "." for path in documents]
        root = Path(os.path.commonpath(folders or ["."]))
        self._root = f"{root.parent if names.is_named_by_a_year(root.name) else root}/"
        self._dates: dict[str, Record] = {}
        self._date_tables: dict[str, str] = {}  # each with the folder whose documents it dates
        if documents:
            self._read_date_tables(documents)
        others = [
            path
            for path in paths
            if not (names.format_of(path) or path in self._date_tables or self._is_asset(path))
        ]
        has_dumps = any(map(_DATA.search, others)) or len(others) >= len(documents)
        notes = [path for path in documents if names.format_of(path) == "md"]
        self._notes = notes if has_dumps and len(notes) <= _MOST_NOTES else []
        self.has_documents = len(documents) > len(self._notes)
        self._only_documents = self.has_documents and not has_dumps

    def _read_date_tables(self, documents: list[str]) -> None:
        def may_be_one(path: str) -> bool:
            return bool(_DATA.search(path) or _LIST_AS_TEXT.search(path))

        for file in (f for f in self.files if may_be_one(str(f)) or _PACKED.search(f.name)):
            for source in open_sources(file):
                if not may_be_one(path := _path(file, source)) or self._is_asset(path):
                    continue
                folder = path[: path.rfind("/") + 1]
                beside = [each for each in documents if each.startswith(folder) and each != path]
                if dates := read_dates(source, self._table, beside or documents):
                    self._date_tables[path] = folder if beside else ""
                    self._dates |= dates

    def _is_asset(self, path: str) -> bool:
        """What a saved web page or a Markdown file brings along."""
        folders = (path[: found.end()] for found in re.finditer("_files(?=/)", path))
        return bool(_PICTURE_OR_STYLE.search(path)) or not self._beside_pages.isdisjoint(folders)

    def read(self, file: Path) -> Iterator[Record | Unreadable]:
        for source, path, is_document in self._sources(file):
            if not is_document:
                yield from read_source(source, self._table)
                continue
            try:
                yield self._document(source, path, names.format_of(path))
            except (ValueError, UserError) as error:
                yield source.unreadable("the whole file", str(error).removesuffix("."), "")

    def rows_of_a_table(self) -> list[dict[str, Any]]:
        """The first rows of the first file, if that is a table."""
        sources = (found for file in self.files for found in self._sources(file))
        return next(([] if document else first_rows(source) for source, _, document in sources), [])

    def _sources(self, file: Path) -> Iterator[tuple[InputFile, str, bool]]:
        """Each with its path, and whether it is one document."""
        for source in open_sources(file):
            path = _path(file, source)
            if path in self._date_tables or path in self._notes or self._is_asset(path):
                continue
            if (suffix := names.format_of(path)) in ("txt", "text"):
                yield source, path, not is_an_export(source, self._table)
            else:
                yield source, path, bool(suffix) or self._only_documents

    def _document(self, source: InputFile, path: str, suffix: str | None) -> Record:
        if suffix is None:
            raise ValueError(
                "a document's name ends in .txt, .md, .html or .pdf. Rename or move it"
            )
        below, row = encodable(path.removeprefix(self._root)), self._dates.get(path)
        tables = (table for table, folder in self._date_tables.items() if path.startswith(folder))
        if row is None and (table := next(tables, None)):
            raise ValueError(f"{table} has no row for it. Add one")
        row = row or Record("", *names.date_in(below), title="", abstract="")
        text = text_of(source, suffix)
        return row._replace(
            id=names.without_suffix(below), abstract=text, tex=bool(self._table.tex)
        )


def _path(file: Path, source: InputFile) -> str:
    """An archive counts as a folder."""
    return os.path.normpath(str(file) + source.name.removeprefix(str(file)).replace(":", "/", 1))


def _paths_in(file: Path) -> Iterator[str]:
    if names.format_of(file.name) or not _PACKED.search(file.name):
        yield os.path.normpath(file)
        return
    has_documents, others = False, 0
    with closing(open_sources(file)) as sources:
        for source in sources:
            yield (path := _path(file, source))
            has_documents |= names.format_of(path) not in (None, "md")
            others += not (names.format_of(path) or _PICTURE_OR_STYLE.search(path))
            if others > _MOST_OTHERS and not has_documents:
                return
