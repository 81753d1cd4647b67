"""A word's context is the topic of the whole abstract: its vector by latent semantic analysis."""

from collections import Counter
from math import log
from sys import intern
from typing import Any

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.mining.words.distances import GROUPS, Uses, shifts_and_floors
from annualbert.corpus.markers import ANY_MARKER
from annualbert.vocabulary.tokenizer import split_words

DIMENSIONS = 100
SHOWN = 6  # neighbours, and words beside it
REACH = 2  # of "beside", on each side

Papers = list[list[str]]


def compare_topics(
    context: TaskContext,
    periods: list[Source],
    words: int,
    min_count: int,
    contexts: int,
    seed: int,
) -> dict[str, Any]:
    lines = [read_lines(each.path) for each in periods]
    documents = [[document for document, _ in own] for own in lines]
    texts = [[plain_words(text) for _, text in own] for own in lines]
    users = [_first_rows(rows, own) for rows, own in zip(texts, documents, strict=True)]
    common = sorted(w for w in users[0] if min(len(each.get(w, ())) for each in users) >= min_count)
    if len(common) < 2:
        return {"compared": 0, "moved": 0, "rows": []}
    sums = np.zeros((2, GROUPS, len(common), min(DIMENSIONS, len(common))), np.float32)
    counts = np.zeros(sums.shape[:3])
    for period, topics in enumerate(topic_vectors(texts, sums.shape[-1], seed)):
        groups = np.array(documents[period]) % GROUPS
        for place, word in enumerate(common):
            read = list(users[period][word].values())[:contexts]
            np.add.at(sums[period, :, place], groups[read], topics[read])
            np.add.at(counts[period, :, place], groups[read], 1)
    uses = Uses(sums, counts)
    shifts, floors = shifts_and_floors(uses, seed)
    moved = [int(place) for place in np.argsort(floors - shifts) if shifts[place] > floors[place]]
    means = [normalize(each) for each in uses.means()]

    rows = []
    for rank, place in enumerate(moved[:words], start=1):
        word = common[place]
        row = {"rank": rank, "word": word, "shift": shifts[place], "floor": floors[place]}
        company = [_beside(word, each) for each in texts]
        for period, when in enumerate(("before", "after")):
            nearest = [common[n] for n in np.argsort(-means[period] @ means[period][place])]
            typical = _typical(company[period], company[1 - period])
            row[f"papers_{when}"] = len(users[period][word])
            for name, found in (("neighbors", nearest), ("beside", typical)):
                row[f"{name}_{when}"] = " ".join([each for each in found if each != word][:SHOWN])
        rows.append(row)
    return {"compared": len(common), "moved": len(moved), "rows": rows}


def plain_words(text: str) -> list[str]:
    """Of three letters or more, which leaves out symbols, numbers and most units."""
    words = split_words(ANY_MARKER.sub(" ", text))
    return [intern(word) for word in words if len(word) > 2 and word.isalpha()]


def topic_vectors(periods: list[Papers], dimensions: int, seed: int) -> list[np.ndarray]:
    """Each period loses its mean, since a drift of the whole corpus would move every word."""
    rows = TfidfVectorizer(analyzer=list, sublinear_tf=True, min_df=2, dtype=np.float32)
    reduced = TruncatedSVD(dimensions, random_state=seed)
    vectors = normalize(reduced.fit_transform(rows.fit_transform([*periods[0], *periods[1]])))
    return [normalize(each - each.mean(axis=0)) for each in np.split(vectors, [len(periods[0])])]


def _first_rows(rows: Papers, documents: list[int]) -> dict[str, dict[int, int]]:
    """For each word, one row of each document that has it, since a document repeats its sense."""
    found: dict[str, dict[int, int]] = {}
    for number, (row, document) in enumerate(zip(rows, documents, strict=True)):
        for word in row:
            found.setdefault(word, {}).setdefault(document, number)
    return found


def _beside(word: str, papers: Papers) -> Counter[str]:
    """In how many papers each other word stands close to it."""
    found: Counter[str] = Counter()
    for row in (row for row in papers if word in row):
        spots = [n for n, each in enumerate(row) if each == word]
        found.update({each for n in spots for each in row[max(n - REACH, 0) : n + REACH + 1]})
    return found


def _typical(own: Counter[str], other: Counter[str]) -> list[str]:
    """Commoner here than in the other period, by the z-score of the log ratio."""
    expected = (own.total() + 1) / (other.total() + 1)

    def score(word: str) -> float:
        here, there = own[word] + 0.5, other[word] + 0.5
        return log(here / there / expected) / (1 / here + 1 / there) ** 0.5

    return sorted((w for w in own if own[w] > 1 and score(w) > 0), key=lambda w: (-score(w), w))
