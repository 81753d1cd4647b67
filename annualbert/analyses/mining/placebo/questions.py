"""The placebo's questions: trends, changes of meaning and vectors."""

from collections import Counter
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from transformers import AutoModel, AutoModelForMaskedLM

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.contextual import Span, around
from annualbert.analyses.encoders.embedding import embed
from annualbert.analyses.encoders.fill_mask import log_probabilities
from annualbert.analyses.encoders.texts import read_lines, write_lines
from annualbert.analyses.encoders.word_lookup import WordLookup
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.mining import alignment
from annualbert.analyses.mining.placebo.table import CONTEXTS, WORDS
from annualbert.analyses.mining.words import change, trends
from annualbert.analyses.mining.words.topics import plain_words
from annualbert.analyses.mining.words.usage import Usage, shards_of
from annualbert.storage.store import SHARDS
from annualbert.training.launch import require_gpus

FEWEST_CONTEXTS = 3
TEXTS = 1000


def choose_words(
    context: TaskContext, corpus: dict[int, Source], heldout: list[Source], first: Source
) -> list[str]:
    """Only words of the first model: a later word enters in its real year in the control too."""
    texts = (text for each in heldout for text in read_lines(each.path))
    users = Counter(word for text in texts for word in set(plain_words(text)))
    lookup = WordLookup(first.path)
    words = sorted(w for w, n in users.items() if n >= FEWEST_CONTEXTS and lookup.look_up(w).id)
    words = np.random.default_rng(0).permutation(words)[:WORDS].tolist()
    found = {w: Usage(shards_of(corpus), w).sample(corpus, trends.CONTEXTS, True) for w in words}
    used = {word: [tuple(use) for _, use in uses] for word, uses in found.items() if uses}
    write_lines(context.folder / CONTEXTS, used.values())
    return list(used)


def count_dealt(
    context: TaskContext, first: Source, words: list[str], files: list[Source], types: list[str]
) -> list[list[int]]:
    ids = [entry.ids[0] for entry in map(WordLookup(first.path).look_up, words)]
    tokens = (np.memmap(file.path, dtype, "r") for file, dtype in zip(files, types, strict=True))
    return [np.bincount(each, minlength=max(ids, default=0) + 1)[ids].tolist() for each in tokens]


def ask_trends(context: TaskContext, model: Source, contexts: Source) -> list[list[float]]:
    """The log probability of each word in each of its contexts."""
    require_gpus(context.gpus, context.runtime)
    tokenizer, reader = loading.load_reader(model.path, AutoModelForMaskedLM)
    asked = (around(tokenizer, [Span(*use) for use in uses]) for uses in read_lines(contexts.path))
    return [log_probabilities(tokenizer, reader, questions).tolist() for questions in asked]


def ask_changes(
    context: TaskContext,
    corpus: dict[int, Source],
    periods: dict[int, list[int]],
    words: list[str],
    models: list[Source],
) -> dict[str, list[int]]:
    """How many were asked about, and how many of them are called real."""
    require_gpus(context.gpus, context.runtime)
    readers = [loading.load_reader(model.path, AutoModel) for model in models]
    random, totals = np.random.default_rng(0), {"real": [0, 0], "shuffled": [0, 0]}
    for word in words:
        dated, similar = change.read_uses(Usage(shards_of(corpus), word), periods, readers)
        for years, own in (("real", dated), ("shuffled", random.permutation(dated))):
            rows = change.changes(similar, own, periods)
            asked = [row.real for row in rows if row.real is not None and row.year != row.since]
            totals[years] = [totals[years][0] + len(asked), totals[years][1] + sum(asked)]
    return totals


def ask_vectors(
    context: TaskContext, base: list[Source], heldout: list[Source], models: list[Source]
) -> dict[str, int]:
    """Texts get years at random. How many then have a nearest neighbour of the same year?"""
    require_gpus(context.gpus, context.runtime)
    texts = list(dict.fromkeys(text for each in heldout for text in read_lines(each.path)))
    order = np.random.default_rng(0).permutation(len(texts))[:TEXTS]
    anchors = alignment.draw_anchors(year.path / SHARDS for year in base)
    shares, read, raw = np.array_split(order, len(models)), [], []
    for model, share in zip(models, shares, strict=True):
        tokenizer, reader = loading.load_reader(model.path, AutoModel)
        rows = loading.whole_ids(tokenizer, [texts[index] for index in share])
        raw.append(embed(tokenizer, reader, rows, "mean"))
        read.append(alignment.anchor_vectors(tokenizer, reader, anchors)["mean"])
    aligned = [
        alignment.mapped(v, alignment.fit_map(own, read[0]))
        for v, own in zip(raw, read, strict=True)
    ]
    years = np.repeat(range(len(models)), [*map(len, shares)])
    found = {"raw": raw, "aligned": aligned}
    return {"texts": len(years)} | {k: same_year(np.vstack(v), years) for k, v in found.items()}


def same_year(vectors: Any, years: np.ndarray) -> int:
    similar = normalize(vectors) @ normalize(vectors).T
    np.fill_diagonal(similar, -np.inf)
    return int((years[similar.argmax(axis=1)] == years).sum())
