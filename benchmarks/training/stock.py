"""The peer: Hugging Face's `Trainer`, model and masking collator, as they come."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import transformers
from torch.utils.data import Dataset

from annualbert.storage.store import Store
from annualbert.training import stock
from annualbert.training.batches import Blocks, fixed_sample, open_rows
from annualbert.training.families import ROBERTA
from annualbert.training.job import Job
from annualbert.training.kernels import NO_TARGET
from annualbert.training.model import MaskedLM
from annualbert.training.token_kinds import TokenKinds
from annualbert.training.trainer import BETA1, CLIP_NORM
from annualbert.training.worker import precision


class Examples(Dataset):
    """Our rows, held in memory so that reading costs the peer nothing."""

    def __init__(self, blocks: Blocks) -> None:
        self._kinds = blocks.kinds
        self._rows = [row[row != blocks.kinds.pad] for row in blocks.rows(np.arange(len(blocks)))]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> dict[str, np.ndarray]:
        row = self._rows[index]
        return {
            "input_ids": row,
            "special_tokens_mask": (~self._kinds.predicted[row]).astype(np.int64),
        }


def train(
    job: Job,
    store: Store,
    after_step: Callable[[int], bool],
    compiled: bool = False,
    start: MaskedLM | None = None,
) -> torch.nn.Module:
    """`after_step` gets the step's count of text tokens, and returns whether to go on."""
    recipe = job.recipe
    transformers.set_seed(recipe.seed)
    if job.start:
        model = transformers.AutoModelForMaskedLM.from_pretrained(job.start.folder(store))
    else:
        config = transformers.RobertaConfig(**stock.stock_config(recipe, job.vocabulary_size))
        model = transformers.RobertaForMaskedLM(config)
    for name, weights in start.named_parameters() if start else ():
        model.get_parameter(ROBERTA.stock_name(name)).data.copy_(weights)
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(store / job.tokenizer)
    collator = transformers.DataCollatorForLanguageModeling(
        tokenizer, mlm_probability=recipe.mask_rate
    )
    counts: list[int] = []

    def collate(examples: list[dict[str, np.ndarray]]) -> Any:
        counts.append(sum(len(each["input_ids"]) - 2 for each in examples))
        return collator(examples)

    class Watch(transformers.TrainerCallback):
        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            control.should_training_stop |= not after_step(counts.pop(0))

    with TemporaryDirectory() as folder:
        trainer = transformers.Trainer(
            model,
            _arguments(job, Path(folder), compiled),
            collate,
            Examples(open_rows(store.root, job.train, job)),
            callbacks=[Watch()],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return model


def _arguments(job: Job, folder: Path, compiled: bool) -> transformers.TrainingArguments:
    recipe = job.recipe
    arguments = transformers.TrainingArguments(
        str(folder),
        per_device_train_batch_size=recipe.batch_size,
        num_train_epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        warmup_steps=recipe.warmup,
        weight_decay=recipe.weight_decay,
        adam_beta1=BETA1,
        adam_beta2=recipe.beta2,
        adam_epsilon=recipe.epsilon,
        max_grad_norm=CLIP_NORM,
        optim="adamw_torch_fused",
        bf16=precision() == "bf16",
        torch_compile=compiled,
        seed=recipe.seed,
        use_cpu=not torch.cuda.is_available(),
        dataloader_pin_memory=torch.cuda.is_available(),
        remove_unused_columns=False,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    arguments._n_gpu = min(1, arguments.n_gpu)  # like ours here, it gets one device
    return arguments


@torch.no_grad()
def heldout_loss(model: torch.nn.Module, job: Job, store: Store) -> float:
    """At the positions that our trainer scores."""
    kinds = TokenKinds.of(job, store.root)
    batch = fixed_sample(Blocks(store.root, job.heldout, job.recipe.max_length, kinds))
    device, total = next(model.eval().parameters()).device, 0.0
    for part in batch.split(job.recipe.batch_size):
        inputs, labels = part.inputs, np.where(part.chosen, part.original, NO_TARGET)
        found = model(torch.tensor(inputs).to(device), labels=torch.tensor(labels).to(device))
        total += found.loss.item() * part.chosen.sum()
    return float(total / batch.chosen.sum())
