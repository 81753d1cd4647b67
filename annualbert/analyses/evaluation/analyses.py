"""What Table 2 and Fig. 3 need."""

from annualbert.analyses.encoders.baselines import local_files, series_models
from annualbert.analyses.engine.definition import Analysis, Needs
from annualbert.analyses.evaluation.tasks.datasets import locate, own_files
from annualbert.config.links import Links
from annualbert.config.schema import Config
from annualbert.errors import UserError


def _baselines(config: Config) -> Needs:
    others = [*config.evaluation.baselines, *config.evaluation.vocabularies]
    lacking = None if others else "`evaluation.baselines`"
    return Needs(others, files=local_files(others), lacking=lacking)


def _tasks(config: Config) -> Needs:
    settings = config.evaluation
    # Not the paths of the data sets: what is in them decides.
    own = [{**dict(task), "train": None, "dev": None, "test": None} for task in settings.own_tasks]
    others = {"links": Links(), "vocabularies": [], "own_tasks": [], "walk_forward": []}
    shared = settings.model_copy(update=others)
    fixed = [shared, own]
    try:
        located = locate(config)
    except UserError as error:
        return Needs(fixed, absent=str(error))
    files = [file for task in located.files.values() for split in task.values() for file in split]
    models = {name for task in located.tasks for name in series_models(config, task.year).values()}
    if any(task.may_have_dates for task in located.tasks):  # which one is known only once read
        years = config.years.modelled
        models |= {name for year in years for name in series_models(config, year).values()}
    return Needs(
        fixed,
        corpus=any(task.drawn for task in located.tasks),
        models=sorted(models),
        files=[*files, *local_files(settings.baselines)],
        lacking=None if located.tasks else "a task: see `evaluation.tasks` and `inputs.benchmarks`",
    )


def _vocabularies(config: Config) -> Needs:
    others = [*config.evaluation.baselines, *config.evaluation.vocabularies]
    own = sorted(set(series_models(config).values()))
    enough = len(others) + len(own) > 1
    lacking = None if enough else "a model to compare with, in `evaluation.baselines`"
    return Needs(others, models=own, files=local_files(others), lacking=lacking)


def _walk_forward(config: Config) -> Needs:
    tasks = config.evaluation.walk_forward
    tuning = [config.evaluation.classification] * any(task.fine_tune for task in tasks)
    fixed = [[{**dict(task), "file": None} for task in tasks], *tuning]
    if not (tasks and config.has_series):
        return Needs(fixed, lacking="a series, and a table in `evaluation.walk_forward`")
    try:
        files = [
            f for task in tasks for f in own_files("walk_forward", task.name, "file", task.file)
        ]
    except UserError as error:
        return Needs(fixed, absent=str(error))
    return Needs(fixed, True, [str(year) for year in config.years.modelled], files)


ANALYSES = [
    Analysis("baselines", "evaluation", f"{__package__}.baselines:fetch_all", _baselines),
    Analysis("tasks", "evaluation", f"{__package__}.tasks.table:score_tasks", _tasks),
    Analysis(
        "walk_forward",
        "evaluation",
        f"{__package__}.walk_forward.table:walk_forward",
        _walk_forward,
        ["walk_forward_predictions"],
    ),
    Analysis("vocabularies", "evaluation", f"{__package__}.vocabularies:compare", _vocabularies),
]
