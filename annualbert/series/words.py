"""`fill`, `trend`, `neighbors`, `change` and `examples`: the questions about words."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import isnan
from typing import Any, NamedTuple

import numpy as np
from transformers import AutoModel, AutoModelForMaskedLM

from annualbert.analyses.encoders.contextual import around
from annualbert.analyses.encoders.fill_mask import (
    Guess,
    MaskedSentence,
    Question,
    guess,
    log_probabilities,
)
from annualbert.analyses.encoders.word_lookup import Entry
from annualbert.analyses.mining.intervals import Estimate
from annualbert.analyses.mining.words import change, trends
from annualbert.errors import UserError, warn
from annualbert.series.corpus import Corpus
from annualbert.series.models import Models
from annualbert.series.neighbors import nearest, similarities
from annualbert.series.years import span

Rows = Iterator[Sequence[object]]


def fill(models: Models, sentence: str, years: list[int], top: int) -> Rows:
    masked, unsure = MaskedSentence.of(sentence), []
    for year in years:
        lookup, replicates = models.lookup(year), models.replicates(year, AutoModelForMaskedLM)
        found = Guess.joined([guess(lookup, model, masked) for model in replicates])
        unsure += [year] * bool(found.unknown_words)
        for rank, (word, chance) in enumerate(found.likeliest(top), start=1):
            yield year, rank, word, chance, models.history.count(word, year), found.unknown_words
    _warn_of_unknown_words(unsure)


class Point(NamedTuple):
    """What one year's replicates say of one word."""

    status: str
    logs: list[float]
    rank: int | None
    uses: int | None


def trend(
    models: Models, corpus: Corpus, sentence: str | None, words: list[str], years: list[int]
) -> Rows:
    masked = None if sentence is None else MaskedSentence.of(sentence)
    spaced, unsure = masked.spaced if masked else True, []
    contexts = {} if masked else {word: _heldout_uses(corpus, word) for word in words}
    points: dict[str, list[Point]] = {word: [] for word in words}
    for year in years:
        lookup, guesses = models.lookup(year), []
        entries = {word: lookup.look_up(word, spaced) for word in words}
        questions = {
            word: [Question.in_sentence(lookup.tokenizer, masked, entry)]
            if masked
            else around(lookup.tokenizer, contexts[word])
            for word, entry in entries.items()
            if entry.ids
        }
        logs: dict[str, list[float]] = {word: [] for word in words}
        for model in models.replicates(year, AutoModelForMaskedLM):
            guesses += [guess(lookup, model, masked)] if masked else []
            for word, own in questions.items():
                logs[word].append(log_probabilities(lookup.tokenizer, model, own).mean())
        found = Guess.joined(guesses) if masked else None
        unsure += [year] * bool(found and found.unknown_words)
        for word, entry in entries.items():
            rank, uses = found.rank(entry) if found else None, _count(models, corpus, entry, year)
            points[word].append(Point(entry.status, logs[word], rank, uses))
    _warn_of_unknown_words(unsure)

    lines = {
        w: trends.line([p.logs for p in own], [p.uses for p in own]) for w, own in points.items()
    }
    moved = {word: _moves(line, years) for word, line in lines.items()}
    entered = {word: models.entry_year(word, spaced) for word in words}
    for (place, year), word in product(enumerate(years), words):
        (status, _, rank, uses), (value, *interval) = points[word][place], lines[word][place]
        rate = models.history.per_million(uses, year)
        doubt = *interval, moved[word][place]
        yield year, word, status, value, rank, uses, rate, entered[word], *doubt


def _moves(line: Sequence[Estimate], years: Sequence[int]) -> list[str | None]:
    """Since the first year that has the word."""
    first = next((place for place, each in enumerate(line) if not isnan(each.value)), 0)
    return [
        {1: "rise", -1: "fall"}.get(trends.direction(line[first], each, abs(year - years[first])))
        for each, year in zip(line, years, strict=True)
    ]


def _heldout_uses(corpus: Corpus, word: str) -> list[Any]:
    """A model remembers the sentences that it was trained on."""
    if uses := corpus.usage(word).sample(corpus.shards, trends.CONTEXTS, heldout=True):
        return [use for _, use in uses]
    raise UserError(f"No held-out text has {word!r}. Ask for it in a sentence with a [MASK].")


def _count(models: Models, corpus: Corpus, entry: Entry, year: int) -> int | None:
    counted = models.history.count(entry.word, year)
    absent = not entry.ids and models.lookup(year).is_one_word(entry.word)
    if counted is not None or absent or not corpus.shards:
        return counted
    return corpus.usage(entry.word).count(corpus.periods[year])


def _warn_of_unknown_words(years: list[int]) -> None:
    if years:
        warn(f"The models of {span(years)} lack a word of the sentence, and read [UNK].")


def neighbors(models: Models, word: str, years: list[int], top: int) -> Rows:
    if not models.lookup(years[0]).is_one_word(word):
        raise UserError(
            f"{word!r} is not one word to these models. Give words one at a time; a space and "
            "most hyphens separate them."
        )
    entry_year = models.entry_year(word)
    for year in years:
        lookup = models.lookup(year)
        entry = lookup.look_up(word)
        about = (models.history.count(entry.word, year), entry_year)
        if entry.id is None:
            yield year, word, entry.status, None, None, None, *about, None, None
            continue
        cosines = [similarities(lookup, m, entry.id) for m in models.replicates(year, AutoModel)]
        for rank, found in enumerate(nearest(lookup, np.array(cosines), entry.id, top), start=1):
            yield year, word, "known", rank, *found[:2], *about, *found[2:]


def changes(models: Models, corpus: Corpus, word: str) -> list[change.Change]:
    usage, last = corpus.usage(word), models.years[-1]
    lookup = models.lookup(last)
    if not lookup.look_up(word).ids:
        raise UserError(f"The model of {last} lacks {word!r}. `examples` shows any uses of it.")
    readers = ((lookup.tokenizer, model) for model in models.replicates(last, AutoModel))
    dated, similar = change.read_uses(usage, corpus.periods, readers)
    return change.changes(similar, dated, corpus.periods)


def examples(corpus: Corpus, word: str, years: list[int], top: int) -> Rows:
    usage = corpus.usage(word)
    for year in years:
        for row, use in usage.sample(corpus.periods[year], top):
            yield year, row["id"], use.text, row["title"]
