"""The text that a series was trained on, as its project's results/ shows it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from annualbert.analyses.mining.words.usage import Usage
from annualbert.corpus.cleaning import clean_text
from annualbert.corpus.terms import terms_of
from annualbert.errors import UserError
from annualbert.series.folders import description
from annualbert.series.models import Models
from annualbert.storage import layout
from annualbert.storage.published import require_unchanged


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
        folders = {
            year: self._results / layout.shards(own["name"], year).relative_to(layout.RESULTS)
            for model, own in self._described.items()
            for year in self.periods[model]
        }
        if not all(map(Path.is_dir, folders.values())):
            return {}
        for folder in folders.values():
            require_unchanged(folder, self._results)
        return folders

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
        tex = own["settings"]["corpus.table"].get("tex", terms_of(own).of_arxiv)
        return [clean_text(text, tex) for text in texts]
