"""Records put in order on disk, so that memory does not grow with the dump."""

import hashlib
import marshal
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from annualbert.config.schema import Years
from annualbert.corpus.identifiers import parse_id
from annualbert.corpus.placement import latest_version, year_of_text
from annualbert.corpus.record import Record
from annualbert.corpus.sources.dating import DatedEprint
from annualbert.errors import UserError

# Beyond this share, different texts under one id are other documents and not revisions.
MOST_CLASHING_IDS = 0.1


def content_hash(*parts: object) -> bytes:
    text = "\0".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]


def source_hash(record: Record) -> bytes:
    """A hash of the fields that can reach training, so without categories and dates."""
    return content_hash(record.id, record.title, record.abstract, record.withdrawn, record.tex)


def scratch_database(file: Path) -> sqlite3.Connection:
    """Quick and not durable: a killed job starts it again."""
    database = sqlite3.connect(file)
    database.executescript(
        """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 16384;"""
    )
    return database


@dataclass
class YearOfDump:
    # Of the papers first posted in the year, wherever they go.
    posted: int = 0
    duplicates: int = 0
    months: Counter[int] = field(default_factory=Counter)
    moved_to: Counter[int] = field(default_factory=Counter)
    # Of the papers that the year is built from.
    papers: int = 0
    source: Any = field(default_factory=hashlib.sha256)
    details: Any = field(default_factory=hashlib.sha256)


@dataclass(frozen=True)
class Revisions:
    """What decides, beside its record, whether a paper moves to the year of its latest version."""

    years: Years
    eprints: Iterable[DatedEprint]
    frozen: Iterable[tuple[str, int]]  # each id that a frozen year has, with that year


class SortedRecords:
    """One record a paper, by year and id, whatever the order of the dump."""

    def __init__(self, file: Path, records: Iterable[Record], revisions: Revisions | None) -> None:
        """Without `revisions`, every paper stays in the year of its first posting."""
        self._db, self._revisions = scratch_database(file), revisions
        self._db.executescript(
            """CREATE TABLE seen (
                id, version, updated, source, details, year, month, revised, record);
            CREATE TABLE chosen (year, id, row, posted, PRIMARY KEY (year, id)) WITHOUT ROWID;
            CREATE TABLE eprints (id PRIMARY KEY, revised, has_body, digest) WITHOUT ROWID;
            CREATE TABLE frozen (id PRIMARY KEY, year) WITHOUT ROWID;"""
        )
        self._db.executemany("INSERT INTO seen VALUES (?,?,?,?,?,?,?,?,?)", map(_row, records))
        if revisions:
            self._db.executemany("INSERT INTO eprints VALUES (?,?,?,?)", revisions.eprints)
            self._db.executemany("INSERT OR IGNORE INTO frozen VALUES (?,?)", revisions.frozen)
        self.years: dict[int, YearOfDump] = defaultdict(YearOfDump)
        self._clashes, self._clashing_id = 0, ""
        self._db.execute(
            "CREATE INDEX ranked ON seen "
            "(id, version, updated, source, details, year, month, revised)"
        )
        self._db.executemany("INSERT INTO chosen VALUES (?,?,?,?)", self._choose())
        self.years = dict(sorted(self.years.items()))
        self._refuse_shared_ids()

    def _choose(self) -> Iterator[tuple[int, str, int, int]]:
        """Of duplicates keep the highest version, then the latest record, then by content."""
        ranked = self._db.execute(
            "SELECT id, source, details, seen.year, month, seen.rowid, digest, frozen.year, "
            "seen.revised, eprints.revised, has_body "
            "FROM seen LEFT JOIN eprints USING (id) LEFT JOIN frozen USING (id) "
            "ORDER BY id, version, updated, source, details"
        )
        for _, copies in groupby(ranked, key=lambda row: row[0]):
            *others, best = copies
            identifier, source, details, posted, month, row, eprint, frozen_in, *dates = best
            year = posted
            if self._revisions:
                revised = latest_version(*dates)
                year = year_of_text(posted, revised, frozen_in, self._revisions.years)
            first, of_year = self.years[posted], self.years[year]
            first.posted += 1
            first.duplicates += len(others)
            if month:
                first.months[month] += 1
            of_year.papers += 1
            of_year.source.update(source)
            of_year.details.update(details)
            if year != posted:
                # The year that it leaves hashes only its id and month. The year that it joins
                # hashes its e-print, and no other e-print of the year that it leaves.
                first.moved_to[year] += 1
                first.details.update(content_hash(identifier, month))
                of_year.details.update(content_hash(eprint))
            if any(other[1] != source for other in others) and not parse_id(identifier):
                self._clashes, self._clashing_id = self._clashes + 1, identifier
            yield year, identifier, row, posted

    def _refuse_shared_ids(self) -> None:
        papers = sum(of_year.papers for of_year in self.years.values())
        if self._clashes > max(1, MOST_CLASHING_IDS * papers):
            raise UserError(
                f"In `inputs.metadata`, {self._clashes:,} of {papers:,} ids, such as "
                f"{self._clashing_id!r}, each stand for different texts, as row numbers of several "
                "files do. Name a column that identifies a document in `corpus.table.columns.id`, "
                "or delete the id column. In a folder of documents, keep each in one format."
            )

    def of_year(self, year: int) -> Iterator[Record]:
        return (Record(*marshal.loads(record)) for (record,) in self._rows_of(year))

    def ids_of(self, year: int) -> Iterator[str]:
        chosen = self._db.execute("SELECT id FROM chosen WHERE year = ?", (year,))
        return (identifier for (identifier,) in chosen)

    def write_year(self, year: int, stream: IO[bytes]) -> None:
        """The ids that moved in, by their first year, and out; then the records in chunks."""
        moved_in, moved_out = defaultdict[int, set[str]](set), set[str]()
        moved = "SELECT posted, id FROM chosen WHERE ? IN (year, posted) AND posted != year"
        for posted, identifier in self._db.execute(moved, (year,)):
            (moved_out if posted == year else moved_in[posted]).add(identifier)
        marshal.dump((dict(moved_in), moved_out), stream)
        rows = self._rows_of(year)
        while chunk := [record for (record,) in rows.fetchmany(500)]:
            marshal.dump(chunk, stream)
        marshal.dump([], stream)

    def _rows_of(self, year: int) -> sqlite3.Cursor:
        return self._db.execute(
            "SELECT record FROM chosen JOIN seen ON seen.rowid = row "
            "WHERE chosen.year = ? ORDER BY chosen.id",
            (year,),
        )

    def close(self) -> None:
        self._db.close()


def _row(record: Record) -> tuple[object, ...]:
    details = content_hash(record.year, record.month, record.categories, record.revised)
    return (
        *(record.id, record.version, record.updated, source_hash(record), details),
        *(record.year, record.month, record.revised, marshal.dumps(tuple(record))),
    )
