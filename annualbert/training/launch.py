"""A training job: check its GPUs, start a process on each, and requeue at the wall limit."""

import math
import os
import subprocess
import sys
from collections.abc import Callable
from logging import getLogger
from pathlib import Path

import torch

from annualbert import layout
from annualbert.cluster import slurm
from annualbert.config.schema import Runtime
from annualbert.errors import UserError
from annualbert.run import Run
from annualbert.store import sole_writer
from annualbert.training.job import RECIPE_VERSION, Job
from annualbert.training.order import NEVER, Order, termination_flag
from annualbert.training.provenance import read_provenance

log = getLogger(__name__)


def train(run: Run, name: str, fingerprint: str, gpus: int, log_file: Path | None) -> None:
    runtime = run.config.runtime
    require_gpus(gpus, runtime)
    job = Job.load(run.store.job(name, fingerprint))
    if job.recipe.version != RECIPE_VERSION:
        raise UserError(
            f"M_{name} was planned for another version of the trainer. Run the same command "
            "again; if this repeats, lower `frozen_through` below its year."
        )
    order = Order(store=run.store, job=job, runtime=runtime)
    if job.parent_name and job.parent:
        parent = read_provenance(layout.model(job.parent_name))
        if parent["fingerprint"] != job.parent:
            raise UserError(f"M_{job.parent_name} changed after M_{name} was planned. Run again.")
        start = parent["parent_weights_sha256"]
        order.parent = run.store.training(job.parent_name, job.parent, start)
        order.parent_weights = parent["weights_sha256"]
    train_to_the_end(order, gpus, log_file)


def train_to_the_end(order: Order, gpus: int, log_file: Path | None) -> None:
    name, processes = order.job.title, require_gpus(gpus, order.runtime)
    deadline = slurm.deadline()
    order.stop_at = deadline - order.runtime.save_margin_seconds if deadline else NEVER

    with sole_writer(order.training.lock):  # wait here, where no process group can time out
        pass
    terminated = termination_flag()
    launch(order, processes, terminated, log_file)
    if order.training.model.exists():
        return
    if terminated() or not deadline:
        raise UserError(f"{name} was stopped and has saved. Run the same command to continue.")
    log.info(f"{name} has saved before the wall limit and goes back in the queue.")
    slurm.requeue()


def require_gpus(given: int, runtime: Runtime) -> int:
    return process_count(given, torch.cuda.device_count(), runtime.placeholder_gpus)


def process_count(given: int, visible: int, placeholders: bool) -> int:
    """`given` is what the scheduler was asked for; without a scheduler, use every GPU there is."""
    if visible < given and not placeholders:
        raise UserError(
            f"This job was given {given} GPUs but torch {torch.__version__} sees {visible}. Check "
            "`nvidia-smi` on the node and that this torch is a CUDA build. If the GPUs are "
            "placeholders on a test cluster, set `runtime.placeholder_gpus: true`."
        )
    return max(1, min(given or visible, visible))


def launch(
    order: Order, processes: int, terminated: Callable[[], bool], log_file: Path | None = None
) -> None:
    if processes == 1:
        from annualbert.training.worker import work

        return work(order, terminated)
    threads = max(1, torch.get_num_threads() // processes)
    # torchrun is what `accelerate launch` calls, without reading a user's own Accelerate config.
    command = [
        *(sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={processes}"),
        *("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"),
        f"--shutdown-timeout={math.ceil(order.runtime.save_margin_seconds)}",  # time to save
        *("-m", "annualbert.training.worker", order.model_dump_json(), str(log_file or "")),
    ]
    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": str(threads)}) as group:
        while not terminated():
            try:
                group.wait(timeout=0.5)
                break
            except subprocess.TimeoutExpired:
                continue
        group.terminate()
    if group.returncode and not terminated():
        raise UserError(f"A process training {order.job.title} failed; its error is above.")
