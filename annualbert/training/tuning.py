"""Fitting a job to its device before the first step. Nothing here changes a batch."""

import math
from logging import getLogger

import numpy as np
import torch
from accelerate import Accelerator

from annualbert.config.schema import Runtime
from annualbert.training.batches import Batch
from annualbert.training.job import Job, training_flops
from annualbert.training.model import MaskedLM
from annualbert.training.passes import Shape, even_rows, rows_that_fit
from annualbert.training.pretrained import Model
from annualbert.vocabulary.reserved import FIRST_WORD

CPU_TOKENS_A_PASS = 4096  # more takes more memory and is no faster
# Minutes of an A40's work, beside which half a minute of compiling is small.
FLOPS_WORTH_COMPILING = 1e16
# Two moments, the gradients of earlier passes, and DDP's buckets or the optimizer's scratch.
COPIES_OF_THE_WEIGHTS = 4
log = getLogger(__name__)


def tune(model: Model, job: Job, length: int, runtime: Runtime, accelerator: Accelerator) -> Shape:
    """Find the shape of a pass, and compile the model for it where that pays."""
    recipe, processes = job.recipe, accelerator.num_processes
    on_gpu = accelerator.device.type == "cuda"
    share = math.ceil(recipe.batch_size / processes)

    def shape_of(rows: int, static: bool) -> Shape:
        static = static and recipe.packed
        return Shape.static(rows, length, recipe.mask_rate) if static else Shape(rows)

    def attempt(rows: int) -> None:
        _try_a_pass(model, shape_of(rows, True), length, recipe.mask_rate, accelerator)

    if on_gpu:
        rows = rows_that_fit(share, runtime.micro_batch, attempt)
        if rows < even_rows(share, runtime.micro_batch):
            log.info(f"This GPU has room for {rows} blocks a pass. The batch stays the same.")
    else:
        rows = even_rows(share, min(runtime.micro_batch, math.ceil(CPU_TOKENS_A_PASS / length)))

    pays = on_gpu and training_flops(job) / processes > FLOPS_WORTH_COMPILING
    wanted = recipe.packed and (pays if runtime.compile is None else runtime.compile)
    if wanted and isinstance(model, MaskedLM):
        try:
            model.compiled = True
            attempt(rows)
        except Exception as error:  # no compiler, no Triton, or a fault of either
            model.compiled = False
            reason = str(error).strip().partition("\n")[0]
            log.warning(f"Training without torch.compile, which failed here: {reason}")
    torch.cuda.empty_cache()  # NCCL allocates outside torch's cache, which a failed try has filled
    return shape_of(rows, on_gpu or (isinstance(model, MaskedLM) and model.compiled))


def _try_a_pass(
    model: Model, shape: Shape, length: int, mask_rate: float, accelerator: Accelerator
) -> None:
    """Forward and backward, with the memory that later steps will also need set aside."""
    torch.cuda.empty_cache()
    size = sum(weights.numel() for weights in model.parameters())
    reserve = torch.empty(COPIES_OF_THE_WEIGHTS * size, device=accelerator.device)
    rows = np.full((shape.rows, length), FIRST_WORD)
    chosen = np.broadcast_to(np.arange(length) < int(mask_rate * length), rows.shape)
    try:
        for tensors in shape.cut(Batch(rows, rows, chosen)):
            with accelerator.autocast():
                loss = model.train()(*(tensor.to(reserve.device) for tensor in tensors))
            loss.backward()
    finally:
        model.zero_grad()
