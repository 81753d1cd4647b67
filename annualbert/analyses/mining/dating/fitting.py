"""Fitting the calibration, and measuring it on papers that it was not fitted to."""

from collections import Counter
from statistics import median_low
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.mining.dating.calibration import (
    RIDGE,
    Calibration,
    features,
    means,
    median_years,
)
from annualbert.analyses.mining.dating.measure import FEWEST_PAPERS, FOLDS


def calibrate(
    context: TaskContext,
    losses: list[list[Source]],
    unknown: Source,
    word_scores: Source,
    models: list[int],
    ids: list[str],
    years: list[int],
    in_passages: bool,
    span: tuple[int, int],
) -> dict[str, Any] | None:
    """`losses` is by model and sample, and `span` is the range of the years to tell apart."""
    by_model = [np.hstack([np.load(each.path) for each in samples]) for samples in losses]
    loss, words = means(np.stack(by_model, axis=2)), np.load(unknown.path)
    usable = ~np.isnan(loss[:, 0]) & np.isin(years, range(*span))
    truth, scores = np.array(years)[usable], np.load(word_scores.path)[usable]
    numbers = np.unique(ids, return_inverse=True)[1][usable]
    _, document = np.unique([truth, numbers], axis=1, return_inverse=True)
    classes = year_classes(truth, document)
    if len({*classes}) < 2:
        return None
    # A model has read the rest of a held-out passage's document, and gives its year away.
    trusted = not in_passages
    rows = features(trusted * loss[usable], trusted * means(words)[usable], scores)
    first, last = int(truth.min()), int(truth.max())
    guesses = {
        "calibrated": cross_validated(rows, classes, document),
        RIDGE: np.clip(scores[:, 0].round(), first, last).astype(int),
        "lowest loss": np.array(models)[loss[usable].argmin(axis=1)],
        "middle year": np.full(len(truth), median_low({*truth.tolist()})),
    }
    return {
        "span": [first, last],
        "calibration": fit(rows, classes)._asdict(),
        "shortest": int(np.median(words[1, usable, 0]) // 2),
        "errors": {method: errors(guess, truth, document) for method, guess in guesses.items()},
        "guesses": {
            method: sorted(
                (*pair, papers)
                for pair, papers in Counter(
                    zip(truth.tolist(), guess.tolist(), strict=True)
                ).items()
            )
            for method, guess in guesses.items()
        },
    }


def year_classes(truth: np.ndarray, document: np.ndarray) -> np.ndarray:
    """Each text's year. Years with too few documents are joined, and named by their median."""
    groups: list[list[int]] = []  # the year of each document
    for year in truth[np.unique(document, return_index=True)[1]].tolist():
        if not groups or (year != groups[-1][-1] and len(groups[-1]) >= FEWEST_PAPERS):
            groups.append([])
        groups[-1].append(year)
    if len(groups) > 1 and len(groups[-1]) < FEWEST_PAPERS:
        groups[-2:] = [groups[-2] + groups[-1]]
    names = {year: median_low(group) for group in groups for year in group}
    return np.array([names[year] for year in truth.tolist()], int)


def fit(rows: np.ndarray, truth: np.ndarray) -> Calibration:
    """Every year is as likely beforehand, however many papers it has."""
    years = np.unique(truth)
    even = np.full(len(years), 1 / len(years))
    scale = np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1)
    # Fewer papers for each feature say less about how the features vary together.
    shrinkage = rows.shape[1] / (rows.shape[1] + len(rows))
    model = LinearDiscriminantAnalysis("lsqr", shrinkage, priors=even).fit(rows / scale, truth)
    weights, offsets = model.coef_ / scale, model.intercept_
    if len(years) == 2:  # scikit-learn then keeps only the second's odds against the first
        weights, offsets = np.vstack([0 * weights, weights]), np.array([0, *offsets])
    return Calibration(years.tolist(), weights.tolist(), offsets.tolist())


def cross_validated(rows: np.ndarray, truth: np.ndarray, document: np.ndarray) -> np.ndarray:
    """Documents are numbered by year, and within a year in random order."""
    folds, guesses = document % FOLDS, np.zeros_like(truth)
    for fold in np.unique(folds):
        calibration = fit(rows[folds != fold], truth[folds != fold])
        guesses[folds == fold] = median_years(
            calibration.chances(rows[folds == fold]), calibration.years
        )
    return guesses


def errors(guess: np.ndarray, truth: np.ndarray, document: np.ndarray) -> list[float]:
    """Documents, mean absolute error, its standard error, and the share dated exactly.

    Each year counts the same, so that a growing corpus does not reward guessing late.
    """
    texts = np.bincount(document)
    miss, exact, year = (
        np.bincount(document, each) / texts for each in (abs(guess - truth), guess == truth, truth)
    )
    years = [year == each for each in np.unique(year)]
    return [
        len(texts),
        float(np.mean([miss[own].mean() for own in years])),
        float(np.sqrt(sum(_variance(miss, own) / own.sum() for own in years)) / len(years)),
        float(np.mean([exact[own].mean() for own in years])),
    ]


def _variance(miss: np.ndarray, own: np.ndarray) -> float:
    """A year with one document takes that of all years."""
    return float((miss[own] if own.sum() > 1 else miss).var(ddof=1))
