"""The plan as the user reads it: a line a model."""

from humanfriendly import format_size
from tabulate import tabulate

from annualbert.chain.cutoff import lookahead, unchecked_cutoff
from annualbert.chain.estimates import CHECKPOINT_ROOM, model_bytes
from annualbert.chain.plan import Plan, Status, Step


def _hours(hours: float) -> str:
    return f"{hours:,.2f}" if hours >= 0.005 else "<0.01"


def describe(plan: Plan, wanted: list[str]) -> str:
    rows = [_row(step, plan) for step in plan.steps]
    alignment = ["left"] * 2 + ["right"] * 5
    lines = tabulate(rows, tablefmt="plain", colalign=alignment, disable_numparse=True).splitlines()
    training = [step.job for step in plan.steps if step.status == Status.TRAIN]
    if training:
        largest = max(map(model_bytes, training))
        lines += [
            f"In all {_hours(sum(map(plan.rate.hours, training)))} {plan.rate.unit} and "
            f"{format_size(sum(map(model_bytes, training)))}, plus "
            f"{format_size(CHECKPOINT_ROOM * largest)} of checkpoints while a model trains.",
            str(plan.rate),
        ]
    if wanted and (others := [job.title for job in training if job.published_name not in wanted]):
        lines.append(f"This run's targets do not need: {', '.join(others)}.")
    if differing := {year: count for year, count in plan.frozen_differing.items() if count}:
        by_year = ", ".join(f"{year}: {count:,}" for year, count in differing.items())
        lines.append(
            f"Frozen papers that now differ in the dump: {sum(differing.values()):,} ({by_year})."
        )
    jobs = [step.job for step in plan.steps]
    lines += filter(None, [lookahead(jobs), unchecked_cutoff(jobs)])
    return "\n".join(lines)


def _row(step: Step, plan: Plan) -> list[str]:
    job, training = step.job, step.status == Status.TRAIN
    name = job.name if job.name.isdigit() else f"M_{job.name}"
    name += f" of replicate {job.replicate}" * (job.replicate > 1)
    return [
        step.status,
        f"{name}: {step.cause.text}" if step.cause.text else name,
        f"{job.tokens:,} tokens",
        f"{job.recipe.epochs} pass{'es' * (job.recipe.epochs > 1)}",
        f"{job.steps:,} step{'s' * (job.steps != 1)}",
        f"{_hours(plan.rate.hours(job))} {plan.rate.unit}" if training else "",
        format_size(model_bytes(job)) if training else "",
    ]
