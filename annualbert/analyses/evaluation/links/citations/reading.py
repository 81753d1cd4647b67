"""The cached task that reads `inputs.citations`. A change to the corpus does not rerun it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from annualbert.analyses.encoders.texts import write_lines
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.links.citations import edge_list, mag, openalex
from annualbert.analyses.evaluation.links.citations.ledger import UNREADABLE, Ledger
from annualbert.analyses.evaluation.links.citations.works import Works
from annualbert.corpus.metadata.containers import SIDE_FILE, open_sources
from annualbert.errors import UserError

NAMES, PAIRS = "names.jsonl", "pairs.npy"


def store_citations(context: TaskContext, files: list[Source], names: list[str]) -> dict[str, Any]:
    """A file's name decides its format, so `names` is here to be part of the task's key."""
    ledger = read_citations([file.path for file in files])
    write_lines(context.folder / NAMES, ledger.names)
    np.save(context.folder / PAIRS, ledger.pairs)
    return {
        "read": len(ledger.pairs) + ledger.dropped.total(),
        "dropped": +ledger.dropped,
        "unreadable": ledger.dropped[UNREADABLE],
        "first_unreadable": ledger.first_unreadable,
        "passed_over": ledger.passed_over,
    }


def read_citations(files: Sequence[Path]) -> Ledger:
    ledger = Ledger()
    of_mag, of_openalex = Works(ledger), openalex.OpenAlex(ledger)
    holders: dict[str, list[Path]] = {mag.URLS: [], mag.REFERENCES: []}
    for file in files:
        for source in open_sources(file):
            table, name = mag.table_of(source), Path(source.name).name
            if table in holders:
                holders[table].append(file)
                if table == mag.URLS:
                    mag.read_urls(source, of_mag, ledger)
            elif (
                table == ""
                or SIDE_FILE.search(name)
                or name.endswith(".md")
                or openalex.BESIDE_SNAPSHOT.fullmatch(name)
            ):
                ledger.passed_over.append(name)
            elif openalex.recognises(source):
                of_openalex.read(source)
            else:
                edge_list.read(source, ledger)
    of_openalex.finish()
    if bool(holders[mag.URLS]) != bool(holders[mag.REFERENCES]):
        raise UserError(
            f"{(holders[mag.URLS] or holders[mag.REFERENCES])[0]} is only half of MAG's citations. "
            "`inputs.citations` must take in both PaperUrls.txt and PaperReferences.txt."
        )
    for file in dict.fromkeys(holders[mag.REFERENCES]):
        for source in open_sources(file):
            if mag.table_of(source) == mag.REFERENCES:
                mag.read_references(source, of_mag)
    return ledger
