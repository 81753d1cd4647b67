"""Table 2: a cached task for each task, model and seed."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from annualbert.analyses.encoders.baselines import (
    ask_for_baselines,
    fetched_baselines,
    series_models,
)
from annualbert.analyses.engine.cached_tasks import (
    RESUMED_MINUTES,
    CachedTask,
    Machine,
    Source,
    TaskType,
)
from annualbert.analyses.engine.context import AnalysisContext, Result, Rows, Tables
from annualbert.analyses.engine.inputs import signed
from annualbert.analyses.evaluation.tasks.datasets import Located, Task, locate
from annualbert.analyses.evaluation.tasks.examples import LEADING, RESAMPLED, SPLITS
from annualbert.analyses.evaluation.tasks.leads import lead
from annualbert.analyses.evaluation.tasks.years import choose_model, note_on
from annualbert.config.evaluation import OWN_YEAR, SIMPLE_METHODS, FineTuning, frozen

DATASET = TaskType("dataset", f"{__package__}.datasets:read_dataset", Machine.CPU)
DATES = TaskType("test-dates", f"{__package__}.years:read_test_dates", Machine.CPU)
DRAWN = TaskType("drawn-tasks", f"{__package__}.arxiv:draw_tasks", Machine.CPU, version=2)
SIMPLE = TaskType("simple", f"{__package__}.simple:score_simple", Machine.CPU, version=3)
FROZEN = TaskType("frozen", f"{__package__}.frozen:score_frozen", Machine.GPU)
FINE_TUNING = TaskType(
    "fine-tuning", f"{__package__}.finetuning:score_on_task", Machine.GPU, version=2
)
WORDS_A_MINUTE, STEPS_A_MINUTE = 1_500_000, 1500
COLUMNS = ("task", "model", "checkpoint", "seed", "split", "metric", "value")


def score_tasks(context: AnalysisContext) -> Tables:
    config, located = context.config, locate(context.config)
    dates = {}
    for task in located.tasks:
        if task.may_have_dates and OWN_YEAR in series_models(config):
            test = {"files": signed(located.files[task.name]["test"]), "options": task.options}
            dates[task.name] = context.ask(CachedTask(DATES, f"{task.title}, dates", test))
    datasets = {task.name: context.ask(_dataset(context, task, located)) for task in located.tasks}
    pretrained = fetched_baselines(ask_for_baselines(context, config.evaluation.baselines))
    notes, about = [*located.notes, *pretrained.notes], {}
    results: dict[tuple[Any, ...], Result] = {}
    for task in located.tasks:
        dataset = datasets[task.name]
        sizes = dataset.value[task.drawn] if task.drawn else dataset.value
        if not all(sizes[split] for split in SPLITS):
            or_held = ", or are held out" * config.evaluation.arxiv.heldout_test
            notes.append(
                f"{task.title} is left out: too few papers have categories that differ{or_held}."
            )
            continue
        about[task.name] = {"title": task.title, "metric": LEADING, **sizes}
        models = series_models(config)
        if OWN_YEAR in models:
            found = dates[task.name].value if task.name in dates else {}
            choice = choose_model(config, task, **found)
            about[task.name]["reason"], models[OWN_YEAR] = choice.reason, str(choice.year)
            if choice.year is None:
                del models[OWN_YEAR]
            if not task.drawn and (task.year is None or (choice.year or 0) > task.year):
                notes.append(note_on(config, task, choice))
        data = dataset.source(task.drawn or "data")
        results |= dict(_ask_for_scores(context, task, data, sizes, pretrained.encoders, models))
    rows = [
        (*key, split, metric, value)
        for key, result in results.items()
        for split in ("dev", "test")
        for metric, value in result.value[split].items()
    ]
    rows += [
        (*key, "test", "unknown_share", result.value["unknown_share"])
        for key, result in results.items()
        if "unknown_share" in result.value
    ]
    for name, own in about.items():
        own["leads"] = _leads({k: r for k, r in results.items() if k[0] == name}, len(about))
    baselines = {"missing": [*pretrained.missing], "commits": pretrained.commits}
    return Tables({"tasks": Rows(COLUMNS, rows)}, notes, {"tasks": about, **baselines})


def _leads(results: dict[tuple[Any, ...], Result], tasks: int) -> dict[str, Any]:
    draws = defaultdict(list)
    for (_, model, _, seed), result in results.items():
        draws[model, seed is not None].append(np.load(result.source(RESAMPLED).path))
    (rival,) = draws["tf-idf", False]
    return {
        model: lead(own, rival, seeded, tasks)
        for (model, seeded), own in draws.items()
        if model not in SIMPLE_METHODS
    }


def _dataset(context: AnalysisContext, task: Task, located: Located) -> CachedTask:
    if task.drawn:
        sizes, corpus = context.config.evaluation.arxiv, list(context.corpus.values())
        arguments = {"corpus": corpus, "sizes": sizes, "seed": context.config.seed}
        return CachedTask(DRAWN, "tasks from the corpus", arguments, 2)
    files = {split: signed(paths) for split, paths in located.files[task.name].items()}
    arguments = {"reader": task.reader, "files": files, "options": task.options}
    return CachedTask(DATASET, task.title, arguments)


def _ask_for_scores(
    context: AnalysisContext,
    task: Task,
    data: Source,
    sizes: dict[str, int],
    baselines: dict[str, Source],
    models: dict[str, str],
) -> Iterator[tuple[tuple[Any, ...], Result]]:
    config, shared = context.config, {"data": data, "form": task.form}
    settings = config.evaluation.ner if task.form == "ner" else config.evaluation.classification
    for method in SIMPLE_METHODS:
        arguments: dict[str, Any] = {**shared, "method": method}
        simple = CachedTask(SIMPLE, f"{task.title}, {method}", arguments)
        yield (task.name, method, None, None), context.ask(simple)
    encoders: dict[tuple[str, str | None], Source]
    encoders = {(name, None): encoder for name, encoder in baselines.items()}
    encoders |= {(label, f"M_{name}"): context.model(name) for label, name in models.items()}
    minutes = fine_tuning_minutes(settings, sizes)
    for (name, checkpoint), encoder in encoders.items():
        if task.form != "ner":
            label, arguments = f"{task.title}, {frozen(name)}", {**shared, "encoder": encoder}
            once = CachedTask(FROZEN, label, arguments, 1 + sizes["words"] / WORDS_A_MINUTE)
            yield (task.name, frozen(name), checkpoint, None), context.ask(once)
        for seed in range(config.seed, config.seed + config.evaluation.seeds):
            arguments = {**shared, "encoder": encoder, "settings": settings, "seed": seed}
            run = CachedTask(FINE_TUNING, f"{task.title}, {name}, seed {seed}", arguments, minutes)
            yield (task.name, name, checkpoint, seed), context.ask(run)


def fine_tuning_minutes(settings: FineTuning, sizes: dict[str, int]) -> float:
    steps = sizes["train"] / settings.batch_size
    an_epoch = sizes["words"] / WORDS_A_MINUTE + steps / STEPS_A_MINUTE
    return min(0.1 + settings.epochs * an_epoch, RESUMED_MINUTES)
