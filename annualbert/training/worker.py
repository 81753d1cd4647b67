"""One training process: `launch.py` starts one for each GPU."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from logging import getLogger
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import (
    AutocastKwargs,
    DistributedDataParallelKwargs,
    InitProcessGroupKwargs,
    check_cuda_p2p_ib_support,
)

from annualbert.errors import UserError
from annualbert.logs import reporting_to
from annualbert.storage.files import atomically, file_digest, remove
from annualbert.storage.layout import WEIGHTS
from annualbert.storage.locks import sole_writer
from annualbert.storage.store import Training, sweep
from annualbert.training import checkpoints, pretrained
from annualbert.training.job import Job
from annualbert.training.launch_spec import LaunchSpec, termination_flag
from annualbert.training.ngrams import ngram_losses
from annualbert.training.provenance import Result, write_provenance
from annualbert.training.trainer import Trainer

# The other processes wait while the first hashes every year's tokens, and NCCL allows ten minutes.
LONGEST_WAIT = timedelta(minutes=30)
log = getLogger(__package__)  # under torchrun this module is `__main__`


def work(spec: LaunchSpec, terminated: Callable[[], bool]) -> None:
    """Leave either the finished model or a checkpoint in the store."""
    job, training = spec.job, spec.training
    accelerator = make_accelerator(unused_weights=pretrained.is_stock(job, spec.store))
    main = accelerator.is_main_process
    # The writer itself holds the lock, so it lasts even if the launcher is killed.
    with sole_writer(training.lock) if main else nullcontext():
        if main and not training.model.exists():
            _check_inputs(spec)
            sweep(training.folder)
            sweep(training.checkpoints)
            checkpoints.discard_damaged(training.checkpoints)
        accelerator.wait_for_everyone()
        if training.model.exists():
            return
        try:
            trainer = Trainer(job, spec.store, spec.runtime, accelerator)
            trainer.start(training, spec.parent)
            finished = trainer.run(training, lambda: terminated() or time.time() >= spec.stop_at)
        except torch.OutOfMemoryError:
            raise UserError(
                f"{job.title} ran out of the GPU's memory. See with `nvidia-smi` whether another "
                f"process shares it, or lower `runtime.micro_batch` (now "
                f"{spec.runtime.micro_batch}); that changes no model and retrains nothing."
            ) from None
        accelerator.end_training()
        if finished and main:
            _store_model(trainer, job, training, spec.parent_weights)


def precision() -> str:
    """As Accelerate names it: "no" is plain fp32."""
    return "bf16" if torch.cuda.is_available() and torch.cuda.is_bf16_supported(False) else "no"


def make_accelerator(autocast: bool = True, unused_weights: bool = False) -> Accelerator:
    if torch.cuda.is_available() and not check_cuda_p2p_ib_support():
        # Accelerate refuses to start without these, which only its own launcher sets.
        os.environ.update(NCCL_P2P_DISABLE="1", NCCL_IB_DISABLE="1")
    return Accelerator(
        cpu=not torch.cuda.is_available(),
        mixed_precision=precision(),
        kwargs_handlers=[
            DistributedDataParallelKwargs(
                gradient_as_bucket_view=True, find_unused_parameters=unused_weights
            ),
            InitProcessGroupKwargs(timeout=LONGEST_WAIT),
            AutocastKwargs(enabled=autocast),
        ],
    )


def _check_inputs(spec: LaunchSpec) -> None:
    tokens = [*spec.job.train, *spec.job.heldout, *spec.job.earlier]
    expected = {spec.store / file.path: file.digest for file in tokens if file.tokens}
    if spec.parent and spec.parent_weights:
        expected[spec.parent.model / WEIGHTS] = spec.parent_weights
    for file, sha256 in expected.items():
        if not file.exists() or file_digest(file) != sha256:
            raise UserError(
                f"{file} is missing or no longer matches its hash. Restore it from a backup, or "
                f"delete {file.parent} and run the same command to have it made again."
            )


def _store_model(trainer: Trainer, job: Job, training: Training, parent: str | None) -> None:
    device = trainer.accelerator.device
    heldout_loss, start_loss = trainer.heldout_loss(), None
    with atomically(training.model) as draft:
        trainer.write_model(draft)
        if job.start and job.borrows_tokenizer and heldout_loss is not None:
            pretrained.load_weights(trainer.model, job.start.folder(trainer.store))
            start_loss = trainer.heldout_loss()
        result = Result(
            losses=trainer.position.losses,
            heldout_loss=heldout_loss,
            ngrams=None if job.borrows_tokenizer else ngram_losses(trainer.store.root, job),
            parent_weights=parent,
            device=torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU",
            devices=trainer.accelerator.num_processes,
            device_seconds=trainer.position.device_seconds,
            start_loss=start_loss,
        )
        write_provenance(draft, job, result)
    remove(training.checkpoints)
    loss = "" if heldout_loss is None else f", held-out loss {heldout_loss:.3f}"
    if result.ngrams:
        loss += f" (a bigram model has {result.ngrams.bigram:.3f})"
    if start_loss:
        loss += f" (the starting model has {start_loss:.3f})"
    log.info(f"{job.title} is trained{loss}.")


if __name__ == "__main__":
    with reporting_to(Path(sys.argv[2]) if sys.argv[2] else None), termination_flag() as terminated:
        work(LaunchSpec.model_validate_json(sys.argv[1]), terminated)
        sys.exit()  # with status 0, even after a signal: the launcher tells the user
