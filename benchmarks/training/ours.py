"""annualbert's trainer on a job, outside the workflow and with nothing saved."""

from collections.abc import Callable
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annualbert.chain.jobs import Prepared, make_jobs
from annualbert.config.schema import Config, Runtime
from annualbert.pipeline.run import Run
from annualbert.storage.store import Store, Training
from annualbert.training.job import Job
from annualbert.training.model import MaskedLM
from annualbert.training.trainer import Trainer
from annualbert.training.worker import make_accelerator


def base_year(recipe: str) -> tuple[Job, Store]:
    """Of the project in this folder, once `snakemake plan` has made its tokens."""
    run = Run.load()
    settings = run.config.model_dump()
    # Set, so that the published figures do not move with the defaults.
    fixed = {"base": {"epochs": 2, "learning_rate": 3e-3}, "batch_size": 16, "init": "local"}
    settings["training"] |= {"recipe": recipe, **fixed}
    prepared = Prepared.load(run.store, run.config.model_names[:1])
    return make_jobs(Config(**settings), prepared, {}, run.store)[0], run.store


def changed(job: Job, **recipe: Any) -> Job:
    return job.model_copy(update={"recipe": job.recipe.model_copy(update=recipe)})


def started(
    job: Job, store: Store, runtime: Runtime | None = None, parent: Training | None = None
) -> Trainer:
    trainer = Trainer(job, store, runtime or Runtime(), make_accelerator())
    with TemporaryDirectory() as empty:
        trainer.start(Training(Path(empty)), parent)
    return trainer


def train(trainer: Trainer, after_step: Callable[[int], bool]) -> None:
    """The product's own loop. `after_step` is as for the peer."""
    step, size, blocks = trainer.step, trainer.recipe.batch_size, len(trainer.blocks)
    rows = cycle(min(size, blocks - first) for first in range(0, blocks, size))

    class Enough(Exception):
        pass

    def watched(*arguments: Any) -> Any:
        loss = step(*arguments)
        if not after_step(next(rows) * trainer.blocks.width):
            raise Enough
        return loss

    trainer.step = watched  # type: ignore[method-assign, assignment]
    with TemporaryDirectory() as folder, suppress(Enough):
        trainer.run(Training(Path(folder)), lambda: False)


def model_of(trainer: Trainer) -> MaskedLM:
    assert isinstance(trainer.model, MaskedLM)
    return trainer.model
