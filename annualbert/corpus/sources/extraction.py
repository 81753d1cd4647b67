"""Extracting one batch: its new papers are read in place and their text is stored."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

from annualbert.config.schema import Fulltext
from annualbert.corpus.fulltext import routes
from annualbert.corpus.sources import storing
from annualbert.corpus.sources.changes import PendingFiles, find_changes
from annualbert.corpus.sources.inventory import Batch, find_sources
from annualbert.corpus.sources.manifest import keep_manifests
from annualbert.corpus.sources.rows import Row
from annualbert.corpus.sources.tars import PaperFile
from annualbert.corpus.sources.text_files import TARS, ExtractedPaper
from annualbert.corpus.sources.workers import Lost, isolated_map
from annualbert.errors import UserError

MAX_PAPER_BYTES = 1_000_000_000
_SAVE_SECONDS = 900  # the most work on loose files that a kill loses

log = logging.getLogger(__name__)


def extract_batch(batch: Batch, text_dir: Path, settings: Fulltext, workers: int) -> None:
    """Store the text of every sound file in the batch, then raise for those that are not."""
    sources = find_sources([Path(path) for path in batch.paths])
    manifests = [path for path in map(Path, batch.manifests) if path.exists()]
    listing = keep_manifests(manifests, text_dir)
    route_dir = text_dir / settings.route
    jobs, problems = find_changes(sources.tars + sources.loose, route_dir, listing, workers)
    problems += [f"{path} went before it was extracted. Bring it back." for path in sources.absent]
    if jobs:
        _run(jobs, settings, workers)
    if problems:
        raise UserError("\n".join([*problems, "The text of the batch's other files is kept."]))


def _run(jobs: list[PendingFiles], settings: Fulltext, workers: int) -> None:
    """One queue feeds the workers across all jobs, so none waits for a tar's slowest paper."""
    routes.prepare(settings)
    papers = [paper for job in jobs for paper in job.papers]
    seconds = routes.seconds_allowed(settings)
    with closing(isolated_map(partial(_extract, settings), papers, workers, seconds)) as results:
        rows = map(_row, papers, results)
        for number, job in enumerate(jobs, 1):
            outcomes: Counter[str] = Counter()
            own = _counted(islice(rows, len(job.papers)), outcomes)
            if job.folder.parent.name == TARS:
                text_file = storing.keep_tar(job.folder, job.files[job.folder.name], own)
                for folder, file in job.copies.items():
                    storing.keep_copy(folder, file, text_file)
            else:
                while outcomes.total() < len(job.papers):
                    storing.keep_loose(job.folder, job.files, _for_a_while(own))
            told = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
            log.info("%s (%d of %d): %s", job.folder.name, number, len(jobs), told or "empty")


def _extract(settings: Fulltext, file: PaperFile) -> routes.Extraction:
    if file.size > MAX_PAPER_BYTES:
        return routes.Extraction(None, [], "file too large")
    try:
        return routes.extract_paper(file.read(), settings)
    except OSError as error:
        raise UserError(
            f"Extracting {file.name} from {file.path} met a fault of the machine ({error}). "
            "Put it right and run again: finished tars are kept."
        ) from error


def _row(file: PaperFile, result: routes.Extraction | Lost) -> Row:
    if isinstance(result, Lost):
        log.warning("%s in %s: %s", file.name, file.path, result.reason)
        result = routes.Extraction(None, [], result.reason)
    return Row(file.name, file.paper.year, ExtractedPaper(file.paper.id, *result, file.revised))


def _counted(rows: Iterable[Row], outcomes: Counter[str]) -> Iterator[Row]:
    for row in rows:
        outcomes[row.paper.route or f"without text ({row.paper.reason})"] += 1
        yield row


def _for_a_while(rows: Iterator[Row]) -> Iterator[Row]:
    end = time.monotonic() + _SAVE_SECONDS
    for row in rows:
        yield row
        if time.monotonic() >= end:
            return
