"""The journal finder should be at least as accurate as TF-IDF."""

from collections.abc import Iterator

import pandas as pd

from annualbert.config.scilit import FINDER
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

TABLE = "scilit/journals.csv"


def journals(projects: Projects) -> Iterator[Result]:
    results = projects.made(
        "journals",
        None,
        f"results/{TABLE}",
        inputs={"scilit": str(projects.file("journals/wos_archaeology_20_journals.jsonl.gz"))},
        scilit={"window": {"first": None, "last": None}},
    )
    table = pd.read_csv(results / TABLE).query("split == 'test' and metric != 'ms_a_sample'")
    scores = table.pivot_table("value", "model", "metric", sort=False)
    for model, row in scores.iterrows():
        reached = bool(row["accuracy"] >= scores.at["tf-idf", "accuracy"])
        target = ("TF-IDF's accuracy", reached) if model == FINDER else ("", None)
        yield Result(str(model), ", ".join(f"{k} {v:.1%}" for k, v in row.items()), "", *target)
