"""Seeded samples of the corpus, in which a paper's place does not depend on the other papers."""

import heapq
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from annualbert.corpus.shards import read_papers, row_name
from annualbert.corpus.sorting import content_hash


def papers_in(folders: Iterable[Path], *columns: str) -> Iterator[dict[str, Any]]:
    for folder in folders:
        for batch in read_papers(folder, ["id", "passage", *columns], 2000):
            yield from batch


def sampled(
    papers: Iterable[dict[str, Any]], count: int | None, *seed: object
) -> list[dict[str, Any]]:
    """In random order. Adding or removing one paper changes at most one of those drawn."""

    def rank(paper: dict[str, Any]) -> bytes:
        return content_hash(*seed, row_name(paper))

    return sorted(papers, key=rank) if count is None else heapq.nsmallest(count, papers, key=rank)


def document_numbers(rows: Iterable[dict[str, Any]]) -> list[int]:
    """Each row's document, numbered from 0: standard errors are over documents, not passages."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(row["id"], len(numbers)) for row in rows]
