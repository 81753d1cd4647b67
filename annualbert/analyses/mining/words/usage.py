"""Where the corpus uses a word or a phrase: in titles and abstracts, or in whole documents."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.dataset as ds

from annualbert.analyses.encoders.contextual import Span
from annualbert.analyses.engine.cached_tasks import Source
from annualbert.corpus.sampling import sampled
from annualbert.corpus.sentences import every_sentence
from annualbert.corpus.shards import SHARD_COLUMNS
from annualbert.storage.store import SHARDS

Row = dict[str, Any]


def shards_of(corpus: Mapping[int, Source]) -> dict[int, Path]:
    return {year: entry.path / SHARDS for year, entry in corpus.items()}


class Usage:
    """`shards` has each year's folder of parquet files. Case does not matter."""

    def __init__(self, shards: Mapping[int, Path], phrase: str) -> None:
        self._shards, self._words = shards, phrase.split()
        self._pattern = re.compile(
            r"(?<![\w\[])" + r"\s+".join(map(re.escape, self._words)) + r"(?!\w)", re.IGNORECASE
        )

    def count(self, years: Iterable[int]) -> int:
        """Without the titles, as words are counted."""
        return sum(len(self._pattern.findall(row["abstract"])) for row in self._rows(years))

    def sample(
        self, years: Iterable[int], most: int, heldout: bool = False
    ) -> list[tuple[Row, Span]]:
        """One sentence from each of `most` documents, since a document repeats its own sense."""
        rows = (row for row in self._rows(years) if row["heldout"] or not heldout)
        documents = (sampled(own, 1, "use")[0] for _, own in groupby(rows, lambda row: row["id"]))
        return [(row, self._use(row)) for row in sampled(documents, most, "use")]

    def _rows(self, years: Iterable[int]) -> Iterator[Row]:
        title, abstract = (
            pc.match_substring(ds.field(part), max(self._words, key=len), ignore_case=True)
            for part in ("title", "abstract")
        )
        for year in (year for year in years if year in self._shards):
            files = sorted(self._shards[year].rglob("*.parquet"))
            shards = ds.dataset(files, schema=SHARD_COLUMNS)
            columns = ["id", "passage", "title", "abstract", "heldout"]
            for batch in shards.to_batches(columns, title | abstract, use_threads=False):
                for row in batch.to_pylist():
                    if self._pattern.search(row["abstract"]) or self._pattern.search(row["title"]):
                        yield row | {"year": year}

    def _use(self, row: Row) -> Span:
        # The whole abstract comes last, for a phrase that spans two sentences.
        sentences = [*every_sentence(row["abstract"]), row["title"], row["abstract"]]
        found = next(filter(None, map(self._pattern.search, sentences)))
        return Span(found.string, *found.span())
