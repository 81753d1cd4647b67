"""arXiv identifiers, which also give a paper's year and month."""

import re
from typing import NamedTuple

from annualbert.corpus.categories import ARCHIVES

_IDENTIFIER = re.compile(
    r"""
    (?i: (?:https?://)? (?:[a-z]+\.)? arxiv\.org/ (?:abs|pdf|html|ps|src|e-print|format)/
       | (?:doi:|(?:https?://)?(?:dx\.)?doi\.org/)? 10\.48550/arxiv\.
       | oai:arxiv\.org:
       | arxiv(?::\ ?|[ -])
    )?
    (?: (?P<new>\d{4}) \. (?P<number>\d{4,5})
      | (?P<archive>[A-Za-z-]+) (?:\.[A-Za-z-]+)? (?P<slash>[/_]?) (?P<old>\d{7})
    )
    (?:[vV](?P<version>\d{1,4}))?
    (?:\.pdf|/|\ ?\[[\w.-]+\])?
    """,
    re.VERBOSE | re.ASCII,
)
_NUMBER = re.compile(r"(\d{3,4})(?:\.(\d{1,5}))?", re.ASCII)

_FIRST_MONTH = (1991, 7)
_FIRST_NEW_MONTH = (2007, 4)
_FIRST_FIVE_DIGIT_YEAR = 2015


class ArxivId(NamedTuple):
    id: str  # as arXiv writes it, without a version
    year: int
    month: int
    version: int = 0  # 0 where the text has no suffix


def parse_id(text: str) -> ArxivId | None:
    """Read an id as it stands in a dump, a link or a file's stem; None if it is not arXiv's."""
    match = _IDENTIFIER.fullmatch(text.strip())
    if match is None:
        return None
    new, number, archive, slash, old, version = match.groups()
    year, month = divmod(int(new or old[:4]), 100)
    if new:
        year += 2000
        name = f"{new}.{number}"
        valid = (year, month) >= _FIRST_NEW_MONTH and len(number) == _digits(year)
    else:
        year = full_year(year)
        # Without its slash, a name in capitals such as CS9201001 is a patent's.
        archive = archive.lower() if slash == "/" else archive
        name = f"{archive}/{old}"
        valid = archive in ARCHIVES and _FIRST_MONTH <= (year, month) < _FIRST_NEW_MONTH
    return ArxivId(name, year, month, int(version or 0)) if valid and 1 <= month <= 12 else None


def restore_id(number: str) -> ArxivId | None:
    """The id that lost its zeros when it was kept as a number: 704.001 was 0704.0010.

    The year fixes the count of digits, so at most one id has this value.
    """
    match = _NUMBER.fullmatch(number)
    if match is None or not int(match[2] or 0):
        return None
    month = match[1].zfill(4)
    return parse_id(f"{month}.{match[2].ljust(_digits(2000 + int(month[:2])), '0')}")


def full_year(short: int) -> int:
    """arXiv opened in 1991, so two digits are certain."""
    return short + (1900 if short > 90 else 2000)


def _digits(year: int) -> int:
    return 5 if year >= _FIRST_FIVE_DIGIT_YEAR else 4
