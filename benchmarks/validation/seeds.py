"""What three replicates call real, a fourth should see too."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pandas import DataFrame
from transformers import AutoModelForMaskedLM

from annualbert import Series
from annualbert.analyses.encoders.contextual import around
from annualbert.analyses.encoders.fill_mask import log_probabilities
from annualbert.analyses.encoders.loading import load_reader
from annualbert.analyses.mining import weights
from annualbert.analyses.mining.intervals import Estimate
from annualbert.analyses.mining.words import trends
from annualbert.analyses.mining.words.history import History
from annualbert.analyses.mining.words.usage import Usage
from annualbert.storage import layout
from benchmarks.validation.projects import Projects
from benchmarks.validation.result import Result

YEARS = {"even": range(2010, 2020, 2), "odd": range(2011, 2020, 2)}
RISING = ["deep", "drone"]
WORDS, FEWEST_USES = 100, 300


def some_words(results: Path, count: int) -> list[str]:
    uses = sum(map(Counter, History(results).counts.values()), Counter[str]())
    common = sorted(w for w, n in uses.items() if n >= FEWEST_USES and w.isalpha() and len(w) > 2)
    return np.random.default_rng(0).permutation(common)[:count].tolist()


def _with_a_fourth(chains: list[Path], name: str) -> Result:
    words = some_words(chains[0], WORDS)
    three, fourth = (Series(each).trend(None, words, [*YEARS[name]]) for each in chains)
    three["fourth"] = fourth["probability"]
    calls, by_fourth, by_mean = [], [], []
    for _, rows in three.dropna(subset="probability").groupby("word"):
        line = _line(rows)
        for a, b in combinations(range(len(line)), 2):
            calls.append(trends.direction(line[a], line[b], np.ptp(rows["year"].iloc[[a, b]])))
            by_mean.append(np.sign(line[b].value - line[a].value))
            by_fourth.append(np.sign(rows["fourth"].iloc[b] - rows["fourth"].iloc[a]))
    real, agrees = np.array(calls) != 0, np.equal(by_mean, by_fourth)
    return Result(
        f"a fourth seed agrees with the changes called real, {name} years",
        f"{agrees[real].mean():.1%} of {real.sum():,}",
        f"all {len(real):,} changes: {agrees.mean():.1%}",
        "at least 95%",
        bool(agrees[real].mean() >= 0.95),
    )


def agreement(projects: Projects) -> Iterator[Result]:
    chains = [projects.three(), projects.fourth()]
    yield from (_with_a_fourth(chains, name) for name in YEARS)
    for series in (Series(chains[0]), Series(projects.whole())):
        table = series.trend(None, RISING, [year for year in series.years if year % 2 == 0])
        for word, rows in table.dropna(subset="probability").groupby("word"):
            first, *_, last = _line(rows)
            span = f"{rows['year'].min()} to {rows['year'].max()}"
            yield Result(
                f"“{word}”, {span}, {series.replicates} chains",
                " to ".join(f"{e.value:.2g} [{e.low:.2g}, {e.high:.2g}]" for e in (first, last)),
                f"uses: {rows['count'].iloc[0]} to {rows['count'].iloc[-1]}",
                "a real rise",
                rows["moved"].iloc[-1] == "rise",
            )


def _line(rows: DataFrame) -> list[Estimate]:
    return [Estimate(*row) for row in rows[["probability", "low", "high"]].to_numpy()]


def noise(projects: Projects) -> Iterator[Result]:
    """The standard deviation between seeds of a word's log probability, in one year."""
    results, year = projects.three(), 2014
    shards = {int(each.name): each for each in results.glob("corpus/*/[0-9]*")}
    uses = [Usage(shards, w).sample(shards, trends.CONTEXTS, True) for w in some_words(results, 50)]

    def deviation(models: list[Path]) -> list[float]:
        logs = []
        for folder in models:
            reader = load_reader(folder, AutoModelForMaskedLM)
            asked = (around(reader[0], [span for _, span in own]) for own in uses)
            found = [log_probabilities(*reader, questions) for questions in asked]
            logs.append([(each[0], each.mean()) for each in found])
        return np.median(np.std(logs, axis=0, ddof=1), axis=0).tolist()

    chains = [layout.chain_folder(replicate, results) for replicate in (1, 2, 3)]
    one, many = deviation([chain / f"M_{year}" for chain in chains])
    with TemporaryDirectory() as scratch:
        mixes = [Path(scratch, str(number)) for number in range(len(chains))]
        for chain, mix in zip(chains, mixes, strict=True):
            weights.interpolate(chain / f"M_{year - 1}", chain / f"M_{year}", 0.5, mix)
        averaged = deviation(mixes)[0]
    simple = f"one sentence: {one:.2f}"
    yield Result("nats between seeds, in real contexts", f"{many:.2f}", simple)
    yield Result("the same, weights averaged with the year before", f"{averaged:.2f}", simple)
