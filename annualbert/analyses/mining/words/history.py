"""When each word entered the vocabulary, and how often each year's abstracts used it."""

from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.published import require_unchanged

NEWEST_FORMAT = 1


class History:
    """Empty for a series without a word table, whose answers then lack counts."""

    def __init__(self, results: Path) -> None:
        file = results / layout.WORD_TABLE.relative_to(layout.RESULTS)
        columns: dict[str, list[Any]] = {"word": [], "entry_year": [], "id": []}
        if file.is_file():
            require_unchanged(file, results)
            columns = _read(file)
        self.entry_years: dict[str, int] = dict(
            zip(columns["word"], columns["entry_year"], strict=True)
        )
        self.ids: list[int | None] = columns["id"]  # None where the tokenizer splits the word
        self.counts: dict[int, dict[str, int]] = {
            int(name.removeprefix("count_")): dict(zip(columns["word"], column, strict=True))
            for name, column in columns.items()
            if name.startswith("count_")
        }
        self.totals = {year: sum(counts.values()) for year, counts in self.counts.items()}

    def later_than(self, year: int) -> list[str]:
        return [word for word, entered in self.entry_years.items() if entered > year]

    def count(self, word: str, year: int) -> int | None:
        """None for a word that never entered, since those are not recorded."""
        return self.counts.get(year, {}).get(word.lower())

    def per_million(self, count: int | None, year: int) -> float | None:
        return None if count is None else 1e6 * count / max(self.totals[year], 1)


def _read(file: Path) -> dict[str, list]:
    try:
        table = pq.ParquetFile(file).read(use_threads=False)
        found = int(table.schema.metadata[b"annualbert_format"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{file} is damaged ({error}). Delete {file.parent} and run Snakemake again."
        ) from error
    if found > NEWEST_FORMAT:
        raise UserError(f"{file} is from a later release. Upgrade annualbert.")
    return table.to_pydict()
