"""The plan stage: show the plan, or carry out all of it that needs no training."""

from pathlib import Path

from annualbert.chain import publishing
from annualbert.chain.display import describe
from annualbert.chain.jobs import Prepared, make_jobs
from annualbert.chain.plan import Plan, Status, make_plan
from annualbert.cluster import slurm
from annualbert.corpus.shards import read_summary
from annualbert.errors import UserError
from annualbert.logs import show
from annualbert.pipeline import guard
from annualbert.pipeline.run import Run
from annualbert.pipeline.split_years import SplitYears
from annualbert.storage import layout, published
from annualbert.storage.files import file_digest, remove
from annualbert.storage.series_record import Pin, SeriesRecord
from annualbert.storage.store import short, sweep
from annualbert.training.job import Job


def mark_changed_inputs(run: Run, vocabularies: dict[str, dict]) -> None:
    """Mark outdated models in a run that makes no plan. Years not yet cleaned are skipped."""
    split = SplitYears(run)
    now = {
        str(year): read_summary(run.store / entry)["trained_text"] if run.store.holds(entry) else ""
        for year in split.years
        if (entry := split.entry(year))
    }
    for name in layout.names_with_replicates():
        if not (provenance := publishing.published_model(name)):
            continue
        job = run.store.job(name, provenance["fingerprint"])
        data = Job.load(job).data if job.exists() else provenance["job"]["data"]
        for year, text in data["trained_text"].items():
            if now.get(year) not in (text, ""):
                publishing.mark_outdated(name, f"the papers of {year} changed")
        words = vocabularies.get(str(data["cutoff"]), {}).get("words")
        if words not in (provenance["job"]["vocabulary"], None):
            publishing.mark_outdated(name, "its vocabulary changed")
        parent = provenance["job"]["parent_name"]
        parent = parent and layout.model_name(parent, layout.split_name(name)[1])
        if parent and (layout.model(parent) / layout.OUTDATED).exists():
            publishing.mark_outdated(name, "its parent is outdated")


def preview(run: Run) -> None:
    """`snakemake plan`: outdated models are marked, and none is unpublished."""
    prepared = Prepared.load(run.store, run.config.model_names)
    record = SeriesRecord.load(run.store)
    plan = _show_plan(run, _jobs(run, prepared, record), prepared, record, wanted=[])
    every = run.model_copy(update={"wanted": [step.job.published_name for step in plan.steps]})
    if found := guard.objections(plan, every, record):
        target = layout.model(str(run.config.years.modelled[-1]))
        words = [str(target) if word == "plan" else word for word in run.invocation.words]
        every.invocation = run.invocation.model_copy(update={"words": words})
        show(guard.stop_message(found, every))
    _raise_refusals(plan, every.wanted)


def apply_plan(run: Run) -> bool:
    """Unpublish what is stale and restore what the store has, unless the user must be asked.

    False if the plan was only shown, as it is for the report where it would displace a model.
    """
    prepared, record = Prepared.load(run.store, run.to_plan), SeriesRecord.load(run.store)
    jobs = _jobs(run, prepared, record)
    ours = {
        f"{name}_{short(job.fingerprint)}"
        for job in jobs
        if (name := job.published_name) in run.wanted
    }
    earlier = slurm.earlier_jobs(Path.cwd())
    for other in earlier:
        if other.rule == "train" and other.wildcards not in ours:
            show(f"Job {other} trains a model this run does not need: scancel {other.id} ends it.")
    slurm.wait_for([job for job in earlier if job.wildcards in ours])

    plan = _show_plan(run, jobs, prepared, record, run.wanted)
    goes_ahead = not (run.only_reports and (plan.displaced or plan.replacements))
    if goes_ahead:
        _raise_refusals(
            plan, [*run.wanted, *(step.job.published_name for step in plan.replacements)]
        )
    if found := guard.objections(plan, run, record):
        raise UserError(guard.stop_message(found, run))
    if goes_ahead:
        _apply(plan, prepared, record, run)
    remove(layout.TRAINED)
    models = {
        job.published_name: {
            "fingerprint": job.fingerprint,
            "parent": job.published_parent,
            "steps": job.steps,
            "device_hours": plan.rate.hours(job),
        }
        for job in jobs
    }
    upstream = file_digest(layout.manifest("vocabulary"))
    tokens = [summary["entry"] for summaries in prepared.tokens.values() for summary in summaries]
    run.finish(
        "plan", upstream, tokens, models=models, measured_on=plan.rate.device, applied=goes_ahead
    )
    return goes_ahead


def _apply(plan: Plan, prepared: Prepared, record: SeriesRecord, run: Run) -> None:
    store = run.store
    for step in plan.steps:
        step.job.save(store.job(step.job.published_name, step.job.fingerprint))
    described = run.config.corpus.model_dump(mode="json")
    if record.in_use != prepared.entries() or record.settings.get("corpus") != described:
        published.unpublish_report()
    guard.tell_the_way_back(plan, run, record)
    _accept(plan, prepared, record, run)
    stay = {step.job.published_name for step in plan.steps if step.status == Status.CURRENT}
    for name in reversed(layout.names_with_replicates()):
        if name in stay:
            published.unshare(layout.model(name))
        else:
            publishing.unpublish_model(name)
    for replicate in layout.published_replicates():
        sweep(layout.chain_folder(replicate))
    for step in plan.steps:
        if step.status == Status.RESTORED:
            publishing.publish(step.job, store)


def _jobs(run: Run, prepared: Prepared, record: SeriesRecord) -> list[Job]:
    publishing.adopt_published(run.store)
    return make_jobs(run.config, prepared, record.frozen(run.config.frozen_through), run.store)


def _show_plan(
    run: Run, jobs: list[Job], prepared: Prepared, record: SeriesRecord, wanted: list[str]
) -> Plan:
    plan = make_plan(jobs, run.config, prepared, run.store, record)
    record.previewed = {job.published_name: job.fingerprint for job in jobs}
    record.save(run.store)
    show(describe(plan, wanted))
    steps = {step.job.published_name: step for step in plan.steps}
    for name in layout.names_with_replicates():
        if name not in steps:
            publishing.mark_outdated(name, "it is no longer part of the series")
        elif steps[name].status == Status.RESTORED:
            publishing.mark_outdated(name, "the model that does is in the store")
        else:
            publishing.mark_outdated(name, steps[name].cause.text or None)
    return plan


def _raise_refusals(plan: Plan, names: list[str]) -> None:
    refusals = [
        step.refusal for step in plan.steps if step.refusal and step.job.published_name in names
    ]
    if refusals:
        raise UserError("\n".join(dict.fromkeys(refusals)))


def _accept(plan: Plan, prepared: Prepared, record: SeriesRecord, run: Run) -> None:
    years = run.config.years
    if (run.config.frozen_through or 0) < (record.frozen_through or 0):
        show(
            f"The years through {record.frozen_through} were frozen. To return to them, copy "
            f"{record.keep_frozen_copy(run.store)} to {layout.SERIES} and freeze them again."
        )
    record.frozen_through = run.config.frozen_through
    record.invocation = run.invocation
    record.settings = run.config.model_dump(mode="json", exclude={"approve"})
    approved = guard.doubted(plan, run)
    usable = {
        step.job.published_name: step.job
        for step in plan.steps
        if step.status != Status.REFUSED and (not step.doubt or step in approved)
    }
    unusable = prepared.tokens.keys() - usable.keys()
    for year, built in record.built.items():
        if year > years.last or str(model_year := years.model_of(year)) in unusable:
            continue
        made_by = prepared.counts.get(year) or prepared.vocabularies[model_year]
        record.accepted[year] = Pin(corpus=built.corpus, vocabulary_software=made_by["software"])
    record.last_trained |= {name: each["fingerprint"] for name, each in plan.displaced.items()}
    for step in plan.steps:
        exists = step.status in (Status.CURRENT, Status.RESTORED)
        if trained := step.job.fingerprint if exists else step.replaces:
            record.last_trained[step.job.published_name] = trained
    record.planned = {name: job.fingerprint for name, job in usable.items()}
    record.in_use = prepared.entries()
    record.save(run.store)
