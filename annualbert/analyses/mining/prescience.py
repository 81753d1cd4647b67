"""Each year's documents by surprise and by prescience, and the words that made them so."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import shorten
from typing import Any

import numpy as np

from annualbert.analyses.encoders.texts import read_lines, write_lines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.mining import fields
from annualbert.analyses.mining.intervals import over_replicates
from annualbert.analyses.mining.samples import TEXTS, whole_text
from annualbert.analyses.mining.surprise import (
    UNSCORED,
    Expectation,
    Surprise,
    by_word,
    later_model,
    summary,
)
from annualbert.analyses.mining.words.history import History
from annualbert.corpus.sampling import papers_in, sampled
from annualbert.storage import layout

DRAWING = TaskType("prescience-texts", f"{__name__}:draw_texts", Machine.CPU)
READING = TaskType("word-losses", f"{__name__}:write_word_losses", Machine.GPU)
OWNERS, WORDS, LOSSES = "owners.jsonl", "words.jsonl", "losses.npy"
TEXTS_A_MINUTE = 3000
SHOWN = 5  # words of a document
WORDS_A_YEAR = 100
DOCUMENTS = (
    *("year", "id", "title", "surprise", "surprise_low", "surprise_high"),
    *("prescience", "low", "high", "by_model", "by_frequency", "words"),
)
BY_WORD = ("year", "rank", "word", "uses", "surprise", "prescience", "low", "high")

Row = tuple[Any, ...]


def rank_documents(context: AnalysisContext) -> Tables:
    modelled, settings = context.config.years.modelled, context.config.mining.prescience
    horizon = min(settings.horizon, modelled[-1] - modelled[0] - 1)
    drawn = {
        year: context.ask(
            CachedTask(DRAWING, f"texts of {year}", {"year": folder, "count": settings.papers}, 0.2)
        )
        for year, folder in context.corpus.items()
        if year > modelled[0]
    }
    asked = {
        year: {
            model: _ask_to_read(context, model, texts)
            for model in (
                max(m for m in modelled if m < year),
                later_model(year, horizon, modelled),
            )
            if model
        }
        for year, texts in drawn.items()
        if texts.value
    }
    history, documents, words = History(layout.RESULTS), list[Row](), list[Row]()
    pretrained = bool(context.config.training.start)
    for year, readings in asked.items():
        own = [
            _surprises(Expectation(history, model, pretrained), each)
            for model, each in readings.items()
        ]
        spelled = read_lines(next(iter(readings.values()))[0].source(WORDS).path)
        documents += _documents(year, read_lines(drawn[year].source(OWNERS).path), spelled, *own)
        words += _words(year, [word for text in spelled for word in text], *own) if own[1:] else []
    notes = fields.cautions(fields.breaks(context), "so texts of the later fields seem prescient")
    if horizon < settings.horizon:
        notes.append(f"The series is short, so the horizon is {horizon} year(s).")
    tables = {"prescience": Rows(DOCUMENTS, documents), "prescient_words": Rows(BY_WORD, words)}
    return Tables(tables, notes, {"horizon": horizon})


def _ask_to_read(context: AnalysisContext, year: int, drawn: Result) -> list[Result]:
    texts, minutes = drawn.source(TEXTS), 0.1 + drawn.value / TEXTS_A_MINUTE
    return [
        context.ask(CachedTask(READING, f"M_{year} reads", {"model": m, "texts": texts}, minutes))
        for m in context.replicates(year)
    ]


def _surprises(expected: Expectation, replicates: list[Result]) -> Surprise:
    words = [word for text in read_lines(replicates[0].source(WORDS).path) for word in text]
    return expected.surprise(words, np.array([np.load(r.source(LOSSES).path) for r in replicates]))


def _documents(
    year: int,
    owners: list[Any],
    spelled: list[list[str]],
    before: Surprise,
    later: Surprise | None = None,
) -> list[Row]:
    """The most prescient come first."""
    gained, rows, start = later and before.less(later), [], 0
    for (name, title), texts in groupby(zip(owners, spelled, strict=True), lambda pair: pair[0]):
        words = [word for _, text in texts for word in text]
        own = slice(start, start := start + len(words))
        prescience, leading = UNSCORED, ""
        if gained and words:
            prescience, sums = summary(gained.of(own)), by_word(words, gained.of(own))
            leading = " ".join(sorted(sums, key=lambda word: -sums[word][1].mean())[:SHOWN])
        rows.append((year, name, title, *summary(before.of(own))[:3], *prescience, leading))
    return sorted(rows, key=lambda row: -np.nan_to_num(row[6], nan=-np.inf))


def _words(year: int, words: list[str], before: Surprise, later: Surprise) -> Iterator[Row]:
    """By their gain for each use, times the root of their uses, which favours neither extreme."""
    surprising, gained = by_word(words, before), by_word(words, before.less(later))
    ranked = sorted(gained, key=lambda word: -gained[word][1].mean() / gained[word][0] ** 0.5)
    for rank, word in enumerate(ranked[:WORDS_A_YEAR], start=1):
        uses, sums = gained[word]
        yield (
            year,
            rank,
            word,
            uses,
            surprising[word][1].mean() / uses,
            *over_replicates(sums / uses),
        )


def draw_texts(context: TaskContext, year: Source, count: int | None) -> int:
    rows = sampled(papers_in([year.path], "title", "abstract"), count, "prescience")
    rows.sort(key=lambda row: (row["id"], row.get("passage") or 0))
    titles: dict[str, str] = {}
    for row in rows:
        titles.setdefault(row["id"], row["title"] or shorten(row["abstract"], 100, placeholder="…"))
    write_lines(context.folder / OWNERS, ((row["id"], titles[row["id"]]) for row in rows))
    write_lines(context.folder / TEXTS, map(whole_text, rows))
    return len(rows)


def write_word_losses(context: TaskContext, model: Source, texts: Source) -> None:
    from transformers import AutoModelForMaskedLM

    from annualbert.analyses.encoders.loading import load_reader
    from annualbert.analyses.encoders.word_losses import word_losses
    from annualbert.training.launch import require_gpus

    require_gpus(context.gpus, context.runtime)
    scored = word_losses(*load_reader(model.path, AutoModelForMaskedLM), read_lines(texts.path))
    write_lines(context.folder / WORDS, (each.words for each in scored))
    np.save(context.folder / LOSSES, np.concatenate([each.losses for each in scored]))
