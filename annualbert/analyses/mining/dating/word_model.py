"""What a text's words say about its year: a ridge regression, and naive Bayes for each year."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from annualbert.analyses.encoders.texts import read_lines, write_lines

MOST_WORDS = 100_000
FEWEST_TEXTS = 3  # an export lists the words, and must not give away a single text's
MOST_YEARS = 20  # that naive Bayes tells apart
SMOOTHING = 0.02  # added to each word's weight in each year
WORDS, WEIGHTS = "words.jsonl", "weights.npy"


def tf_idf(texts: Sequence[str]) -> tuple[TfidfVectorizer, Any]:
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=FEWEST_TEXTS, max_features=MOST_WORDS)
    return vectorizer, vectorizer.fit_transform(texts)


def fit_weights(rows: Any, years: np.ndarray, span: tuple[int, int]) -> np.ndarray:
    """A row for each word and one of offsets. The first column is the ridge's."""
    ridge = Ridge().fit(rows, years)
    centres, width = np.linspace(*span, min(span[1] - span[0] + 1, MOST_YEARS), retstep=True)
    # Neighbouring years lend each other their words, which steadies the rare ones.
    nearness = np.exp(-0.5 * ((years[:, None] - centres) / width) ** 2) + 1e-9
    uses = rows.T @ (nearness / nearness.sum(0)) * len(years) / len(centres) + SMOOTHING
    bayes = np.log(uses / uses.sum(0))
    bayes -= bayes.mean(axis=1, keepdims=True)
    offsets = [ridge.intercept_, *np.zeros(len(centres))]
    return np.vstack([np.column_stack([ridge.coef_, bayes]), offsets])


def scores(rows: Any, weights: np.ndarray) -> np.ndarray:
    return rows @ weights[:-1] + weights[-1]


class WordModel(NamedTuple):
    vectorizer: TfidfVectorizer
    weights: np.ndarray

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        return scores(self.vectorizer.transform(texts), self.weights)

    def save(self, folder: Path) -> None:
        words = self.vectorizer.get_feature_names_out().tolist()
        write_lines(folder / WORDS, zip(words, self.vectorizer.idf_.tolist(), strict=True))
        np.save(folder / WEIGHTS, self.weights.astype(np.float32))

    @classmethod
    def load(cls, folder: Path) -> Self:
        words, idf = zip(*read_lines(folder / WORDS), strict=True)
        vectorizer = TfidfVectorizer(sublinear_tf=True, vocabulary=words)
        vectorizer.idf_ = np.array(idf)
        return cls(vectorizer, np.load(folder / WEIGHTS))
