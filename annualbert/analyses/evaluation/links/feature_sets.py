"""The feature sets that GraphSAGE is tried with, and the tasks that embed abstracts for them."""

import platform
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from annualbert.analyses.encoders.baselines import VECTORS, embedding, fetched_baselines
from annualbert.analyses.engine.context import AnalysisContext, Pending, Result, Rows, Tables
from annualbert.analyses.evaluation.links.features import Features
from annualbert.analyses.evaluation.links.graph import Graph
from annualbert.analyses.evaluation.links.parts import ABSTRACTS, CATEGORIES, YEARS

WITHOUT_DGL = (
    "GraphSAGE is left out, as DGL is not installed; it has wheels only for Python 3.11 on x86-64 "
    "Linux. For these rows, run `snakemake evaluate --sdm conda` there, which builds "
    "envs/graphsage.yaml, or install annualbert with that Python."
)


def needing_dgl(
    context: AnalysisContext, analysis: Callable[[AnalysisContext], Tables], empty: dict[str, Rows]
) -> Tables:
    """Without DGL, only what the store already holds can be shown."""
    has_wheel = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    if (context.conda and has_wheel) or find_spec("dgl"):
        return analysis(context)
    with suppress(Pending):
        found = analysis(context)
    if not context.pending:
        return found
    context.pending.clear()
    return Tables(empty, [WITHOUT_DGL], complete=False)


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
            parts = self.graph.files(YEARS if self.kind == "random" else CATEGORIES, last)
        else:
            parts = [self.embeddings[year].source(VECTORS) for year in self.graph.years(last)]
        return Features(kind=self.kind, parts=parts)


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
            task = embedding(f"{name} on {year}", encoder, texts, count, pooling)
            embeddings[year] = context.ask(task)
        sets.append(FeatureSet(graph, "text", name, embeddings))
    return sets, notes
