"""What the launcher tells each training process."""

import signal
import threading
from collections.abc import Callable

from pydantic import BaseModel

from annualbert.config.schema import Runtime
from annualbert.store import Store, Training
from annualbert.training.job import Job

NEVER = 1e18


class Order(BaseModel):
    store: Store
    job: Job
    runtime: Runtime = Runtime()
    parent: Training | None = None
    parent_weights: str | None = None
    stop_at: float = NEVER  # seconds since the epoch

    @property
    def training(self) -> Training:
        return self.store.training(self.job.name, self.job.fingerprint, self.parent_weights)


def termination_flag() -> Callable[[], bool]:
    """From now on SIGTERM, which Slurm sends before it kills, asks to save and stop."""
    received = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: received.set())
    return received.is_set
