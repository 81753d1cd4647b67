"""The measure behind `change`, against people's judgments of which words changed meaning."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from annualbert.analyses.encoders.contextual import Span, span_vectors
from annualbert.analyses.encoders.loading import load_reader
from annualbert.analyses.mining.words.change import shift
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

ENCODER, TARGET = Path("google-bert/bert-base-uncased"), 0.56


def dwug(projects: Projects) -> Iterator[Result]:
    uses = pd.read_json(projects.file("change/dwug-en-uses.jsonl.gz"), lines=True)
    gold = pd.read_csv(projects.file("change/dwug-en-gold.tsv"), sep="\t")
    uses["span"] = list(map(Span, uses["text"], uses["start"], uses["end"]))
    uses["form"] = [text[start:end].lower() for text, start, end in uses["span"]]
    reader, scores, random = load_reader(ENCODER), [], np.random.default_rng(0)
    for word in gold["word"]:
        # `change` follows one spelling: here the one that both periods use most.
        own = uses[uses["word"] == word]
        own = own[own["form"] == pd.crosstab(own["form"], own["period"]).min(axis=1).idxmax()]
        vectors, first = span_vectors(*reader, own["span"].tolist()), own["period"].eq(1).to_numpy()
        similar = vectors @ vectors.T
        scores.append([*_measures(similar, first), *_measures(similar, random.permutation(first))])
    table = pd.DataFrame(scores, columns=["ours", "pairwise", "ours shuffled", "pairwise shuffled"])
    for name, rows in (
        ("odd", slice(1, None, 2)),
        ("even", slice(0, None, 2)),
        ("all", slice(None)),
    ):
        found = table[rows].corrwith(gold["graded"][rows], method="spearman")
        target = (
            (f"at least {TARGET}", bool(found["ours"] >= TARGET)) if name == "all" else ("", None)
        )
        yield Result(
            f"Spearman with DWUG's graded change, {name} words ({len(table[rows])})",
            f"{found['ours']:.3f}",
            f"average pairwise distance: {found['pairwise']:.3f}",
            *target,
        )
    yield Result(
        "the same with the periods shuffled, which should be near 0",
        f"{found['ours shuffled']:.3f}",
        f"average pairwise distance: {found['pairwise shuffled']:.3f}",
    )


def _measures(similar: np.ndarray, first: np.ndarray) -> tuple[float, float]:
    return shift(similar, first).item(), 1 - similar[first][:, ~first].mean()
