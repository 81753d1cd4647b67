"""The evidence beside the losses: the words that each model lacks, and the word model's scores."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.mining.dating import word_model
from annualbert.analyses.mining.dating.measure import FOLDS, SCORES, UNKNOWN, WORD_MODEL
from annualbert.analyses.mining.samples import whole_text
from annualbert.corpus.sampling import papers_in, sampled

ROWS_A_YEAR = 5000


def write_word_scores(
    context: TaskContext, corpus: dict[int, Source], texts: list[Source], ids: list[str]
) -> None:
    """Fitted on training text. No held-out passage is scored by a fit to its own document."""
    rows = [
        (row["id"], year, whole_text(row))
        for year, folder in corpus.items()
        for row in sampled(_trained_on(folder), ROWS_A_YEAR, "dating")
    ]
    owners, years, lines = zip(*rows, strict=True)
    vectorizer, fitted = word_model.tf_idf(lines)
    truth, span = np.array(years), (min(corpus), max(corpus))
    weights = word_model.fit_weights(fitted, truth, span)
    word_model.WordModel(vectorizer, weights).save(context.folder / WORD_MODEL)

    heldout = vectorizer.transform([line for each in texts for line in read_lines(each.path)])
    scores = word_model.scores(heldout, weights)
    folds = np.unique(ids, return_inverse=True)[1] % FOLDS
    for fold in range(FOLDS):
        related = np.isin(owners, np.array(ids)[folds == fold])
        if related.any():
            without = word_model.fit_weights(fitted[~related], truth[~related], span)
            scores[folds == fold] = word_model.scores(heldout[folds == fold], without)
    np.save(context.folder / SCORES, scores)


def _trained_on(year: Source) -> Iterator[dict[str, Any]]:
    rows = papers_in([year.path], "title", "abstract", "heldout")
    return (row for row in rows if not row["heldout"])


def write_unknown(context: TaskContext, models: list[Source], texts: list[Source]) -> None:
    lines = [line for each in texts for line in read_lines(each.path)]
    found = [unknown_words(loading.load_tokenizer(model.path), lines) for model in models]
    np.save(context.folder / UNKNOWN, np.stack(found, axis=2))


def unknown_words(tokenizer: Any, texts: Sequence[str]) -> np.ndarray:
    """Two rows: each text's count of unknown words, and of all its words."""
    rows, added = loading.token_ids(tokenizer, texts), tokenizer.num_special_tokens_to_add()
    return np.array([(row.count(tokenizer.unk_token_id), len(row) - added) for row in rows]).T
