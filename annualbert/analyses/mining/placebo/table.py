"""How many changes are called real, with the real years and with shuffled ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean

from scipy.stats import binom

from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.mining.control import ask_for_controls, ask_to_shuffle
from annualbert.analyses.mining.samples import TEXTS, heldout_by_model, periods_of
from annualbert.analyses.mining.words import trends
from annualbert.analyses.mining.words.history import History
from annualbert.storage import layout

CHOOSING = TaskType("placebo-words", f"{__package__}.questions:choose_words", Machine.CPU)
COUNTING = TaskType("placebo-counts", f"{__package__}.questions:count_dealt", Machine.CPU)
TRENDS = TaskType("placebo-trends", f"{__package__}.questions:ask_trends", Machine.GPU)
CHANGES = TaskType("placebo-changes", f"{__package__}.questions:ask_changes", Machine.GPU)
VECTORS = TaskType("placebo-vectors", f"{__package__}.questions:ask_vectors", Machine.GPU)
CONTEXTS = "contexts.jsonl"
WORDS, WORDS_FOR_CHANGE = 100, 30
ALLOWED = 0.05  # of the changes that are asked about
ALLOWED_OVER_CHANCE = 0.03  # of the nearest neighbours
COLUMNS = ("question", "years", "asked", "found", "share", "allowed")

Row = tuple[str, str, int, int, float, float | None]


def run_placebo(context: AnalysisContext) -> Tables:
    base, *later = context.config.years.modelled
    controls, dealt = ask_for_controls(context), ask_to_shuffle(context)
    heldout = [each.source(TEXTS) for each in heldout_by_model(context).values()]
    arguments = {"corpus": context.corpus, "heldout": heldout, "first": context.model(base)}
    chosen = context.ask(CachedTask(CHOOSING, "words for the placebo", arguments, 5))
    words, periods = chosen.value, periods_of(context)

    arguments = {"first": context.model(base), "words": words}
    files = [dealt.source(f"{year}.bin") for year in later]
    arguments |= {"files": files, "types": [dealt.value[str(year)]["dtype"] for year in later]}
    counted = context.ask(CachedTask(COUNTING, "words in the shuffled years", arguments))
    arguments = {"corpus": context.corpus, "periods": periods, "words": words[:WORDS_FOR_CHANGE]}
    arguments["models"] = context.replicates(later[-1])
    changes = context.ask(CachedTask(CHANGES, "changes of meaning", arguments, 5))
    arguments = {"base": [context.corpus[year] for year in periods[base]], "heldout": heldout}
    arguments["models"] = [context.model(year) for year in periods]
    vectors = context.ask(CachedTask(VECTORS, "vectors with false years", arguments, 5))
    real = [ask_for_trends(context, chosen, context.replicates(year)) for year in later]
    shuffled = [
        ask_for_trends(context, chosen, [each.source(str(year)) for each in controls])
        for year in later
    ]

    history = History(layout.RESULTS)
    counts = [[history.count(word, year) for word in words] for year in later]
    rows = [
        *_trend_rows("real", later, real, counts),
        *_trend_rows("shuffled", later, shuffled, counted.value),
        *(_row("change", years, *found) for years, found in changes.value.items()),
    ]
    texts, allowed = vectors.value["texts"], 1 / len(periods) + ALLOWED_OVER_CHANCE
    rows.append(_row("embed", "shuffled", texts, vectors.value["aligned"], allowed))
    rows.append(_row("embed, not aligned", "shuffled", texts, vectors.value["raw"], None))
    notes = [
        f"With shuffled years, “{question}” still finds {share:.0%}, where {allowed:.0%} is "
        "allowed. Do not trust that kind of answer from this series."
        for question, _, asked, found, share, allowed in rows
        if allowed is not None and binom.sf(found - 1, asked, allowed) < 0.05
    ]
    if unasked := dict.fromkeys(f"“{row[0]}”" for row in rows if not row[2]):
        notes.append(f"There is too little held-out text to ask {', '.join(unasked)}.")
    rows = sorted((row for row in rows if row[2]), key=lambda row: row[0])
    return Tables({"placebo": Rows(COLUMNS, rows)}, notes)


def ask_for_trends(context: AnalysisContext, chosen: Result, models: list[Source]) -> list[Result]:
    contexts = chosen.source(CONTEXTS)
    return [
        context.ask(CachedTask(TRENDS, "trends", {"model": model, "contexts": contexts}, 0.2))
        for model in models
    ]


def _trend_rows(
    years: str,
    later: list[int],
    answers: list[list[Result]],
    counts: Sequence[Sequence[int | None]],
) -> Iterator[Row]:
    """`answers` is by year and replicate, and `counts` by year and word."""
    for kind, most in {"in real contexts": None, "in one sentence": 1}.items():
        lines = [
            trends.line(
                [[fmean(each.value[word][:most]) for each in replicates] for replicates in answers],
                [own[word] for own in counts],
            )
            for word in range(len(counts[0]))
        ]
        spans: dict[str, Iterable[tuple[int, int]]]
        spans = {"year to year": pairwise(range(len(later))), "first to last": [(0, -1)]}
        for span, pairs in spans.items():
            calls = [
                trends.direction(line[a], line[b], later[b] - later[a])
                for a, b in pairs
                for line in lines
            ]
            yield _row(f"trend {kind}, {span}", years, len(calls), sum(map(bool, calls)))


def _row(question: str, years: str, asked: int, found: int, allowed: float | None = ALLOWED) -> Row:
    return (
        question,
        years,
        asked,
        found,
        found / max(asked, 1),
        None if years == "real" else allowed,
    )
