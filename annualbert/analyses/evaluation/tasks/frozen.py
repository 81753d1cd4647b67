"""An encoder as it is: the means of its vectors, under a linear classifier."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize

from annualbert.analyses.encoders import embedding, loading
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import Example, Form
from annualbert.analyses.evaluation.tasks.simple import Candidate, best_of, paired
from annualbert.analyses.evaluation.tasks.worded import worded_splits
from annualbert.training.launch import require_gpus

STRENGTHS = (0.003, 0.03, 0.3)


def score_frozen(context: TaskContext, encoder: Source, data: Source, form: Form) -> dict[str, Any]:
    require_gpus(context.gpus, context.runtime)
    splits, unknown = worded_splits(data.path, form, encoder.path)
    tokenizer, model = loading.load_reader(encoder.path)

    def vectors(examples: list[Example]) -> np.ndarray:
        rows = loading.whole_ids(tokenizer, [text for each in examples for text in each.texts])
        return embedding.embed(tokenizer, model, rows, "mean")

    features = [vectors(each) for each in splits]
    if form == "pairs":
        centred = (normalize(each - features[0].mean(axis=0)) for each in features)
        features = [paired(each[0::2], each[1::2]) for each in centred]
    train, dev, test = map(StandardScaler().fit(features[0]).transform, features)
    labels = [each.label for each in splits[0]]
    models: list[Any] = [DummyClassifier()]
    if len(set(labels)) > 1:
        models = [LogisticRegression(C=strength, max_iter=300) for strength in STRENGTHS]
    fitted = (each.fit(train, labels) for each in models)
    candidates = (Candidate(each.predict(dev), each.predict(test)) for each in fitted)
    return best_of(candidates, splits[1], splits[2], form, context.folder) | {
        "unknown_share": unknown
    }
