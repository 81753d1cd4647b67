"""Link prediction on a generated heavy-tailed graph of the paper's size, on one core.

Each stage is a process of its own, and prints its figures with its time and peak memory.

    python -m benchmarks.links

With --beside-release, PageRank and GraphSAGE are also run as 0.2.0 had them.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from scipy.sparse import csr_array

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.links import pairs, parts
from annualbert.analyses.evaluation.links.citations.reading import read_citations
from annualbert.analyses.evaluation.links.graph import Fold
from annualbert.analyses.evaluation.links.predictors import adjacency
from annualbert.analyses.evaluation.links.regression import score_local
from annualbert.config.links import GraphSage, PageRank
from benchmarks import CHECKOUT

RELEASED = "344de07"
EXACT_WALKS, TESTED_LINKS = 8, 10_000
STEPS = (24, 28, 36)  # 0.2.0 takes the first, and this release as many as it needs for that AUC
WIDTH, HINT = 768, 0.05


def generate(folder: Path, size: argparse.Namespace) -> dict[str, Any]:
    """Chung and Lu's model with an exponent of 2.7, and MAG's files with twice as many others."""
    random = np.random.default_rng(0)
    ends = size.papers * random.random((int(1.02 * size.links), 2)) ** (1.7 / 0.7)
    drawn = random.permutation(size.papers)[ends.astype(int)]
    links = pairs.distinct(drawn[drawn[:, 0] != drawn[:, 1]])
    links = np.delete(links, random.permutation(len(links))[size.links :], axis=0)
    np.save(folder / parts.LINKS, links)
    np.save(folder / parts.YEARS, np.zeros(size.papers, np.int16))
    with (folder / "PaperUrls.txt").open("w") as urls:
        for paper in range(size.papers):
            month, number = divmod(paper, 50_000)
            name = f"{15 + month // 12}{month % 12 + 1:02}.{number + 1:05}"
            urls.write(f"{2_000_000_000 + 3 * paper}\t1\thttps://arxiv.org/abs/{name}\ten\n")
    with (folder / "PaperReferences.txt").open("wb") as references:
        for offset in range(3):
            table = pa.table([*(2_000_000_000 + 3 * links.T.astype(int) + offset)], ["a", "b"])
            options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t")
            pyarrow.csv.write_csv(table, references, options)
    degrees = np.bincount(links.ravel())
    return {"links": len(links), "median_degree": np.median(degrees), "most": int(degrees.max())}


def mag(folder: Path, size: argparse.Namespace) -> dict[str, Any]:
    ledger = read_citations(sorted(folder.glob("Paper*")))
    return {"references": len(ledger.pairs) + ledger.dropped.total(), "kept": len(ledger.pairs)}


def local(folder: Path, size: argparse.Namespace) -> dict[str, Any]:
    links = [Source(path=folder / parts.LINKS, digest="")]
    fold = Fold(links=links, number=1, folds=5, test_links=None, seed=0)
    return {"links_scored": score_local(TaskContext(folder, folder), fold)["links"]}


def contests(folder: Path, size: argparse.Namespace) -> dict[str, Any]:
    """What both releases are given. PageRank's error is over hidden and random pairs."""
    links = np.load(folder / parts.LINKS)
    test = pairs.held_out(links, 1, 5, seed=0)
    graph = adjacency(test.graph, test.papers)
    degrees = np.diff(graph.indptr)
    starts = test.links[degrees[test.links[:, 0]] > 0, 0][:EXACT_WALKS]
    exact = _exact_walks(graph, starts, PageRank().restart)
    walks, ends = np.array(
        [
            (walk, end)
            for walk, start in enumerate(starts)
            for end in [
                *test.links[test.links[:, 0] == start, 1][:5],
                *test.non_links[5 * walk : 5 * walk + 5, 1],
            ]
            if exact[end, walk] > 0
        ]
    ).T
    np.savez(
        folder / "walks", pairs=np.column_stack([starts[walks], ends]), exact=exact[ends, walks]
    )
    train = next(pairs.training_rounds(links, test, max(STEPS) * GraphSage().batch_size, seed=0))
    for name, each in {"train": train, "test": test.first(TESTED_LINKS)}.items():
        np.savez(folder / name, **asdict(each))
    # Noise, with a hint of each paper's degree for GraphSAGE to find.
    features = np.random.default_rng(0).standard_normal((test.papers, WIDTH), np.float32)
    features += HINT * np.log1p(degrees, dtype=np.float32)[:, None]
    np.save(folder / "features", features.astype(np.float16))
    return {"pairs_checked": len(walks)}


def _exact_walks(graph: csr_array, starts: np.ndarray, restart: float) -> np.ndarray:
    """Power iteration, begun at the stationary distribution, until a millionth is left to move."""
    degrees, matrix = np.diff(graph.indptr)[:, None], graph.astype(float)
    mass = np.tile(degrees / degrees.sum(), len(starts))
    while True:
        before, mass = mass, (1 - restart) * (matrix @ (mass / np.maximum(degrees, 1)))
        mass[starts, np.arange(len(starts))] += restart
        if np.abs(mass - before).sum(axis=0).max() < 1e-6:
            return mass


STAGES = {stage.__name__: stage for stage in (generate, local, mag, contests)}


def contest(code: Path | str, *arguments: str) -> dict[str, Any]:
    """Run one method with the annualbert that lies in the folder `code`."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("link_contest.py")), *arguments]
    path = os.pathsep.join(filter(None, [str(code), os.environ.get("PYTHONPATH")]))
    settings = {"OMP_NUM_THREADS": "1", "PYTHONPATH": path}
    figures = subprocess.check_output(command, text=True, env=os.environ | settings)
    print(figures, end="", flush=True)
    return json.loads(figures)


def unpack_release(folder: str) -> None:
    if not find_spec("dgl"):
        sys.exit("0.2.0's GraphSAGE needs DGL: run `pip install dgl==1.1.3`, on Python 3.11.")
    archive = subprocess.check_output(["git", "archive", RELEASED, "annualbert"], cwd=CHECKOUT)
    subprocess.run(["tar", "-xC", folder], input=archive, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=1_500_000)
    parser.add_argument("--links", type=int, default=14_800_000)
    parser.add_argument("--stage", nargs=2, metavar=("NAME", "FOLDER"), help="run only this one")
    parser.add_argument("--beside-release", action="store_true", help="also time 0.2.0")
    size = parser.parse_args()
    if size.stage:
        (name, folder), started = size.stage, time.monotonic()
        figures, usage = STAGES[name](Path(folder), size), getrusage(RUSAGE_SELF)
        figures |= {
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime),
            "wall_seconds": round(time.monotonic() - started),
            "peak_mb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6),
        }
        return print(json.dumps({"stage": name, **figures}), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if size.beside_release:  # first, so that what is missing shows at once
            unpack_release(folder)
        for name in STAGES:
            command = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--stage", name, folder]
            subprocess.run(command, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
        auc_to_reach = 0.0
        if size.beside_release:
            contest(folder, "pagerank", folder)
            auc_to_reach = contest(folder, "graphsage", folder, str(STEPS[0]))["auc"]
        contest(CHECKOUT, "pagerank", folder)
        for steps in STEPS:
            if contest(CHECKOUT, "graphsage", folder, str(steps))["auc"] >= auc_to_reach:
                break


if __name__ == "__main__":
    main()
