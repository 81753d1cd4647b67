"""Extracting one batch: find what is really new, read it in place, and keep its text."""

import hashlib
import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from annualbert.config.schema import Fulltext
from annualbert.corpus.fulltext import routes
from annualbert.corpus.sources import keeping
from annualbert.corpus.sources.inventory import Batch, Source, find_sources
from annualbert.corpus.sources.manifest import Listing, keep_manifests
from annualbert.corpus.sources.names import paper_id
from annualbert.corpus.sources.packs import LOOSE, TARS, KeptPaper, Pack, SourceFile, whole_packs
from annualbert.corpus.sources.rows import Row
from annualbert.corpus.sources.tars import PaperFile, list_papers
from annualbert.corpus.sources.workers import Lost, isolated_map
from annualbert.errors import UserError

MAX_PAPER_BYTES = 1_000_000_000
_SAVE_SECONDS = 900  # the most work on loose files that a kill loses

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    """What is to be added to one pack."""

    folder: Path
    files: dict[str, SourceFile]
    papers: list[PaperFile]


def extract_batch(batch: Batch, text_dir: Path, settings: Fulltext, workers: int) -> None:
    """Keep the text of every sound file in the batch, then raise for those that are not."""
    route_dir = text_dir / settings.route
    sources = find_sources([Path(path) for path in batch.paths])
    manifests = [path for path in map(Path, batch.manifests) if path.exists()]
    listing = keep_manifests(manifests, text_dir)
    problems = [f"{path} is gone. Bring it back, or run again." for path in sources.absent]
    kept = {pack.folder: pack for pack in whole_packs(route_dir)}

    jobs: dict[Path, _Job] = {}
    unchanged: dict[Path, dict[str, SourceFile]] = {}
    copies: dict[Path, SourceFile] = {}
    originals = {file.md5: pack for pack in kept.values() if pack.is_tar for file in _files(pack)}
    claimed: set[str] = set()
    for source, file in _hashed(sources.tars + sources.loose, workers, problems):
        folder = route_dir / (f"{LOOSE}/{source.year}" if source.year else f"{TARS}/{source.name}")
        known = kept[folder].files.get(source.name) if folder in kept else None
        if known and known.md5 == file.md5:
            unchanged.setdefault(folder, {})[source.name] = file
            continue
        try:
            _check_against_manifest(source, file, listing)
            if not source.year and (file.md5 in originals or file.md5 in claimed):
                copies[folder] = file
                continue
            papers = _papers(source)
        except (UserError, OSError) as error:
            problems.append(str(error))
            continue
        if not source.year:
            claimed.add(file.md5)
        job = jobs.setdefault(folder, _Job(folder, {}, []))
        job.files[source.name] = file
        job.papers.extend(papers)

    for folder, files in unchanged.items():
        keeping.keep_stamps(folder, files)
    # Copies of kept tars go first, since a job may replace the text that they repeat.
    for folder, file in copies.items():
        if file.md5 in originals and originals[file.md5].text_path.exists():
            keeping.keep_copy(folder, file, originals[file.md5])
    for pack in _run(list(jobs.values()), settings, workers):
        for folder, file in copies.items():
            if file.md5 == _files(pack)[0].md5:
                keeping.keep_copy(folder, file, pack)
    if problems:
        raise UserError("\n".join([*problems, "The text of the batch's other files is kept."]))


def _files(pack: Pack) -> list[SourceFile]:
    return list(pack.files.values())


def _hashed(
    sources: list[Source], workers: int, problems: list[str]
) -> Iterator[tuple[Source, SourceFile]]:
    """One source for each name, with its hash and the stamps of all its copies."""
    with ThreadPoolExecutor(max(workers, 1)) as pool:
        hashes = list(pool.map(_md5, sources))
    namesakes: dict[str, list[tuple[Source, str]]] = {}
    for source, md5 in zip(sources, hashes, strict=True):
        if isinstance(md5, OSError):
            problems.append(f"{source.path} cannot be read ({md5.strerror}). Make it readable.")
        else:
            namesakes.setdefault(source.name, []).append((source, md5))
    for (first, md5), *others in namesakes.values():
        if different := [source for source, other in others if other != md5]:
            problems.append(
                f"{first.path} and {different[0].path} have one name and differ. "
                "Remove the one that you do not want, or rename it."
            )
        else:
            stamps = {first.stamp, *(source.stamp for source, _ in others)}
            yield first, SourceFile(md5, sorted(stamps))


def _md5(source: Source) -> str | OSError:
    try:
        with source.path.open("rb") as stream:
            return hashlib.file_digest(
                stream, partial(hashlib.md5, usedforsecurity=False)
            ).hexdigest()
    except OSError as error:
        return error


def _check_against_manifest(source: Source, file: SourceFile, listing: Listing) -> None:
    listed = listing.get(source.name, {})
    if listed and all(listed) and file.md5 not in listed:
        md5, manifest = next(iter(listed.items()))
        raise UserError(
            f"{source.path} is truncated or altered: its MD5 is {file.md5}, and {manifest} says "
            f"{md5}. Download both again, since arXiv reissues tars. If you changed the tar on "
            "purpose, put its MD5 in the manifest."
        )


def _papers(source: Source) -> list[PaperFile]:
    paper = paper_id(source.path)
    if paper is None:
        return list_papers(source.path)
    return [PaperFile(source.path, 0, source.size, paper, source.name)]


def _run(jobs: list[_Job], settings: Fulltext, workers: int) -> Iterator[Pack]:
    """Yield each tar's pack once it is kept. One queue feeds the workers across all tars."""
    papers = [paper for job in jobs for paper in job.papers]
    if papers:
        routes.prepare(settings)
    seconds = routes.seconds_allowed(settings)
    with closing(isolated_map(partial(_extract, settings), papers, workers, seconds)) as results:
        rows = map(_row, papers, results)
        for number, job in enumerate(jobs, 1):
            outcomes: Counter[str] = Counter()
            own = _counted(islice(rows, len(job.papers)), outcomes)
            if job.folder.parent.name == TARS:
                yield keeping.keep_tar(job.folder, job.files[job.folder.name], own)
            else:
                while outcomes.total() < len(job.papers):
                    keeping.keep_loose(job.folder, job.files, _for_a_while(own))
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
    return Row(file.name, file.paper.year, KeptPaper(file.paper.id, *result, file.revised))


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
