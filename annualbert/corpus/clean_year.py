"""One year's raw records and extracted texts to its shards in the store."""

import marshal
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import count
from logging import getLogger
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from annualbert.corpus import shards
from annualbert.corpus.cleaning import Body, Selection, clean_rows, reason_to_drop
from annualbert.corpus.heldout import is_heldout_passage
from annualbert.corpus.record import Record
from annualbert.corpus.shards import Outcome
from annualbert.corpus.sorting import scratch_database, source_hash
from annualbert.corpus.sources.extracted import ExtractedText, preference
from annualbert.corpus.sources.text_files import ExtractedPaper
from annualbert.parallel import Map
from annualbert.storage import layout

CHUNK_CHARACTERS = 500_000
log = getLogger(__name__)


def clean_year(
    year: int, split: dict[str, Any], texts: ExtractedText | None, in_parallel: Map, folder: Path
) -> None:
    """`split` is what the split stage noted of this year."""
    about, writer = split["summary"], shards.YearWriter(folder)
    selection = Selection(*split["selection"])
    drawn = (is_heldout_passage(place, selection.heldout_share) for place in count())
    with (
        layout.raw_records(split["entry"]).open("rb") as raw,
        TemporaryDirectory(dir=layout.SCRATCH) as scratch,
        closing(_Bodies(Path(scratch) / "texts.sqlite")) as bodies,
    ):
        moved_in, moved_out = marshal.load(raw)
        if texts:
            bodies.add(texts.papers(year))
            for posted, ids in moved_in.items():
                bodies.add(texts.papers_at_hand(posted, ids))
        papers = ((record, bodies.take(record.id) if texts else Body()) for record in _records(raw))
        for outcomes in in_parallel(partial(_clean_chunk, selection), _chunks(papers)):
            for outcome in outcomes:
                rows = [r._replace(heldout=next(drawn)) if r.passage else r for r in outcome.rows]
                writer.add(outcome._replace(rows=rows))
        for identifier in sorted(bodies.untaken - moved_out):
            writer.add(Outcome(identifier, None, [], shards.NO_METADATA))
    writer.close(**about)
    log.info(f"{year}: cleaned {split['papers']:,} records.")


class _Bodies:
    """A year's full texts by id, on disk, so that memory does not grow with them."""

    def __init__(self, file: Path) -> None:
        self._db, self.untaken = scratch_database(file), set[str]()
        self._db.executescript("CREATE TABLE texts (id, text); CREATE INDEX ids ON texts (id);")

    def add(self, papers: Iterable[ExtractedPaper]) -> None:
        for paper in papers:
            self.untaken.add(paper.id)
            row = (paper.id, marshal.dumps(tuple(paper)))
            self._db.execute("INSERT INTO texts VALUES (?,?)", row)

    def take(self, identifier: str) -> Body:
        self.untaken.discard(identifier)
        rows = self._db.execute("SELECT text FROM texts WHERE id = ?", (identifier,))
        texts = (ExtractedPaper(*marshal.loads(text)) for (text,) in rows)
        if best := max(texts, key=preference, default=None):
            return Body(best.route, best.sentences, best.reason, best.revised)
        return Body(reason="no source")

    def close(self) -> None:
        self._db.close()


def _records(raw: IO[bytes]) -> Iterator[Record]:
    while chunk := marshal.load(raw):
        yield from (Record(*marshal.loads(record)) for record in chunk)


def _chunks(papers: Iterable[tuple[Record, Body]]) -> Iterator[list[tuple[Record, Body]]]:
    chunk: list[tuple[Record, Body]] = []
    characters = 0
    for record, body in papers:
        chunk.append((record, body))
        characters += 100 + len(record.abstract) + sum(map(len, body.sentences))
        if characters > CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    yield chunk


def _clean_chunk(selection: Selection, chunk: list[tuple[Record, Body]]) -> list[Outcome]:
    outcomes = []
    for record, body in chunk:
        rows = clean_rows(record, body, selection)
        dropped = reason_to_drop(record, body, rows, selection)
        kept = [] if dropped else rows
        outcomes.append(Outcome(record.id, source_hash(record), kept, dropped or body.reason))
    return outcomes
