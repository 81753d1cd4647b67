"""A preempted job goes back in the queue, whichever way the cluster preempts.

Slurm sees to that only with PreemptMode=REQUEUE and no grace time. With PreemptMode=CANCEL,
Snakemake would wait for ever; and a job that exits within its grace time counts as failed.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from logging import getLogger
from pathlib import Path

from annualbert.cluster import slurm
from annualbert.errors import UserError

POLL_SECONDS = 20
PREEMPTED = "--states=PREEMPTED"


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


def watch(workdir: Path) -> None:
    """In the controller, before it submits: from now on, requeue the jobs that Slurm cancels."""
    # Nobody waits for an earlier controller's jobs, so a requeued one would be a twin.
    earlier = set(slurm.jobs_from(workdir, "--states=all"))
    threading.Thread(target=_requeue_preempted, args=(workdir, earlier), daemon=True).start()


def _requeue_preempted(workdir: Path, earlier: set[slurm.Job]) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        try:
            for job in slurm.jobs_from(workdir, PREEMPTED):
                if job not in earlier:
                    slurm.put_back(job.id)
                    slurm.say(f"Job {job} was preempted and is back in the queue.")
        except slurm.Refused as error:
            slurm.say(
                f"Error: a job was preempted and this cluster will not requeue it. {error} "
                "Stopping. What it saved is kept: run the same command to continue."
            )
            os.kill(os.getpid(), signal.SIGINT)
            return
        except UserError:
            continue  # Slurm is busy, or has requeued the job itself
