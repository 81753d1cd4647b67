"""For each model: is it current, in the store or to be trained, and at what cost?"""

from dataclasses import dataclass
from enum import StrEnum

from annualbert import layout
from annualbert.chain.causes import Cause, explain
from annualbert.chain.estimates import Rate, measured_rate
from annualbert.chain.jobs import Prepared
from annualbert.chain.publishing import is_model, stored_model, whole_model
from annualbert.chain.refusals import refusal
from annualbert.config.schema import Config
from annualbert.files import digest
from annualbert.series_record import SeriesRecord
from annualbert.store import Store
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


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    rate: Rate
    frozen_differing: dict[int, int]

    @property
    def replacements(self) -> list[Step]:
        """What would take a trained model's place without having been agreed to."""
        return [
            step
            for step in self.steps
            if step.status in (Status.TRAIN, Status.REFUSED) and step.replaces and not step.agreed
        ]

    @property
    def code(self) -> str:
        """Approves these replacements and no others, so a forgotten `approve` does no harm."""
        return "plan-" + digest([step.job.fingerprint for step in self.replacements])[:8]

    def objection(self, config: Config) -> str | None:
        """Why this plan needs the user's word, if it does."""
        replacing = self.replacements
        if not replacing or config.approve == self.code:
            return None
        hours = sum(self.rate.hours(step.job) for step in replacing)
        if any(step.cause.only_upgrade for step in replacing):
            why = "only because annualbert or a library was upgraded"
        elif hours > config.rerun.max_gpu_hours:
            why = (
                f"for about {hours:.3g} {self.rate.unit}, more than `rerun.max_gpu_hours` "
                f"({config.rerun.max_gpu_hours:g})"
            )
        else:
            return None
        through = max(step.job.data["cutoff"] for step in replacing)
        return (
            f"This would replace {len(replacing)} trained model{'s' * (len(replacing) > 1)}, "
            f"{why}. Nothing has been withdrawn.\n"
            f"  To go ahead, add to your command:  --config approve={self.code}\n"
            f"  To keep those years as they are, set `frozen_through: {through}` in the config,\n"
            "  and undo any change to the model, training or vocabulary settings."
        )


def make_plan(
    jobs: list[Job], config: Config, prepared: Prepared, store: Store, record: SeriesRecord
) -> Plan:
    steps: dict[str, Step] = {}
    weights: dict[str | None, str | None] = {None: None}  # of the models that exist
    for job in jobs:
        published = whole_model(layout.model(job.name))
        found, status = None, Status.TRAIN
        if job.parent_name in weights:
            parent_weights = weights[job.parent_name]
            if is_model(published, job.fingerprint, parent_weights):
                found, status = published, Status.CURRENT
            elif found := stored_model(store.training(job.name, job.fingerprint, parent_weights)):
                status = Status.RESTORED
        if found:
            weights[job.name] = found["weights_sha256"]
            cause = Cause("from the store" if status == Status.RESTORED else "")
            steps[job.name] = Step(job, status, cause)
            continue

        known = [published["fingerprint"] if published else None, record.planned.get(job.name)]
        old = _last_trained(job.name, [*known, record.last_trained.get(job.name)], store)
        refused = _refusal(job, steps, config, prepared)
        steps[job.name] = Step(
            job,
            Status.REFUSED if refused else Status.TRAIN,
            explain(old, job, store) if old else Cause("not trained yet"),
            replaces=old.fingerprint if old else None,
            refusal=refused,
            agreed=record.planned.get(job.name) == job.fingerprint and not published,
        )
    return Plan(list(steps.values()), measured_rate(store, jobs[0]), prepared.frozen_differing)


def _last_trained(name: str, fingerprints: list[str | None], store: Store) -> Job | None:
    for fingerprint in filter(None, fingerprints):
        for model in store.entry(name, fingerprint).glob("*/model"):
            # job.json has the inputs of the latest accepted plan, which provenance may predate.
            file = store.job(name, fingerprint)
            return Job.load(file) if file.exists() else job_of(read_provenance(model))
    return None


def _refusal(job: Job, earlier: dict[str, Step], config: Config, prepared: Prepared) -> str | None:
    """A model that needs a refused year is refused too; after its own fault, if it has one."""
    own = refusal(job, config, prepared) if job.name != layout.ONE_TIME else None
    needed = (step for step in earlier.values() if int(step.job.name) <= job.data["cutoff"])
    return own or next((step.refusal for step in needed if step.refusal), None)
