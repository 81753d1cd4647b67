"""Scores of a ranking of labels, and the rankings that need no encoder."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, read_split
from annualbert.analyses.evaluation.tasks.scores import label_scores
from annualbert.analyses.evaluation.tasks.simple import Features, linear_models

TIMED = 50
Ranker = Callable[[Sequence[Example]], np.ndarray]  # a score for each example and sorted label


def ranking_scores(
    scores: np.ndarray, labels: Sequence[str], examples: Sequence[Example]
) -> dict[str, float]:
    true = [example.label for example in examples]
    ranked = np.array(labels, object)[np.argsort(-scores, axis=1, kind="stable")[:, :10]]
    hits = ranked == np.array(true, object)[:, None]
    return {
        "accuracy": float(hits[:, 0].mean()),
        "macro_f1": label_scores(true, ranked[:, 0].tolist())["macro_f1"],
        **{f"top_{top}": float(hits[:, :top].any(axis=1).mean()) for top in (5, 10)},
    }


def tested(rank: Ranker, labels: Sequence[str], test: Sequence[Example]) -> dict[str, float]:
    """With the median time from one article's text to its ranking."""
    scores, seconds = ranking_scores(rank(test), labels, test), []
    for example in test[:: max(1, len(test) // TIMED)]:
        started = time.perf_counter()
        rank([example])
        seconds.append(time.perf_counter() - started)
    return scores | {"ms_a_sample": 1000 * median(seconds)}


def score_simple(context: TaskContext, method: str, data: Source) -> dict[str, Any]:
    train, dev, test = (read_split(data.path, split) for split in SPLITS)
    labels = sorted({example.label for example in train})
    rank = (
        _by_frequency(train) if method == "majority" else partial(_margins, *best_words(train, dev))
    )
    return {
        "dev": ranking_scores(rank(dev), labels, dev),
        "test": tested(rank, labels, test),
        "device": "CPU",
    }


def _by_frequency(train: Sequence[Example]) -> Ranker:
    counts = [count for _, count in sorted(Counter(each.label for each in train).items())]
    return lambda examples: np.tile(counts, (len(examples), 1))


def best_words(train: Sequence[Example], dev: Sequence[Example]) -> tuple[Features, np.ndarray]:
    """The weights have a row for each word and one of offsets, and a column for each label."""
    true = [each.label for each in dev]
    features, model = max(
        linear_models(train, "classification"),
        key=lambda each: label_scores(true, each[1].predict(each[0](dev)).tolist())["macro_f1"],
    )
    # In this order, scoring one article does not copy all the weights.
    weights = np.ascontiguousarray(np.vstack([model.coef_.T, model.intercept_]), np.float32)
    return features, np.hstack([-weights, weights]) if weights.shape[1] == 1 else weights


def _margins(features: Features, weights: np.ndarray, examples: Sequence[Example]) -> np.ndarray:
    return features(examples) @ weights[:-1] + weights[-1]
