"""The models of a series and of its replicates, loaded one at a time."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.word_lookup import WordLookup
from annualbert.analyses.mining.words.history import History
from annualbert.chain.publishing import require_whole
from annualbert.errors import UserError, warn
from annualbert.series.folders import description, find_models, starting_model
from annualbert.series.years import span
from annualbert.storage import layout
from annualbert.training.start import Start


class Models:
    def __init__(self, folder: Path) -> None:
        self.folder, self.first = folder, find_models(folder)
        self.years, self.chains = list(self.first), [self.first]
        self._lookups: dict[int, WordLookup] = {}
        self._loaded: dict[tuple[Path, Any], Any] = {}
        for replicate in layout.published_replicates(folder)[1:]:
            own = layout.chain_folder(replicate, folder)
            chain = {year: layout.model(str(year), own) for year in self.years}
            if not (lacking := [year for year, model in chain.items() if not model.is_dir()]):
                self.chains.append(chain)
            elif len(lacking) < len(chain):
                warn(f"{own} is left out, as it lacks {span(lacking)}. Run `snakemake replicates`.")
        markers = {
            year: marker
            for chain in reversed(self.chains)
            for year, model in chain.items()
            if (marker := model / layout.OUTDATED).exists()
        }
        if markers:
            warn(
                f"The models of {span(sorted(markers))} do not match the latest inputs and "
                f"settings. {markers[min(markers)]} says why."
            )

    @cached_property
    def history(self) -> History:
        return History(self.folder)

    @cached_property
    def start(self) -> Start | None:
        return starting_model(self.first[self.years[0]])

    def warn_of_lookahead(self, years: Iterable[int]) -> None:
        if self.start and (caution := self.start.lookahead(list(years))):
            warn(caution)

    def vocabulary_through(self, year: int) -> int:
        """The last year whose words were counted for this model; 0 for other people's."""
        require_whole(self.first[year])
        return description(self.first[year]).get("vocabulary_through", 0)

    def lookup(self, year: int) -> WordLookup:
        """Replicates share it."""
        if year not in self._lookups:
            through = self.vocabulary_through(year)
            if through > year and not self.history.entry_years:
                warn(
                    f"These models have rows for words up to {through}. Without the series' "
                    f"{layout.WORD_TABLE}, a word that had not appeared yet shows as known."
                )
            later = [] if self.start else self.history.later_than(year)
            self._lookups[year] = WordLookup(self.first[year], later)
        return self._lookups[year]

    def load(self, folder: Path, head: Any) -> Any:
        if (folder, head) not in self._loaded:
            self.unload()
            require_whole(folder)
            with or_plainly(f"{folder} cannot be loaded"):
                model = loading.load_model(folder, head)
            self._loaded[folder, head] = model.to(loading.best_device())
        return self._loaded[folder, head]

    def unload(self) -> None:
        self._loaded.clear()

    def replicates(self, year: int, head: Any) -> Iterator[Any]:
        return (self.load(chain[year], head) for chain in self.chains)

    def entry_year(self, word: str, spaced: bool = True) -> int | None:
        if self.start:  # its tokenizer knew words that the corpus had not used
            return self.history.entry_years.get(word.lower())
        for year in self.years:
            entry = self.lookup(year).look_up(word, spaced)
            if entry.status == "known" or entry.word in self.history.entry_years:
                return self.history.entry_years.get(entry.word, year)
        return None


@contextmanager
def or_plainly(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"{failure}: {cause}") from error
