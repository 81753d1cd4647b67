"""For each model: is it current, in the store or to be trained, and at what cost?"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from annualbert.chain.causes import Cause, explain
from annualbert.chain.completeness import doubt
from annualbert.chain.estimates import Rate, measured_rate
from annualbert.chain.jobs import Prepared
from annualbert.chain.publishing import is_model, published_model, stored_model
from annualbert.chain.refusals import refusal
from annualbert.config.schema import Config
from annualbert.storage import layout
from annualbert.storage.series_record import SeriesRecord
from annualbert.storage.store import Store
from annualbert.training.job import Job
from annualbert.training.provenance import job_of, read_provenance


class Status(StrEnum):
    CURRENT = "current"
    RESTORED = "restored"
    TRAIN = "to be trained"
    REFUSED = "refused"


@dataclass(frozen=True)
class Step:
    job: Job
    status: Status
    cause: Cause
    replaces: str | None = None  # fingerprint of the trained model in its place
    refusal: str | None = None
    agreed: bool = False  # an earlier run went ahead with it and was interrupted
    doubt: str | None = None  # why its papers look like damage


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    rate: Rate
    frozen_differing: dict[int, int]
    displaced: dict[str, dict[str, Any]]  # the provenance of each model that would leave the series

    @property
    def replacements(self) -> list[Step]:
        """What would take a trained model's place without having been agreed to."""
        return [
            step
            for step in self.steps
            if step.status in (Status.TRAIN, Status.REFUSED) and step.replaces and not step.agreed
        ]


def make_plan(
    jobs: list[Job], config: Config, prepared: Prepared, store: Store, record: SeriesRecord
) -> Plan:
    steps: dict[str, Step] = {}
    weights: dict[str | None, str | None] = {None: None}  # of the models that exist
    in_results = {name: published_model(name) for name in layout.names_with_replicates()}
    for job in jobs:
        name = job.published_name
        published = in_results.get(name)
        found, status = None, Status.TRAIN
        if job.published_parent in weights:
            parent_weights = weights[job.published_parent]
            if is_model(published, job.fingerprint, parent_weights):
                found, status = published, Status.CURRENT
            elif found := stored_model(store.training(name, job.fingerprint, parent_weights)):
                status = Status.RESTORED
        if found:
            weights[name] = found["weights_sha256"]
            cause = Cause("from the store" if status == Status.RESTORED else "")
            steps[name] = Step(job, status, cause)
            continue

        known = [published["fingerprint"] if published else None, record.planned.get(name)]
        old = _last_trained(name, [*known, record.last_trained.get(name)], store)
        refused = _refusal(job, jobs, steps, config, prepared)
        agreed = record.planned.get(name) == job.fingerprint and not published
        steps[name] = Step(
            job,
            Status.REFUSED if refused else Status.TRAIN,
            explain(old, job, store) if old else Cause("not trained yet"),
            replaces=old.fingerprint if old else None,
            refusal=refused,
            agreed=agreed,
            doubt=None if refused or agreed else doubt(job, old, config, prepared),
        )
    stored = {
        name: read_provenance(model)
        for name, fingerprint in record.planned.items()
        if name not in steps or steps[name].job.fingerprint != fingerprint
        for model in store.entry(name, fingerprint).glob("*/model")
    }
    leaving = {
        name: provenance
        for name, provenance in in_results.items()
        if provenance and not (name in steps and steps[name].status == Status.CURRENT)
    }
    displaced = dict(sorted((stored | leaving).items()))
    rate = measured_rate(store, jobs[0])
    return Plan(list(steps.values()), rate, prepared.frozen_differing, displaced)


def _last_trained(name: str, fingerprints: list[str | None], store: Store) -> Job | None:
    for fingerprint in filter(None, fingerprints):
        for model in store.entry(name, fingerprint).glob("*/model"):
            # job.json has the inputs of the latest accepted plan, which provenance may predate.
            file = store.job(name, fingerprint)
            return Job.load(file) if file.exists() else job_of(read_provenance(model))
    return None


def _refusal(
    job: Job, jobs: list[Job], earlier: dict[str, Step], config: Config, prepared: Prepared
) -> str | None:
    """The model's own refusal, or else that of a year which it needs."""
    chain = [each for each in jobs if each.name != layout.ONE_TIME and each.replicate == 1]
    own = refusal(job, chain, config, prepared) if job.name != layout.ONE_TIME else None
    needed = (earlier[each.name] for each in chain if each.name in earlier)
    needed = (step for step in needed if int(step.job.name) <= job.data["cutoff"])
    return own or next((step.refusal for step in needed if step.refusal), None)
