"""The year that a text reads like: the evidence, and the calibration that weighs it."""

from collections.abc import Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from pandas import DataFrame

from annualbert.analyses import records
from annualbert.analyses.encoders.word_lookup import WordLookup
from annualbert.analyses.mining.analyses import DATING
from annualbert.analyses.mining.dating.calibration import Calibration, features, means, median_years
from annualbert.analyses.mining.dating.evidence import unknown_words
from annualbert.analyses.mining.dating.word_model import WordModel
from annualbert.analyses.mining.losses import masked_losses
from annualbert.chain.publishing import whole_model
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.files import digest, read_versioned
from annualbert.storage.published import require_unchanged

EVERY_WORD = 7  # passes that mask them all


def date(
    results: Path,
    models: Mapping[int, Path],
    lookups: Mapping[int, WordLookup],
    texts: Sequence[str],
) -> tuple[DataFrame, list[str]]:
    """The answers, and the reasons to doubt them."""
    if len(models) < 2:
        raise UserError(f"Dating compares years, and {results} has the model of only one.")
    known, about = _shared_words(results, lookups), _calibration(results, models)
    unknown = np.stack([unknown_words(each.tokenizer, texts) for each in lookups.values()], axis=2)
    words = unknown[1, :, 0]
    # A text of the usual length is masked as in the calibration. A short one has every word masked.
    usual = words >= about.get("shortest", np.inf)
    losses = np.empty((len(texts), len(models)))
    for rows, passes in ((usual, about.get("passes", 0)), (~usual, EVERY_WORD)):
        some = list(compress(texts, rows))
        for column, folder in enumerate(models.values()) if some else ():
            losses[rows, column] = means(np.array(masked_losses(folder, some, known, passes)))
    readable = ~np.isnan(losses[:, 0])
    table = DataFrame({"text": texts, "words": words})
    details = {f"loss_{year}": column for year, column in zip(models, losses.T, strict=True)}
    if about:
        calibration = Calibration(**about["calibration"])
        evidence = features(losses, means(unknown), *_word_scores(results, about, texts))
        chances = calibration.chances(evidence)
        years, error = median_years(chances, calibration.years), about["error"]
        short = readable & ~usual
        table["year"] = years
        table["error"] = np.where(readable & usual, error, np.nan)
        table["ridge_error"] = about.get("ridge_error", np.nan)
        table["trivial_error"] = about["trivial_error"]
        details |= {f"p_{y}": p for y, p in zip(calibration.years, chances.T, strict=True)}
        doubts = [*about["cautions"]]
        if short.any():
            doubts.append(
                f"{short.sum():,} text(s) have under {about['shortest']} words, far fewer than the "
                "papers on which the error was measured. Their year is less sure, and has no error."
            )
    else:
        table[["year", "error", "ridge_error", "trivial_error"]] = np.nan
        doubts = [
            "No calibration matches these models, so no year is given: the lowest loss favours "
            "late models, which have trained longer. For a series trained here, "
            f"`snakemake {DATING.tables[DATING.name]}` calibrates it and measures its error."
        ]
    table["year"] = table["year"].astype("Int64").where(readable)
    if not readable.all():
        doubts.append(f"{(~readable).sum():,} text(s) have too few known words to get a year.")
    return table.assign(**details), doubts


def _word_scores(results: Path, about: Mapping[str, Any], texts: Sequence[str]) -> list[np.ndarray]:
    """A calibration of 0.2.0 weighs the models' evidence alone."""
    if "ridge_error" not in about:
        return []
    folder = results / layout.DATING_WORDS.relative_to(layout.RESULTS)
    require_unchanged(folder, results)
    return [WordModel.load(folder).scores(texts)]


def _shared_words(results: Path, lookups: Mapping[int, WordLookup]) -> int:
    fewest, *others = sorted((each.tokenizer.get_vocab() for each in lookups.values()), key=len)
    if not all(fewest.items() <= other.items() for other in others):
        raise UserError(
            f"The models in {results} have different tokenizers, so their losses do not compare "
            "and cannot date a text."
        )
    return len(fewest)


def _calibration(results: Path, models: Mapping[int, Path]) -> dict[str, Any]:
    """Only if it was fitted to these very models."""
    file = results / DATING.record.relative_to(layout.RESULTS)
    if not file.is_file():
        return {}
    record = read_versioned(file, records.FORMAT)
    present = {
        f"M_{year}": (provenance := whole_model(folder)) and digest(provenance["files"])
        for year, folder in models.items()
    }
    return record["about"] if record["basis"]["models"] == present else {}
