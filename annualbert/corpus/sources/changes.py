"""Hashing a batch's files, to tell new content from a new name or time."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from annualbert.corpus.sources import storing
from annualbert.corpus.sources.inventory import Download
from annualbert.corpus.sources.manifest import Listing
from annualbert.corpus.sources.names import paper_id
from annualbert.corpus.sources.tars import PaperFile, list_papers
from annualbert.corpus.sources.text_files import LOOSE, TARS, SourceFile, whole_text_files
from annualbert.errors import UserError


class PendingFiles(NamedTuple):
    """What is to be extracted into one text file."""

    folder: Path
    files: dict[str, SourceFile]
    papers: list[PaperFile]
    copies: dict[Path, SourceFile]  # the same tar under other names


def find_changes(
    sources: list[Download], route_dir: Path, listing: Listing, workers: int
) -> tuple[list[PendingFiles], list[str]]:
    """Returns what must be extracted, and a message for each file that cannot be.

    A file that was only touched, moved or copied is recorded here and not extracted again.
    """
    extracted = {text_file.folder: text_file for text_file in whole_text_files(route_dir)}
    tars = [text_file for text_file in extracted.values() if text_file.is_tar]
    by_hash = {file.md5: text_file for text_file in tars for file in text_file.files.values()}
    problems: list[str] = []
    jobs: dict[Path, PendingFiles] = {}
    tar_jobs: dict[str, PendingFiles] = {}
    touched: dict[Path, dict[str, SourceFile]] = {}
    for source, file in _hashed(sources, workers, problems):
        folder = route_dir / (f"{LOOSE}/{source.year}" if source.year else f"{TARS}/{source.name}")
        known = extracted[folder].files.get(source.name) if folder in extracted else None
        original = by_hash.get(file.md5)
        try:
            if known and known.md5 == file.md5:
                touched.setdefault(folder, {})[source.name] = file
            elif paper := paper_id(source.path):
                job = jobs.setdefault(folder, PendingFiles(folder, {}, [], {}))
                job.files[source.name] = file
                job.papers.append(PaperFile(source.path, 0, source.size, paper, source.name))
            elif problem := _disagreement(source, file, listing):
                problems.append(problem)
            elif original and original.text_path.exists():
                storing.keep_copy(folder, file, original)
            elif file.md5 in tar_jobs:
                tar_jobs[file.md5].copies[folder] = file
            else:
                job = PendingFiles(folder, {source.name: file}, list_papers(source.path), {})
                jobs[folder] = tar_jobs[file.md5] = job
        except UserError as error:
            problems.append(str(error))
    for folder, files in touched.items():
        storing.keep_stamps(folder, files)
    return list(jobs.values()), problems


def _hashed(
    sources: list[Download], workers: int, problems: list[str]
) -> Iterator[tuple[Download, SourceFile]]:
    """One source for each name, with its hash and the stamps of all its copies."""
    with ThreadPoolExecutor(max(workers, 1)) as pool:
        hashes = list(pool.map(_md5, sources))
    namesakes: dict[str, list[tuple[Download, str]]] = {}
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


def _md5(source: Download) -> str | OSError:
    md5 = partial(hashlib.md5, usedforsecurity=False)
    try:
        with source.path.open("rb") as stream:
            return hashlib.file_digest(stream, md5).hexdigest()
    except OSError as error:
        return error


def _disagreement(source: Download, file: SourceFile, listing: Listing) -> str | None:
    entries = [entry for entry in listing.get(source.name, []) if entry.md5]
    if not entries or any(entry.md5 == file.md5 for entry in entries):
        return None
    return (
        f"{source.path} is truncated or altered: its MD5 is {file.md5}, and {entries[0].manifest} "
        f"says {entries[0].md5}. Download both again, since arXiv reissues tars. If you changed "
        "the tar on purpose, put its MD5 in the manifest."
    )
