"""The paper's ten tasks, with one laptop-size model of arXiv's abstracts."""

import json
from collections.abc import Iterator

import pandas as pd

from annualbert.config.evaluation import OWN_YEAR, frozen
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

TABLE, YEAR = "evaluation/tasks.csv", 2007


def tasks(projects: Projects) -> Iterator[Result]:
    results = projects.made(
        "arxiv",
        projects.file("arxiv/metadata.jsonl.gz"),
        f"results/{TABLE}",
        inputs={"benchmarks": str(projects.data / "benchmarks")},
        years={"base": YEAR, "last": YEAR},
        evaluation={"models": [OWN_YEAR]},
    )
    table = pd.read_csv(results / TABLE).query("split == 'test'")
    means = table.groupby(["task", "metric", "model"])["value"].mean()
    record = json.loads((results / "evaluation/provenance/tasks.json").read_bytes())
    for task, about in record["about"]["tasks"].items():
        f1, unknown = (means[task][metric] for metric in ("weighted_f1", "unknown_share"))
        simple = f"majority: {f1['majority']:.1%}, TF-IDF: {f1['tf-idf']:.1%}"
        for model in f1.index.intersection([OWN_YEAR, frozen(OWN_YEAR)]):
            shown = ", an established difference" * about["leads"][model]["established"]
            measure = f"{about['title']} ({about['test']:,}), {model}"
            yield Result(measure, f"{f1[model]:.1%}{shown}; [UNK] {unknown[model]:.1%}", simple)
