"""One copy of each article across all files, found on disk so that memory stays flat."""

import marshal
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from annualbert.corpus.sorting import scratch_database


class Article(NamedTuple):
    key: bytes  # of the abstract's letters and digits
    doi: str
    date: str  # a year, or a year and a month
    journal: str
    topics: str  # a line each
    title: str
    sentences: list[str]
    content: bytes  # a hash of all that, which settles ties


class Distinct:
    """Copies share their abstract or their DOI.

    The earliest is kept, whatever the order of the files, and takes from the others the DOI, the
    journal or the topics that it lacks.
    """

    def __init__(self, file: Path, articles: Iterable[Article]) -> None:
        self._db = scratch_database(file)
        self._db.executescript(
            """CREATE TABLE texts (text);
            CREATE TABLE seen (id, date, content, row, doi, journal, topics);
            CREATE TABLE by_text (id, date, content, row, doi, journal, topics);
            CREATE TABLE by_doi (id, date, content, row, doi, journal, topics);"""
        )
        self.seen = 0
        for self.seen, each in enumerate(articles, start=1):
            self._db.execute("INSERT INTO texts VALUES (?)", [marshal.dumps(each[5:7])])
            facts = (each.date, each.content, self.seen, each.doi, each.journal, each.topics)
            self._db.execute("INSERT INTO seen VALUES (?,?,?,?,?,?,?)", (each.key.hex(), *facts))
        self._db.executemany("INSERT INTO by_text VALUES (?,?,?,?,?,?,?)", self._merged("seen"))
        self.kept = self._db.executemany(
            "INSERT INTO by_doi VALUES (?,?,?,?,?,?,?)", self._merged("by_text")
        ).rowcount

    def _merged(self, table: str) -> Iterator[tuple[Any, ...]]:
        """Of the rows with one id, the first. Its DOI, if it has one, becomes its id."""
        rows = self._db.execute(f"SELECT * FROM {table} ORDER BY id, date, content")
        for _, copies in groupby(rows, key=itemgetter(0)):
            (name, date, content, row, *labels), *others = copies
            for copy in others:
                labels = [own or other for own, other in zip(labels, copy[4:], strict=True)]
            yield labels[0] or name, date, content, row, *labels

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """By year and id."""
        query = "SELECT id, date, row, journal, topics FROM by_doi ORDER BY substr(date, 1, 4), id"
        for name, date, row, journal, topics in self._db.execute(query):
            (text,) = self._db.execute("SELECT text FROM texts WHERE rowid = ?", [row]).fetchone()
            title, sentences = marshal.loads(text)
            yield {
                "id": name,
                "year": int(date[:4]),
                "date": date,
                "title": title,
                "abstract": " ".join(sentences),
                "categories": topics.splitlines(),
                "sentences": sentences,
                "journal": journal or None,
            }

    def close(self) -> None:
        self._db.close()
