"""What `inputs.sources` holds and what is left to extract, from listings and indexes alone."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from annualbert.config.schema import Fulltext
from annualbert.corpus.sources import text_files
from annualbert.corpus.sources.manifest import manifests_in_force
from annualbert.corpus.sources.names import bulk_tar, manifest_kind, paper_id, paper_name
from annualbert.errors import UserError
from annualbert.storage.files import digest


class Download(NamedTuple):
    """A tar of many papers, or one paper's file."""

    path: Path
    name: str  # what its text is stored under, wherever it lies
    size: int
    stamp: str
    year: int | None  # a loose paper's; None for a tar


class Sources(NamedTuple):
    tars: list[Download]
    loose: list[Download]
    manifests: list[Path]
    ignored: list[Path]  # files that are none of these
    absent: list[Path]  # given paths that do not exist: no fault once their text is extracted

    def ignored_note(self) -> str | None:
        """A line for the user that counts and names the files that are not read."""
        if not self.ignored:
            return None
        more = ", ..." if len(self.ignored) > 5 else ""
        return (
            f"inputs.sources: not reading {len(self.ignored):,} file(s) that are neither a .tar, "
            "a manifest nor named by an arXiv id (as in 0704.0001.gz or hep-th9901001.pdf): "
            f"{', '.join(map(str, self.ignored[:5]))}{more}"
        )


class Batch(NamedTuple):
    """One job's work. `Batch(*json.loads(json.dumps(batch)))` gives it back."""

    paths: list[str]
    bytes: int
    manifests: list[str]


def find_sources(paths: list[Path]) -> Sources:
    """Sort the given files, and all files under the given folders, by what their names say."""
    found = Sources([], [], [], [], [])
    visited: set[object] = set()
    for given in paths:
        if not given.exists():
            found.absent.append(given)
            continue
        for path in _files(given, visited):
            if not path.is_file() or path.name.startswith("."):
                found.ignored.append(path)
            elif manifest_kind(path.name):
                found.manifests.append(path)
            elif source := _source(path):
                (found.loose if source.year else found.tars).append(source)
            else:
                found.ignored.append(path)
    found.tars.sort(key=lambda source: (source.name, source.path))
    found.loose.sort(key=lambda source: (source.year, source.name, source.path))
    return found


def pending_batches(sources: Sources, text_dir: Path, settings: Fulltext) -> list[Batch]:
    """The files not known to be extracted as they now stand, in batches of about `batch_gb`."""
    extracted = {
        name: file.stamps
        for text_file in text_files.whole_text_files(text_dir / settings.route)
        for name, file in text_file.files.items()
    }
    # Files of one name stay together, so that one job can tell whether they are copies.
    namesakes: dict[str, list[Download]] = {}
    for source in sources.tars + sources.loose:
        namesakes.setdefault(source.name, []).append(source)
    groups: list[list[Download]] = []
    room = 0.0
    for name, files in namesakes.items():
        if all(file.stamp in extracted.get(name, ()) for file in files):
            continue
        size = sum(file.size for file in files)
        if not groups or size > room:
            groups.append([])
            room = settings.batch_gb * 1e9
        groups[-1] += files
        room -= size
    manifests = [str(path.absolute()) for path in sources.manifests]
    return [
        Batch([str(file.path.absolute()) for file in group], sum(f.size for f in group), manifests)
        for group in groups
    ]


def extracted_state(sources: Sources, text_dir: Path, settings: Fulltext) -> str:
    """A digest of all that `ExtractedText` and `missing_tars` answer from."""
    extracted = text_files.read_text_files(text_dir / settings.route)
    by_year = text_files.distinct_text_files(extracted)
    left = text_files.left_on_other_routes(text_dir, settings.route, extracted)
    state = {
        "years": {year: text_files.year_digest(found, year) for year, found in by_year.items()},
        "bulk": [each.folder.name for each in extracted if bulk_tar(each.folder.name)],
        "left": [name for _, name in left],
        "manifests": sorted(manifests_in_force(sources.manifests, text_dir)),
    }
    return digest(state)


def _source(path: Path) -> Download | None:
    paper = paper_id(path)
    if paper is None and path.suffix.lower() != ".tar":
        return None
    status = path.stat()
    name, year = (paper_name(path), paper.year) if paper else (path.stem, None)
    return Download(path, name, status.st_size, text_files.stamp(status), year)


def _files(path: Path, visited: set[object]) -> Iterator[Path]:
    """Links are followed, and what is reached twice is listed once."""
    if not path.is_dir():
        if (place := os.path.abspath(path)) not in visited:  # noqa: PTH100
            visited.add(place)
            yield path
        return
    status = path.stat()
    if (status.st_dev, status.st_ino) in visited:
        return
    visited.add((status.st_dev, status.st_ino))
    try:
        names = sorted(os.listdir(path))  # noqa: PTH208
    except OSError as error:
        raise UserError(
            f"The folder {path} in inputs.sources cannot be listed ({error.strerror}). Make it "
            "readable, or name the folders beside it instead of the one above."
        ) from error
    for name in names:
        yield from _files(path / name, visited)
