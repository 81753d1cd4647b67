"""One method of `benchmarks.links`, by whichever annualbert is on the path: this one or 0.2.0."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

import annualbert
from annualbert.config.links import GraphSage, PageRank

RELEASED = not Path(annualbert.__file__).with_name("analyses").is_dir()
TIMED_SECONDS = 10


def module(name: str) -> Any:
    return import_module(f"annualbert{'' if RELEASED else '.analyses'}.evaluation.links.{name}")


def examples(file: Path) -> Any:
    arrays = {name: each if each.ndim else each.item() for name, each in np.load(file).items()}
    return module("pairs").Examples(**arrays)


def pagerank(folder: Path) -> dict[str, Any]:
    test, walks, settings = examples(folder / "test.npz"), np.load(folder / "walks.npz"), PageRank()
    graph = module("predictors").adjacency(test.graph, test.papers)
    score = module("predictors" if RELEASED else "pagerank").personalized_pagerank
    errors = abs(
        score(graph, walks["pairs"], settings.restart, settings.tolerance) - walks["exact"]
    )
    links, seconds = 25, 0.0
    while seconds < TIMED_SECONDS and links < len(test.links):  # so that starting up counts little
        links, started = 2 * links, time.process_time()
        score(graph, test.first(links).pairs, settings.restart, settings.tolerance)
        seconds = time.process_time() - started
    return {
        "pairs_a_cpu_second": round(2 * min(links, len(test.links)) / seconds, 1),
        "median_relative_error": round(float(np.median(errors / walks["exact"])), 4),
        "largest_error": float(f"{errors.max():.2g}"),
    }


def graphsage(folder: Path, wanted_steps: str) -> dict[str, Any]:
    train, test = (examples(folder / name) for name in ("train.npz", "test.npz"))
    features, settings = np.load(folder / "features.npy"), GraphSage()
    arguments = (features.__getitem__, settings, 0, 1) if RELEASED else (features, settings, 0)
    model, started = module("graphsage").GraphSageModel(*arguments), time.process_time()
    steps = model.fit([train.first(int(wanted_steps) * settings.batch_size)])
    trained = time.process_time()
    auc = roc_auc_score(test.labels, model.log_odds(test))
    return {
        "steps": steps,
        "cpu_seconds_to_train": round(trained - started, 1),
        "cpu_seconds_to_score": round(time.process_time() - trained),
        "auc": round(auc, 3),
    }


if __name__ == "__main__":
    method, folder, *more = sys.argv[1:]
    figures = pagerank(Path(folder)) if method == "pagerank" else graphsage(Path(folder), *more)
    figures["peak_mb"] = round(getrusage(RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
    print(json.dumps({"stage": method, "release": "0.2.0" if RELEASED else "this", **figures}))
