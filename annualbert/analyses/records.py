"""An analysis's tables in results/, and the record that says what they were made from."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from annualbert import __version__
from annualbert.analyses.catalogue import ANALYSES
from annualbert.analyses.engine.cached_tasks import identity
from annualbert.analyses.engine.context import Tables
from annualbert.analyses.engine.definition import Analysis
from annualbert.analyses.engine.inputs import model_digest, signed
from annualbert.config.invocation import Invocation
from annualbert.config.schema import Config
from annualbert.errors import UserError
from annualbert.storage import layout, published
from annualbert.storage.files import digest, read_versioned, remove, write_json
from annualbert.storage.manifests import read_manifest
from annualbert.storage.outdated_report import mark_report
from annualbert.storage.tables import as_csv

FORMAT = 1


def read_record(analysis: Analysis) -> dict[str, Any] | None:
    return read_versioned(analysis.record, FORMAT) if analysis.record.exists() else None


def _made_from(
    analysis: Analysis, config: Config, before: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """If an input file has been deleted, its tables are kept and only the other parts count."""
    needs = analysis.needs(config)
    models, corpus = needs.models, needs.corpus
    made_from = {
        "settings": identity(needs.settings),
        "seed": config.seed,
        "possible": not needs.lacking,
    }
    if needs.absent and before:
        models, corpus = [name.removeprefix("M_") for name in before["models"]], "corpus" in before
    else:
        made_from["files"] = digest([source.digest for source in signed(needs.files)])
    if corpus and layout.manifest("corpus").exists():
        years = read_manifest("corpus")["years"].items()
        made_from["corpus"] = digest({year: [s["text"], s.get("details")] for year, s in years})
    if corpus and config.corpus.noun:  # its notes use it
        made_from["noun"] = digest(config.corpus.noun)
    return made_from | {"models": {f"M_{name}": model_digest(name) for name in models}}


def is_stale(analysis: Analysis, config: Config) -> bool:
    """Whether results/ shows tables of other settings, inputs or models."""
    if (record := read_record(analysis)) is None:
        return False
    now = _made_from(analysis, config, record["basis"])
    return any(record["basis"].get(part) != value for part, value in now.items())


def is_current(analysis: Analysis, config: Config, software: str) -> bool:
    record = read_record(analysis)
    return (
        record is not None
        and record["complete"]
        and record["software"] == software
        and all(map(published.is_intact, _paths(analysis, record)))
        and not (analysis.record.parents[1] / layout.OUTDATED).exists()
        and not is_stale(analysis, config)
    )


def _paths(analysis: Analysis, record: Mapping[str, Any]) -> list[Path]:
    return [*analysis.tables.values(), *map(Path, record["folders"])]


def is_sound(analysis: Analysis, config: Config) -> bool:
    """Whether its tables in results/ are as they were written, and not stale."""
    record = read_record(analysis)
    intact = record is not None and all(map(published.is_intact, analysis.tables.values()))
    return intact and not is_stale(analysis, config)


def is_empty(analysis: Analysis) -> bool:
    with analysis.tables[analysis.name].open("rb") as table:
        return len([*islice(table, 2)]) < 2


def publish(
    analysis: Analysis,
    result: Tables,
    cached_tasks: Iterable[str],
    config: Config,
    software: str,
    complete: bool,
) -> None:
    texts = {file: as_csv(*result.tables[name]).encode() for name, file in analysis.tables.items()}
    content = {
        "notes": list(result.notes),
        "about": to_jsonable_python(result.about),
        "folders": {str(target): source.digest for target, source in result.folders.items()},
    }
    before = read_record(analysis) or {}
    unchanged = all(before.get(key) == value for key, value in content.items()) and all(
        file.is_file() and file.read_bytes() == text for file, text in texts.items()
    )
    if not unchanged:
        published.unpublish_report()
    for file, text in texts.items():
        if not (unchanged and published.is_intact(file)):
            with published.publishing(file) as draft:
                draft.write_bytes(text)
    for target, source in result.folders.items():
        published.publish_copy(source.path, target)
    record = {
        "format": FORMAT,
        "annualbert": __version__,
        "written_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "software": software,
        "complete": complete,
        "basis": _made_from(analysis, config),
        **content,
        "cells": sorted(cached_tasks),
    }
    write_json(analysis.record, record)
    remove(analysis.tasks_in_use)


def unpublish_stale(
    config: Config, invocation: Invocation, analyses: Iterable[Analysis] = ANALYSES
) -> None:
    """Their tasks stay in the store, so nothing is lost."""
    for analysis in analyses:
        remove(analysis.record.parents[1] / layout.OUTDATED)
        if is_stale(analysis, config):
            published.unpublish_report()
            record = read_record(analysis) or {}
            keep_tasks(analysis, record["cells"])
            again = invocation.command(analysis.tables[analysis.name])
            for path in _paths(analysis, record):
                published.unpublish(path, f"It was out of date. To make it again, run:  {again}")
            remove(analysis.record)
        if analysis.needs(config).lacking:
            remove(analysis.tasks_in_use)


def keep_tasks(analysis: Analysis, cached_tasks: Iterable[str]) -> None:
    """Keep `gc` off tasks that an analysis may yet ask for. Once published, its record decides."""
    write_json(analysis.tasks_in_use, {"cells": sorted({*tasks_of(analysis), *cached_tasks})})


def tasks_of(analysis: Analysis) -> set[str]:
    """The cached tasks of its tables, whether published, unpublished or unfinished."""
    files = filter(Path.exists, (analysis.record, analysis.tasks_in_use))
    return {entry for file in files for entry in json.loads(file.read_bytes())["cells"]}


def input_digest(analysis: Analysis, config: Config) -> str:
    return digest(_made_from(analysis, config))


def mark_stale(config: Config) -> None:
    """For targets that only look ahead, and so unpublish nothing."""
    stale: dict[Path, list[str]] = {}
    for analysis in ANALYSES:
        names = stale.setdefault(analysis.record.parents[1] / layout.OUTDATED, [])
        if is_stale(analysis, config):
            names += [file.name for file in analysis.tables.values()]
    for marker, names in stale.items():
        remove(marker)
        if names:
            text = "These do not match the latest inputs, settings or models"
            marker.write_text(f"{text}: {', '.join(names)}.\n", encoding="utf-8")
    models = layout.names_with_replicates()
    outdated = [layout.title(n) for n in models if (layout.model(n) / layout.OUTDATED).exists()]
    mark_report(outdated + [name for names in stale.values() for name in names])


def require_possible(analysis: Analysis, config: Config) -> None:
    needs = analysis.needs(config)
    if needs.lacking:
        raise UserError(f"{analysis.tables[analysis.name]} needs {needs.lacking}.")
    if needs.absent:
        raise UserError(needs.absent)
