"""Held-out loss, model year by data year, and from it what each year learned and forgot."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.mining.control import ask_for_controls
from annualbert.analyses.mining.intervals import over_replicates
from annualbert.analyses.mining.samples import TEXTS, heldout_by_model

LOSSES = TaskType("losses", f"{__name__}:write_losses", Machine.GPU)
PASSES = 3
BY_PAPER = "losses.npy"
Papers = np.ndarray  # two rows: each paper's summed loss, and its count of masked words


def loss_matrix(context: AnalysisContext) -> Tables:
    years, samples = context.config.years.modelled, heldout_by_model(context)
    controls = ask_for_controls(context) if context.config.mining.shuffled_control else []
    heldout = {year: sample for year, sample in samples.items() if sample.value["count"]}
    shared = shared_words(context)
    chains = {"series": {year: context.replicates(year) for year in years}}
    if controls:
        later = {year: [each.source(str(year)) for each in controls] for year in years[1:]}
        chains["shuffled"] = {years[0]: context.replicates(years[0]), **later}
    asked = {
        (chain, model_year, year): [
            ask_for_losses(
                context, f"M_{model_year} of the {chain} on {year}", each, sample, shared
            )
            for each in replicates
        ]
        for chain, models in chains.items()
        for model_year, replicates in models.items()
        for year, sample in heldout.items()
    }
    losses = {
        key: np.array(
            [
                by_document(np.load(each.source(BY_PAPER).path), heldout[key[2]].value["documents"])
                for each in results
            ]
        )
        for key, results in asked.items()
    }
    losses = {key: papers for key, papers in losses.items() if papers[0, 1].any()}
    matrix = [
        (*key, *mean_loss(papers.mean(0)), papers.shape[2], int(papers[0, 1].sum()))
        for key, papers in losses.items()
    ]
    unscored = [str(year) for year in years if ("series", years[0], year) not in losses]
    return Tables(
        {
            "losses": Rows(
                ("chain", "model_year", "data_year", "loss", "error", "papers", "masked"), matrix
            ),
            "forgetting": Rows(
                ("chain", "year", "measure", "value", "error", "low", "high"),
                list(changes_over_replicates(losses, context.config.replicates)),
            ),
        },
        [f"No held-out {context.terms.row} can be scored in {', '.join(unscored)}."]
        * bool(unscored),
    )


def by_document(rows: np.ndarray, documents: list[int]) -> Papers:
    return np.array([np.bincount(documents, weights) for weights in rows])


def shared_words(context: AnalysisContext) -> int:
    """Each vocabulary begins with the one before."""
    return context.job(context.config.years.modelled[0]).vocabulary_size


def ask_for_losses(
    context: AnalysisContext, label: str, model: Source, sample: Result, known: int
) -> Result:
    """Dating asks for the same cached tasks, so the papers are read once for both."""
    arguments = {"model": model, "texts": sample.source(TEXTS), "known": known}
    return context.ask(CachedTask(LOSSES, label, arguments, 0.05 + sample.value["count"] / 3000))


def write_losses(context: TaskContext, model: Source, texts: Source, known: int) -> None:
    from transformers import AutoModelForMaskedLM

    from annualbert.analyses.encoders.loading import shared_reader
    from annualbert.analyses.mining.losses import losses_under
    from annualbert.training.launch import require_gpus

    require_gpus(context.gpus, context.runtime)
    reader = shared_reader(model, AutoModelForMaskedLM)
    np.save(context.folder / BY_PAPER, losses_under(*reader, read_lines(texts.path), known, PASSES))


def mean_loss(papers: Papers) -> tuple[float, float]:
    """For a masked word, with a standard error that is clustered by paper."""
    sums, counts = papers
    mean, n = sums.sum() / counts.sum(), len(sums)
    spread = ((sums - mean * counts) ** 2).sum() * n / (n - 1) if n > 1 else np.nan
    return float(mean), float(np.sqrt(spread) / counts.sum())


def changes_over_replicates(
    losses: Mapping[tuple[str, int, int], np.ndarray], replicates: int
) -> Iterator[tuple[Any, ...]]:
    """`losses` holds `Papers` for each replicate. The interval covers both papers and seeds."""
    each = [changes({key: own[n] for key, own in losses.items()}) for n in range(replicates)]
    together = changes({key: own.mean(axis=0) for key, own in losses.items()})
    for (*key, value, error), *rows in zip(together, *each, strict=True):
        yield *key, value, error, *over_replicates([row[3] for row in rows], error**2)[1:]


def changes(losses: Mapping[tuple[str, int, int], Papers]) -> Iterator[tuple[Any, ...]]:
    """What each year's training did, on the same masks. See docs/guides/mining.md."""
    for chain in dict.fromkeys(key[0] for key in losses):
        models, years = sorted({key[1] for key in losses}), sorted({key[2] for key in losses})
        for before, year in pairwise(models):
            rises = {}
            for data in years:
                old, new = losses[chain, before, data], losses[chain, year, data]
                rises[data] = np.array([new[0] - old[0], new[1]])
            earlier = [mean_loss(rises[data]) for data in years if data < year]
            if year in rises:
                own, own_error = mean_loss(rises[year])
                yield chain, year, "learned", -own, own_error
            if earlier:
                forgot = float(np.mean([rise for rise, _ in earlier]))
                error = float(np.linalg.norm([error for _, error in earlier])) / len(earlier)
                yield chain, year, "forgot", forgot, error
            if earlier and year in rises:
                yield chain, year, "specialised", forgot - own, float(np.hypot(error, own_error))
