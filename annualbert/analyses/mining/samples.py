"""Each year's held-out papers, and the abstracts that the probes draw from."""

from collections.abc import Iterable, Mapping
from typing import Any

from annualbert.analyses.encoders.texts import write_lines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result
from annualbert.corpus.categories import is_cross_field, major
from annualbert.corpus.sampling import document_numbers, papers_in, sampled
from annualbert.corpus.sentences import every_sentence

HELDOUT = TaskType("heldout", f"{__name__}:write_heldout", Machine.CPU, version=3)
POOL = TaskType("pool", f"{__name__}:write_pool", Machine.CPU, version=2)
HELDOUT_TESTS = 5  # a pool has held-out papers for this many tests, if the year has
TEXTS, HALVES, LABELS = "texts.jsonl", "second_halves.jsonl", "labels.jsonl"


def data_years(context: AnalysisContext) -> dict[int, list[Source]]:
    """For each model, the papers of its own year and of those folded into it."""
    years = context.config.years
    found: dict[int, list[Source]] = {year: [] for year in years.modelled}
    for year, papers in context.corpus.items():
        if year >= years.first:
            found[years.model_of(year)].append(papers)
    return found


def periods_of(context: AnalysisContext) -> dict[int, list[int]]:
    """The years that each model was trained on."""
    years, corpus = context.config.years, list(context.corpus)
    return {model: [y for y in corpus if years.model_of(y) == model] for model in years.modelled}


def ask_for_heldout(context: AnalysisContext, years: Iterable[int]) -> Result:
    corpus = {year: context.corpus[year] for year in years if year in context.corpus}
    arguments = {"corpus": corpus, "count": context.config.mining.heldout_papers}
    label = f"held-out papers through {max(corpus, default='no year')}"
    return context.ask(CachedTask(HELDOUT, label, arguments, 0.1))


def heldout_by_model(context: AnalysisContext) -> dict[int, Result]:
    years = context.config.years
    return {year: ask_for_heldout(context, years.period(year)) for year in years.modelled}


def write_heldout(context: TaskContext, corpus: dict[int, Source], count: int) -> dict[str, Any]:
    papers = (
        paper | {"year": year}
        for year, folder in corpus.items()
        for paper in papers_in([folder.path], "title", "abstract", "heldout")
    )
    drawn = sampled((paper for paper in papers if paper["heldout"]), count, "heldout")
    write_lines(context.folder / TEXTS, map(whole_text, drawn))
    return {
        "count": len(drawn),
        "documents": document_numbers(drawn),
        "ids": [paper["id"] for paper in drawn],
        "years": [paper["year"] for paper in drawn],
    }


def whole_text(row: Mapping[str, Any]) -> str:
    return f"{row['title']} {row['abstract']}".strip()


def ask_for_pools(context: AnalysisContext) -> dict[int, Result]:
    probes = context.config.mining.probes
    heldout = HELDOUT_TESTS * probes.test * probes.heldout_test
    settings = {"count": probes.pool, "heldout": heldout, "seed": context.config.seed}
    return {
        year: context.ask(
            CachedTask(POOL, f"abstracts of {year}", {"corpus": corpus, **settings}, 0.2)
        )
        for year, corpus in data_years(context).items()
    }


def write_pool(
    context: TaskContext, corpus: list[Source], count: int | None, heldout: int, seed: int
) -> dict[str, int]:
    """`heldout` is the most papers to add for testing. With 0, any paper may be tested on."""

    def some(most: int | None, for_tests: bool) -> list[dict[str, Any]]:
        papers = papers_in((year.path for year in corpus), "abstract", "categories", "heldout")
        usable = (p for p in papers if p["categories"] and p["abstract"])
        return sampled(
            (p for p in usable if not heldout or p["heldout"] == for_tests), most, "pool", seed
        )

    drawn = some(count, False) + (some(heldout, True) if heldout else [])
    labels = (
        {"major": major(each[0]), "sub": each[0], "cross_field": str(is_cross_field(each))}
        | ({"document": paper["id"]} if paper.get("passage") else {})
        | ({"heldout": paper["heldout"]} if heldout else {})
        for paper in drawn
        if (each := paper["categories"])
    )
    write_lines(context.folder / LABELS, labels)
    write_lines(context.folder / TEXTS, (paper["abstract"] for paper in drawn))
    write_lines(context.folder / HALVES, (second_half(paper["abstract"]) for paper in drawn))
    return {"count": len(drawn)}


def second_half(abstract: str) -> str:
    sentences = every_sentence(abstract)
    return " ".join(sentences[len(sentences) // 2 :])
