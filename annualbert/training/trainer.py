"""The training loop, the same on one CPU process and on many GPUs."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from logging import getLogger
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from annualbert.config.schema import Runtime
from annualbert.errors import UserError
from annualbert.files import digest
from annualbert.store import Store, Training
from annualbert.training import checkpoints, initial, stock
from annualbert.training.batches import Batch, Schedule, fixed_sample, open_rows
from annualbert.training.checkpoints import Position
from annualbert.training.job import Job, Recipe
from annualbert.training.model import MaskedLM
from annualbert.training.progress import Progress

BETA1, CLIP_NORM = 0.9, 1.0
GPU_STEPS_BETWEEN_SYNCS = 10
log = getLogger(__name__)


def learning_rate(recipe: Recipe, step: int, steps: int) -> float:
    """Linear warm-up, then linear decay to zero, within each model's own run."""
    warmup = math.ceil(recipe.warmup * steps)
    share = (step + 1) / warmup if step < warmup else (steps - step) / (steps - warmup)
    return recipe.learning_rate * share


class Trainer:
    def __init__(self, job: Job, store: Store, runtime: Runtime, accelerator: Accelerator) -> None:
        self.job, self.store, self.runtime, self.accelerator = job, store, runtime, accelerator
        self.recipe = job.recipe
        self.blocks = open_rows(store.root, job.train, job.recipe)
        # Without this, years of equal length would share their order and masks.
        self._salt = int(digest(job.name)[:8], 16)
        self.schedule = Schedule(self.blocks, job.recipe, job.vocabulary_size, self._salt)
        self.model = MaskedLM(job.recipe, job.vocabulary_size).to(accelerator.device)
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self.model.parameters() if p.ndim > 1]},
            {"params": [p for p in self.model.parameters() if p.ndim < 2], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(
            groups,
            betas=(BETA1, job.recipe.beta2),
            eps=job.recipe.epsilon,
            weight_decay=job.recipe.weight_decay,
            fused=True,
        )
        self.position = Position()

    def start(self, training: Training, parent: Training | None) -> None:
        if position := checkpoints.load_checkpoint(
            training.checkpoints, self.model, self.optimizer
        ):
            self.position = position
            log.info(f"{self.job.title} resumes at step {position.step}/{self.schedule.steps}.")
        elif self.accelerator.is_main_process:  # the others receive these weights in `prepare`
            self._seed()
            if parent:
                initial.from_parent(
                    self.model, stock.read_weights(parent.model, self.model), self.blocks
                )
            else:
                initial.from_scratch(self.model, self.recipe, self.blocks)
        self._parallel_model = self.accelerator.prepare(self.model)

    def run(self, training: Training, must_stop: Callable[[], bool]) -> bool:
        """Train to the end and return True, or save and return False when told to stop."""
        accelerator, position, steps = self.accelerator, self.position, self.schedule.steps
        sync_every = GPU_STEPS_BETWEEN_SYNCS if accelerator.device.type == "cuda" else 1
        tokens_a_step = self.job.tokens * self.recipe.epochs / steps
        name, every = self.job.title, self.runtime.log_seconds
        progress = None
        if accelerator.is_main_process:
            progress = Progress(name, steps, position.step, tokens_a_step, every)
        saved = synced = time.monotonic()
        pending: list[Tensor] = []
        self.model.train()
        with closing(progress) if progress else nullcontext():
            batches = _prefetched(self.schedule.from_step(position.step))
            for step, batch in enumerate(batches, start=position.step):
                pending.append(self.step(step, batch))
                if len(pending) < sync_every and step + 1 < steps:
                    continue
                due = time.monotonic() - saved >= 60 * self.runtime.checkpoint_minutes
                stop, due = self._sync(pending, must_stop(), due)
                position.device_seconds += (time.monotonic() - synced) * accelerator.num_processes
                if progress:
                    progress.update(position.losses)
                if stop or due:
                    self._save(training)
                    saved = time.monotonic()
                if stop and position.step < steps:
                    return False
                pending, synced = [], time.monotonic()
        self._require_finite(self._weights_are_finite())
        return True

    def step(self, step: int, batch: Batch) -> Tensor:
        """One update. Returns this process's part of the batch's mean loss."""
        loss = self.backward(step, batch)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), CLIP_NORM, foreach=True)
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate(self.recipe, step, self.schedule.steps)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss

    def backward(self, step: int, batch: Batch) -> Tensor:
        accelerator = self.accelerator
        rank, processes = accelerator.process_index, accelerator.num_processes
        # Every process builds the whole batch, so each knows its count without asking.
        masked = max(int(batch.chosen.sum()), 1)
        parts = batch.select(slice(rank, None, processes)).split(self.runtime.micro_batch)
        if not parts:  # a short last batch; this process must still join the gradient sum
            idle = batch.select(slice(1))
            parts = [idle._replace(chosen=np.zeros_like(idle.chosen))]
        total = torch.zeros((), device=accelerator.device)
        for index, part in enumerate(parts):
            if self.recipe.dropout:
                self._seed(step + 1, rank, index)
            last = index == len(parts) - 1
            with nullcontext() if last else accelerator.no_sync(self._parallel_model):
                loss = self._parallel_model(*self._tensors(part)) / masked
                accelerator.backward(loss * processes)  # gradients are averaged over processes
            total += loss.detach()
        return total

    @torch.no_grad()
    def heldout_loss(self) -> float | None:
        batch = fixed_sample(open_rows(self.store.root, self.job.heldout, self.recipe))
        if not batch.chosen.any():
            return None
        self.model.eval()
        parts = batch.split(self.runtime.micro_batch)
        total = sum(self.model(*self._tensors(part)).item() for part in parts)
        return total / int(batch.chosen.sum())

    def _tensors(self, batch: Batch) -> list[Tensor]:
        arrays = (batch.inputs.copy(), np.flatnonzero(batch.chosen), batch.original[batch.chosen])
        tensors, device = [torch.from_numpy(array) for array in arrays], self.accelerator.device
        if device.type == "cuda":
            tensors = [tensor.pin_memory().to(device, non_blocking=True) for tensor in tensors]
        return tensors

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

    def _save(self, training: Training) -> None:
        self._require_finite(self._weights_are_finite())
        if self.accelerator.is_main_process:
            state = (self.model, self.optimizer, self.position)
            checkpoints.save_checkpoint(training.checkpoints, *state)

    def _weights_are_finite(self) -> bool:
        return all(bool(weights.isfinite().all()) for weights in self.model.parameters())

    def _require_finite(self, finite: bool) -> None:
        if not finite:
            raise UserError(
                f"The loss of {self.job.title} stopped being finite by step {self.position.step}, "
                "so nothing is published. Lower its `learning_rate` "
                f"(now {self.recipe.learning_rate:g}), or lengthen its `warmup`."
            )


def _prefetched(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Read and mask the next batch while this one trains."""
    with ThreadPoolExecutor(1) as reader:
        upcoming = reader.submit(next, batches, None)
        while (batch := upcoming.result()) is not None:
            upcoming = reader.submit(next, batches, None)
            yield batch
