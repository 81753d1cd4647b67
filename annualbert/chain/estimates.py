"""What a job will cost, from the rate of the latest similar model in the store."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from annualbert.errors import UserError
from annualbert.store import Store
from annualbert.training.job import Job, training_flops
from annualbert.training.provenance import job_of, read_provenance

# Until a model has been trained: an A40's dense bf16 peak, at a cautious share of it.
ASSUMED_FLOPS = 149.7e12 * 0.3
_SHAPE = {"layers", "heads", "hidden", "max_length"}


class Rate(NamedTuple):
    flops: float  # a second, on one device
    device: str | None  # None for the assumed rate
    same_shape: bool = True

    @property
    def unit(self) -> str:
        return "CPU-hours" if self.device == "CPU" else "GPU-hours"

    def hours(self, job: Job) -> float:
        return training_flops(job) / self.flops / 3600

    def __str__(self) -> str:
        if self.device:
            rough = "" if self.same_shape else ", roughly, with a model of another size"
            return f"Hours are estimated from the rate measured here on {self.device}{rough}."
        return "Hours are a projection (an A40 at 30% of its peak) until a model has been trained."


def parameters(job: Job) -> int:
    hidden = job.recipe.hidden
    rows = job.vocabulary_size + job.recipe.max_length
    return (12 * job.recipe.layers + 1) * hidden**2 + rows * hidden


def model_bytes(job: Job) -> int:
    return 4 * parameters(job)


def measured_rate(store: Store, like: Job) -> Rate:
    return rate_of(store.models.glob("*/*/model/provenance.json"), like)


def rate_of(provenances: Iterable[Path], like: Job) -> Rate:
    shape = like.recipe.model_dump(include=_SHAPE)
    measured: list[dict[str, Any]] = []
    for file in provenances:
        try:
            provenance = read_provenance(file.parent)
        except UserError:  # a damaged model that is needed is reported where it is needed
            continue
        if provenance["device_seconds"]:
            measured.append(provenance)
    if not measured:
        return Rate(ASSUMED_FLOPS, None)
    # Any measured rate beats the assumed one, which would let a laptop start weeks of work unasked.
    similar = [each for each in measured if shape.items() <= each["recipe"].items()]
    latest = max(similar or measured, key=lambda provenance: provenance["trained_at"])
    flops = training_flops(job_of(latest)) / latest["device_seconds"]
    return Rate(flops, latest["device"], same_shape=bool(similar))
