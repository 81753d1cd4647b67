"""A job that exits within its preemption grace time counts as failed, so it requeues first."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger

from annualbert.cluster import slurm


@contextmanager
def requeued_on_notice() -> Iterator[None]:
    """In a job: if the block is cut short by notice of preemption, requeue rather than fail."""
    if "SLURM_JOB_ID" not in os.environ:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    except (Exception, SystemExit):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if slurm.has_preemption_notice():
            getLogger(__name__).info("This job is preempted and goes back in the queue.")
            slurm.requeue()
        raise
