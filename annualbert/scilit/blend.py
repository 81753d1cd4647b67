"""The journal finder's parts: the fine-tuned model, TF-IDF, and the articles that it knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from annualbert.analyses.encoders.stock_classifier import SavedClassifier
from annualbert.analyses.encoders.texts import read_lines, write_lines
from annualbert.analyses.evaluation.tasks.simple import word_vectorizer
from annualbert.storage.files import read_versioned, write_json

FORMAT = 1
RECORD, WORDS, WEIGHTS = "finder.json", "words.jsonl", "word_weights.npy"
ARTICLES, VECTORS = "articles.jsonl", "articles.npz"
NEAREST = 3


@dataclass
class Words:
    vectorizer: Any
    weights: np.ndarray  # a row for each word and one of offsets; a column for each journal
    articles: list[list[str]]  # journal, id and title
    vectors: Any  # their TF-IDF

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        return self.vectorizer.transform(texts) @ self.weights[:-1] + self.weights[-1]

    def nearest(self, text: str, journals: Sequence[str]) -> list[str]:
        cosines = (self.vectors @ self.vectorizer.transform([text]).T).toarray()[:, 0]
        found: dict[str, list[str]] = {journal: [] for journal in journals}
        for place in np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines)]:
            journal, name, title = self.articles[place]
            if journal in found and len(found[journal]) < NEAREST:
                found[journal].append(f"{title} ({name})".strip())
        return [" | ".join(own) for own in found.values()]

    def save(self, folder: Path) -> None:
        words = self.vectorizer.get_feature_names_out().tolist()
        write_lines(folder / WORDS, zip(words, self.vectorizer.idf_.tolist(), strict=True))
        write_lines(folder / ARTICLES, self.articles)
        np.save(folder / WEIGHTS, self.weights)
        sparse.save_npz(folder / VECTORS, self.vectors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        words, idf = zip(*read_lines(folder / WORDS), strict=True)
        vectorizer = word_vectorizer(vocabulary=words)
        vectorizer.idf_ = np.array(idf, np.float32)
        stored = np.load(folder / WEIGHTS), read_lines(folder / ARTICLES)
        return cls(vectorizer, *stored, sparse.load_npz(folder / VECTORS))


@dataclass
class Blend:
    model: SavedClassifier
    words: Words | None  # a finder of 0.2.0 is its model alone
    of_model: float = 1
    of_words: float = 0

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        by_model = self.of_model * self.model.logits(texts)
        return by_model + self.of_words * self.words.margins(texts) if self.words else by_model

    def save_weights(self, folder: Path) -> None:
        write_json(
            folder / RECORD, {"format": FORMAT, "model": self.of_model, "words": self.of_words}
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / RECORD).exists():
            return cls(SavedClassifier(folder), None)
        record = read_versioned(folder / RECORD, FORMAT)
        return cls(SavedClassifier(folder), Words.load(folder), record["model"], record["words"])
