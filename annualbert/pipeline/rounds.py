"""A round runs a target's analyses as far as the store allows, and batches the tasks they lack."""

import json
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from annualbert.analyses import records
from annualbert.analyses.catalogue import ANALYSES, analyses_of
from annualbert.analyses.engine.cached_tasks import RESULT, CachedTask, Machine
from annualbert.analyses.engine.context import AnalysisContext, Pending
from annualbert.analyses.engine.definition import Analysis
from annualbert.chain.cutoff import lookahead
from annualbert.errors import UserError
from annualbert.logs import show
from annualbert.pipeline.run import Run
from annualbert.storage import layout
from annualbert.storage.files import write_json
from annualbert.storage.store import PRETRAINING_TASK, task_type_of

MOST_ROUNDS = 20


def plan_round(run: Run, target: str, number: int) -> None:
    """Publish the analyses that have all their tasks, and batch the tasks that are missing."""
    if number == 0:
        named = [each for each in ANALYSES if target in (each.name, each.group)]
        records.unpublish_stale(run.config, run.invocation, named)
        records.mark_stale(run.config)
    earlier = read_round(run, target, number - 1)["published"] if number else []
    published = list(earlier)
    pending: dict[str, CachedTask] = {}
    for analysis in analyses_of(target, run.config):
        if analysis.name in earlier:
            continue
        lacking = _advance(analysis, run)
        pending |= lacking
        if not lacking:
            published.append(analysis.name)
            notes = (records.read_record(analysis) or {})["notes"]
            state = "has no rows" if records.is_empty(analysis) else "is ready"
            show("\n  ".join([f"{analysis.tables[analysis.name]} {state}.", *notes]))
    if pending and number >= MOST_ROUNDS:
        raise UserError(
            f"Results such as {run.store / next(iter(pending))} keep vanishing once they are "
            "computed. See whether something cleans that folder, and run again."
        )
    batches = _batches(pending.values(), run.config.runtime.job_minutes)
    if pending:
        show(f"{target}: {len(pending):,} task(s) to compute, in {len(batches)} job(s).")
    plan = {"published": published, "batches": batches}
    write_json(layout.round_plan(run.id, target, number), plan)


def rewrite_table(run: Run, table: str) -> None:
    """Snakemake deletes a table that is a target just before its own job."""
    _advance(next(analysis for analysis in ANALYSES if table in analysis.tables), run)


def _advance(analysis: Analysis, run: Run) -> dict[str, CachedTask]:
    """Publish an analysis, or return the tasks that it needs next."""
    unavailable = (json.loads(f.read_bytes()) for f in layout.failures(run.id).glob("[!.]*"))
    failures = {each["entry"]: each["reason"] for each in unavailable}
    context = AnalysisContext(run.config, failures, run.invocation)
    with suppress(Pending):
        found = resolve_name(analysis.function)(context)
    if context.pending:
        _require_approval(analysis, context, run)
        records.keep_tasks(analysis, context.asked)
    else:
        complete = failures.keys().isdisjoint(context.asked)
        software = run.software["analyses"]
        found = replace(found, notes=[*_lookahead(analysis, context), *found.notes])
        records.publish(analysis, found, context.asked, run.config, software, complete)
    return context.pending


def _lookahead(analysis: Analysis, context: AnalysisContext) -> list[str]:
    jobs = [context.job(name) for name in analysis.needs(context.config).models]
    return list(filter(None, [lookahead(jobs)]))


def _require_approval(analysis: Analysis, context: AnalysisContext, run: Run) -> None:
    """Stop before costly fine-tuning or embedding is redone. A first run needs no approval."""
    store = run.store
    unasked = [entry for entry in records.tasks_of(analysis) if entry not in context.asked]
    displaced = [entry for entry in unasked if (store / entry / RESULT).exists()]
    task_types = set(map(task_type_of, displaced)) - {PRETRAINING_TASK}  # it has its own guard
    on_gpus = [task for task in context.pending.values() if task.kind.machine == Machine.GPU]
    again = [task for task in on_gpus if task.kind.name in task_types]
    spent = sum(
        json.loads((store / entry / RESULT).read_bytes()).get("seconds", 0)
        for entry in displaced
        if task_type_of(entry) in {task.kind.name for task in again}
    )
    hours = max(sum(task.minutes for task in again) / 60, spent / 3600)
    limit = run.config.rerun.max_gpu_hours
    code = f"tables-{records.input_digest(analysis, run.config)[:8]}"
    if hours > limit and not run.config.approves(code):
        raise UserError(
            f"The settings, inputs or models behind {analysis.tables[analysis.name]} changed, so "
            f"this would fine-tune or embed again for about {hours:.3g} device-hours, more than "
            f"`rerun.max_gpu_hours` ({limit:g}).\n"
            "  To get the earlier results back from the store, undo the change.\n"
            f"  To go ahead:  {run.approving(code)}"
        )


def read_round(run: Run, target: str, number: int) -> dict[str, Any]:
    return json.loads(layout.round_plan(run.id, target, number).read_bytes())


def _batches(cached_tasks: Collection[CachedTask], job_minutes: float) -> dict[str, Any]:
    """In the order asked for, so that the tasks of one model mostly share a job."""
    batches: dict[str, Any] = {}
    for machine in Machine:
        groups: list[list[CachedTask]] = []
        minutes = math.inf
        for task in (task for task in cached_tasks if task.kind.machine == machine):
            if minutes + task.minutes > job_minutes:
                groups.append([])
                minutes = 0
            groups[-1].append(task)
            minutes += task.minutes
        for index, group in enumerate(groups):
            batches[f"{machine}-{index}"] = {
                "minutes": sum(task.minutes for task in group),
                "memory_mb": max(task.memory_mb for task in group),
                "tasks": [task.spec() for task in group],
            }
    return batches
