"""Which papers and passages are kept out of training, to measure the models on."""

import hashlib
from collections.abc import Iterable
from math import floor

from annualbert.corpus.identifiers import parse_id

_FEWEST_TO_HOLD_ONE_OUT = 20  # documents in a year
_FIRST_PASSAGE = 3  # a document's opening is often the same form of words


def is_heldout(identifier: str, share: float) -> bool:
    """By the id alone, so no other paper, seed or ordering can move one in or out."""
    return _id_hash(identifier) < share * 2**64


def nearest_miss(identifiers: Iterable[str], share: float) -> str | None:
    """If `is_heldout` picks none of a year's ids, the one that came closest. Never for arXiv."""
    missed = []
    for identifier in identifiers if share else ():
        if is_heldout(identifier, share) or parse_id(identifier):
            return None
        missed.append(identifier)
    return min(missed, key=_id_hash) if len(missed) >= _FEWEST_TO_HOLD_ONE_OUT else None


def is_heldout_passage(place: int, share: float) -> bool:
    """One in every 1/share of the year's passages, so that each document gives its share."""
    return floor((place - _FIRST_PASSAGE) * share) != floor((place - _FIRST_PASSAGE - 1) * share)


def _id_hash(identifier: str) -> int:
    return int.from_bytes(hashlib.sha256(identifier.encode()).digest()[:8])
