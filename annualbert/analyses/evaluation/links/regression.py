"""The tasks that score links by a single number each, through a logistic regression."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.analyses.evaluation.links import pairs
from annualbert.analyses.evaluation.links.features import Features
from annualbert.analyses.evaluation.links.graph import Fold, LaterYear
from annualbert.analyses.evaluation.links.metrics import outcome
from annualbert.analyses.evaluation.links.pairs import Examples
from annualbert.analyses.evaluation.links.parts import joined
from annualbert.analyses.evaluation.links.predictors import adjacency, local_scores
from annualbert.analyses.evaluation.links.similarity import cosines
from annualbert.config.links import PageRank

FITTED_LINKS, FITTED_BY_PAGERANK = 100_000, 2000  # ample for a slope and an intercept
Predictors = Callable[[Examples], dict[str, np.ndarray]]


def score_local(context: TaskContext, fold: Fold) -> dict[str, Any]:
    return _on_a_fold(fold, lambda e: local_scores(adjacency(e.graph, e.papers), e.pairs))


def score_pagerank(context: TaskContext, fold: Fold, settings: PageRank) -> dict[str, Any]:
    from annualbert.analyses.evaluation.links.pagerank import personalized_pagerank  # numba is slow

    def predictors(examples: Examples) -> dict[str, np.ndarray]:
        graph = adjacency(examples.graph, examples.papers)
        scores = personalized_pagerank(graph, examples.pairs, settings.restart, settings.tolerance)
        return {"personalized_pagerank": scores}

    fitted = min(FITTED_BY_PAGERANK, settings.links or FITTED_BY_PAGERANK)
    return _on_a_fold(fold, predictors, fitted, settings.links)


def score_cosine(
    context: TaskContext, folds: list[Fold], features: Features
) -> list[dict[str, Any]]:
    predictors = _by_cosine(features)
    return [_on_a_fold(fold, predictors) for fold in folds]


def score_cosine_later(
    context: TaskContext, year: LaterYear, features: Features
) -> dict[str, dict[str, Any]]:
    predictors = _by_cosine(features, len(year.graph))
    fitted = _fitted(predictors, pairs.newcomer_rounds(joined(year.graph), FITTED_LINKS, year.seed))
    return {protocol: _tested(predictors, fitted, test) for protocol, test in year.tests().items()}


def score_age(context: TaskContext, year: LaterYear) -> dict[str, Any]:
    """What a protocol gives away: a pair is called a link if both papers came after t0."""
    ages = joined(year.years) - year.t0
    return {
        protocol: outcome(test, {"age": ages[test.pairs].min(axis=1)} if len(test.links) else {})
        for protocol, test in year.tests().items()
    }


def _by_cosine(features: Features, trained_parts: int | None = None) -> Predictors:
    of = cosines(features, trained_parts)
    return lambda examples: {f"{features.kind}_cosine": of(examples.pairs)}


def _on_a_fold(
    fold: Fold, predictors: Predictors, fitted_links: int = FITTED_LINKS, sample: int | None = None
) -> dict[str, Any]:
    links = joined(fold.links)
    whole = pairs.held_out(links, fold.number, fold.folds, fold.seed)
    rounds = pairs.training_rounds(links, whole, min(len(whole.graph), fitted_links), fold.seed)
    return _tested(
        predictors, _fitted(predictors, rounds), whole.first(fold.test_links).first(sample)
    )


def _fitted(predictors: Predictors, rounds: Iterable[Examples]) -> dict[str, Any]:
    scored, models = [(predictors(each), each.labels) for each in rounds], {}
    for method in scored[0][0] if scored else ():
        # Scores differ in scale by twelve orders of magnitude, so the penalty is all but off.
        model = make_pipeline(StandardScaler(), LogisticRegression(C=1e6, tol=1e-7, max_iter=1000))
        scores = np.concatenate([each[method] for each, _ in scored])
        models[method] = model.fit(scores[:, None], np.concatenate([each for _, each in scored]))
    return models


def _tested(predictors: Predictors, models: dict[str, Any], test: Examples) -> dict[str, Any]:
    scores = predictors(test) if models and len(test.links) else {}
    return outcome(
        test, {m: models[m].decision_function(own[:, None]) for m, own in scores.items()}
    )
