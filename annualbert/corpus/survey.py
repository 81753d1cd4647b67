"""One look at a corpus before it has a config: its columns, and its size by year."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from annualbert.config.schema import Corpus
from annualbert.config.table import Columns, Table
from annualbert.corpus.documents.reader import CorpusReader
from annualbert.corpus.identifiers import parse_id
from annualbert.corpus.metadata.columns import find_layout, plain
from annualbert.corpus.metadata.dates import year_and_month
from annualbert.corpus.passages import LONGEST_WHOLE_WORDS
from annualbert.corpus.record import Record, Unreadable


@dataclass
class Survey:
    columns: Columns
    documents: int = 0
    long_documents: int = 0
    of_arxiv: int = 0
    labelled: int = 0
    words: Counter[int] = field(default_factory=Counter)  # these three by year
    rows: Counter[int] = field(default_factory=Counter)
    months: dict[int, list[int]] = field(default_factory=lambda: defaultdict(lambda: [0] * 12))
    unreadable: int = 0
    first_unreadable: Unreadable | None = None

    def add(self, record: Record) -> None:
        words = len(record.title.split()) + len(record.abstract.split())
        is_long = words > LONGEST_WHOLE_WORDS
        self.documents += 1
        self.long_documents += is_long
        self.of_arxiv += parse_id(record.id) is not None
        self.labelled += bool(record.categories)
        self.words[record.year] += words
        self.rows[record.year] += words // (Corpus().passage_words or words) if is_long else 1
        self.months[record.year][(record.month or 1) - 1] += bool(record.month)


def survey(files: Sequence[Path]) -> Survey:
    found = Survey(_columns(files))
    reader = CorpusReader(files, Table(columns=found.columns))
    for item in (item for file in reader.files for item in reader.read(file)):
        if isinstance(item, Record):
            found.add(item)
        else:
            found.unreadable += 1
            found.first_unreadable = found.first_unreadable or item
    return found


def _columns(files: Sequence[Path]) -> Columns:
    """Named only where the usual names leave the text or the date in doubt."""
    rows = CorpusReader(files, Table()).rows_of_a_table()
    names = tuple(dict.fromkeys(name for row in rows for name in row))
    usual = find_layout(names, Columns())
    if not rows or usual.is_snapshot:
        return Columns()
    texts = {name: [row[name] for row in rows if isinstance(row.get(name), str)] for name in names}
    words = {name: sum(len(text.split()) for text in texts[name]) for name in names}
    longest = max(names, key=words.__getitem__)
    # Beside an abstract, a longer column holds references or addresses.
    text_is_certain = usual.abstract and (
        "abstract" in plain(usual.abstract) or words[longest] < 2 * words[usual.abstract]
    )
    dated = usual.dates or usual.events
    merits = {name: _as_dates(name, rows) for name in dated or names}
    latest = max(merits, key=merits.__getitem__)
    has_arxiv_ids = not dated and parse_id(str(rows[0].get(usual.id or "")))
    date = latest if len(dated) != 1 and merits[latest][0] and not has_arxiv_ids else None
    return Columns(abstract=None if text_is_certain else longest, date=date)


def _as_dates(column: str, rows: list[dict[str, Any]]) -> tuple[bool, bool, bool, float]:
    """A sort key: the column holds dates, they differ, they have months, and their mean year.

    The latest column wins: a text surely exists by its latest date, so that gives no lookahead.
    """
    dates = []
    for value in (row[column] for row in rows if row.get(column)):
        with suppress(ValueError):
            dates.append(year_and_month(value))
    if 2 * len(dates) <= len(rows):
        return False, False, False, 0
    return True, len({*dates}) > 1, any(month for _, month in dates), fmean(y for y, _ in dates)
