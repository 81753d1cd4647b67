"""Table IV: the corpus sorted into categories by the topic classifier."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from annualbert.analyses.encoders.baselines import ABSTRACTS_A_MINUTE
from annualbert.analyses.encoders.texts import read_lines, write_lines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.config.table import Columns, Table
from annualbert.corpus.heldout import is_heldout
from annualbert.corpus.metadata import delimited
from annualbert.corpus.metadata.columns import find_layout
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.metadata.source import InputFile
from annualbert.corpus.record import Unreadable
from annualbert.errors import UserError
from annualbert.scilit.pretraining import ask_for_corpus
from annualbert.scilit.splits import label_key, text_of
from annualbert.scilit.tasks import ask_for_classifier, too_few_labels

if TYPE_CHECKING:
    from annualbert.analyses.encoders.stock_classifier import SavedClassifier

SORTING = TaskType("article-topics", f"{__name__}:predict_topics", Machine.GPU)
UNCERTAIN, PREDICTED = "UNCERTAIN", "predicted.jsonl"
SHARES = ("category", "articles", "share")


def sort_corpus(context: AnalysisContext) -> Tables:
    settings = context.config.scilit.categories
    mapping = read_mapping(Path(settings.file).expanduser()) if settings.file else {}
    if notes := too_few_labels(context, "topics"):
        return Tables({"categories": Rows(SHARES, [])}, notes)
    corpus, classifier = ask_for_corpus(context), ask_for_classifier(context, "topics")
    kept = corpus.value["steps"]["kept"]
    share = min(1, (settings.articles or kept) / kept)
    shards = corpus.source("corpus/shards").path
    parts = []
    for file in sorted(shards.rglob("*.parquet")):
        name = file.relative_to(shards)
        shard = corpus.source(f"corpus/shards/{name}")
        arguments = {"shard": shard, "share": share, "classifier": classifier}
        articles = share * pq.read_metadata(file).num_rows
        minutes = 0.1 + articles / ABSTRACTS_A_MINUTE
        parts.append(context.ask(CachedTask(SORTING, f"topics of {name}", arguments, minutes)))
    category_of = {topic: mapping.get(label_key(topic), topic) for topic in parts[0].value}
    counts = Counter(
        UNCERTAIN if margin < settings.margin else category_of[topic]
        for part in parts
        for _, topic, margin in read_lines(part.source(PREDICTED).path)
    )
    rows = [(name, count, count / counts.total()) for name, count in counts.most_common()]
    if mapping and (unmapped := [each for each in category_of if label_key(each) not in mapping]):
        notes.append(f"{settings.file} lacks these, so each is its own: {'; '.join(unmapped)}.")
    about = {"sorted": counts.total(), "corpus": kept, "topics": len(category_of)}
    return Tables({"categories": Rows(SHARES, rows)}, notes, about)


def predict_topics(
    context: TaskContext, shard: Source, share: float, classifier: Source
) -> list[str]:
    """Each drawn article's best topic, and its logit's lead on the second. Returns all topics."""
    from annualbert.training.launch import require_gpus

    require_gpus(context.gpus, context.runtime)
    model, columns = _loaded(classifier), ["id", "title", "abstract"]

    def predicted() -> Iterator[tuple[Any, ...]]:
        for batch in pq.ParquetFile(shard.path).iter_batches(20_000, columns=columns):
            articles = [a for a in batch.to_pylist() if is_heldout(f"sorted {a['id']}", share)]
            logits = model.logits([text_of(each["title"], each["abstract"]) for each in articles])
            for article, row in zip(articles, logits, strict=True):
                second, best = row.argsort()[-2:]
                yield article["id"], model.labels[best], round(float(row[best] - row[second]), 4)

    write_lines(context.folder / PREDICTED, predicted())
    return model.labels


@lru_cache(maxsize=1)
def _loaded(classifier: Source) -> "SavedClassifier":
    """A job's shards share it."""
    from annualbert.analyses.encoders.stock_classifier import SavedClassifier

    return SavedClassifier(classifier.path)


def read_mapping(file: Path) -> dict[str, str]:
    """From the key of each topic to its category."""
    mapping: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for place, topic, category in (pair for each in open_sources(file) for pair in _pairs(each)):
        if not (topic and category):
            raise UserError(f"{file}, {place}: give one topic and one category.")
        category = spellings.setdefault(label_key(category), category)
        if mapping.setdefault(label_key(topic), category) != category:
            raise UserError(f"{file}, {place}: {topic!r} has a category already. Keep one.")
    return mapping


def _pairs(source: InputFile) -> Iterator[tuple[str, str, str]]:
    # The reader looks for the header that has these two.
    table = Table(columns=Columns(abstract="topic", title="category"))
    found = find_layout(delimited.column_names(source, table), table.columns)
    if not (found.abstract and found.title):
        raise UserError(
            f"{source.name} has no header with the columns `topic` and `category`. Add one."
        )
    for row in delimited.rows(source, table):
        if isinstance(row, Unreadable):
            raise UserError(f"{row.file}, {row.place}: {row.reason}.")
        topic, category = (" ".join(row[1][name].split()) for name in (found.abstract, found.title))
        yield row[0], topic, category
