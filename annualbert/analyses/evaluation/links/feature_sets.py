"""The feature sets that GraphSAGE is tried with, and the tasks that embed abstracts for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from annualbert.analyses.encoders.baselines import VECTORS, embedding, fetched_baselines
from annualbert.analyses.engine.context import AnalysisContext, Result
from annualbert.analyses.evaluation.links.features import Features
from annualbert.analyses.evaluation.links.graph import Graph
from annualbert.analyses.evaluation.links.parts import ABSTRACTS, CATEGORIES, YEARS


@dataclass(frozen=True)
class FeatureSet:
    graph: Graph
    kind: Any  # one of `Features.kind`
    encoder: str | None = None
    embeddings: dict[int, Result] | None = None  # by part

    @property
    def label(self) -> str:
        return self.encoder or self.kind

    def through(self, last: int | None = None) -> Features:
        if self.embeddings is None:
            name = {"random": YEARS, "tf_idf": ABSTRACTS}.get(self.kind, CATEGORIES)
            parts = self.graph.files(name, last)
        else:
            parts = [self.embeddings[year].source(VECTORS) for year in self.graph.years(last)]
        return Features(kind=self.kind, parts=parts)


def for_cosines(graph: Graph, sets: Iterable[FeatureSet]) -> list[FeatureSet]:
    return [FeatureSet(graph, "tf_idf"), *(each for each in sets if each.encoder)]


def feature_sets(
    context: AnalysisContext,
    graph: Graph,
    models: Iterable[str],
    baselines: dict[str, Result],
    trained_through: int | None = None,
    through: int | None = None,
) -> tuple[list[FeatureSet], list[str]]:
    """Also returns notes on those that are left out."""
    pretrained = fetched_baselines(baselines)
    sets, notes = [FeatureSet(graph, "random")], pretrained.notes
    for kind in ("major_category", "subcategory"):
        if graph.parts[graph.years(trained_through)[-1]][kind] > 1:
            sets.append(FeatureSet(graph, kind))
        else:
            notes.append(f"The {kind.replace('_', ' ')} is left out: papers do not differ in it.")
    lacking = 1 - graph.count("categorised", through) / graph.count("papers", through)
    if len(sets) > 1 and lacking >= 0.01:
        notes.append(f"{lacking:.0%} of the papers have no category, which weakens those rows.")
    own = {f"M_{name}": context.model(name) for name in models}
    for name, encoder in (pretrained.encoders | own).items():
        embeddings = {}
        for year in graph.years(through):
            texts, count = graph.file(ABSTRACTS, year), graph.parts[year]["papers"]
            pooling = context.config.evaluation.links.graphsage.pooling
            task = embedding(f"{name} on {year}", encoder, texts, count, pooling, name not in own)
            embeddings[year] = context.ask(task)
        sets.append(FeatureSet(graph, "text", name, embeddings))
    return sets, notes
