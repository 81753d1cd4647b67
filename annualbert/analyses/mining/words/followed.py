"""`change` and `examples` for the words of the config, or else for the clearest shifts."""

from typing import Any

from annualbert.analyses.engine.cached_tasks import (
    CachedTask,
    Machine,
    Source,
    TaskContext,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Rows, Tables
from annualbert.analyses.mining.samples import periods_of
from annualbert.analyses.mining.words.shifts import find_shifts

FOLLOWING = TaskType("change", f"{__name__}:follow_word", Machine.GPU)
CLEAREST, EXAMPLES = 4, 2
CHANGES = ("word", "year", "uses", "since", "change", "low", "high", "floor", "real")


def follow_words(context: AnalysisContext) -> Tables:
    words = context.config.mining.words
    words = words or [str(row[1]) for row in find_shifts(context).tables["shifts"].rows][:CLEAREST]
    periods = periods_of(context)
    shared = {
        "corpus": context.corpus,
        "periods": periods,
        "models": context.replicates(max(periods)),
    }
    asked = {w: context.ask(CachedTask(FOLLOWING, f"“{w}”", {**shared, "word": w})) for w in words}
    changes, examples = (
        [(word, *row) for word, found in asked.items() for row in found.value[table]]
        for table in ("changes", "examples")
    )
    notes = [
        f"M_{max(periods)} lacks “{word}”, so its change cannot be measured."
        for word, found in asked.items()
        if not found.value["changes"]
    ]
    notes += [
        f"No period has enough uses of “{word}” to measure a change."
        for word, found in asked.items()
        if found.value["changes"] and found.value["changes"][0][CHANGES.index("since") - 1] is None
    ]
    if words and not context.config.mining.words:
        notes.append(
            "These words were picked for their shift in the same text, which favours a change. "
            "Choose your own in `mining.words`."
        )
    tables = {
        "changes": Rows(CHANGES, changes),
        "examples": Rows(("word", "year", "id", "sentence"), examples),
    }
    return Tables(tables, notes)


def follow_word(
    context: TaskContext,
    corpus: dict[int, Source],
    periods: dict[int, list[int]],
    models: list[Source],
    word: str,
) -> dict[str, Any]:
    from annualbert.analyses.encoders.loading import load_reader
    from annualbert.analyses.encoders.word_lookup import WordLookup
    from annualbert.analyses.mining.words.change import changes, read_uses
    from annualbert.analyses.mining.words.usage import Usage, shards_of
    from annualbert.training.launch import require_gpus

    require_gpus(context.gpus, context.runtime)
    usage, rows = Usage(shards_of(corpus), word), []
    if WordLookup(models[0].path).look_up(word).ids:
        dated, similar = read_uses(usage, periods, (load_reader(each.path) for each in models))
        rows = changes(similar, dated, periods)
    examples = [
        (model, row["id"], use.text)
        for model, years in periods.items()
        for row, use in usage.sample(years, EXAMPLES)
    ]
    return {"changes": rows, "examples": examples}
