"""What each choice of the fast recipe is worth: held-out loss after the same text.

Run in a project folder after `snakemake plan`:  python -m benchmarks.training.ablations [NAME ...]
"""

import argparse
import json
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from annualbert.storage.store import Store
from annualbert.training.batches import Batch, mask
from annualbert.training.job import FAST, Job, training_flops
from annualbert.training.token_kinds import TokenKinds
from annualbert.vocabulary.reserved import CLS, MASK, SEP
from benchmarks.training.ours import base_year, changed, started

TOKENS = 1_000_000
WARM_SHARE = 0.25
FIRST_MASK_RATE = 0.35

# From a batch, how far the run has come, the job and a generator, to the batches in its place.
Rewrite = Callable[[Batch, float, Job, np.random.Generator], list[Batch]]


def unchanged(batch: Batch, *_: object) -> list[Batch]:
    return [batch]


def only_mask(batch: Batch, *_: object) -> list[Batch]:
    return [batch._replace(inputs=np.where(batch.chosen, MASK, batch.original))]


def halves_first(batch: Batch, done: float, job: Job, _: object) -> list[Batch]:
    return batch.split(job.recipe.batch_size // 2) if done < WARM_SHARE else [batch]


def short_rows_first(batch: Batch, done: float, job: Job, rng: np.random.Generator) -> list[Batch]:
    if done >= WARM_SHARE:
        return [batch]
    third = (job.recipe.max_length - 2) // 3
    text = batch.original[:, 1 : 1 + 3 * third].reshape(-1, third)
    rows = np.pad(text, ((0, 0), (1, 1)), constant_values=(CLS, SEP))
    return [mask(rows, job.recipe.mask_rate, TokenKinds.whole_words(job.vocabulary_size), rng)]


def falling_mask_rate(batch: Batch, done: float, job: Job, rng: np.random.Generator) -> list[Batch]:
    rate = FIRST_MASK_RATE + done * (job.recipe.mask_rate - FIRST_MASK_RATE)
    return [mask(batch.original, rate, TokenKinds.whole_words(job.vocabulary_size), rng)]


_MUON = {"optimizer": "muon", "learning_rate": 6e-3}
_TUNED_MUON = _MUON | {"embedding_rate": 3, "decay": 0.5}
VARIANTS: dict[str, dict[str, Any]] = {
    "paper": {},
    "roberta_init": {"init": "roberta"},
    "dropout": {"dropout": 0.1},
    "only_mask": {"rewrite": only_mask},
    "batch_warmup": {"rewrite": halves_first},
    "length_warmup": {"rewrite": short_rows_first},
    "double_rate": {"learning_rate": 6e-3},
    "plateau": {"decay": 0.4},
    "mask_30": {"mask_rate": 0.3},
    "muon": _MUON,
    "muon_mask_25": _TUNED_MUON | {"mask_rate": 0.25},
    "muon_falling_mask": _TUNED_MUON | {"rewrite": falling_mask_rate},
    "muon_embedding_rate_8": _TUNED_MUON | {"embedding_rate": 8},
    "fast": FAST,
    "fast_mask_40": FAST | {"mask_rate": 0.4},
    "fast_weight_decay": FAST | {"weight_decay": 0.1},
    "fast_half_batch": FAST | {"batch_size": 8},
    "fast_with_adamw": {"learning_rate": 6e-3, "decay": 0.5, "mask_rate": 0.3},
}


def measure(job: Job, store: Store, rewrite: Rewrite = unchanged, **recipe: Any) -> dict[str, Any]:
    job = changed(job, **recipe)
    trainer, rng = started(job, store), np.random.default_rng(job.recipe.seed)
    count = TOKENS // (job.recipe.batch_size * trainer.blocks.width)
    plain = enumerate(islice(trainer.schedule.from_step(0), count))
    batches = [each for n, batch in plain for each in rewrite(batch, n / count, job, rng)]
    trainer.schedule.steps = len(batches)
    for step, batch in enumerate(batches):
        trainer.step(step, batch)
    return {"flops_a_token": training_flops(job) / job.tokens_seen, "loss": trainer.heldout_loss()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(VARIANTS))
    job, store = base_year("paper")
    for name in parser.parse_args().names or VARIANTS:
        print(json.dumps({"variant": name, **measure(job, store, **VARIANTS[name])}), flush=True)


if __name__ == "__main__":
    main()
