"""Table IV: the corpus sorted into categories by the topic classifier."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from annualbert.analysis.cells import Cell, Kind, Machine, Source, Work
from annualbert.analysis.study import Findings, Rows, Study
from annualbert.corpus.cleaning import is_heldout
from annualbert.corpus.metadata.containers import open_sources
from annualbert.encoders.roster import ABSTRACTS_A_MINUTE
from annualbert.encoders.texts import read_lines, write_lines
from annualbert.errors import UserError
from annualbert.scilit.pretraining import ask_for_corpus
from annualbert.scilit.splits import label_key, text_of
from annualbert.scilit.tasks import ask_for_classifier, too_few_labels

SORTING = Kind("article-topics", f"{__name__}:predict_topics", Machine.GPU)
UNCERTAIN, PREDICTED = "UNCERTAIN", "predicted.jsonl"
SHARES = ("category", "articles", "share")


def sort_corpus(study: Study) -> Findings:
    settings = study.config.scilit.categories
    mapping = read_mapping(Path(settings.file).expanduser()) if settings.file else {}
    if notes := too_few_labels(study, "topics"):
        return Findings({"categories": Rows(SHARES, [])}, notes)
    corpus, classifier = ask_for_corpus(study), ask_for_classifier(study, "topics")
    kept = corpus.value["steps"]["kept"]
    share = min(1, (settings.articles or kept) / kept)
    shards = corpus.source("corpus/shards").path
    parts = []
    for file in sorted(shards.rglob("*.parquet")):
        name = file.relative_to(shards)
        arguments = {"shard": corpus.source(f"corpus/shards/{name}"), "share": share}
        articles = share * pq.read_metadata(file).num_rows
        minutes = 0.1 + articles / ABSTRACTS_A_MINUTE
        cell = Cell(SORTING, f"topics of {name}", arguments | {"classifier": classifier}, minutes)
        parts.append(study.ask(cell))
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
    return Findings({"categories": Rows(SHARES, rows)}, notes, about)


def predict_topics(work: Work, shard: Source, share: float, classifier: Source) -> list[str]:
    """Each drawn article's best topic, and its logit's lead on the second. Returns all topics."""
    from annualbert.scilit.finder import Tuned
    from annualbert.training.launch import require_gpus

    require_gpus(work.gpus, work.runtime)
    model, columns = Tuned(classifier.path), ["id", "title", "abstract"]

    def predicted() -> Iterator[tuple[Any, ...]]:
        for batch in pq.ParquetFile(shard.path).iter_batches(20_000, columns=columns):
            articles = [a for a in batch.to_pylist() if is_heldout(f"sorted {a['id']}", share)]
            logits = model.logits([text_of(each["title"], each["abstract"]) for each in articles])
            for article, row in zip(articles, logits, strict=True):
                second, best = row.argsort()[-2:]
                yield article["id"], model.labels[best], round(float(row[best] - row[second]), 4)

    write_lines(work.folder / PREDICTED, predicted())
    return model.labels


def read_mapping(file: Path) -> dict[str, str]:
    """From the key of each topic to its category."""
    lines = [line for source in open_sources(file) for line in source.text()]
    for start, line in enumerate(lines[:50], start=1):
        for separator in ",\t;|":
            header = [cell.strip().casefold() for cell in _rows([line], separator, file)[0][1]]
            if {"topic", "category"} <= set(header):
                return _pairs(_rows(lines[start:], separator, file, start), header, file)
    raise UserError(f"{file} has no header with the columns `topic` and `category`. Add one.")


def _rows(
    lines: list[str], separator: str, file: Path, above: int = 0
) -> list[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=bool(above))
    try:
        return [(above + reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise UserError(f"{file}, line {above + reader.line_num}: {error}. Mend it.") from error


def _pairs(rows: list[tuple[int, list[str]]], header: list[str], file: Path) -> dict[str, str]:
    mapping: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for number, cells in rows:
        named = dict(zip(header, (" ".join(cell.split()) for cell in cells), strict=False))
        topic, category = named.get("topic"), named.get("category")
        if not any(map(str.strip, cells)):
            continue
        if not (topic and category) or any(map(str.strip, cells[len(header) :])):
            raise UserError(
                f"{file}, line {number}: give one topic and one category, with quotes around a "
                "name that holds a comma."
            )
        category = spellings.setdefault(label_key(category), category)
        if mapping.setdefault(label_key(topic), category) != category:
            raise UserError(f"{file}, line {number}: {topic!r} has a category already. Keep one.")
    return mapping
