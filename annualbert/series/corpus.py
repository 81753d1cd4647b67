"""The text that a series was trained on, as its project's results/ shows it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from annualbert.analyses.mining.words.usage import Usage
from annualbert.corpus.cleaning import clean_text
from annualbert.corpus.terms import reads_tex
from annualbert.errors import UserError
from annualbert.series.folders import description
from annualbert.series.models import Models
from annualbert.storage import layout
from annualbert.storage.published import require_unchanged
from annualbert.storage.series_record import SeriesRecord


class Corpus:
    def __init__(self, models: Models) -> None:
        self._results = models.folder
        self._described = {year: description(folder) for year, folder in models.first.items()}

    @cached_property
    def periods(self) -> dict[int, list[int]]:
        """The years that each model was trained on."""
        return {
            year: sorted(map(int, own.get("corpus", ()))) for year, own in self._described.items()
        }

    @cached_property
    def shards(self) -> dict[int, Path]:
        """Empty for an export, and for other people's series."""
        if not (name := self._name()):
            return {}
        folders = {
            year: self._results / layout.shards(name, year).relative_to(layout.RESULTS)
            for years in self.periods.values()
            for year in years
        }
        if not all(map(Path.is_dir, folders.values())):
            return {}
        for folder in folders.values():
            require_unchanged(folder, self._results)
        return folders

    def _name(self) -> str | None:
        """The project's name for it: a model may have been trained under another."""
        record = self._results / layout.SERIES.name
        settings = SeriesRecord.read(record).settings if record.is_file() else {}
        return (settings.get("corpus") or self._described[max(self._described)]).get("name")

    def usage(self, phrase: str) -> Usage:
        if not self.shards:
            raise UserError(
                f"This question reads the corpus, which {self._results} lacks. Ask it of a "
                "project's results/, after `snakemake corpus`."
            )
        return Usage(self.shards, phrase)

    def cleaned(self, texts: Sequence[str]) -> list[str]:
        """As the corpus was. Other people's models get the texts as they are."""
        own = self._described[max(self._described)]
        if "settings" not in own:
            return list(texts)
        return [clean_text(text, reads_tex(own)) or text for text in texts]
