"""Fine-tuning for journals and topics, with a head that saves as a stock classifier."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from scipy.optimize import minimize_scalar
from torch.nn.functional import cross_entropy

from annualbert.analyses.encoders.loading import device_name
from annualbert.analyses.encoders.stock_classifier import last_layer, save_classifier
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, read_split
from annualbert.analyses.evaluation.tasks.finetuning import all_logits, fine_tune, set_up
from annualbert.analyses.evaluation.tasks.heads import StockClassifier
from annualbert.config.evaluation import FineTuning
from annualbert.scilit.rankings import ranking_scores, tested
from annualbert.scilit.tasks import MODEL
from annualbert.training import initial, stock
from annualbert.training.batches import open_rows
from annualbert.training.job import Job
from annualbert.training.model import MaskedLM


def tune(
    context: TaskContext, encoder: Source, data: Source, settings: FineTuning, seed: int, keep: bool
) -> dict[str, Any]:
    train, dev, test = (read_split(data.path, split) for split in SPLITS)
    model = set_up(StockClassifier, context, encoder, train, settings, seed)
    selected = fine_tune(model, train, dev, settings, seed, context)
    if keep:
        calibrate(model, dev)
        save_classifier(model.encoder, encoder.path, model.max_length, context.folder / MODEL)
    return {
        "curve": selected["curve"],
        "dev": ranking_scores(all_logits(model, dev), model.labels, dev),
        "test": tested(partial(all_logits, model), model.labels, test),
        "device": device_name(),
    }


@torch.no_grad()
def calibrate(model: StockClassifier, dev: Sequence[Example]) -> None:
    """Scale the logits so that their probabilities fit dev best. No ranking changes."""
    logits = torch.from_numpy(all_logits(model, dev))
    targets = torch.tensor([model.targets(example)[0] for example in dev])
    best = minimize_scalar(lambda x: cross_entropy(x * logits, targets).item(), bounds=(0.2, 5))
    for weights in last_layer(model.encoder).parameters():
        weights.mul_(float(best.x))


def write_untrained(context: TaskContext, job: Job) -> None:
    """The same tokenizer, architecture and initialisation, before any step."""
    torch.manual_seed(job.recipe.seed)
    model = MaskedLM(job.recipe, job.vocabulary_size)
    initial.from_scratch(model, job.recipe, open_rows(Path(), job.train, job))
    stock.write_model(model, job.recipe, Path(job.tokenizer), context.folder / MODEL)
