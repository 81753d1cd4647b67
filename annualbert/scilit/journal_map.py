"""Where journals lie among each other, by UMAP of the fine-tuned finder's vectors."""

import warnings
from collections import defaultdict
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from annualbert.analyses.encoders.baselines import VECTORS, embedding
from annualbert.analyses.encoders.texts import read_lines, write_lines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.evaluation.tasks.examples import read_split
from annualbert.corpus.sampling import sampled
from annualbert.scilit.pretraining import ask_for_splits
from annualbert.scilit.tasks import ask_for_classifier, too_few_labels

DRAWING = TaskType("unseen-articles", f"{__name__}:draw_articles", Machine.CPU)
REDUCING = TaskType("umap", f"{__name__}:reduce", Machine.CPU)
TEXTS, LABELS = "texts.jsonl", "labels.jsonl"
NEIGHBOURS = 15
COLUMNS = {
    "journal_map": ("journal", "articles", "median_distance", "nearest", "distance_to_nearest"),
    "journal_distances": ("first", "second", "distance"),
    "journal_points": ("journal", "x", "y"),
}


def map_journals(context: AnalysisContext) -> Tables:
    settings, seed = context.config.scilit.map, context.config.seed
    empty = {name: Rows(columns, []) for name, columns in COLUMNS.items()}
    if notes := too_few_labels(context, "journals"):
        return Tables(empty, notes)
    data = ask_for_splits(context, "journals").source("data")
    drawing = CachedTask(DRAWING, "articles to map", {"data": data, "most": settings.articles})
    drawn = context.ask(drawing)
    finder, count = ask_for_classifier(context, "journals"), drawn.value
    if count <= (least := max(settings.dimensions + 1, NEIGHBOURS)):
        return Tables(empty, [f"The map needs over {least} articles of dev and test."])
    vectors = context.ask(embedding("articles to map", finder, drawn.source(TEXTS), count, "cls"))
    arguments = {
        "vectors": vectors.source(VECTORS),
        "labels": drawn.source(LABELS),
        "dimensions": settings.dimensions,
        "seed": seed,
    }
    found = context.ask(CachedTask(REDUCING, "UMAP", arguments, 2 + count / 10_000, 8000)).value
    tables = {name: Rows(columns, found[name]) for name, columns in COLUMNS.items()}
    return Tables(tables, about={"dimensions": settings.dimensions})


def draw_articles(context: TaskContext, data: Source, most: int) -> int:
    """None was fine-tuned on, which would make every journal look compact."""
    by_journal: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for example in (*read_split(data.path, "dev"), *read_split(data.path, "test")):
        by_journal[example.label].append({"id": example.texts[0], "journal": example.label})
    drawn = [each for _, own in sorted(by_journal.items()) for each in sampled(own, most, "map")]
    write_lines(context.folder / TEXTS, (each["id"] for each in drawn))
    write_lines(context.folder / LABELS, (each["journal"] for each in drawn))
    return len(drawn)


def reduce(
    context: TaskContext, vectors: Source, labels: Source, dimensions: int, seed: int
) -> dict[str, Any]:
    """Distances are measured in `dimensions`; the picture is a reduction of its own to two."""
    from sklearn.neighbors import NearestNeighbors

    points, journals = np.load(vectors.path).astype(np.float32), read_lines(labels.path)
    distances, nearest = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points).kneighbors(points)
    umap = partial(_umap(), NEIGHBOURS, random_state=seed, n_jobs=1)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        reduced, flat = (
            umap(size, precomputed_knn=(nearest.copy(), distances.copy())).fit_transform(points)
            for size in (dimensions, 2)
        )
    drawn = [(journal, *place) for journal, place in zip(journals, flat.tolist(), strict=True)]
    return {**geometry(reduced, journals), "journal_points": drawn}


def _umap() -> Any:
    """Its approximate search, which exact neighbours replace, would compile on import."""
    config: Any = import_module("numba").config  # it makes its settings as it loads
    compiling, config.DISABLE_JIT = config.DISABLE_JIT, True
    try:
        import pynndescent  # noqa: F401
    finally:
        config.DISABLE_JIT = compiling
    from umap import UMAP

    return UMAP


def geometry(points: np.ndarray, journals: list[str]) -> dict[str, list[tuple[Any, ...]]]:
    """Between centroids, and from a journal's articles to its own."""
    from scipy.spatial.distance import cdist

    names, of_point = np.unique(journals, return_inverse=True)
    own = [points[of_point == index].astype(float) for index in range(len(names))]
    centroids = np.array([each.mean(axis=0) for each in own])
    between = cdist(centroids, centroids)
    np.fill_diagonal(between, np.inf)
    spreads = [np.median(cdist(each, [at])) for each, at in zip(own, centroids, strict=True)]
    return {
        "journal_map": [
            (str(name), len(each), float(spread), str(names[row.argmin()]), float(row.min()))
            for name, each, spread, row in zip(names, own, spreads, between, strict=True)
        ],
        "journal_distances": [
            (str(names[a]), str(names[b]), float(between[a, b]))
            for a, b in zip(*np.triu_indices(len(names), 1), strict=True)
        ],
    }
