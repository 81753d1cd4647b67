"""The predictions of each year, and their scores beside TF-IDF and the series' last model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from annualbert.analyses.encoders.baselines import ABSTRACTS_A_MINUTE, model_year
from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.engine.inputs import signed
from annualbert.analyses.evaluation.tasks.datasets import own_files
from annualbert.analyses.evaluation.tasks.scores import (
    interval,
    label_counts,
    label_scores,
    resampled,
)
from annualbert.analyses.evaluation.tasks.table import fine_tuning_minutes
from annualbert.analyses.evaluation.walk_forward.repeats import plain_words
from annualbert.analyses.evaluation.walk_forward.rows import (
    FEWEST_LABELS,
    Split,
    read_rows,
    through,
)
from annualbert.config.evaluation import EVERY_YEAR, OWN_YEAR, DatedTask
from annualbert.storage import layout
from annualbert.storage.digests import digests_of
from annualbert.storage.files import digest
from annualbert.storage.manifests import read_manifest
from annualbert.training.start import Start

READING = TaskType("dated-rows", f"{__package__}.rows:write_rows", Machine.CPU)
REPEATS = TaskType("repeats", f"{__package__}.repeats:first_read", Machine.CPU)
BY_TF_IDF = TaskType("forward-tf-idf", f"{__package__}.linear:by_tf_idf", Machine.CPU)
EMBEDDING = TaskType("forward-features", f"{__package__}.classifiers:write_features", Machine.GPU)
FROZEN = TaskType("forward-head", f"{__package__}.classifiers:on_frozen_features", Machine.CPU)
TUNING = TaskType("forward-tuning", f"{__package__}.classifiers:fine_tuned", Machine.GPU)
FEATURES, CLASSIFIER = "features.npy", "classifier"
TF_IDF, START, LAST = "tf-idf", "starting model", "last model"
TOKENS_A_MINUTE = 50_000_000
SCORES = (
    *("task", "year", "model", "checkpoint", "examples", "already_read", "already_labelled"),
    *("accuracy", "macro_f1", "low", "high", "over_tf_idf", "over_low", "over_high"),
)
PREDICTIONS = (
    *("task", "id", "year", "label", "model", "checkpoint", "predicted", "probability"),
    *("already_read", "already_labelled"),
)


def walk_forward(context: AnalysisContext) -> Tables:
    walks = [Walk(context, task) for task in context.config.evaluation.walk_forward]
    for step in ("table", "features", "answers"):  # so that all tables share each round
        for walk in walks:
            getattr(walk, step)
    predicted = [list(walk.predictions()) for walk in walks]
    rows = [[row[name] for name in PREDICTIONS] for own in predicted for row in own]
    tables = {
        "walk_forward": Rows(SCORES, [row for own in predicted for row in _scores(own)]),
        "walk_forward_predictions": Rows(PREDICTIONS, rows),
    }
    folders = dict(each for walk in walks for each in walk.classifiers())
    return Tables(tables, [note for walk in walks for note in walk.notes()], folders=folders)


@dataclass
class Walk:
    context: AnalysisContext
    task: DatedTask

    @cached_property
    def table(self) -> Result:
        task, tex = self.task, self.context.config.corpus.table.tex
        arguments = {
            "files": signed(own_files("walk_forward", task.name, "file", task.file)),
            "columns": task.model_dump(include={"text", "label", "date", "id"}),
            "tex": self.context.terms.of_arxiv if tex is None else tex,
        }
        return self.context.ask(CachedTask(READING, task.name, arguments))

    @cached_property
    def data(self) -> Source:
        return self.table.source(through(self.table.value))

    @cached_property
    def rows(self) -> list[Any]:
        return read_rows(self.data.path)

    @cached_property
    def wanted(self) -> list[int]:
        """With the year after the last label, whose classifier is for new texts."""
        years = {row.year for row in self.rows}
        after = max(*years, self.context.config.years.modelled[0]) + 1
        return [*sorted(year for year in years if year >= (self.task.first or 0)), after]

    @cached_property
    def splits(self) -> dict[int, Split]:
        first_model = self.context.config.years.modelled[0]
        splits = {year: Split.of(self.rows, year) for year in self.wanted if year > first_model}
        return {year: split for year, split in splits.items() if split.is_enough(self.rows)}

    @cached_property
    def readers(self) -> dict[tuple[int, str], int | None]:
        """By year and role, the year of the model; None is the starting model."""
        config, readers = self.context.config, dict[tuple[int, str], int | None]()
        for year, split in self.splits.items():
            readers[year, OWN_YEAR] = model_year(config, year - 1)
            if split.test and config.training.start:
                readers[year, START] = None
            if split.test:
                readers[year, LAST] = config.years.last
        return readers

    def encoder(self, model: int | None) -> Source:
        if model:
            return self.context.model(model)
        start = Start(**read_manifest("vocabulary")["start"])
        folder = start.folder(self.context.store)
        return Source(path=folder, digest=digest(digests_of(folder)))

    @cached_property
    def features(self) -> dict[int | None, Result]:
        minutes = 0.1 + len(self.rows) / ABSTRACTS_A_MINUTE
        return {
            model: self._ask(EMBEDDING, _title(model), minutes, encoder=self.encoder(model))
            for model in dict.fromkeys(() if self.task.fine_tune else self.readers.values())
        }

    @cached_property
    def answers(self) -> dict[tuple[int, str], Result]:
        tokens = sum(self.context.job(year).tokens for year in self.context.config.years.modelled)
        self.first_read = self._ask(
            REPEATS, "repeats", 1 + tokens / TOKENS_A_MINUTE, corpus=self.context.corpus
        )
        tested = [year for year, split in self.splits.items() if split.test]
        found = {(y, TF_IDF): self._ask(BY_TF_IDF, f"TF-IDF for {y}", year=y) for y in tested}
        return found | {key: self._classifier(key[0], model) for key, model in self.readers.items()}

    def _classifier(self, year: int, model: int | None) -> Result:
        config, label, keep = self.context.config, f"{_title(model)} for {year}", None
        if model and model == self.readers[year, OWN_YEAR]:
            keep = {"model": model, "lookahead": self.context.job(model).lookahead}
        shared: dict[str, Any] = {"encoder": self.encoder(model), "year": year, "keep": keep}
        if not self.task.fine_tune:
            return self._ask(
                FROZEN, label, features=self.features[model].source(FEATURES), **shared
            )
        settings, train = config.evaluation.classification, self.splits[year].train
        words = sum(len(self.rows[place].text.split()) for place in train)
        minutes = fine_tuning_minutes(settings, {"train": len(train), "words": words})
        shared["data"] = self.table.source(through(min(year, self.table.value)))
        return self._ask(TUNING, label, minutes, settings=settings, seed=config.seed, **shared)

    def _ask(self, task_type: TaskType, label: str, minutes: float = 1, **arguments: Any) -> Result:
        arguments.setdefault("data", self.data)
        task = CachedTask(task_type, f"{self.task.name}, {label}", arguments, minutes)
        return self.context.ask(task)

    def predictions(self) -> Iterator[dict[str, Any]]:
        first_labelled = {plain_words(row.text): row.year for row in reversed(self.rows)}
        for (year, role), answer in sorted(self.answers.items(), key=lambda each: each[0][0]):
            model = self.readers.get((year, role))
            for place, (label, chance) in zip(self.splits[year].test, answer.value, strict=True):
                row, read = self.rows[place], self.first_read.value[place]
                yield row._asdict() | {
                    "task": self.task.name,
                    "model": role,
                    "checkpoint": model and _title(model),
                    "predicted": label,
                    "probability": chance,
                    "already_read": model and bool(read and read <= model),
                    "already_labelled": first_labelled[plain_words(row.text)] < year,
                }

    def classifiers(self) -> Iterator[tuple[Path, Source]]:
        for year in self.splits:
            folder = layout.CLASSIFIERS / self.task.name / str(year)
            yield folder, self.answers[year, OWN_YEAR].source(CLASSIFIER)

    def notes(self) -> Iterator[str]:
        years, last = Counter(row.year for row in self.rows), self.context.config.years.last
        if max(years) > last:
            yield (
                f"{self.task.name}: the last model has not read the years after {last}, so there "
                "it is M_t, and shows no lookahead."
            )
        if left := [year for year in self.wanted if year not in self.splits and years[year]]:
            yield (
                f"{self.task.name}: {sum(years[year] for year in left):,} rows up to {left[-1]} "
                "are not predicted. A year needs a model that was finished before it, and "
                f"{FEWEST_LABELS} earlier labels of two kinds or more."
            )


def _title(model: int | None) -> str:
    return f"M_{model}" if model else "the starting model"


def _scores(predicted: Sequence[Mapping[str, Any]]) -> Iterator[tuple[Any, ...]]:
    for year in [*dict.fromkeys(row["year"] for row in predicted), *[EVERY_YEAR] * bool(predicted)]:
        of_year, draws = [row for row in predicted if year in (row["year"], EVERY_YEAR)], {}
        for role in dict.fromkeys(row["model"] for row in of_year):
            rows = [row for row in of_year if row["model"] == role]
            true, given, read, labelled, checkpoints = (
                [row[name] for row in rows]
                for name in ("label", "predicted", "already_read", "already_labelled", "checkpoint")
            )
            scores = label_scores(true, given)
            draws[role] = resampled(label_counts(true, given), "macro_f1")
            lead = interval(draws[role] - draws[TF_IDF]) if role != TF_IDF else [None] * 3
            checkpoint = " to ".join(dict.fromkeys(filter(None, [checkpoints[0], checkpoints[-1]])))
            yield (
                *(rows[0]["task"], year, role, checkpoint or None, len(rows)),
                *(sum(read) if checkpoint else None, sum(labelled), scores["micro_f1"]),
                *interval(draws[role]),
                *lead,
            )
