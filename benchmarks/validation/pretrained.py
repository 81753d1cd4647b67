"""Continued on the Fed's minutes, a model should learn each year and predict the next."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from annualbert import Series
from annualbert.storage import layout
from annualbert.storage.files import write_if_changed
from annualbert.training.provenance import read_provenance
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

START = {"model": "distilbert/distilbert-base-uncased", "cutoff": 2019}
YEARS, LEAD = range(2019, 2023), 0.05
TABLE = "evaluation/walk_forward.csv"
SENTENCE = "The [MASK] continued to weigh on economic activity and employment."


def _made(projects: Projects, target: str) -> Path:
    folder = projects.folder / "minutes-text"
    with tarfile.open(projects.file("corpora/fomc-minutes.tar.gz")) as archive:
        for member in archive:
            name = Path(member.name).name
            if name.startswith(tuple(map(str, YEARS))) and (file := archive.extractfile(member)):
                write_if_changed(folder / name, file.read())
    stance = str(projects.file("corpora/fomc-stance.csv"))
    return projects.made(
        "minutes",
        folder,
        target,
        years={"base": YEARS[0], "last": YEARS[-1]},
        corpus={"name": "minutes"},
        model={"dropout": 0.1},
        training={"start": START},
        evaluation={"walk_forward": {"name": "stance", "file": stance, "text": "sentence"}},
    )


def minutes(projects: Projects) -> Iterator[Result]:
    results = _made(projects, "replicates")
    for year in YEARS:
        record = read_provenance(layout.model(str(year), results))
        ours, start = record["heldout_loss"], record["start_loss"]
        measure = f"loss of M_{year} on its year's held-out text"
        yield Result(
            measure, f"{ours:.2f}", f"starting model: {start:.2f}", "under it", ours < start
        )
    before, after = Series(results).trend(SENTENCE, "pandemic", YEARS[:2]).to_dict("records")
    yield Result(
        "the probability of “pandemic”, M_2019 to M_2020",
        f"{before['probability']:.2g} to {after['probability']:.2g}",
        f"uses: {before['count']} to {after['count']}",
        "a rise",
        after["probability"] > before["probability"],
    )


def stance(projects: Projects) -> Iterator[Result]:
    table = pd.read_csv(_made(projects, f"results/{TABLE}") / TABLE)
    table = table[table["year"] == "all"].set_index("model")
    simple = f"TF-IDF: {table.at['tf-idf', 'macro_f1']:.1%}"
    for model, row in table.drop("tf-idf").iterrows():
        lead = f"{row['over_tf_idf']:+.1%} [{row['over_low']:+.1%}, {row['over_high']:+.1%}]"
        target = (f"{LEAD:+.0%}", row["over_tf_idf"] >= LEAD) if model == "M_t" else ("", None)
        yield Result(f"macro F1 of {model}", f"{row['macro_f1']:.1%}: {lead}", simple, *target)
    own = table.loc["M_t"]
    for repeat in ("read", "labelled"):
        found = f"{own[f'already_{repeat}']:.0f} of {own['examples']}"
        yield Result(f"predicted sentences that were already {repeat}", found)
