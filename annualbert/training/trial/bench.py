"""The product's trainer on generated tokens, in one of a trial's processes."""

import gc
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch

from annualbert.storage.files import write_if_changed
from annualbert.storage.store import Store, Training
from annualbert.training.job import Job, TokenFile, training_flops
from annualbert.training.trainer import Speedups, Trainer
from annualbert.training.trial.spec import Trial, say, stage_file
from annualbert.training.worker import make_accelerator
from annualbert.vocabulary.reserved import FIRST_WORD, SEP

ENDLESS = 100_000
# A larger batch than this would make a step too long, and change its speed little.
MOST_PASSES_ON_A_GPU, MOST_FLOPS_ON_A_CPU = 4, 3e11


class Bench:
    def __init__(self, trial: Trial, scratch: Path) -> None:
        self.trial, self.scratch, self.accelerator = trial, scratch, make_accelerator()
        self.training = Training(scratch)
        self.device, self.processes = self.accelerator.device, self.accelerator.num_processes
        self.on_gpu = self.device.type == "cuda"
        self.device_name = torch.cuda.get_device_name(self.device) if self.on_gpu else "CPU"
        self.width = trial.recipe.max_length - 2
        self.flops_a_block = training_flops(self.job(blocks=1, steps=1))
        if self.on_gpu:
            most = MOST_PASSES_ON_A_GPU * trial.runtime.micro_batch
        else:
            most = math.ceil(MOST_FLOPS_ON_A_CPU / self.flops_a_block)
        self.blocks = min(trial.recipe.batch_size, most * self.processes)
        self._write_tokens(max(self.blocks, self.processes))

    def job(self, blocks: int, steps: int, **recipe: Any) -> Job:
        """Each step trains on the same blocks, under new masks."""
        name = f"tokens-{self.accelerator.process_index}.bin"
        tokens = TokenFile(path=name, dtype="<u4", tokens=blocks * self.width, digest="")
        changes = {"batch_size": blocks, "epochs": steps, **recipe}
        return Job(
            name="trial",
            recipe=self.trial.recipe.model_copy(update=changes),
            tokenizer="",
            vocabulary="",
            vocabulary_size=self.trial.vocabulary_size,
            train=[tokens],
            heldout=[tokens],
        )

    def trainer(
        self, job: Job, speedups: Speedups, compiled: bool = False, autocast: bool = True
    ) -> Trainer:
        gc.collect()  # the last trainer has cycles, and holds the card's memory
        changes = {"compile": compiled, "checkpoint_minutes": math.inf}
        runtime = self.trial.runtime.model_copy(update=changes)
        trainer = Trainer(job, Store(self.scratch), runtime, make_accelerator(autocast), speedups)
        trainer.start(self.training, None)
        return trainer

    def mean(self, value: float) -> float:
        """The mean over the processes, so that all of them take the same branch."""
        own = torch.tensor(float(value), device=self.device)
        return self.accelerator.reduce(own, "mean").item()

    def begin(self, stage: str) -> None:
        if self.accelerator.is_main_process:
            write_if_changed(stage_file(self.scratch), stage.encode())

    def say(self, verdict: str, topic: str, text: str) -> None:
        if self.accelerator.is_main_process:
            say(verdict, topic, text)

    def _write_tokens(self, blocks: int) -> None:
        """Zipf's law, and a paper a block. Each process writes the same, so that none waits."""
        words = self.trial.vocabulary_size - FIRST_WORD
        ranks = words ** np.random.default_rng(0).random((blocks, self.width))
        ids = (FIRST_WORD - 1 + ranks).astype("<u4")
        ids[:, -1] = SEP
        ids.tofile(self.scratch / self.job(blocks, 1).train[0].path)
