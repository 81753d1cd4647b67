"""The papers' initial vectors H(0)."""

from collections import Counter
from typing import Literal

import numpy as np
from pydantic import BaseModel

from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.engine.cached_tasks import Source
from annualbert.corpus.categories import major

RANDOM_WIDTH = 768
MOST_CATEGORIES = 1000  # the commonest, where a corpus has its own labels


class Features(BaseModel, frozen=True):
    kind: Literal["random", "major_category", "subcategory", "text", "tf_idf"]
    parts: list[Source]  # each part's years, categories, embeddings or abstracts


def open_features(features: Features, seed: int, trained_parts: int | None = None) -> np.ndarray:
    """In half precision. A category that the first `trained_parts` lack has no column."""
    if features.kind == "text":
        return np.concatenate([np.load(part.path, mmap_mode="r") for part in features.parts])
    if features.kind == "random":
        counts = [len(np.load(part.path)) for part in features.parts]
        return np.concatenate([_noise(count, [seed, index]) for index, count in enumerate(counts)])
    labels = [read_lines(part.path) for part in features.parts]
    if features.kind == "major_category":
        fields = {label: major(label) for label in set().union(*labels) if label}
        labels = [[fields.get(label) for label in part] for part in labels]
    known = Counter(label for part in labels[:trained_parts] for label in part if label)
    columns = {label: n for n, (label, _) in enumerate(known.most_common(MOST_CATEGORIES))}
    codes = np.array([columns.get(label, len(columns)) for part in labels for label in part])
    return np.eye(len(columns) + 1, len(columns), dtype=np.float16)[codes]


def _noise(count: int, seed: list[int]) -> np.ndarray:
    random = np.random.default_rng(seed)
    return random.standard_normal((count, RANDOM_WIDTH), np.float32).astype(np.float16)
