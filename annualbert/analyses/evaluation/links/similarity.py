"""The baselines that need no graph: the cosine of two papers' vectors, or of their TF-IDF."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.encoders.wording import without_markers
from annualbert.analyses.evaluation.links.features import Features, open_features

PAIRS_AT_ONCE = 50_000


def cosines(features: Features, trained_parts: int | None = None) -> Callable[[Any], np.ndarray]:
    """A function of pairs. Only the first `trained_parts` give the mean or the words' weights."""
    if features.kind == "tf_idf":
        words = HashingVectorizer(alternate_sign=False, norm=None, dtype=np.float32)
        parts = [words.transform(map(without_markers, read_lines(p.path))) for p in features.parts]
        weights = TfidfTransformer(sublinear_tf=True).fit(sparse.vstack(parts[:trained_parts]))
        table = sparse.csr_array(weights.transform(sparse.vstack(parts)))
    else:
        table = open_features(features, seed=0)
        known = sum(len(np.load(part.path, "r")) for part in features.parts[:trained_parts])
        centre = table[:known].mean(axis=0, dtype=np.float32)

    def rows(papers: np.ndarray) -> Any:
        return table[papers] if features.kind == "tf_idf" else normalize(table[papers] - centre)

    def of(pairs: np.ndarray) -> np.ndarray:
        batches = np.split(pairs, range(PAIRS_AT_ONCE, len(pairs), PAIRS_AT_ONCE))
        return np.concatenate([(rows(u) * rows(v)).sum(axis=1) for u, v in (b.T for b in batches)])

    return of
