"""The year that held-out papers read like, and its error beside three baselines."""

from itertools import pairwise
from typing import Any

from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.mining import fields
from annualbert.analyses.mining.dating.calibration import RIDGE
from annualbert.analyses.mining.forgetting import BY_PAPER, PASSES, ask_for_losses, shared_words
from annualbert.analyses.mining.samples import TEXTS, ask_for_heldout, heldout_by_model
from annualbert.storage import layout

COUNTING = TaskType("unknown", f"{__package__}.evidence:write_unknown", Machine.CPU)
SCORING = TaskType("word-model", f"{__package__}.evidence:write_word_scores", Machine.CPU)
FITTING = TaskType("calibration", f"{__package__}.fitting:calibrate", Machine.CPU, version=3)
UNKNOWN, SCORES, WORD_MODEL = "unknown.npy", "scores.npy", "words"
FOLDS = 5
FEWEST_PAPERS = 3  # behind a year that may be given, so that every fold leaves two to fit

ERRORS = ("first", "last", "method", "papers", "error", "standard_error", "exact")
GUESSES = ("first", "last", "method", "year", "guess", "papers")


def measure(context: AnalysisContext) -> Tables:
    breaks, heldout = fields.breaks(context), _heldout(context)
    ids = [each for sample in heldout for each in sample.value["ids"]]
    fits, folders = [], {}
    if len({*ids}) >= 2 * FEWEST_PAPERS:
        texts = [sample.source(TEXTS) for sample in heldout]
        arguments = {"corpus": context.corpus, "texts": texts, "ids": ids}
        words = context.ask(CachedTask(SCORING, "the years of words", arguments, 5, 8000))
        fits = _fits(context, heldout, words, breaks)
        folders = {layout.DATING_WORDS: words.source(WORD_MODEL)}
    errors, guesses = [], []
    for fit in fits:
        for method, pairs in fit["guesses"].items():
            errors.append((*fit["span"], method, *fit["errors"][method]))
            guesses += [(*fit["span"], method, *pair) for pair in pairs]
    tables = {"dating": Rows(ERRORS, errors), "dating_guesses": Rows(GUESSES, guesses)}
    if not fits:
        note = (
            f"No text is dated: dating takes two years with held-out text from {FEWEST_PAPERS} "
            f"{context.terms.papers} or more. Raise `corpus.heldout`, which retrains."
        )
        return Tables(tables, [note])
    cautions = fields.cautions(breaks, "so a text's field gives away part of its year")
    about = {
        "calibration": fits[0]["calibration"],
        "shortest": fits[0]["shortest"],
        "passes": PASSES,
        "error": fits[0]["errors"]["calibrated"][1],
        "ridge_error": fits[0]["errors"][RIDGE][1],
        "trivial_error": fits[0]["errors"]["middle year"][1],
        "cautions": cautions,
    }
    return Tables(tables, cautions, about, folders)


def _heldout(context: AnalysisContext) -> list[Result]:
    """Those of the loss matrix, and the years that the base model takes in before its own."""
    earlier = [year for year in context.corpus if year < context.config.years.first]
    samples = [ask_for_heldout(context, earlier), *heldout_by_model(context).values()]
    return [sample for sample in samples if sample.value["count"]]


def _fits(
    context: AnalysisContext, heldout: list[Result], words: Result, breaks: list[int]
) -> list[dict[str, Any]]:
    """Of all the years, and then of each stretch with a steady mix of fields."""
    years, known = context.config.years, shared_words(context)
    models = {year: context.model(year) for year in years.modelled}
    losses = [
        [ask_for_losses(context, f"M_{year} dates", model, sample, known) for sample in heldout]
        for year, model in models.items()
    ]
    arguments = {"models": [*models.values()], "texts": [each.source(TEXTS) for each in heldout]}
    unknown = context.ask(CachedTask(COUNTING, "unknown words of held-out papers", arguments, 0.5))
    evidence = {
        "losses": [[each.source(BY_PAPER) for each in by_year] for by_year in losses],
        "unknown": unknown.source(UNKNOWN),
        "word_scores": words.source(SCORES),
        "models": years.modelled,
        "ids": [each for sample in heldout for each in sample.value["ids"]],
        "years": [each for sample in heldout for each in sample.value["years"]],
        "in_passages": context.terms.in_passages,
    }
    starts = [min(context.corpus), *(years.period(year)[0] for year in breaks), years.last + 1]
    spans = dict.fromkeys([(starts[0], starts[-1]), *pairwise(starts)])
    asked = [
        context.ask(CachedTask(FITTING, "dating", {**evidence, "span": span}, 0.1))
        for span in spans
    ]
    return [fit for each in asked if (fit := each.value)]
