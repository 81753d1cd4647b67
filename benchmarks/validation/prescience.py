"""Prescient papers should be the cited ones."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from annualbert import Series
from annualbert.vocabulary.tokenizer import split_words
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

YEARS = [2010, 2012, 2014, 2016, 2018]
PAPERS, TARGET = 900, 0.33


def citations(projects: Projects) -> Iterator[Result]:
    series, abstracts = Series(projects.whole()), projects.abstracts
    counts = {
        year: Counter(split_words(" ".join(own))) for year, own in abstracts.groupby("year")["text"]
    }

    def by_frequency(texts: pd.Series, year: int) -> list[float]:
        """A paper's mean log ratio of word frequencies, in years t+3 to t+5 over t-3 to t-1."""
        before, after = (
            sum((counts[y] for y in range(a, a + 3)), Counter[str]()) for a in (year - 3, year + 3)
        )
        return [
            np.mean([np.log((after[w] + 1) / (before[w] + 1)) for w in split_words(t)])
            for t in texts
        ]

    found = {}
    for year in YEARS:
        papers = abstracts[abstracts["year"] == year].dropna(subset="citations")
        papers = papers.sample(frac=1, random_state=0)[:PAPERS].reset_index()
        scores = series.prescience(papers["text"], year)[["prescience", "by_model", "by_frequency"]]
        scores["simple"] = by_frequency(papers["text"], year)
        own = found[year] = scores.corrwith(papers["citations"], method="spearman")
        measure = f"Spearman with citations in {year} ({len(papers)} papers)"
        yield Result(measure, f"{own['prescience']:.3f}", f"frequencies: {own['simple']:.3f}")
    mean = pd.DataFrame(found).mean(axis=1)
    reached = bool(mean["prescience"] >= TARGET and mean["prescience"] > mean["simple"])
    simple = f"frequencies: {mean['simple']:.3f}"
    yield Result(
        "their mean",
        f"{mean['prescience']:.3f}",
        simple,
        f"at least {TARGET}, and above it",
        reached,
    )
    for part in ("by_model", "by_frequency"):
        yield Result(f"the mean for `{part}` alone", f"{mean[part]:.3f}")
