"""annualbert's trainer on a job, outside the workflow and with nothing saved."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annualbert.chain.jobs import Prepared, make_jobs
from annualbert.config.schema import Runtime
from annualbert.run import Run
from annualbert.store import Store
from annualbert.training.job import Job
from annualbert.training.trainer import Trainer
from annualbert.training.worker import make_accelerator


def base_year() -> tuple[Job, Store]:
    """Of the project in this folder, once `snakemake plan` has made its tokens."""
    run = Run.load()
    return make_jobs(run.config, Prepared.load(), {}, run.store)[0], run.store


def changed(job: Job, **recipe: Any) -> Job:
    return job.model_copy(update={"recipe": job.recipe.model_copy(update=recipe)})


def started(job: Job, store: Store, runtime: Runtime | None = None) -> Trainer:
    trainer = Trainer(job, store, runtime or Runtime(), make_accelerator())
    with TemporaryDirectory() as empty:
        trainer.start(Store(Path(empty)).training(job.name, job.fingerprint, None), None)
    return trainer
