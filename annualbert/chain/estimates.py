"""What a job will cost, from the latest rate of a similar model or trial in the store."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from annualbert.errors import UserError
from annualbert.storage.store import Store
from annualbert.training.job import Job, training_flops
from annualbert.training.provenance import job_of, read_provenance
from annualbert.training.trial.record import Measurement, read_trials, shape_of

# Until one is measured: an A40's dense bf16 peak, at a cautious share of it.
ASSUMED_FLOPS = 149.7e12 * 0.3
# In multiples of a model's size. A checkpoint has the weights and two optimizer moments, and two
# checkpoints are kept while a third is written.
CHECKPOINT_ROOM = 9


class Rate(NamedTuple):
    flops: float  # a second, on one device
    device: str | None  # None for the assumed rate
    same_shape: bool = True
    source: str = ""  # what measured it, and when

    @property
    def unit(self) -> str:
        return "CPU-hours" if self.device == "CPU" else "GPU-hours"

    def hours(self, job: Job) -> float:
        return training_flops(job) / self.flops / 3600

    def __str__(self) -> str:
        if self.device:
            rough = "" if self.same_shape else ", roughly, with a model of another size"
            measured = f"the rate measured here on {self.device}{rough}"
            return f"Hours are estimated from {measured} ({self.source})."
        return (
            "Hours are a projection (an A40 at 30% of its peak) until `annualbert check --trial` "
            "has run or a model has been trained."
        )


def parameters(job: Job) -> int:
    hidden = job.recipe.hidden
    rows = job.vocabulary_size + job.recipe.max_length
    return (12 * job.recipe.layers + 1) * hidden**2 + rows * hidden


def model_bytes(job: Job) -> int:
    return 4 * parameters(job)


def measured_rate(store: Store, like: Job) -> Rate:
    return rate_of(store.models.glob("*/*/model/provenance.json"), like, read_trials(store))


def rate_of(provenances: Iterable[Path], like: Job, trials: Sequence[Measurement] = ()) -> Rate:
    shape, measured = shape_of(like.recipe), list(_of_models(provenances, like))
    on_a_gpu = {rate.device for _, rate in measured}.union(each.device for each in trials) - {"CPU"}
    for trial in trials:
        if not (on_a_gpu and trial.device == "CPU"):  # a login node says nothing of the GPUs
            source = f"the trial of {trial.measured_at[:10]}"
            rate = Rate(trial.flops, trial.device, trial.shape == shape, source)
            measured.append((trial.measured_at, rate))
    if not measured:
        return Rate(ASSUMED_FLOPS, None)
    # Any measured rate beats the assumed one, which would let a laptop start weeks of work unasked.
    return max(measured, key=lambda each: (each[1].same_shape, each[0]))[1]


def _of_models(provenances: Iterable[Path], like: Job) -> Iterator[tuple[str, Rate]]:
    """Each rate with its time."""
    for file in provenances:
        try:
            provenance = read_provenance(file.parent)
        except UserError:  # a damaged model that is needed is reported where it is needed
            continue
        if seconds := provenance["device_seconds"]:
            job, when = job_of(provenance), provenance["trained_at"]
            same_shape = shape_of(job.recipe) == shape_of(like.recipe)
            source = f"{job.title}, trained on {when[:10]}"
            yield (
                when,
                Rate(training_flops(job) / seconds, provenance["device"], same_shape, source),
            )
