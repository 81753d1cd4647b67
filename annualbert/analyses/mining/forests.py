"""The runs of one cached task of a probe matrix."""

from collections import Counter
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import LEADING
from annualbert.analyses.evaluation.tasks.scores import label_counts, label_scores

DRAWS = 200
THREADS_PAY_FROM = 100_000  # numbers in the training set


def score_forests(
    context: TaskContext,
    vectors: Source,
    labels: Source,
    label: str,
    largest: int | None,
    seed: int,
    train: int,
    test: int,
    runs: int,
    trees: int,
) -> dict[str, Any]:
    """A run's abstracts follow from the seed and the labels, so every model gets the same."""
    features = np.load(vectors.path, mmap_mode="r")
    lines = read_lines(labels.path)
    names = np.array([each[label] for each in lines])
    documents = np.array([each.get("document", f"#{n}") for n, each in enumerate(lines)])
    kept = [name for name, _ in Counter(names.tolist()).most_common(largest)]
    eligible = np.flatnonzero(np.isin(names, kept))
    drawn = min(len(eligible), train + test)
    tested = max(1, drawn * test // (train + test))
    scores, majority, draws, test_sizes = [], [], [], [0]
    # A Bayesian bootstrap of the documents, the same for every run and model.
    numbers = np.unique(documents, return_inverse=True)[1]
    weights = np.random.default_rng(seed).standard_exponential((DRAWS, numbers.max() + 1))
    for run in range(runs if len(kept) > 1 and len({*documents[eligible]}) > 1 else 0):
        random = np.random.default_rng([seed, run])
        if "heldout" in lines[0]:
            unread = np.array([lines[row]["heldout"] for row in eligible])
            # Each document may have a held-out passage, and half of them must be left to fit on.
            apart = random.permutation(np.unique(documents[eligible]))
            apart = apart[: len(apart) // 2] if "document" in lines[0] else apart
            held = random.permutation(eligible[unread & np.isin(documents[eligible], apart)])[:test]
            others = eligible[~unread & ~np.isin(documents[eligible], documents[held])]
            fitted = random.permutation(others)[:train]
        else:
            held, fitted = split_by_document(
                random.choice(eligible, drawn, False), documents, tested
            )
        if not (len(held) and len(fitted)):
            continue
        cores = context.cores if len(fitted) * features.shape[1] >= THREADS_PAY_FROM else 1
        forest = RandomForestClassifier(trees, n_jobs=cores, random_state=random.integers(2**31))
        classes, targets = np.unique(names[fitted], return_inverse=True)
        forest.fit(features[fitted].astype(np.float32), targets)
        # Threads would add up the trees' votes in any order, and so break ties at random.
        predicted = forest.set_params(n_jobs=1).predict(features[held].astype(np.float32))
        counts = label_counts(names[held].tolist(), classes[predicted].tolist())
        scores.append(counts.scores())
        draws.append(counts.f1(weights[:, numbers[held]], LEADING))
        test_sizes.append(len(held))
        commonest = [classes[np.bincount(targets).argmax()]] * len(held)
        majority.append(label_scores(names[held].tolist(), commonest))
    resampled = np.mean(draws, axis=0).round(5).tolist() if draws else []
    return {"runs": scores, "majority": majority, "resampled": resampled, "test": max(test_sizes)}


def split_by_document(rows: np.ndarray, documents: np.ndarray, tested: int) -> list[np.ndarray]:
    """About `tested` of the rows, and the others. No document has passages on both sides."""
    sizes = Counter(documents[rows].tolist())  # in the order in which they were drawn
    count = min(int(np.searchsorted(np.cumsum([*sizes.values()]), tested)) + 1, len(sizes) - 1)
    in_test = np.isin(documents[rows], [*sizes][:count])
    return [rows[in_test], rows[~in_test]]
