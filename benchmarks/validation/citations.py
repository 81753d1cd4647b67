"""On hep-th's citations, GraphSAGE should be no worse than the cosine of its own features."""

from collections.abc import Iterator
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

import pandas as pd

from annualbert.config.links import Links
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

T0, MOST_MINUTES = 1997, 10
DEFAULTS = {"test_links": None, "pagerank": Links().pagerank.model_dump()}


def _table(projects: Projects, name: str) -> pd.DataFrame:
    return pd.read_csv(_made(projects, f"results/evaluation/{name}") / "evaluation" / name)


def _made(projects: Projects, target: str) -> Path:
    return projects.made(
        "hep-th",
        projects.file("citations/hep-th-metadata.jsonl.gz"),
        target,
        inputs={"citations": str(projects.file("citations/hep-th-citations.tsv.gz"))},
        years={"base": T0, "last": 2003},
        evaluation={"models": [f"M_{T0}"], "links": {**DEFAULTS, "temporal": {"t0": T0}}},
    )


def hidden(projects: Projects) -> Iterator[Result]:
    _made(projects, "corpus")
    is_new = not (projects.folder / "hep-th/results/evaluation/links_topological.csv").exists()
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    topological = _table(projects, "links_topological.csv")
    minutes = (sum(getrusage(RUSAGE_CHILDREN)[:2]) - before) / 60
    if is_new:
        target = f"under {MOST_MINUTES}", minutes < MOST_MINUTES
        yield Result("CPU-minutes for the topological table", f"{minutes:.1f}", "", *target)
    learned = _table(projects, "links_graphsage.csv").rename(columns={"features": "method"})
    for method, rows in pd.concat([topological, learned]).groupby("method", sort=False):
        auc, f1 = (rows[rows["metric"] == each]["value"] for each in ("auc", "f1"))
        yield Result(str(method), f"AUC {auc.mean():.3f} ± {auc.std():.3f}, F1 {f1.mean():.3f}")


def later(projects: Projects) -> Iterator[Result]:
    table = _table(projects, "links_temporal.csv").query("metric == 'auc'")
    aucs = table.pivot(index=["negatives", "year"], columns="features", values="value")
    for (negatives, year), row in aucs.sort_index().iterrows():
        others = ", ".join(f"{name}: {auc:.3f}" for name, auc in row.drop("text").items())
        target = ("at least text_cosine", bool(row["text"] >= row["text_cosine"]))
        yield Result(f"AUC in {year}, {negatives} non-links", f"{row['text']:.3f}", others, *target)
