"""The cached task that makes the journal finder from whatever does best on dev."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from annualbert.analyses.encoders.stock_classifier import SavedClassifier
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, read_split
from annualbert.analyses.evaluation.tasks.simple import word_vectorizer
from annualbert.corpus.sampling import papers_in, sampled
from annualbert.scilit.blend import Blend, Words
from annualbert.scilit.rankings import best_words, ranking_scores, tested
from annualbert.scilit.splits import text_of
from annualbert.scilit.tasks import MODEL
from annualbert.storage.digests import digests_of
from annualbert.storage.store import copy_files
from annualbert.training.launch import require_gpus

ARTICLES_A_JOURNAL = 500
LARGEST_WEIGHT = 30  # a dev set without a mistake would have no best one
USES = {"the blend": (1, 1), "TF-IDF": (0, 1), "ScilitBERT": (1, 0)}  # the first wins a tie


def blend(context: TaskContext, classifier: Source, data: Source, corpus: Source) -> dict[str, Any]:
    require_gpus(context.gpus, context.runtime)
    train, dev, test = (read_split(data.path, split) for split in SPLITS)
    model, words = SavedClassifier(classifier.path), _words(train, dev, corpus)
    parts = np.stack([model.logits(_texts(dev)), words.margins(_texts(dev))], axis=-1)
    targets = [model.labels.index(each.label) for each in dev]
    weights = {name: _fitted(parts, targets, uses) for name, uses in USES.items()}
    scores = {name: ranking_scores(parts @ own, model.labels, dev) for name, own in weights.items()}
    chosen = max(scores, key=lambda name: scores[name]["accuracy"])
    finder, folder = Blend(model, words, *weights[chosen]), context.folder / MODEL
    copy_files(classifier.path, folder, digests_of(classifier.path))
    words.save(folder)
    finder.save_weights(folder)
    on_test = tested(lambda examples: finder.logits(_texts(examples)), model.labels, test)
    return {"chosen": chosen, "dev": scores[chosen], "test": on_test, "device": model.device}


def _texts(examples: Sequence[Example]) -> list[str]:
    return [each.texts[0] for each in examples]


def _fitted(parts: np.ndarray, targets: list[int], uses: tuple[int, int]) -> list[float]:
    def loss(weights: np.ndarray) -> float:
        return -log_softmax(parts @ weights, axis=1)[range(len(targets)), targets].mean()

    return minimize(loss, uses, bounds=[(0, LARGEST_WEIGHT * used) for used in uses]).x.tolist()


def _words(train: list[Example], dev: list[Example], corpus: Source) -> Words:
    vectorizer = word_vectorizer().fit(_texts(train))
    journals, by_journal = {each.texts[0]: each.label for each in train}, defaultdict(list)
    for article in papers_in([corpus.path], "title", "abstract"):
        if journal := journals.get(text_of(article["title"], article["abstract"])):
            by_journal[journal].append(article)
    known = [
        (journal, article)
        for journal, own in sorted(by_journal.items())
        for article in sampled(own, ARTICLES_A_JOURNAL, "finder")
    ]
    vectors = vectorizer.transform(text_of(each["title"], each["abstract"]) for _, each in known)
    articles = [[journal, each["id"], each["title"]] for journal, each in known]
    return Words(vectorizer, best_words(train, dev)[1], articles, vectors)
