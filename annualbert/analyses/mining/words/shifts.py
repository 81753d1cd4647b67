"""The words whose use moved most between an early and a late period."""

from annualbert.analyses.encoders.texts import write_lines
from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.mining import fields
from annualbert.analyses.mining.words.analyses import periods
from annualbert.analyses.mining.words.distances import GROUPS
from annualbert.corpus.categories import primary_field
from annualbert.corpus.sampling import document_numbers, papers_in, sampled
from annualbert.corpus.shards import row_name

MATCHING = TaskType("periods", f"{__name__}:write_periods", Machine.CPU, version=2)
COMPARING = TaskType("shifts", f"{__package__}.topics:compare_topics", Machine.CPU, version=3)
ABSTRACTS_A_MINUTE = 50_000
FILES = ("early.jsonl", "late.jsonl")
COLUMNS = (
    *("rank", "word", "shift", "floor", "papers_before", "papers_after"),
    *("neighbors_before", "neighbors_after", "beside_before", "beside_after"),
)


def find_shifts(context: AnalysisContext) -> Tables:
    config, settings, spans = context.config, context.config.mining.shifts, periods(context.config)
    mixes = [fields.fields_of(context, span) for span in spans]
    before, after = (fields.fields_of(context, span, "rows_by_field") for span in spans)
    common, texts = before & after, context.terms.samples
    scale = min(1, settings.papers / max(common.total(), 1))
    quotas = {field: round(scale * papers) for field, papers in sorted(common.items())}
    corpus = [[each for year, each in context.corpus.items() if year in span] for span in spans]
    arguments = {"corpus": corpus, "quotas": quotas, "seed": config.seed}
    matched = context.ask(CachedTask(MATCHING, "abstracts of two periods", arguments))

    papers = sum(quotas.values())
    terms, least = context.terms, settings.min_count
    if terms.in_passages:  # a few long documents have as many words as many abstracts do
        least = min(least, max(GROUPS, min(mix.total() for mix in mixes) // 3))
    reading = {
        "periods": [matched.source(file) for file in FILES],
        "seed": config.seed,
        "min_count": least,
        **settings.model_dump(include={"words", "contexts"}),
    }
    minutes = 1 + 2 * papers / ABSTRACTS_A_MINUTE
    found = context.ask(CachedTask(COMPARING, "shifts of meaning", reading, minutes, 8000)).value

    early, late = (f"{span[0]} to {span[-1]}" if span[1:] else str(span[0]) for span in spans)
    notes = [
        f"{papers:,} {texts} of each period were read. {found['compared']:,} words are in at least "
        f"{least} {terms.counted} of each, and {found['moved']:,} of them moved past the noise "
        "floor."
    ]
    if fields.differ(*mixes):
        notes.append(
            f"The mix of fields differs sharply between {early} and {late}. The {texts} were "
            "matched by field, but a change in what the corpus collects may still pass for a "
            "change of meaning. `mining.shifts.early` and `late` choose other periods."
        )
    about = {"early": early, "late": late}
    rows = [[row[column] for column in COLUMNS] for row in found["rows"]]
    return Tables({"shifts": Rows(COLUMNS, rows)}, notes, about)


def write_periods(
    context: TaskContext, corpus: list[list[Source]], quotas: dict[str, int], seed: int
) -> None:
    """As many texts of each field from both periods, in random order, each with its document."""
    for file, years in zip(FILES, corpus, strict=True):
        folders, left, drawn = [year.path for year in years], dict(quotas), set()
        for row in sampled(papers_in(folders, "categories"), None, "shifts", seed):
            field = primary_field(row["categories"])
            if left.get(field):
                left[field] -= 1
                drawn.add(row_name(row))
        # Quotas fill at different times, so the order of drawing would put some fields first.
        chosen = (row for row in papers_in(folders, "abstract") if row_name(row) in drawn)
        rows = sampled(chosen, None, "order", seed)
        lines = zip(document_numbers(rows), (row["abstract"] for row in rows), strict=True)
        write_lines(context.folder / file, lines)
