"""Fig. 6: principal components of each layer's weights across the years."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.storage.layout import WEIGHTS
from annualbert.training.portable import BIAS_COPY

PCA = TaskType("pca", f"{__name__}:components_by_layer", Machine.CPU)
NULL = "random walk"
NUMBERS_AT_ONCE = 500_000  # of each model


def weight_components(context: AnalysisContext) -> Tables:
    years = context.config.years.modelled
    models = [context.model(year) for year in years]
    layers = context.ask(CachedTask(PCA, "PCA of the weights", {"models": models}, 2)).value
    rows = [
        (layer, year, *point, *found["explained"])
        for layer, found in (layers | {NULL: components(random_walk(len(years)))}).items()
        for year, point in zip(years, found["points"], strict=True)
    ]
    columns = ("layer", "year", "pc1", "pc2", "explained_1", "explained_2")
    return Tables({"pca": Rows(columns, rows)})


def components_by_layer(context: TaskContext, models: list[Source]) -> dict[str, Any]:
    """From the models' inner products, summed piece by piece, so no layer is in memory whole."""
    files = [model.path / WEIGHTS for model in models]
    grams: dict[str, Any] = defaultdict(float)
    with safe_open(files[0], "np") as weights:
        names = [name for name in list(weights.keys()) if name != BIAS_COPY]
    for name in names:
        for piece in _pieces(files, name):
            piece -= piece.mean(axis=0)
            grams[layer_of(name)] += piece @ piece.T
    return {layer: components(grams[layer]) for layer in sorted(grams, key=_depth)}


def _pieces(files: Sequence[Path], name: str) -> Iterator[np.ndarray]:
    """A row a model, over the rows of this tensor that every model has."""

    def shape(file: Path) -> list[int]:
        with safe_open(file, "np") as weights:
            return weights.get_slice(name).get_shape()

    def read(file: Path, start: int, end: int) -> np.ndarray:
        with safe_open(file, "np") as weights:  # left open, its pages would count as our memory
            return weights.get_slice(name)[start:end].ravel()

    rows, *rest = min(map(shape, files))
    step = max(1, NUMBERS_AT_ONCE // int(np.prod(rest)))
    for start in range(0, rows, step):
        yield np.array([read(file, start, min(start + step, rows)) for file in files], np.float64)


def layer_of(tensor: str) -> str:
    if number := re.search(r"\.layers?\.(\d+)\.", tensor):
        return f"layer {int(number[1]) + 1}"
    if re.search("(word|tok)_embeddings", tensor):
        return "word embeddings"
    return "position embeddings" if "embeddings" in tensor else "output head"


def _depth(layer: str) -> float:
    ends = {"word embeddings": -1, "position embeddings": 0, "output head": np.inf}
    return ends[layer] if layer in ends else int(layer.removeprefix("layer "))


def components(gram: np.ndarray) -> dict[str, Any]:
    """The first two, from the inner products of centred points. Time runs left to right."""
    variances, directions = np.linalg.eigh(gram)
    variances, directions = variances[::-1].clip(0), directions[:, ::-1]
    points = directions[:, :2] * np.sqrt(variances[:2])
    points *= np.where(points[0] > 0, -1, 1)
    return {
        "points": points.tolist(),
        "explained": (variances[:2] / (variances.sum() or 1)).tolist(),
    }


def random_walk(steps: int) -> np.ndarray:
    """The centred inner products of a walk of independent unit steps in very many dimensions."""
    centring = np.eye(steps) - 1 / steps
    return centring @ np.minimum.outer(np.arange(steps), np.arange(steps)) @ centring
