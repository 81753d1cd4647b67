"""F1 three ways, and how much it would vary with another sample of examples."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from annualbert.analyses.encoders.texts import write_lines
from annualbert.analyses.evaluation.tasks.examples import LEADING, RESAMPLED, Example, Form
from annualbert.analyses.evaluation.tasks.spans import spans_of

METRICS = ("micro_f1", "macro_f1", "weighted_f1")
DRAWS = 1000


class Counts(NamedTuple):
    """Sparse, by example and class."""

    hits: Any
    wanted: Any
    given: Any

    @classmethod
    def of(cls, true: set[tuple], predicted: set[tuple], examples: int) -> "Counts":
        """An item begins with its example and ends in its class. It hits if it is in both sets."""
        classes = {name: n for n, name in enumerate(sorted({i[-1] for i in true | predicted}))}

        def counted(items: Iterable[tuple]) -> Any:
            places = np.array([(item[0], classes[item[-1]]) for item in items], int).reshape(-1, 2)
            shape = (examples, max(len(classes), 1))
            return sparse.csr_array((np.ones(len(places)), tuple(places.T)), shape)

        return cls(counted(true & predicted), counted(true), counted(predicted))

    def f1(self, uses: np.ndarray, metric: str, by_chance: bool = False) -> np.ndarray:
        """For each row of `uses`, which says how often each example counts."""
        hits, wanted, given = (uses @ each for each in self)
        if by_chance:  # what the same labels would hit if they were dealt out at random
            hits = wanted * given / uses.sum(1, keepdims=True)
        if metric == "micro_f1":
            return 2 * hits.sum(1) / np.maximum((wanted + given).sum(1), 1)
        weights = wanted if metric == "weighted_f1" else wanted + given > 0
        by_class = 2 * hits / np.maximum(wanted + given, 1)
        return (by_class * weights).sum(1) / np.maximum(weights.sum(1), 1)

    def scores(self) -> dict[str, float]:
        once = np.ones((1, self.hits.shape[0]))
        return {metric: self.f1(once, metric).item() for metric in METRICS}


def label_counts(true: Sequence[str], predicted: Sequence[str]) -> Counts:
    return Counts.of(set(enumerate(true)), set(enumerate(predicted)), len(true))


def span_counts(examples: Sequence[Example], tags: Sequence[Sequence[str]]) -> Counts:
    """On whole spans, against all true ones, even those that overlap and so cannot be tagged."""
    true = {(index, *span) for index, example in enumerate(examples) for span in example.spans}
    predicted = {(index, *span) for index, each in enumerate(tags) for span in spans_of(each)}
    return Counts.of(true, predicted, len(examples))


def label_scores(true: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    """With one label an example, micro F1 is accuracy."""
    return label_counts(true, predicted).scores()


def counts_of(
    examples: Sequence[Example], predicted: Sequence[Sequence[str]], form: Form
) -> Counts:
    """`predicted` has each example's one label, or its words' tags."""
    if form == "ner":
        return span_counts(examples, predicted)
    return label_counts([each.label for each in examples], [each[0] for each in predicted])


def tested(
    examples: Sequence[Example], predicted: Sequence[Sequence[str]], form: Form, folder: Path
) -> dict[str, float]:
    """The scores. The folder gets the predictions, and draws of the score and of chance."""
    counts = counts_of(examples, predicted, form)
    draws = resampled(counts, LEADING)
    chance = 0 * draws if form == "ner" else resampled(counts, LEADING, by_chance=True)
    np.save(folder / RESAMPLED, [draws, chance])
    write_lines(folder / "test_predictions.jsonl", predicted)
    return counts.scores()


def resampled(counts: Counts, metric: str, by_chance: bool = False) -> np.ndarray:
    """The score itself, and then on bootstrap samples, which are the same for every method."""
    examples, random = counts.hits.shape[0], np.random.default_rng(0)
    even = np.full(examples, 1 / examples)
    samples = (random.multinomial(examples, even, 100) for _ in range(DRAWS // 100))
    every = chain([np.ones((1, examples))], samples)
    return np.concatenate([counts.f1(uses, metric, by_chance) for uses in every])


def interval(scores: np.ndarray) -> list[float]:
    """The value and its 95% interval, from `resampled` or from a difference of two."""
    return [float(scores[0]), *np.quantile(scores[1:], [0.025, 0.975]).tolist()]
