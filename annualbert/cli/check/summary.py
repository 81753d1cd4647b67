"""`annualbert check`: what would stop a run, found before anything is queued. It only reads."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from annualbert.cli.check import disk, gpus, inputs, queue
from annualbert.cli.check.findings import Finding, Remarks, Verdict, about
from annualbert.config.loading import load_config
from annualbert.config.model import Model
from annualbert.config.schema import Config
from annualbert.errors import UserError
from annualbert.pipeline.controller import STAGES, Controller
from annualbert.pipeline.run import Run

CONFIG = Path("config.yaml")


def check_project(overlays: Sequence[Path], profile: str | None, conda: bool) -> Iterator[Finding]:
    try:
        config = _config(overlays)
    except UserError as error:
        yield Finding(Verdict.PROBLEM, "config", str(error))
        return
    run, stale, refusal = _as_the_workflow_sees_it(config)
    yield from about("start", _starting_model(run))
    yield Finding(Verdict.OK, "config", _what_it_asks_for(run))
    of_inputs = [
        *about("metadata", inputs.metadata(run)),
        *about("sources", inputs.sources(run, on_a_cluster=bool(profile))),
        *about("citations", inputs.citations(config)),
        *about("scilit", inputs.journal_abstracts(config)),
        *about("tasks", inputs.tasks(config)),
    ]
    yield from of_inputs
    if refusal and refusal not in (finding.text for finding in of_inputs):
        yield Finding(Verdict.PROBLEM, "project", refusal)
    yield from about("disk", disk.room(run, stale))
    if conda:
        yield from about("conda", _conda())
    if profile:
        yield from about("GPUs", gpus.for_a_cluster(config, conda))
        yield from about("Slurm", queue.requests(run, profile))
    else:
        yield from about("GPUs", gpus.here(run))


def check_before_a_trial(overlays: Sequence[Path], profile: str | None) -> Iterator[Finding]:
    """Only the machines, so that a trial can run while the inputs are still on their way."""
    run = Run(config=_config(overlays))
    yield from about("start", _starting_model(run))
    if profile:
        yield from about("GPUs", gpus.for_a_cluster(run.config, conda=False))
        yield from about("Slurm", queue.requests(run, profile))
    else:
        yield from about("GPUs", gpus.here(run, too_large=Verdict.WARNING))


def _config(overlays: Sequence[Path]) -> Config:
    if not CONFIG.exists():
        raise UserError(
            f"{Path.cwd()} has no {CONFIG}. Go to your project, or write one with "
            "`annualbert init DIR`."
        )
    return load_config([CONFIG, *overlays])


def _as_the_workflow_sees_it(config: Config) -> tuple[Run, tuple[str, ...], str | None]:
    """The run, its stale stages, and why Snakemake would refuse to start."""
    try:
        controller = Controller(config, dry_run=False)
        return controller.run, controller.stale_stages, None
    except (UserError, OSError) as error:
        return Run(config=config), STAGES, str(error)


def _starting_model(run: Run) -> Remarks:
    """The checks that follow go by its size."""
    if setting := run.config.training.start:
        size = size_of_the_start(run.config)
        run.config = run.config.model_copy(update={"model": Model(**size["model"])})
        yield Verdict.OK, f"{setting.model} can be continued"


def size_of_the_start(config: Config) -> dict[str, Any]:
    """The settings of a new model that is as large. No weights are downloaded."""
    if not (setting := config.training.start):
        return {}
    from annualbert.analyses.encoders.starting_model import find

    found = find(setting, config.years.modelled)
    model, words = found.shape.within(config.model), found.config.vocab_size
    return {"model": model.model_dump(), "vocab": {"max_words": words}}


def _what_it_asks_for(run: Run) -> str:
    config, years = run.config, run.config.years.modelled
    if not run.has_series:
        return "no yearly series"
    return (
        f"M_{years[0]} to M_{years[-1]}{' and M_all' * bool(config.one_time_through)}, with "
        f"depth {config.model.layers} and width {config.model.hidden}, on "
        f"{'full text' if config.inputs.sources else 'titles and abstracts'}"
    )


def _conda() -> Remarks:
    if not (program := shutil.which("conda")):
        raise UserError("`--sdm conda` needs conda on the PATH. Install it, or leave that out.")
    yield Verdict.OK, program
