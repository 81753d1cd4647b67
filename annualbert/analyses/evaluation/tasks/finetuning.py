"""Fine-tune an encoder on one task with one seed. Dev selects, and test is scored once."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from logging import getLogger
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import get_linear_schedule_with_warmup

from annualbert.analyses.encoders import loading
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import Example, Form
from annualbert.analyses.evaluation.tasks.heads import HEADS, Classifier, Item
from annualbert.analyses.evaluation.tasks.resumption import Resumption
from annualbert.analyses.evaluation.tasks.scores import tested
from annualbert.analyses.evaluation.tasks.worded import worded_splits
from annualbert.config.evaluation import FineTuning
from annualbert.errors import UserError
from annualbert.training.launch import require_gpus
from annualbert.training.launch_spec import termination_flag

CLIP_NORM = 1.0
# A step is computed in parts of like length: a CPU pays for padding, and a GPU for each part.
_PARTS = {"cpu": (2048, 1.6), "cuda": (8192, math.inf)}
log = getLogger(__name__)

Head = TypeVar("Head", bound=Classifier)


def score_on_task(
    context: TaskContext, encoder: Source, data: Source, form: Form, settings: FineTuning, seed: int
) -> dict[str, Any]:
    (train, dev, test), unknown = worded_splits(data.path, form, encoder.path)
    model = set_up(HEADS[form], context, encoder, train, settings, seed)
    selected = fine_tune(model, train, dev, settings, seed, context)
    scores = tested(test, predict(model, model.items(test)), form, context.folder)
    return {**selected, "test": scores, "unknown_share": unknown}


def set_up(
    head: type[Head],
    context: TaskContext,
    encoder: Source,
    train: Sequence[Example],
    settings: FineTuning,
    seed: int,
) -> Head:
    """The encoder under a new head."""
    require_gpus(context.gpus, context.runtime)
    torch.manual_seed(seed)
    return head(encoder.path, train, settings.max_length).to(loading.best_device())


def fine_tune(
    model: Classifier,
    train: Sequence[Example],
    dev: Sequence[Example],
    settings: FineTuning,
    seed: int,
    context: TaskContext,
) -> dict[str, Any]:
    """Leaves the model at its best on dev. Returns that step, its scores, and each check's."""
    items, dev_items = model.items(train), model.items(dev)
    steps_an_epoch = math.ceil(len(items) / settings.batch_size)
    steps, every = steps_an_epoch * settings.epochs, settings.check_steps or steps_an_epoch
    groups: list[dict[str, Any]] = [
        {"params": [p for p in model.parameters() if p.ndim > 1]},
        {"params": [p for p in model.parameters() if p.ndim < 2], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(
        groups, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    schedule = get_linear_schedule_with_warmup(optimizer, math.ceil(settings.warmup * steps), steps)
    with termination_flag() as terminated:
        resumption = Resumption(
            context, terminated, model=model, optimizer=optimizer, schedule=schedule
        )
        start: tuple[int, dict[str, Any], dict[str, Tensor]] = (0, {}, {})
        done, best, weights = resumption.restore() or start
        for step, batch in islice(enumerate(_shuffled(items, settings, seed), start=1), done, None):
            resumption.save_if_due((step - 1, best, weights))
            backward(model.train(), batch)
            norm = torch.nn.utils.clip_grad_norm_(model.parameters(), CLIP_NORM, foreach=True)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            if step % every and step < steps:
                continue
            if not norm.isfinite():
                raise UserError(
                    f"Fine-tuning stopped being finite by step {step}. Lower its `learning_rate` "
                    f"(now {settings.learning_rate:g})."
                )
            scores = model.scores(dev, predict(model, dev_items))
            log.info(f"  step {step}/{steps}: dev {model.metric} {scores[model.metric]:.3f}")
            best.setdefault("curve", []).append({"step": step, **scores})
            if "dev" not in best or scores[model.metric] > best["dev"][model.metric]:
                best |= {"step": step, "dev": scores}
                weights = {name: value.clone() for name, value in model.state_dict().items()}
        resumption.stop_if_asked((steps, best, weights))
    model.load_state_dict(weights)
    return best


def backward(model: Classifier, batch: Sequence[Item]) -> None:
    """The gradient of the batch's mean loss."""
    device, count = model.encoder.device, sum(len(item.targets) for item in batch)
    for indices in loading.by_length([item.length for item in batch], *_PARTS[device.type]):
        part = [batch[index] for index in indices]
        targets = torch.tensor([target for item in part for target in item.targets], device=device)
        with loading.mixed_precision(device):
            logits = model(part)
        (cross_entropy(logits.float(), targets, reduction="sum") / count).backward()


@torch.inference_mode()
def logits_of(model: Classifier, items: Sequence[Item]) -> Iterator[tuple[int, Tensor]]:
    """Each item's index with its rows of logits, in no set order."""
    device = model.eval().encoder.device
    lengths = [item.length for item in items]
    for indices in loading.by_length(lengths, loading.TOKENS_A_BATCH[device.type]):
        with loading.mixed_precision(device):
            logits = model([items[index] for index in indices]).float().cpu()
        yield from zip(indices, logits.split([len(items[i].targets) for i in indices]), strict=True)


def all_logits(model: Classifier, examples: Sequence[Example]) -> np.ndarray:
    found = dict(logits_of(model, model.items(examples)))
    return torch.cat([found[index] for index in range(len(examples))]).numpy()


def predict(model: Classifier, items: Sequence[Item]) -> list[list[str]]:
    best = {index: logits.argmax(1).tolist() for index, logits in logits_of(model, items)}
    return [[model.labels[label] for label in best[index]] for index in range(len(items))]


def _shuffled(items: Sequence[Item], settings: FineTuning, seed: int) -> Iterator[list[Item]]:
    for epoch in range(settings.epochs):
        order = np.random.default_rng([seed, epoch]).permutation(len(items))
        for start in range(0, len(items), settings.batch_size):
            yield [items[index] for index in order[start : start + settings.batch_size]]
