"""Which model of the series a task meets as M_t, and why."""

from contextlib import suppress
from typing import Any, NamedTuple

from annualbert.analyses.encoders.baselines import model_year
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.datasets import Task
from annualbert.analyses.evaluation.tasks.labelled import labelled_rows
from annualbert.config.schema import Config
from annualbert.corpus.metadata.dates import year_and_month


class Choice(NamedTuple):
    year: int | None  # None where no model is early enough
    reason: str


def read_test_dates(
    context: TaskContext, files: list[Source], options: dict[str, Any]
) -> dict[str, Any]:
    """Of several columns of dates, the earliest counts."""
    years, undated = set[int](), 0
    for _, cells, found in labelled_rows([file.path for file in files], **options):
        own = set[int]()
        for name in (*found.dates, *found.events):
            with suppress(ValueError):
                own.add(year_and_month(cells[name])[0])
        years |= own
        undated += not own
    return {"earliest": min(years, default=None), "undated": undated}


def choose_model(
    config: Config, task: Task, earliest: int | None = None, undated: int = 0
) -> Choice:
    """`earliest` is the year of the earliest test example, which may be of its first day."""
    if task.year is not None:
        year = model_year(config, task.year)
        if year > task.year:
            return Choice(year, f"the first model, which has read past the task's {task.year}")
        return Choice(year, f"the last model that has read nothing after the task's {task.year}")
    if earliest is None:
        why = "since no test example has a date that can be read; it may have read later text"
        if task.drawn and config.evaluation.arxiv.heldout_test:
            why = "from whose training the test's abstracts were held out"
        elif task.drawn:
            why = "which has read the test's abstracts without their labels"
        return Choice(model_year(config, None), f"the last model, {why}")
    if (year := model_year(config, earliest - 1)) >= earliest:
        return Choice(None, f"no model was finished before the first test example, of {earliest}")
    reason = f"the last model finished before the first dated test example, of {earliest}"
    if undated:
        reason += f"; {undated:,} have no date that can be read, and may be older"
    return Choice(year, reason)


def note_on(config: Config, task: Task, choice: Choice) -> str:
    if choice.year is None:
        return (
            f"M_t is left out of {task.title}: {choice.reason}. Remove the early examples, or give "
            f"the task `year: {config.years.modelled[0]}` to accept that lookahead."
        )
    return f"On {task.title}, M_t is M_{choice.year}: {choice.reason}."
