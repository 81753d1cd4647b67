"""The one linear classifier that TF-IDF and the frozen features both get."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import Example
from annualbert.analyses.evaluation.tasks.simple import tf_idf_features
from annualbert.analyses.evaluation.walk_forward.rows import Row, Split, read_rows

STRENGTHS = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)  # for rows of about length 1


@threadpool_limits.wrap(1)  # on matrices this small, threads wait longer than they work
def fit(features: Any, rows: Sequence[Row], split: Split) -> LogisticRegression:
    """Dev chooses the strength, by the likelihood of its labels, and then joins the fit."""
    labels = np.array([row.label for row in rows])

    def fitted(strength: float, places: range) -> LogisticRegression:
        model = LogisticRegression(C=strength, class_weight="balanced", max_iter=1000)
        return model.fit(features[: places.stop], labels[places])

    def dev_loss(strength: float) -> float:
        model, true = fitted(strength, split.train), labels[split.dev]
        chances = model.predict_proba(features[split.dev.start : split.dev.stop])
        own = (chances * (model.classes_ == true[:, None])).sum(axis=1)
        return float(-np.log(own + 1e-9) @ compute_sample_weight("balanced", true))

    return fitted(min(STRENGTHS, key=dev_loss), split.earlier)


def predictions(model: LogisticRegression, features: Any, split: Split) -> list[tuple[str, float]]:
    if not split.test:
        return []
    chances = model.predict_proba(features[split.test.start : split.test.stop])
    return [(str(model.classes_[own.argmax()]), float(own.max())) for own in chances]


def by_tf_idf(context: TaskContext, data: Source, year: int) -> list[tuple[str, float]]:
    rows = read_rows(data.path)
    split, examples = Split.of(rows, year), [Example([row.text]) for row in rows]
    features = tf_idf_features(examples[: split.test.start], "classification")(examples)
    return predictions(fit(features, rows, split), features, split)
