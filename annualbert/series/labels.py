"""`label`: new texts, each by the last classifier that has seen nothing of its year."""

from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

from scipy.special import softmax

from annualbert.analyses.encoders.stock_classifier import SavedClassifier
from annualbert.analyses.evaluation.walk_forward.classifiers import FORMAT
from annualbert.errors import UserError, warn
from annualbert.storage import layout
from annualbert.storage.files import read_versioned
from annualbert.storage.published import require_unchanged

MAKING = "`snakemake results/evaluation/walk_forward.csv`"


def label(
    results: Path, task: str | None, texts: Sequence[str], years: Sequence[int]
) -> list[tuple[int, str, float]]:
    """For each text: its classifier's year, its label, and that label's probability."""
    folders = _classifiers(results, task)
    fitted_for = sorted(folders)
    if min(years) < fitted_for[0]:
        raise UserError(
            f"The first classifier is for {fitted_for[0]}, and has seen the labels of "
            f"{min(years)}. Leave out the earlier texts, or lower the task's `first`."
        )
    chosen, found = [fitted_for[bisect_right(fitted_for, year) - 1] for year in years], {}
    for year in sorted(set(chosen)):
        require_unchanged(folders[year], results)
        if caution := read_versioned(folders[year] / layout.CLASSIFIER_RECORD, FORMAT)["lookahead"]:
            warn(caution)
        places = [place for place, own in enumerate(chosen) if own == year]
        classifier = SavedClassifier(folders[year])
        chances = softmax(classifier.logits([texts[place] for place in places]), axis=1)
        for place, own in zip(places, chances, strict=True):
            found[place] = year, classifier.labels[own.argmax()], float(own.max())
    return [found[place] for place in range(len(texts))]


def _classifiers(results: Path, task: str | None) -> dict[int, Path]:
    root, tasks = results / layout.CLASSIFIERS.relative_to(layout.RESULTS), dict[str, dict]()
    for record in root.glob(f"*/{'[0-9]' * 4}/{layout.CLASSIFIER_RECORD}"):
        tasks.setdefault(record.parents[1].name, {})[int(record.parent.name)] = record.parent
    if not tasks:
        raise UserError(
            f"{root} has no classifier. Set `evaluation.walk_forward`, and run {MAKING}."
        )
    if task not in tasks and (task or len(tasks) > 1):
        raise UserError(f"Name one of the tasks in {root}: {', '.join(sorted(tasks))}.")
    marker = root.parent / layout.OUTDATED
    if marker.exists() and "walk_forward.csv" in marker.read_text(encoding="utf-8"):
        warn(f"These classifiers are outdated. Run {MAKING}.")
    return tasks[task or min(tasks)]
