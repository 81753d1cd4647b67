"""Table IV: the corpus sorted into categories by the topic classifier."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annualbert.analysis.cells import Cell, Kind, Machine, Source, Work
from annualbert.analysis.study import Findings, Rows, Study
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.sampling import papers_in, sampled
from annualbert.corpus.shards import read_papers
from annualbert.encoders.roster import ABSTRACTS_A_MINUTE
from annualbert.encoders.texts import read_lines, write_lines
from annualbert.errors import UserError
from annualbert.scilit.pretraining import ask_for_corpus
from annualbert.scilit.splits import label_key, text_of
from annualbert.scilit.tasks import ask_for_classifier, too_few_labels

SORTING = Kind("article-topics", f"{__name__}:predict_topics", Machine.GPU)
UNCERTAIN, PREDICTED = "UNCERTAIN", "predicted.jsonl"
SHARES, ARTICLES = ("category", "articles", "share"), ("id", "topic", "margin", "category")


def sort_corpus(study: Study) -> Findings:
    settings = study.config.scilit.categories
    mapping = read_mapping(Path(settings.file).expanduser()) if settings.file else {}
    if notes := too_few_labels(study, "topics"):
        return Findings(
            {"categories": Rows(SHARES, []), "article_topics": Rows(ARTICLES, [])}, notes
        )
    corpus = ask_for_corpus(study)
    kept = corpus.value["steps"]["kept"]
    count = min(kept, settings.articles or kept)
    arguments = {
        "corpus": corpus.source("corpus"),
        "classifier": ask_for_classifier(study, "topics"),
        "count": count,
        "seed": study.config.seed,
    }
    found = study.ask(
        Cell(SORTING, "topics of the corpus", arguments, 1 + count / ABSTRACTS_A_MINUTE)
    )
    category_of = {topic: mapping.get(label_key(topic), topic) for topic in found.value}
    rows = [
        (name, topic, margin, UNCERTAIN if margin < settings.margin else category_of[topic])
        for name, topic, margin in read_lines(found.source(PREDICTED).path)
    ]
    counts = Counter(row[-1] for row in rows)
    shares = [
        (name, n, n / count) for name, n in sorted(counts.items(), key=lambda c: (-c[1], c[0]))
    ]
    if mapping and (unmapped := [each for each in category_of if label_key(each) not in mapping]):
        notes.append(f"{settings.file} lacks these, so each is its own: {'; '.join(unmapped)}.")
    tables = {"categories": Rows(SHARES, shares), "article_topics": Rows(ARTICLES, rows)}
    return Findings(tables, notes, {"sorted": count, "corpus": kept, "topics": len(category_of)})


def predict_topics(
    work: Work, corpus: Source, classifier: Source, count: int, seed: int
) -> list[str]:
    """Each drawn article's best topic, and its logit's lead on the second. Returns all topics."""
    from annualbert.scilit.finder import Tuned
    from annualbert.training.launch import require_gpus

    require_gpus(work.gpus, work.runtime)
    model = Tuned(classifier.path)
    drawn = {each["id"] for each in sampled(papers_in([corpus.path]), count, "categories", seed)}

    def predicted() -> Iterator[tuple[Any, ...]]:
        for batch in read_papers(corpus.path, ["id", "title", "abstract"], 20_000):
            articles = [each for each in batch if each["id"] in drawn]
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
        if mapping.setdefault(label_key(topic), category) != category:
            raise UserError(f"{file}, line {number}: {topic!r} has a category already. Keep one.")
    return mapping
