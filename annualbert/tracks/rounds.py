"""A round runs a goal's analyses as far as the store allows, and batches the cells they lack."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from annualbert import layout
from annualbert.analysis.cells import Cell, Machine
from annualbert.analysis.definition import Analysis
from annualbert.analysis.study import Pending, Study
from annualbert.errors import UserError
from annualbert.files import write_json
from annualbert.logs import show
from annualbert.run import Run
from annualbert.tracks import records
from annualbert.tracks.catalogue import ANALYSES, analyses_of

MOST_ROUNDS = 20


def plan_round(run: Run, goal: str, number: int) -> None:
    """An analysis that lacks nothing is published."""
    if number == 0:
        records.withdraw_stale(run, [each for each in ANALYSES if goal in (each.name, each.track)])
        records.mark_stale(run)
    earlier = read_round(run, goal, number - 1)["published"] if number else []
    published = list(earlier)
    pending: dict[str, Cell] = {}
    for analysis in analyses_of(goal, run.config):
        if analysis.name in earlier:
            continue
        lacking = _advance(analysis, run)
        pending |= lacking
        if not lacking:
            published.append(analysis.name)
            notes = (records.read_record(analysis) or {})["notes"]
            show("\n  ".join([f"{analysis.tables[analysis.name]} is ready.", *notes]))
    if pending and number >= MOST_ROUNDS:
        raise UserError(
            f"Cells such as {run.store / next(iter(pending))} keep vanishing once they are "
            "computed. See whether something cleans that folder, and run again."
        )
    batches = _batches(pending.values(), run.config.runtime.job_minutes)
    if pending:
        show(f"{goal}: {len(pending):,} cell(s) to compute, in {len(batches)} job(s).")
    write_json(
        layout.round_plan(run.id, goal, number), {"published": published, "batches": batches}
    )


def rewrite_table(run: Run, table: str) -> None:
    """Snakemake deletes a table that is a target just before its own job."""
    _advance(next(analysis for analysis in ANALYSES if table in analysis.tables), run)


def _advance(analysis: Analysis, run: Run) -> dict[str, Cell]:
    """Publish an analysis, or return the cells that it needs next."""
    unavailable = (json.loads(f.read_bytes()) for f in layout.failures(run.id).glob("[!.]*"))
    failures = {each["entry"]: each["reason"] for each in unavailable}
    study = Study(run, failures)
    with suppress(Pending):
        findings = resolve_name(analysis.function)(study)
    if study.pending:
        records.spare(analysis, study.asked)
    else:
        complete = findings.complete and failures.keys().isdisjoint(study.asked)
        records.publish(analysis, findings, study.asked, run, complete)
    return study.pending


def read_round(run: Run, goal: str, number: int) -> dict[str, Any]:
    return json.loads(layout.round_plan(run.id, goal, number).read_bytes())


def _batches(cells: Iterable[Cell], job_minutes: float) -> dict[str, Any]:
    """In the order asked for, so that the cells of one model mostly share a job."""
    batches: dict[str, Any] = {}
    for machine in Machine:
        groups: list[list[Cell]] = []
        minutes = math.inf
        for cell in (cell for cell in cells if cell.kind.machine == machine):
            if minutes + cell.minutes > job_minutes:
                groups.append([])
                minutes = 0
            groups[-1].append(cell)
            minutes += cell.minutes
        for index, group in enumerate(groups):
            batches[f"{machine}-{index}"] = {
                "minutes": sum(cell.minutes for cell in group),
                "memory_mb": max(cell.memory_mb for cell in group),
                "cells": [cell.order() for cell in group],
            }
    return batches
