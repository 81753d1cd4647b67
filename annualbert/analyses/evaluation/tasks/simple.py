"""What can be had without an encoder: the commonest label, and a linear model on TF-IDF."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import LEADING, SPLITS, Example, Form, read_split
from annualbert.analyses.evaluation.tasks.scores import counts_of, tested
from annualbert.analyses.evaluation.tasks.spans import tags_of

STRENGTHS = (0.1, 1.0, 10.0)
LSA_DIMENSIONS = 100
Predictor = Callable[[Sequence[Example]], Sequence[str]]  # a label an example, or a tag a word
Features = Callable[[Sequence[Example]], Any]


class Candidate(NamedTuple):
    """What one setting of a method predicts."""

    dev: Sequence[str]
    test: Sequence[str]


def score_simple(context: TaskContext, method: str, data: Source, form: Form) -> dict[str, Any]:
    train, dev, test = (read_split(data.path, split) for split in SPLITS)
    candidates = (Candidate(each(dev), each(test)) for each in METHODS[method](train, form))
    return best_of(candidates, dev, test, form, context.folder)


def best_of(
    candidates: Iterable[Candidate],
    dev: list[Example],
    test: list[Example],
    form: Form,
    folder: Path,
) -> dict[str, Any]:
    """Dev chooses, and only its choice is scored on test."""

    def by_example(predicted: Sequence[str], examples: list[Example]) -> list[list[str]]:
        rest = map(str, predicted)
        return [[*islice(rest, len(each.texts) if form == "ner" else 1)] for each in examples]

    scored = ((counts_of(dev, by_example(c.dev, dev), form).scores(), c) for c in candidates)
    on_dev, best = max(scored, key=lambda each: each[0][LEADING])
    return {"dev": on_dev, "test": tested(test, by_example(best.test, test), form, folder)}


def _labels(examples: Sequence[Example], form: Form) -> list[str]:
    if form == "ner":
        return [tag for example in examples for tag in tags_of(example.spans, len(example.texts))]
    return [example.label for example in examples]


def majority(train: Sequence[Example], form: Form) -> Iterator[Predictor]:
    """For entities, each word's own commonest tag: the commonest of all is O, which scores 0."""
    labels = _labels(train, form)
    commonest = Counter(labels).most_common(1)[0][0]
    if form != "ner":
        yield lambda examples: [commonest] * len(examples)
        return
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    words = (word for example in train for word in example.texts)
    for word, tag in zip(words, labels, strict=True):
        seen[word.lower()][tag] += 1
    tags = {word: counts.most_common(1)[0][0] for word, counts in seen.items()}
    yield lambda examples: [tags.get(w.lower(), commonest) for e in examples for w in e.texts]


def tf_idf(train: Sequence[Example], form: Form) -> Iterator[Predictor]:
    labels = _labels(train, form)
    if len(set(labels)) < 2:
        yield from majority(train, form)
        return
    for features, model in linear_models(train, form):
        yield partial(_predicted, features, model)


def _predicted(features: Features, model: LinearSVC, examples: Sequence[Example]) -> list[str]:
    return model.predict(features(examples)).tolist()


def linear_models(train: Sequence[Example], form: Form) -> Iterator[tuple[Features, LinearSVC]]:
    """One for each strength and weighting of the labels, for dev to choose from."""
    features = tf_idf_features(train, form)
    matrix, labels = features(train), _labels(train, form)
    # Each of up to a thousand tags needs its own fit, and the dual solver is far quicker for them.
    settings = (
        [(1.0, None, True)] if form == "ner" else product(STRENGTHS, (None, "balanced"), ["auto"])
    )
    for strength, weights, dual in settings:
        model = LinearSVC(C=strength, class_weight=weights, dual=dual, random_state=0, tol=1e-2)
        yield features, model.fit(matrix, labels)


def word_vectorizer(**changes: Any) -> TfidfVectorizer:
    """Punctuation counts: SciERC marks a relation's arguments with brackets."""
    settings = {"token_pattern": r"\w+|[^\w\s]+", "ngram_range": (1, 2), "max_features": 200_000}
    return TfidfVectorizer(sublinear_tf=True, dtype=np.float32, **settings | changes)


def tf_idf_features(train: Sequence[Example], form: Form) -> Features:
    if form == "ner":
        around = TfidfVectorizer(analyzer=list).fit(_windows(train))
        return lambda examples: around.transform(_windows(examples))
    if form == "pairs":
        return _pair_features(train)
    words = word_vectorizer().fit(example.texts[0] for example in train)
    return lambda examples: words.transform(example.texts[0] for example in examples)


def _pair_features(train: Sequence[Example]) -> Features:
    """Two texts of one topic share few words, so they are compared by latent semantic analysis."""
    words = word_vectorizer(ngram_range=(1, 1))
    known = words.fit_transform(dict.fromkeys(text for each in train for text in each.texts))
    topics = TruncatedSVD(min(LSA_DIMENSIONS, *known.shape), random_state=0).fit(known)
    centre = normalize(topics.transform(known)).mean(axis=0)

    def raw(examples: Sequence[Example]) -> np.ndarray:
        texts = words.transform(text for each in examples for text in each.texts)
        vectors = normalize(normalize(topics.transform(texts)) - centre)
        return paired(vectors[0::2], vectors[1::2])

    scaler = StandardScaler().fit(raw(train))
    return lambda examples: scaler.transform(raw(examples)) / np.sqrt(scaler.n_features_in_)


def paired(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    return np.column_stack([u * v, abs(u - v), (u * v).sum(axis=1)])


def _windows(examples: Sequence[Example]) -> Iterator[list[str]]:
    for example in examples:
        padded = ["", "", *(word.lower() for word in example.texts), "", ""]
        for index, word in enumerate(example.texts):
            near = [f"{offset} {padded[index + offset]}" for offset in range(5)]
            yield [*near, f"end {word[-3:]}", f"capital {word[0].isupper()}"]


METHODS = {"majority": majority, "tf-idf": tf_idf}
