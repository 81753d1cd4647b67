"""Models outside the yearly chain, from the same trainer, as one cell."""

from collections.abc import Sequence

from annualbert.analysis.cells import Cell, Kind, Machine, Source, Work
from annualbert.files import file_digest
from annualbert.layout import WEIGHTS
from annualbert.store import Store, Training, mirror
from annualbert.training.job import Job

PRETRAINING = Kind("pretraining", f"{__name__}:pretrain", Machine.TRAINING)


def pretraining(label: str, jobs: Sequence[Job], start: Source | None = None) -> Cell:
    """Each job continues from the one before, and the first from `start`.

    The jobs' paths must be absolute. Each model is kept in a folder of its job's name.
    """
    return Cell(PRETRAINING, label, {"jobs": list(jobs), "start": start}, minutes=10_000)


def pretrain(work: Work, jobs: list[Job], start: Source | None) -> None:
    from annualbert.training.launch import train_to_the_end
    from annualbert.training.order import Order

    parent = None
    if start:
        parent = Training(work.resume / "start")
        mirror(start.path, parent.model)
    for job in jobs:
        weights = file_digest(parent.model / WEIGHTS) if parent else None
        order = Order(
            store=Store(work.resume),
            job=job,
            runtime=work.runtime,
            parent=parent,
            parent_weights=weights,
        )
        train_to_the_end(order, work.gpus, work.log_file)
        parent = order.training
        mirror(parent.model, work.folder / job.name)
