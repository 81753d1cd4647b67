"""What the launcher tells each training process."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from pydantic import BaseModel

from annualbert.config.schema import Runtime
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.store import Store, Training
from annualbert.training.job import RECIPE_VERSION, Job
from annualbert.training.provenance import read_provenance

NEVER = 1e18


class LaunchSpec(BaseModel):
    store: Store
    job: Job
    runtime: Runtime = Runtime()
    parent: Training | None = None
    parent_weights: str | None = None
    stop_at: float = NEVER  # seconds since the epoch

    @property
    def training(self) -> Training:
        return self.store.training(self.job.name, self.job.fingerprint, self.parent_weights)

    @classmethod
    def planned(cls, store: Store, runtime: Runtime, name: str, fingerprint: str) -> Self:
        """For a model of the series, on top of its parent in results/."""
        file = store.job(name, fingerprint)
        job = Job.load(file)
        job.replicate = layout.split_name(name)[1]
        if not job.fingerprint.startswith(fingerprint):
            raise UserError(f"{file} is damaged. Delete it, and run the same command again.")
        if job.recipe.version != RECIPE_VERSION:
            raise UserError(
                f"{job.title} was planned for another version of the trainer. Run the same command "
                "again; if this repeats, lower `frozen_through` below its year."
            )
        for entry in (job.tokenizer, *([job.start.entry] if job.start else [])):
            store.require(entry)
        spec = cls(store=store, job=job, runtime=runtime)
        if job.published_parent and job.parent:
            parent = read_provenance(folder := layout.model(job.published_parent))
            if parent["fingerprint"] != job.parent:
                raise UserError(f"{folder} changed since the plan. Run again.")
            start = parent["parent_weights_sha256"]
            spec.parent = store.training(job.published_parent, job.parent, start)
            spec.parent_weights = parent["weights_sha256"]
        return spec


class Stopped(UserError):
    """Work that was asked to stop has done so, and nothing went wrong."""


@contextmanager
def termination_flag() -> Iterator[Callable[[], bool]]:
    """In this block Ctrl-C, and the SIGTERM that Slurm sends before it kills, only raise a flag.

    The block then saves and raises `Stopped`. If it ends instead, the signal takes its course.
    """
    received: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
        if signal.getsignal(number) != signal.SIG_IGN  # as in a script's background job
    }
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
