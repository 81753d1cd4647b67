"""Word counts by spaCy, as in the paper."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annualbert.corpus.markers import ANY_MARKER
from annualbert.corpus.shards import read_papers
from annualbert.parallel import Map
from annualbert.vocabulary.tokenizer import split_words

FORMAT = {"annualbert_format": "1"}
COUNTS = "counts.parquet"
_COLUMNS = pa.schema({"word": pa.string(), "count": pa.int64(), "uses": pa.int64()}, FORMAT)
# spaCy would cut a marker in three, so a plain word takes its place.
_STAND_IN = "xxmarkerxx"
_JOINED_STAND_IN = re.compile(rf"(?<=\w)(?={_STAND_IN})|(?<={_STAND_IN})(?=\w)")


@cache
def _spacy_tokenizer() -> Any:
    import spacy

    tokenizer: Any = spacy.blank("en").tokenizer
    tokenizer.max_cache_size = 200_000
    # Working out each new word's shape, suffix and so on would take a third of the time.
    tokenizer.vocab.lex_attr_getters = {spacy.attrs.LOWER: str.lower}
    return tokenizer


def count_words(texts: Iterable[str]) -> Counter[str]:
    """The lower-case words of the texts, without their markers."""
    tokenizer, hashes = _spacy_tokenizer(), Counter[int]()
    for text in texts:
        unmarked = _JOINED_STAND_IN.sub(" ", ANY_MARKER.sub(_STAND_IN, text))
        hashes.update(tokenizer(unmarked).to_array("LOWER").tolist())
    counts = ((tokenizer.vocab.strings[each], count) for each, count in hashes.items())
    return Counter({word: n for word, n in counts if _STAND_IN not in word and not word.isspace()})


def encodable(counts: Counter[str]) -> dict[str, int]:
    """Leave out what the saved tokenizer would never look up whole, such as `su(2`."""
    return {word: count for word, count in sorted(counts.items()) if split_words(word) == [word]}


def in_pieces(counts: Counter[str]) -> Counter[str]:
    """The counts by the saved tokenizer's words: it divides a few that spaCy keeps whole."""
    pieces: Counter[str] = Counter()
    for word, count in counts.items():
        for piece in split_words(word):
            pieces[piece] += count
    return pieces


def count_year(corpus: Path, in_parallel: Map, folder: Path) -> None:
    """`count` decides when a word enters the vocabulary, and `uses` counts it in every text.

    `count` leaves out held-out papers but not held-out passages, which could hold most uses of a
    word that few documents have.
    """
    trained, heldout, passages = totals = [Counter[str]() for _ in range(3)]
    batches = read_papers(corpus, ["abstract", "heldout", "passage"], batch=5000)
    for of_batch in in_parallel(_count_batch, batches):
        for total, counts in zip(totals, of_batch, strict=True):
            total.update(counts)
    entering = Counter(encodable(trained + in_pieces(passages)))
    uses = in_pieces(trained + heldout + passages)
    words = sorted(uses | entering)
    columns = [words, *([counts[word] for word in words] for counts in (entering, uses))]
    pq.write_table(pa.table(columns, schema=_COLUMNS), folder / COUNTS)


def _count_batch(rows: list[dict[str, Any]]) -> list[Counter[str]]:
    texts: list[list[str]] = [[], [], []]
    for row in rows:
        texts[2 if row.get("passage") else row["heldout"]].append(row["abstract"])
    return [count_words(each) for each in texts]


def read_counts(folder: Path, column: str) -> dict[str, int]:
    """A frozen year that 0.2.0 counted has only `count`."""
    columns = pq.ParquetFile(folder / COUNTS).read().to_pydict()
    pairs = zip(columns["word"], columns.get(column, columns["count"]), strict=True)
    return {word: count for word, count in pairs if count}
