"""The training loop, the same on one CPU process and on many GPUs."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from logging import getLogger
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import bf16_compress_hook

from annualbert.config.schema import Runtime
from annualbert.errors import UserError
from annualbert.parallel import prefetched
from annualbert.storage.files import digest
from annualbert.storage.store import Store, Training
from annualbert.training import initial, pretrained, stock
from annualbert.training.batches import Batch, Schedule, fixed_sample, open_rows
from annualbert.training.checkpoints import Position, Saver, load_checkpoint
from annualbert.training.job import Job, Recipe, training_flops
from annualbert.training.model import MaskedLM
from annualbert.training.optimizers import make_optimizer
from annualbert.training.passes import Pass, Shape
from annualbert.training.progress import Progress
from annualbert.training.tuning import tune

BETA1, CLIP_NORM = 0.9, 1.0
GPU_STEPS_BETWEEN_SYNCS = 10
log = getLogger(__name__)


def learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """Linear warm-up, a plateau if `decay` leaves one, then linear decay to zero."""
    warmup = math.ceil(recipe.warmup * steps)
    if step < warmup:
        return recipe.learning_rate * ((step + 1) / warmup)
    return recipe.learning_rate * min(1.0, (steps - step) / (recipe.decay * (steps - warmup)))


class Share(NamedTuple):
    """What this process computes of a global batch."""

    passes: list[Pass]
    masked: int  # in the whole batch


class Speedups(NamedTuple):
    """For GPUs. Each changes only the rounding, and `check --trial` measures what it gains."""

    fused_qkv: bool = False
    bf16_exchange: bool = False

    @classmethod
    def on(cls, accelerator: Accelerator) -> Self:
        several = accelerator.num_processes > 1
        bf16 = accelerator.mixed_precision == "bf16"
        return cls(fused_qkv=accelerator.device.type == "cuda", bf16_exchange=several and bf16)


class Trainer:
    def __init__(
        self,
        job: Job,
        store: Store,
        runtime: Runtime,
        accelerator: Accelerator,
        speedups: Speedups | None = None,
    ) -> None:
        self.job, self.store, self.runtime, self.accelerator = job, store, runtime, accelerator
        self.recipe, self.speedups = job.recipe, speedups or Speedups.on(accelerator)
        self.blocks = open_rows(store.root, job.train, job)
        earlier = open_rows(store.root, job.earlier, job)
        # Without this, years of equal length would share their order and masks.
        self._salt = int(digest(job.name)[:8], 16)
        self.schedule = Schedule(self.blocks, job.recipe, self._salt, earlier)
        self.model = (
            pretrained.architecture(job, store / job.tokenizer, self.speedups.fused_qkv)
            if job.borrows_tokenizer
            else MaskedLM(job.recipe, job.vocabulary_size, self.speedups.fused_qkv)
        )
        self.model.to(accelerator.device)
        self.optimizer = make_optimizer(self.model, job.recipe, BETA1)
        self.position = Position()

    def start(self, training: Training, parent: Training | None) -> None:
        # First, so that a resumed job finds the same room, and so the same passes and dropout.
        length = self.blocks.width + 2
        self.shape = tune(self.model, self.job, length, self.runtime, self.accelerator)
        if position := load_checkpoint(training.checkpoints, self.model, self.optimizer):
            self.position = position
            log.info(f"{self.job.title} resumes at step {position.step}/{self.schedule.steps}.")
        elif self.accelerator.is_main_process:  # the others receive these weights in `prepare`
            self._first_weights(parent)
        self._parallel_model = self.accelerator.prepare(self.model.train())
        if self.speedups.bf16_exchange:
            self._parallel_model.register_comm_hook(None, bf16_compress_hook)

    def _first_weights(self, parent: Training | None) -> None:
        model, start = self.model, self.job.start
        self._seed()
        before = parent.model if parent else start.folder(self.store) if start else None
        if before and self.job.borrows_tokenizer:
            return pretrained.load_weights(model, before)
        assert isinstance(model, MaskedLM)
        if before:
            return initial.from_parent(model, stock.read_weights(before, model), self.blocks)
        initial.from_scratch(model, self.recipe, self.blocks)

    def write_model(self, folder: Path) -> None:
        tokenizer = self.store / self.job.tokenizer
        if self.job.borrows_tokenizer:
            return pretrained.write_model(self.model, tokenizer, folder)
        assert isinstance(self.model, MaskedLM)
        stock.write_model(self.model, self.recipe, tokenizer, folder)

    def run(self, training: Training, must_stop: Callable[[], bool]) -> bool:
        """Train to the end and return True, or save and return False when told to stop."""
        accelerator, position, steps = self.accelerator, self.position, self.schedule.steps
        sync_every = GPU_STEPS_BETWEEN_SYNCS if accelerator.device.type == "cuda" else 1
        progress = None
        if accelerator.is_main_process:
            job, every = self.job, self.runtime.log_seconds
            tokens, flops = job.tokens_seen / steps, training_flops(job) / steps
            progress = Progress(job.title, steps, position.step, tokens, every, flops)
        saved = synced = time.monotonic()
        pending: list[Tensor] = []
        with closing(progress) if progress else nullcontext(), Saver(training.checkpoints) as saver:
            for step, share in enumerate(self.shares(position.step), start=position.step):
                pending.append(self.step(step, share))
                if len(pending) < sync_every and step + 1 < steps:
                    continue
                due = time.monotonic() - saved >= 60 * self.runtime.checkpoint_minutes
                stop, due = self._sync(pending, must_stop(), due)
                position.device_seconds += (time.monotonic() - synced) * accelerator.num_processes
                saver.raise_if_failed()
                if progress:
                    progress.update(position.losses)
                if stop or due:
                    self._require_finite(self._weights_are_finite())
                    if accelerator.is_main_process:
                        saver.save(self.model, self.optimizer, position)
                    saved = time.monotonic()
                if stop and position.step < steps:
                    return False
                pending, synced = [], time.monotonic()
        self._require_finite(self._weights_are_finite())
        return True

    def shares(self, first: int) -> Iterator[Share]:
        """Each is read, masked and pinned while the one before it trains."""
        return prefetched(map(self.share_of, self.schedule.from_step(first)))

    def share_of(self, batch: Batch) -> Share:
        """Every process builds the whole batch, so each knows its count without asking."""
        accelerator = self.accelerator
        own = batch.select(slice(accelerator.process_index, None, accelerator.num_processes))
        if not len(own.inputs):  # a short last batch; this process must still join the gradient sum
            own = batch.select(slice(1))._replace(chosen=np.zeros_like(batch.chosen[:1]))
        passes = self.shape.cut(own)
        if accelerator.device.type == "cuda":
            with torch.cuda.device(accelerator.device):  # a new thread starts on the first GPU
                passes = [Pass(*(tensor.pin_memory() for tensor in each)) for each in passes]
        return Share(passes, max(int(batch.chosen.sum()), 1))

    def step(self, step: int, share: Share) -> Tensor:
        """One update, in which the host never waits for the device.

        Returns this process's part of the batch's mean loss.
        """
        loss = self.backward(step, share)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), CLIP_NORM, foreach=True)
        rate = learning_rate(self.recipe, step, self.schedule.steps)
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group.get("rate", 1)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss

    def backward(self, step: int, batch: Batch | Share) -> Tensor:
        accelerator = self.accelerator
        share = batch if isinstance(batch, Share) else self.share_of(batch)
        total = torch.zeros((), device=accelerator.device)
        for index, each in enumerate(share.passes):
            if self.recipe.dropout:
                self._seed(step + 1, accelerator.process_index, index)
            last = index == len(share.passes) - 1
            with nullcontext() if last else accelerator.no_sync(self._parallel_model):
                loss = self._parallel_model(*self._on_device(each)) / share.masked
                accelerator.backward(loss * accelerator.num_processes)  # DDP takes their mean
            total += loss.detach()
        return total

    @torch.no_grad()
    def heldout_loss(self) -> float | None:
        batch = fixed_sample(open_rows(self.store.root, self.job.heldout, self.job))
        if not batch.chosen.any():
            return None
        self.model.eval()
        passes = Shape(self.shape.rows).cut(batch)
        total = sum(self.model(*self._on_device(each)).item() for each in passes)
        return total / int(batch.chosen.sum())

    def _on_device(self, tensors: Pass) -> list[Tensor]:
        return [tensor.to(self.accelerator.device, non_blocking=True) for tensor in tensors]

    def _seed(self, *where: int) -> None:
        sequence = np.random.SeedSequence([self.recipe.seed, self._salt, *where])
        seed, device = int(sequence.generate_state(1)[0]), self.accelerator.device
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def _sync(self, losses: list[Tensor], stop: bool, due: bool) -> tuple[bool, bool]:
        """Sum the losses over processes, and let them agree on stopping and saving."""
        wishes = torch.tensor([stop, due], dtype=torch.float32, device=self.accelerator.device)
        summed = self.accelerator.reduce(torch.cat([torch.stack(losses), wishes]), "sum").tolist()
        self.position.losses += summed[:-2]
        self._require_finite(all(map(math.isfinite, summed)))
        return summed[-2] > 0, summed[-1] > 0

    @torch.no_grad()
    def _weights_are_finite(self) -> bool:
        return bool(torch.nn.utils.get_total_norm(self.model.parameters(), math.inf).isfinite())

    def _require_finite(self, finite: bool) -> None:
        if not finite:
            raise UserError(
                f"The loss of {self.job.title} stopped being finite by step {self.position.step}, "
                "so nothing is published. Lower its `learning_rate` "
                f"(now {self.recipe.learning_rate:g}), or lengthen its `warmup`."
            )
