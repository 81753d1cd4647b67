"""Figs. 7 and 8: random forests on each model's vectors of each year's abstracts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from annualbert.analyses.encoders.baselines import VECTORS, embedding
from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.evaluation.tasks.examples import LEADING
from annualbert.analyses.mining.samples import HALVES, LABELS, TEXTS, ask_for_pools

FORESTS = TaskType("forests", f"{__package__}.forests:score_forests", Machine.CPU, version=2)
FEWEST_ABSTRACTS = 20


class Probe(NamedTuple):
    label: str
    texts: str = TEXTS
    largest_only: bool = False


PROBES = {
    "major": Probe("major"),
    "major_second_half": Probe("major", HALVES),
    "sub": Probe("sub"),
    "cross_field": Probe("cross_field"),
    "sub_largest": Probe("sub", largest_only=True),
}


def probe_matrices(context: AnalysisContext) -> Tables:
    pools, notes = usable_pools(context)
    models, chosen = context.config.years.modelled, probes_of(context, PROBES)
    vectors = {
        (model, year, texts): ask_for_vectors(
            context, f"M_{model}", context.model(model), year, pool, texts
        )
        for model in models
        for year, pool in pools.items()
        for texts in dict.fromkeys(probe.texts for probe in chosen.values())
    }
    forests = {
        (name, model, year): ask_for_forests(
            context, name, f"M_{model} on {year}", vectors[model, year, probe.texts], pool
        )
        for year, pool in pools.items()
        for model in models
        for name, probe in chosen.items()
    }
    summary = []
    for name, probe in chosen.items():
        years = [year for year in pools if forests[name, models[0], year].value["runs"]]
        if left_out := [str(year) for year in pools if year not in years]:
            notes.append(
                f"The probe {name} has too few labels that differ, or no held-out one, in "
                f"{', '.join(left_out)}."
            )
        means = np.array(
            [[mean_score(forests[name, model, year]) for year in years] for model in models]
        )
        relative = normalised(means, [models.index(year) for year in years])
        for (row, column), mean in np.ndenumerate(means):
            model, year = models[row], years[column]
            unknown = vectors[model, year, probe.texts].value["unknown_share"]
            error = standard_error(forests[name, model, year], forests[name, year, year])
            majority = np.mean(
                [run[LEADING] for run in forests[name, model, year].value["majority"]]
            )
            summary.append(
                (name, model, year, mean, error, relative[row, column], unknown, majority)
            )
    tested = {key[2]: n for key, each in reversed(forests.items()) if (n := each.value["test"])}
    wanted = context.config.mining.probes.test
    if few := [f"{count} in {year}" for year, count in sorted(tested.items()) if count < wanted]:
        notes.append(
            f"A run tests on fewer than {wanted} {context.terms.samples}: {', '.join(few)}."
        )
    columns = ("probe", "model_year", "data_year")
    return Tables(
        {
            "probes": Rows(
                (*columns, "f1", "error_of_difference", "normalised", "unknown_share", "majority"),
                summary,
            ),
            "probes_raw": Rows((*columns, "run", "metric", "value"), list(raw_scores(forests))),
        },
        notes,
        {"pools": {year: pool.value["count"] for year, pool in pools.items()}},
    )


def probes_of(context: AnalysisContext, names: Iterable[str]) -> dict[str, Probe]:
    """Only arXiv's labels belong to fields."""
    of_arxiv = context.terms.of_arxiv
    return {name: PROBES[name] for name in names if of_arxiv or PROBES[name].label == "sub"}


def normalised(means: np.ndarray, diagonal: list[int]) -> np.ndarray:
    """The paper's P-hat: each column from 0 to 1, less its own year's row. A flat column is 0."""
    low, reach = means.min(axis=0), np.ptp(means, axis=0)
    scaled = np.divide(means - low, reach, out=np.zeros_like(means), where=reach > 0)
    return scaled - scaled[diagonal, np.arange(len(diagonal))]


def usable_pools(context: AnalysisContext) -> tuple[dict[int, Result], list[str]]:
    pools, settings = ask_for_pools(context), context.config.mining.probes
    usable = {year: pool for year, pool in pools.items() if pool.value["count"] >= FEWEST_ABSTRACTS}
    notes, texts = [], context.terms.samples
    if not any(pool.value["count"] for pool in pools.values()):
        return {}, [f"The {context.terms.papers} have no labels to predict."]
    if few := [str(year) for year in pools if year not in usable]:
        notes.append(f"Fewer than {FEWEST_ABSTRACTS} {texts} have a category in {', '.join(few)}.")
    wanted = settings.train + settings.test
    if short := [str(year) for year, pool in usable.items() if pool.value["count"] < wanted]:
        notes.append(
            f"Fewer than {wanted:,} {texts} were there to draw from in {', '.join(short)}."
        )
    return usable, notes


def ask_for_vectors(
    context: AnalysisContext, name: str, model: Source, year: int, pool: Result, texts: str = TEXTS
) -> Result:
    label = f"{name} reads {year}{', second halves' * (texts == HALVES)}"
    pooling = context.config.mining.probes.pooling
    return context.ask(embedding(label, model, pool.source(texts), pool.value["count"], pooling))


def ask_for_forests(
    context: AnalysisContext, probe: str, label: str, vectors: Result, pool: Result
) -> Result:
    settings = context.config.mining.probes
    arguments = {
        "vectors": vectors.source(VECTORS),
        "labels": pool.source(LABELS),
        "label": PROBES[probe].label,
        "largest": settings.largest_subcategories if PROBES[probe].largest_only else None,
        "seed": context.config.seed,
        **settings.model_dump(include={"train", "test", "runs", "trees"}),
    }
    minutes = settings.runs * settings.trees * settings.train / 6e6
    return context.ask(CachedTask(FORESTS, f"{probe}, {label}", arguments, minutes))


def scores_by_run(forests: Result) -> np.ndarray:
    return np.array([run[LEADING] for run in forests.value["runs"]])


def mean_score(forests: Result) -> float:
    return float(scores_by_run(forests).mean())


def standard_error(forests: Result, reference: Result) -> float | None:
    """Of the mean difference. Runs may all test on the same few papers, so those vary too."""
    differences = scores_by_run(forests) - scores_by_run(reference)
    if len(differences) < 2:
        return None
    by_papers = np.subtract(forests.value["resampled"], reference.value["resampled"]).std()
    return float(np.hypot(differences.std(ddof=1) / len(differences) ** 0.5, by_papers))


def raw_scores(forests: Mapping[Any, Result]) -> Iterator[tuple[Any, ...]]:
    for key, result in forests.items():
        for run, scores in enumerate(result.value["runs"]):
            yield from ((*key, run, metric, value) for metric, value in scores.items())
