"""Table II: Journal Finder and topic classification, with a cached task for each model and seed."""

from pathlib import Path

from annualbert.analyses.encoders.baselines import ask_for_baselines, fetched_baselines
from annualbert.analyses.engine.cached_tasks import CachedTask, Machine, Source, TaskType
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.evaluation.tasks.table import fine_tuning_minutes
from annualbert.config.evaluation import SIMPLE_METHODS
from annualbert.config.scilit import FINDER, OWN, UNTRAINED
from annualbert.scilit.pretraining import (
    ask_for_corpus,
    ask_for_scilitbert,
    ask_for_splits,
    scilitbert_job,
)
from annualbert.storage import layout

TUNING = TaskType("classifier", f"{__package__}.classifiers:tune", Machine.GPU, version=2)
BLENDING = TaskType("finder", f"{__package__}.blending:blend", Machine.GPU)
SIMPLE = TaskType("simple-ranking", f"{__package__}.rankings:score_simple", Machine.CPU, version=2)
INITIAL = TaskType("untrained", f"{__package__}.classifiers:write_untrained", Machine.CPU)
COLUMNS = ("model", "seed", "split", "metric", "value")
MODEL = "model"


def score_journals(context: AnalysisContext) -> Tables:
    return _score(context, "journals", layout.JOURNAL_FINDER)


def score_topics(context: AnalysisContext) -> Tables:
    return _score(context, "topics", layout.TOPIC_CLASSIFIER)


def too_few_labels(context: AnalysisContext, task: str) -> list[str]:
    """A note if the corpus cannot give this task."""
    least = getattr(context.config.scilit, task).min_articles
    column = {"journals": "journal", "topics": "categories"}[task]
    note = (
        f"Fewer than two {task} have {least} articles. Lower `scilit.{task}.min_articles`, or "
        f"name their column in `scilit.table.columns.{column}`."
    )
    return [] if ask_for_splits(context, task).value["labels"] else [note]


def ask_for_classifier(context: AnalysisContext, task: str) -> Source:
    """ScilitBERT, fine-tuned with the first seed."""
    encoder = ask_for_scilitbert(context)
    return _ask_to_tune(context, task, OWN, encoder, context.config.seed).source(MODEL)


def _ask_to_tune(
    context: AnalysisContext, task: str, name: str, encoder: Source, seed: int
) -> Result:
    splits = ask_for_splits(context, task)
    settings = getattr(context.config.scilit.fine_tuning, task)
    arguments = {
        "encoder": encoder,
        "data": splits.source("data"),
        "settings": settings.model_dump(),
        "seed": seed,
        "keep": name == OWN and seed == context.config.seed,
    }
    minutes, words = fine_tuning_minutes(settings, splits.value), splits.value["words"]
    label = f"{task}, {name}, seed {seed}"
    return context.ask(CachedTask(TUNING, label, arguments, minutes, 4000 + words // 10_000))


def _score(context: AnalysisContext, task: str, folder: Path) -> Tables:
    config = context.config
    if notes := too_few_labels(context, task):
        return Tables({task: Rows(COLUMNS, [])}, notes)
    splits = ask_for_splits(context, task)
    fetched = ask_for_baselines(context, config.scilit.baselines)
    minutes, memory_mb = 1 + splits.value["words"] / 1e6, 4000 + splits.value["words"] // 5000
    results: dict[tuple[str, int | None], Result] = {}
    for method in SIMPLE_METHODS:
        arguments: dict[str, object] = {"method": method, "data": splits.source("data")}
        cached_task = CachedTask(SIMPLE, f"{task}, {method}", arguments, minutes, memory_mb)
        results[method, None] = context.ask(cached_task)
    initial = context.ask(CachedTask(INITIAL, "random weights", {"job": scilitbert_job(context)}))
    own, pretrained = ask_for_scilitbert(context), fetched_baselines(fetched)
    encoders = {OWN: own, **pretrained.encoders, UNTRAINED: initial.source(MODEL)}
    for name, encoder in encoders.items():
        for seed in range(config.seed, config.seed + config.scilit.seeds):
            results[name, seed] = _ask_to_tune(context, task, name, encoder, seed)
    curves = {
        name: each.value["curve"] for (name, seed), each in results.items() if seed == config.seed
    }
    kept, about = ask_for_classifier(context, task), {**splits.value, "curves": curves}
    if task == "journals":
        arguments = {"classifier": kept, "data": splits.source("data")}
        arguments["corpus"] = ask_for_corpus(context).source("corpus")
        finder = context.ask(CachedTask(BLENDING, "the finder", arguments, minutes, memory_mb))
        results[FINDER, None], kept = finder, finder.source(MODEL)
        about["chosen"] = finder.value["chosen"]
    rows = [
        (*key, split, metric, value)
        for key, result in results.items()
        for split in ("dev", "test")
        for metric, value in result.value[split].items()
    ]
    devices = {name: result.value["device"] for (name, _), result in results.items()}
    about |= {"devices": devices, "missing": [*pretrained.missing]}
    about["commits"] = pretrained.commits
    return Tables({task: Rows(COLUMNS, rows)}, pretrained.notes, about, {folder: kept})
