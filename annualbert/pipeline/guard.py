"""When a run must stop and ask before it displaces trained models, and the way back if it does."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml

from annualbert.chain.causes import changes
from annualbert.chain.jobs import recipe_for, with_replicates
from annualbert.chain.plan import Plan, Step
from annualbert.chain.publishing import home_of, published_model
from annualbert.config.invocation import Invocation
from annualbert.errors import UserError
from annualbert.pipeline.run import Run
from annualbert.storage import layout
from annualbert.storage.files import digest, write_if_changed
from annualbert.storage.notices import notify
from annualbert.storage.series_record import SeriesRecord
from annualbert.storage.store import short
from annualbert.training.provenance import job_of

# The settings that decide which models a project has.
_DECIDING = (
    *("years", "inputs.metadata", "inputs.sources", "corpus", "fulltext"),
    *("vocab", "model", "training", "seed", "replicates", "store"),
)


class Objection(NamedTuple):
    text: str
    code: str  # fits this one plan, so a forgotten `approve` does no harm
    other_way: str


def objections(plan: Plan, run: Run, record: SeriesRecord) -> list[Objection]:
    """The reasons to stop and ask, except those whose code is in `approve`."""
    titles = list(map(layout.title, plan.displaced))
    found = [_other_config(run, record, titles)]
    if not run.only_reports:
        found += [_costly(plan, run), _doubtful(plan, run)]
    return [each for each in found if each and not run.config.approves(each.code)]


def stop_message(found: Sequence[Objection], run: Run) -> str:
    ways = [each.other_way for each in found]
    ways.append(f"To go ahead:  {run.approving(*(each.code for each in found))}")
    reasons = "\n".join(each.text for each in found)
    return "\n  ".join([f"{reasons}\nNo model has left results/.", *ways])


def require_same_config(run: Run, record: SeriesRecord) -> None:
    """Stop before the first job if other flags than last time would displace models."""
    config, titles = run.config, []
    if not (record.invocation and run.invocation.departs_from(record.invocation)):
        return
    planned = with_replicates(config.model_names, config)
    for name in layout.names_with_replicates():
        if not (provenance := published_model(name)):
            continue
        job, replicate = job_of(provenance), layout.split_name(name)[1]
        parent = job.recipe if job.parent else None
        recipe = recipe_for(config, job.phase, job.tokens, parent, replicate, job.start)
        recipe = recipe.model_copy(update={"version": job.recipe.version})
        other_start = bool(job.start) != bool(config.training.start)
        if name not in planned or recipe != job.recipe or other_start:
            titles.append(layout.title(name))
    if (found := _other_config(run, record, titles)) and not config.approves(found.code):
        raise UserError(stop_message([found], run))


def require_same_store(run: Run, record: SeriesRecord) -> None:
    """A store inside the project may be deleted like results/; one elsewhere has been moved."""
    store, code = run.store, f"store-{digest(record.store_id)[:8]}"
    if not record.has_lost(store) or run.config.approves(code):
        return
    inside = store.root.resolve().is_relative_to(layout.RESULTS.absolute().parent)
    if inside and not (store.exists() or record.frozen_through):
        return notify(
            "The store was gone, so a new one was made with the models in results/. If it was "
            "moved, set `store` to its new place.",
            str(store.root),
        )
    raise UserError(
        f"This project's store is no longer at {store.root}. If it was moved, set `store` in the "
        "config to its new place; if its file system is not mounted, mount it.\n"
        f"  To start again with the models in results/ alone:  {run.approving(code)}"
    )


def _other_config(run: Run, record: SeriesRecord, displaced: list[str]) -> Objection | None:
    last, now = record.invocation, run.invocation
    settings = run.config.model_dump(mode="json")
    difference = changes(_deciding(record.settings), _deciding(settings))
    if not (last and now.departs_from(last) and displaced and difference):
        return None
    text = (
        f"The last run had {_source(last)}, and this one has {_source(now)}. That would "
        f"displace {', '.join(displaced)}, as these settings differ:"
    )
    as_before = last.model_copy(update={"words": now.words})
    return Objection(
        "\n    ".join([text, *difference]),
        _settings_code(settings),
        f"To keep the series:  {as_before.command()}",
    )


def _source(invocation: Invocation) -> str:
    flags = invocation.model_copy(update={"words": []}).command().removeprefix("snakemake").strip()
    return f"`{flags}`" if flags else "config.yaml alone"


def _deciding(settings: Mapping[str, Any]) -> dict[str, Any]:
    def flat(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in values.items():
            if isinstance(value, dict) and key != "start":  # which may also be null
                yield from flat(value, f"{prefix}{key}.")
            else:
                yield prefix + key, value

    starts = tuple(f"{section}." for section in _DECIDING)
    found = {key: value for key, value in flat(settings, "") if f"{key}.".startswith(starts)}
    return {"training.start": None} | found  # 0.2.0 had no such setting


def _settings_code(settings: Mapping[str, Any]) -> str:
    return "settings-" + digest(_deciding(settings))[:8]


def _costly(plan: Plan, run: Run) -> Objection | None:
    replacing, limit = plan.replacements, run.config.rerun.max_gpu_hours
    hours = sum(plan.rate.hours(step.job) for step in replacing)
    spent = sum(provenance["device_seconds"] for provenance in plan.displaced.values()) / 3600
    over = f"more than `rerun.max_gpu_hours` ({limit:g})"
    replace = f"This would replace {_models(len(replacing))}"
    through = max((step.job.data["cutoff"] for step in replacing), default=None)
    keep = "undo any change to the years, model, training, vocabulary or replicates."
    if through:
        keep = f"set `frozen_through: {through}` in the config, and {keep}"
    only_m_all = [step.job.name for step in replacing] == [layout.ONE_TIME]
    if only_m_all and layout.ONE_TIME in plan.displaced:
        had = job_of(plan.displaced[layout.ONE_TIME]).data["cutoff"]
        keep = f"set `training.one_time.through: {had}` in the config." if had != through else keep
    if any(step.cause.only_upgrade for step in replacing):
        text = f"{replace}, only because annualbert or a library was upgraded."
    elif any(step.cause.new_defaults for step in replacing):
        text = f"{replace} from before an upgrade of annualbert, which changed some defaults."
        keep = "write their earlier settings, shown above, into the config: see CHANGELOG.md."
    elif hours > limit:
        text = f"{replace}, for about {hours:.3g} {plan.rate.unit}, {over}."
    elif spent > limit:
        text = (
            f"This would take {_models(len(plan.displaced))} out of results/, whose training took "
            f"{spent:.3g} device-hours, {over}."
        )
    else:
        return None
    fingerprints = [step.job.fingerprint for step in replacing]
    fingerprints += [provenance["fingerprint"] for provenance in plan.displaced.values()]
    code = "plan-" + digest(fingerprints)[:8]
    return Objection(text, code, f"To keep those years as they are, {keep}")


def doubted(plan: Plan, run: Run) -> list[Step]:
    """The years in doubt that this run would train or displace."""
    asked = {*run.wanted, *(step.job.published_name for step in plan.replacements)}
    return [step for step in plan.steps if step.doubt and step.job.published_name in asked]


def _doubtful(plan: Plan, run: Run) -> Objection | None:
    if not (steps := doubted(plan, run)):
        return None
    doubts = dict.fromkeys(str(step.doubt) for step in steps)
    return Objection(
        "\n    ".join(["Part of the dump seems to be missing:", *doubts]),
        "papers-" + digest([step.job.fingerprint for step in steps])[:8],
        "If it is, download or copy `inputs.metadata` again.",
    )


def _models(count: int) -> str:
    return f"{count} trained model{'s' * (count > 1)}"


def tell_the_way_back(plan: Plan, run: Run, record: SeriesRecord) -> None:
    """Call it before the record takes this run's settings."""
    if not plan.displaced:
        return
    ends = {(name == layout.ONE_TIME, layout.split_name(name)[1]): name for name in plan.displaced}
    targets = [layout.model(name) for name in ends.values()]  # the last model of each chain
    settings = run.config.model_dump(mode="json")
    if record.settings and _deciding(record.settings) != _deciding(settings):
        earlier = run.store.projects / f"settings-{short(digest(record.settings))}.yaml"
        write_if_changed(earlier, yaml.safe_dump(record.settings, sort_keys=False).encode())
        again = Invocation(words=run.invocation.words, config_files=[str(earlier)])
        way_back = f"run:  {again.command(*targets, approve=_settings_code(record.settings))}"
    else:
        way_back = f"undo the change to their inputs, and run:  {run.invocation.command(*targets)}"
    for name, provenance in plan.displaced.items():
        notify(
            f"Taken out of results/ and kept in the store. To bring them back, {way_back}",
            f"{layout.model(name)} is at {home_of(provenance, run.store).model}",
        )
