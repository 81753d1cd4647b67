"""The record of an arXiv paper, built the same way from each of arXiv's formats."""

import re
from collections.abc import Iterable

from annualbert.corpus.categories import canonical
from annualbert.corpus.identifiers import ArxivId, full_year, parse_id
from annualbert.corpus.metadata.withdrawals import is_withdrawn
from annualbert.corpus.record import Record

_YEAR = re.compile(r"(?<![\d+])(?<!\s-)(?:199|20\d)\d(?!\d)")
_SHORT_YEAR = re.compile(r"\b\d{1,2}[ -][A-Za-z]{3}[ -](\d\d)\b(?!:)")


def required_id(text: str) -> ArxivId:
    found = parse_id(text)
    if found is None:
        raise ValueError(f"{text[:60]!r} is not an arXiv id" if text else "the record has no id")
    return found


def arxiv_record(
    paper: ArxivId,
    title: str,
    abstract: str,
    categories: Iterable[str],
    *,
    comments: str = "",
    version: int = 0,
    version_date: str = "",
    updated: str = "",
    tex: bool | None = None,
) -> Record:
    """`version` and `version_date` are those of the latest version, where the dump gives them."""
    version = max(version, paper.version)
    revised = paper.year if version == 1 else _year_of(version_date)
    return Record(
        paper.id,
        paper.year,
        paper.month,
        title,
        abstract,
        canonical(categories),
        version,
        updated[:10],
        revised and max(revised, paper.year),
        is_withdrawn(abstract, comments, title),
        tex is not False,
    )


def _year_of(stamp: str) -> int | None:
    if year := _YEAR.search(stamp):
        return int(year[0])
    # Mail headers of the 1990s have two digits.
    if year := _SHORT_YEAR.search(stamp):
        return full_year(int(year[1]))
    return None
