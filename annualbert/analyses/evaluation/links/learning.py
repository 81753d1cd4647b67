"""The cached tasks that train GraphSAGE and score it: on one fold, or at t0 and on a later year."""

from typing import Any

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.links import pairs
from annualbert.analyses.evaluation.links.features import Features, open_features
from annualbert.analyses.evaluation.links.graph import Fold, LaterYear
from annualbert.analyses.evaluation.links.graphsage import GraphSageModel
from annualbert.analyses.evaluation.links.metrics import outcome
from annualbert.analyses.evaluation.links.parts import joined
from annualbert.analyses.evaluation.links.temporal import WEIGHTS
from annualbert.config.links import GraphSage


def score_fold(
    context: TaskContext, fold: Fold, features: Features, settings: GraphSage
) -> dict[str, Any]:
    links = joined(fold.links)
    whole = pairs.held_out(links, fold.number, fold.folds, fold.seed)
    vectors = open_features(features, fold.seed)
    model = GraphSageModel(vectors, settings, fold.seed * fold.folds + fold.number)
    steps = model.fit(pairs.training_rounds(links, whole, settings.train_links, fold.seed))
    test = whole.first(fold.test_links)
    return outcome(test, {features.kind: model.log_odds(test)} if steps and len(test.links) else {})


def train_at_t0(
    context: TaskContext, links: list[Source], features: Features, settings: GraphSage, seed: int
) -> int:
    """It is given the parts through t0 alone. Returns the number of steps."""
    model = GraphSageModel(open_features(features, seed), settings, seed)
    steps = model.fit(pairs.newcomer_rounds(joined(links), settings.train_links, seed))
    model.save(context.folder / WEIGHTS)
    return steps


def score_year(
    context: TaskContext, year: LaterYear, features: Features, settings: GraphSage, weights: Source
) -> dict[str, Any]:
    vectors = open_features(features, year.seed, trained_parts=len(year.graph))
    model = GraphSageModel(vectors, settings, year.seed)
    model.load(weights.path)
    return {
        protocol: outcome(test, {features.kind: model.log_odds(test)} if len(test.links) else {})
        for protocol, test in year.tests().items()
    }
