"""How much a word surprises a year: in its context, and by how seldom it has lately been used."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

from annualbert.analyses.mining.intervals import over_replicates
from annualbert.analyses.mining.words.history import History

CONTEXT = 0.1  # the model's share; docs/guides/prescience.md has the reason
MEMORY = 0.9  # the weight of a year's counts beside the next year's
NEW_WORD_USES = 15  # in the first model's text: no word counts as rarer
FEWEST_WORDS = 1_000_000  # that the first model's text is taken to have
CEILING_WITHOUT_COUNTS = 20.0  # nats
UNSCORED: tuple[float, ...] = (np.nan,) * 5


class Surprise(NamedTuple):
    """In nats, for each word. What comes from the models has a row for each replicate."""

    total: np.ndarray
    by_model: np.ndarray
    by_frequency: np.ndarray

    def of(self, words: slice) -> "Surprise":
        return Surprise(*(part[..., words] for part in self))

    def less(self, later: "Surprise") -> "Surprise":
        return Surprise(*(own - other for own, other in zip(self, later, strict=True)))


class Expectation:
    """What the corpus had shown by the end of a model's year."""

    def __init__(self, history: History, year: int, pretrained: bool = False) -> None:
        self._pretrained = pretrained  # then it has met words that the corpus has not
        weights = {each: MEMORY ** (year - each) for each in history.counts if each <= year}
        known = [word for word, entered in history.entry_years.items() if entered <= year]
        uses = sum(
            w * np.array([history.counts[y][each] for each in known]) for y, w in weights.items()
        )
        self._ceiling, self._rarities = CEILING_WITHOUT_COUNTS, {}
        if known:
            base = min(weights)
            total = sum(history.counts[base][w] for w in known if history.entry_years[w] <= base)
            floor = NEW_WORD_USES / max(total, FEWEST_WORDS)
            self._ceiling = -log(floor)
            self._rarities = dict(zip(known, -np.log(uses / np.sum(uses) + floor), strict=True))

    def surprise(self, words: Sequence[str], losses: np.ndarray) -> Surprise:
        """`losses` has a row for each replicate. A new word is as surprising as a word can be."""
        by_model = np.minimum(losses, CEILING_WITHOUT_COUNTS if self._pretrained else self._ceiling)
        if not self._rarities:
            return Surprise(by_model, by_model, np.full(len(words), np.nan))
        if not self._pretrained:  # under `vocab.through`, it has rows for words yet to come
            by_model[:, [word not in self._rarities for word in words]] = self._ceiling
        by_frequency = np.array([self._rarities.get(word, self._ceiling) for word in words])
        return Surprise(CONTEXT * by_model + (1 - CONTEXT) * by_frequency, by_model, by_frequency)


def summary(found: Surprise) -> tuple[float, ...]:
    """Over its words: the mean with its interval, and the means of its two parts."""
    if not len(found.by_frequency):
        return UNSCORED
    parts = (
        *over_replicates(found.total.mean(axis=1)),
        found.by_model.mean(),
        found.by_frequency.mean(),
    )
    return tuple(map(float, parts))


def by_word(words: Sequence[str], found: Surprise) -> dict[str, tuple[int, np.ndarray]]:
    """Each word's uses, and their sum for each replicate."""
    numbers: dict[str, int] = {}
    places = np.array([numbers.setdefault(word, len(numbers)) for word in words], int)
    uses, sums = np.bincount(places), np.array([np.bincount(places, each) for each in found.total])
    return {word: (int(uses[number]), sums[:, number]) for word, number in numbers.items()}


def later_model(year: int, horizon: int, modelled: Sequence[int]) -> int | None:
    """The first that has read through the horizon."""
    return next((model for model in modelled if model >= year + horizon), None)
