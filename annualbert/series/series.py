"""`Series`: the yearly models of a folder, one line away."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pandas import DataFrame

from annualbert.analyses.mining import weights
from annualbert.analyses.mining.surprise import later_model
from annualbert.chain.publishing import require_whole
from annualbert.config.values import Pooling
from annualbert.errors import UserError, warn
from annualbert.series import dating, labels, surprise
from annualbert.series import words as of_words
from annualbert.series.corpus import Corpus
from annualbert.series.models import Models, or_plainly
from annualbert.series.vectors import Vectors
from annualbert.series.years import (
    chosen,
    is_many,
    last_readable_year,
    model_before,
    model_for,
    one_or_many,
    span,
    year_of,
)
from annualbert.storage import layout

Texts = str | Iterable[str]
Unit = Literal["text", "word"]
_TYPES = {
    column: kind
    for kind, columns in {
        "Int64": "year rank entry_year count unknown_words uses since model later_model words "
        "classifier",
        "float64": "probability per_million similarity low high change floor surprise prescience "
        "by_model by_frequency",
        "boolean": "real",
    }.items()
    for column in columns.split()
}


class Series:
    """`folder` is a project's results/, or any folder with one Hugging Face model a year.

    Weights are read when a question needs them, and one model's are in memory at a time.
    `years` is one year or several, and all of them by default. `low` and `high` are a 95% interval
    over the replicates, and are empty for a single chain.
    """

    def __init__(self, folder: str | Path = layout.RESULTS) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._models = Models(self.folder)

    def __repr__(self) -> str:
        return f"<Series of {span(self.years)} in {self.folder}>"

    @property
    def years(self) -> list[int]:
        return list(self._models.years)

    @property
    def replicates(self) -> int:
        return len(self._models.chains)

    def fill(self, sentence: str, years: Any = None, top: int = 5) -> DataFrame:
        """Each year's likeliest words at the sentence's [MASK]."""
        rows = of_words.fill(self._models, sentence, self._chosen(years), _some(top, "top"))
        return _table("year rank word probability count unknown_words", rows)

    def trend(self, sentence: str | None, words: Texts, years: Any = None) -> DataFrame:
        """The probability of each word or phrase at the sentence's [MASK], year by year.

        With None for the sentence, it is asked for in the held-out sentences that have it.
        """
        asked = list(dict.fromkeys(map(_phrase, _strings(words, "word"))))
        rows = of_words.trend(self._models, self._corpus, sentence, asked, self._chosen(years))
        columns = "year word status probability rank count per_million entry_year low high moved"
        return self._with_doubt(_table(columns, rows))

    def neighbors(self, word: str, years: Any = None, top: int = 10) -> DataFrame:
        """Each year's words nearest to `word`. A year that lacks it has one row that says so."""
        asked = _phrase(word), self._chosen(years), _some(top, "top")
        rows = of_words.neighbors(self._models, *asked)
        return self._with_doubt(
            _table("year word status rank neighbor similarity count entry_year low high", rows)
        )

    def change(self, word: str) -> DataFrame:
        """How far each year's uses of a word or phrase are from its first uses."""
        self._models.warn_of_lookahead(self.years[-1:])
        rows = of_words.changes(self._models, self._corpus, _phrase(word))
        return self._with_doubt(_table("year uses since change low high floor real", rows))

    def examples(self, word: str, years: Any = None, top: int = 10) -> DataFrame:
        """Sentences of the corpus with a word or phrase, each from another document."""
        asked = _phrase(word), chosen(years, self.years), _some(top, "top")
        return _table("year id sentence title", of_words.examples(self._corpus, *asked))

    def model_years(self, years: Any) -> list[int]:
        """The model that `embed` gives each: a year's own, or the last finished before a date."""
        return [model_for(year, self.years) for year in one_or_many(years)]

    def embed(
        self,
        texts: Texts,
        years: Any,
        pooling: Pooling = "mean",
        aligned: bool = True,
        anchors: Texts | None = None,
    ) -> np.ndarray:
        """A row for each text, from the model of `model_years`. One year or date may serve all.

        `anchors` are texts of the first model's years, for a series that has none to align on.
        """
        if pooling not in ("cls", "mean"):
            raise UserError(f"`pooling` is 'cls' or 'mean', not {pooling!r}.")
        lines, dated = _dated(texts, years)
        readers, cleaned = self.model_years(dated), self._corpus.cleaned
        self._warn_of_later_words(readers, map(last_readable_year, dated))
        given = None if anchors is None else cleaned(_strings(anchors, "anchor"))
        return self._vectors.of(cleaned(lines), np.array(readers), pooling, aligned, given)

    def surprise(self, texts: Texts, years: Any, by: Unit = "text") -> DataFrame:
        """In nats a word, under the last model that has read nothing of the text's year."""
        lines, dated = _dated(texts, years)
        before = self._models_before(dated)
        found = surprise.read(self._models, self._corpus.cleaned(lines), before)
        about = list(zip(lines, map(year_of, dated), before, strict=True))
        return _surprise_table("surprise", "text year model", about, found, by)

    def prescience(
        self, texts: Texts, years: Any, horizon: int = 5, by: Unit = "text"
    ) -> DataFrame:
        """How much less a text surprises the model `horizon` years on. This looks ahead."""
        lines, dated = _dated(texts, years)
        before, horizon = self._models_before(dated), _some(horizon, "horizon")
        later = [later_model(year_of(each), horizon, self.years) for each in dated]
        short = f"{horizon} years before {self.years[-1]}, where the series ends"
        if not any(later):
            raise UserError(f"No text is from at least {short}. Give a smaller horizon.")
        if not all(later):
            warn(f"{later.count(None):,} text(s) have no prescience: they are under {short}.")
        warn(
            f"Prescience looks {horizon} years ahead on purpose. Do not use it to predict "
            "anything from the time of the text."
        )
        cleaned = self._corpus.cleaned(lines)
        scored = [own if end else None for own, end in zip(before, later, strict=True)]
        found = surprise.gained(*(surprise.read(self._models, cleaned, m) for m in (scored, later)))
        about = list(zip(lines, map(year_of, dated), before, later, strict=True))
        return _surprise_table("prescience", "text year model later_model", about, found, by)

    def label(self, texts: Texts, years: Any, task: str | None = None) -> DataFrame:
        """By the classifiers of `evaluation.walk_forward`. A single task needs no name."""
        lines, dated = _dated(texts, years)
        own = [*map(year_of, dated)]
        found = labels.label(self.folder, task, self._corpus.cleaned(lines), own)
        rows = ((text, year, *rest) for text, year, rest in zip(lines, own, found, strict=True))
        return _table("text year classifier label probability", rows)

    def date(self, texts: Texts) -> DataFrame:
        """The year that each text reads like, and the error measured by `snakemake mine`."""
        models, lines = self._models, _strings(texts, "text")
        lookups = {year: models.lookup(year) for year in self._chosen(None)}
        models.unload()
        with or_plainly(f"A model of {self.folder} cannot be loaded"):
            cleaned = self._corpus.cleaned(lines)
            table, doubts = dating.date(self.folder, models.first, lookups, cleaned)
        for doubt in doubts:
            warn(doubt)
        return table.assign(text=lines)

    def interpolate(self, first: int, second: int, out: str | Path, share: float = 0.5) -> Path:
        """Save (1 - share) × first + share × second in `out`. Beyond 0 and 1 it extrapolates."""
        ends = [self._models.first[self._chosen(year)[0]] for year in (first, second)]
        for folder in ends:
            require_whole(folder)
        out = Path(out).expanduser()
        if not np.isfinite(share):
            raise UserError(f"The share must be a number such as 0.5, not {share}.")
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise UserError(f"{out} exists already. Give a new folder, or delete it.")
        if out.resolve().parent == self.folder.resolve():
            raise UserError(f"{out} could be taken for a year of the series. Save it elsewhere.")
        with or_plainly(f"{ends[0]} and {ends[1]} cannot be mixed into {out}"):
            weights.interpolate(ends[0], ends[1], share, out.resolve())
        return out

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self._models)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self._models, self._corpus)

    def _chosen(self, years: Any) -> list[int]:
        self._models.warn_of_lookahead(found := chosen(years, self.years))
        return found

    def _with_doubt(self, table: DataFrame) -> DataFrame:
        if self.replicates == 1:
            warn(
                "This is one chain, so what differs between its years may come from its seed. "
                "Intervals take `replicates: 3` in the config, and `snakemake replicates`."
            )
        return table

    def _models_before(self, dated: Sequence[Any]) -> list[int]:
        before = [model_before(each, self.years) for each in dated]
        self._warn_of_later_words(before, (year_of(each) - 1 for each in dated))
        return before

    def _warn_of_later_words(self, readers: Sequence[int], cutoffs: Iterable[int]) -> None:
        self._models.warn_of_lookahead(readers)
        through = {year: self._models.vocabulary_through(year) for year in set(readers)}
        if ahead := sum(end < through[year] for year, end in zip(readers, cutoffs, strict=True)):
            warn(
                f"Lookahead: {ahead:,} text(s) got a model whose vocabulary was counted past "
                "their date. Train with `vocab.through` at the base year to avoid it."
            )


def _table(columns: str, rows: Iterable[Sequence[object]]) -> DataFrame:
    table = DataFrame(list(rows), columns=columns.split())
    return table.astype({name: _TYPES.get(name, "str") for name in table.columns})


def _surprise_table(
    measure: str,
    columns: str,
    about: Sequence[tuple[object, ...]],
    found: dict[int, surprise.Read],
    by: Unit,
) -> DataFrame:
    if by == "word":
        return _table(f"{columns} word uses {measure} low high", surprise.word_rows(about, found))
    if by != "text":
        raise UserError(f"`by` is 'text' or 'word', not {by!r}.")
    columns += f" words {measure} low high by_model by_frequency"
    return _table(columns, surprise.text_rows(about, found))


def _dated(texts: Texts, years: Any) -> tuple[list[str], list[Any]]:
    lines, dated = _strings(texts, "text"), one_or_many(years)
    dated *= 1 if is_many(years) else len(lines)
    if len(dated) != len(lines):
        raise UserError(f"There are {len(lines):,} texts and {len(dated):,} years.")
    return lines, dated


def _phrase(word: Any) -> str:
    if not (isinstance(word, str) and word.strip()):
        raise UserError(f"Give one word or phrase as text, not {word!r}.")
    return " ".join(word.split())


def _strings(values: Any, kind: str) -> list[str]:
    strings = one_or_many(values)
    if not strings:
        raise UserError(f"No {kind} was given.")
    for number, value in enumerate(strings, start=1):
        if not (isinstance(value, str) and value.strip()):
            raise UserError(f"The {kind} at position {number} is {value!r}. Leave out empty ones.")
    return strings


def _some(count: int, name: str) -> int:
    if count < 1:
        raise UserError(f"`{name}` must be at least 1, not {count}.")
    return count
