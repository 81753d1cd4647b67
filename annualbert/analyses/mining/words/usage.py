"""Where the corpus uses a word or a phrase: in titles and abstracts, or in whole documents."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.dataset as ds

from annualbert.analyses.encoders.contextual import Span
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.corpus.sampling import sampled
from annualbert.corpus.sentences import every_sentence
from annualbert.corpus.shards import SHARD_COLUMNS
from annualbert.storage.store import SHARDS
from annualbert.vocabulary.tokenizer import split_words

Row = dict[str, Any]


def count_phrase(
    context: TaskContext, corpus: dict[int, Source], periods: dict[int, list[int]], phrase: str
) -> dict[int, int]:
    usage = Usage(shards_of(corpus), phrase)
    return {model: usage.count(years) for model, years in periods.items()}


def shards_of(corpus: Mapping[int, Source]) -> dict[int, Path]:
    return {year: entry.path / SHARDS for year, entry in corpus.items()}


class Usage:
    """`shards` has each year's folder of parquet files. Case does not matter."""

    def __init__(self, shards: Mapping[int, Path], phrase: str) -> None:
        self._shards, self._words, self._tokens = shards, phrase.split(), _spaced(phrase)
        self._pattern = re.compile(
            r"(?<![\w\[])" + r"\s+".join(map(re.escape, self._words)) + r"(?!\w)", re.IGNORECASE
        )

    def count(self, years: Iterable[int]) -> int:
        """Without the titles, as words are counted."""
        return sum(1 for row in self._rows(years) for _ in self._spans(row["abstract"]))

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
                    if any(self._spans(row["abstract"])) or any(self._spans(row["title"])):
                        yield row | {"year": year}

    def _use(self, row: Row) -> Span:
        # The whole abstract comes last, for a phrase that spans two sentences.
        sentences = [*every_sentence(row["abstract"]), row["title"], row["abstract"]]
        return next(span for sentence in sentences for span in self._spans(sentence))

    def _spans(self, text: str) -> Iterator[Span]:
        """Not inside another of the tokenizer's words, as "resnet" is in "resnet-50"."""
        for start, end in (found.span() for found in self._pattern.finditer(text)):
            whole = text[text.rfind(" ", 0, start) + 1 : end] + text[end:].partition(" ")[0]
            if whole == text[start:end] or self._tokens in _spaced(whole):
                yield Span(text, start, end)


def _spaced(text: str) -> str:
    return f" {' '.join(split_words(text))} "
