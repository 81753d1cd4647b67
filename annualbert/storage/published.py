"""Writing and removing files in results/, where users also put and edit files of their own.

A receipt holds the hashes of what we wrote at a path. Anything else there is moved aside, never
deleted or overwritten.
"""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.digests import digests_of, known_digest, mismatches
from annualbert.storage.files import UNFINISHED, atomically, read_versioned, remove, write_json
from annualbert.storage.notices import notify
from annualbert.storage.store import copy_files, sweep

FORMAT = 1
_MARKERS = (layout.OUTDATED, ".snakemake_timestamp", UNFINISHED)


def receipt(target: Path, results: Path = layout.RESULTS) -> dict[str, str] | None:
    file = _receipt_file(target, results)
    return read_versioned(file, FORMAT)["files"] if file.exists() else None


def write_receipt(target: Path, digests: Mapping[str, str]) -> None:
    if receipt(target) != digests:
        write_json(_receipt_file(target), {"format": FORMAT, "files": digests})


def is_intact(target: Path) -> bool:
    """Whether all that we wrote there is as we wrote it. The user may have added files."""
    ours = receipt(target)
    return ours is not None and target.exists() and not any(mismatches(target, ours))


def shows(source: Path, target: Path) -> bool:
    return is_intact(target) and receipt(target) == digests_of(source)


def require_unchanged(target: Path, results: Path) -> None:
    """For a reader of any project's results/. A folder without receipts has nothing to check."""
    if changed := next(mismatches(target, receipt(target, results) or {}), None):
        raise UserError(
            f"{changed} has changed since annualbert wrote it. Run Snakemake again in its "
            "project, which moves the file aside and writes it again."
        )


@contextmanager
def publishing(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it then takes the place of `target`."""
    with atomically(target) as draft:
        yield draft
        digests = digests_of(draft)
        rescue(target, digests)
        write_receipt(target, digests)


@contextmanager
def written_in_place(target: Path) -> Iterator[None]:
    """For a file that the user needs even if its writer fails."""
    unpublish(target)
    try:
        yield
    finally:
        write_receipt(target, digests_of(target))


def publish_copy(source: Path, target: Path) -> None:
    """Copy a folder of the store to `target`, unless that has the same files already."""
    digests = digests_of(source)
    dropped = (receipt(target) or {}).keys() - digests.keys()
    if target.is_dir() and not dropped and not any(mismatches(target, digests)):
        write_receipt(target, digests)
        return unshare(target)
    with publishing(target) as draft:
        copy_files(source, draft, digests)


def unshare(target: Path) -> None:
    """0.2.0 published hard links, through which a write would reach the store."""
    for file in (target / name for name in receipt(target) or {}):
        if file.is_file() and file.stat().st_nlink > 1:
            with atomically(file) as draft:
                shutil.copy(file, draft)


def unpublish_years(folder: Path, but: Collection[int]) -> None:
    sweep(folder)
    for old in sorted(folder.glob("[0-9]" * 4)):
        if int(old.name) not in but:
            unpublish(old, "A run with the earlier `years` and inputs brings them back:")


def unpublish(target: Path, way_back: str | None = None) -> None:
    """`way_back` says how to restore it, and is shown if it is still gone when the run ends."""
    if way_back and target.exists():
        notify(f"Taken out of {layout.RESULTS}/. {way_back}", str(target), unless=target)
    with suppress(FileNotFoundError):  # two jobs may do this at once
        rescue(target)
        remove(target)
        remove(_receipt_file(target))


def unpublish_report() -> None:
    unpublish(layout.REPORT, "Ask for the target `report` to make it again:")
    unpublish(layout.REPORT_FILES)


def rescue(target: Path, coming: Mapping[str, str] | None = None) -> None:
    """Move aside all that deleting `target` would lose. `coming` is what will take its place."""
    known = [receipt(target) or {}, coming or {}]

    def foreign(path: Path) -> Iterator[Path]:
        name = str(path.relative_to(target))
        if path.is_symlink():
            yield path
        elif path.is_file():
            ours = any(each[name] == known_digest(path) for each in known if name in each)
            if not (ours or (not known[0] and _is_linked_shard(path))):
                yield path
        elif path == target or any(file.startswith(f"{name}/") for each in known for file in each):
            for child in sorted(path.glob("*")):
                if not child.name.startswith(_MARKERS):
                    yield from foreign(child)
        else:
            yield path

    folder = layout.SET_ASIDE / f"{datetime.now():%Y-%m-%d-%H%M%S}-{os.getpid()}"
    for path in list(foreign(target)):
        place = folder / path.relative_to(layout.RESULTS)
        while os.path.lexists(place):
            place = place.with_name(f"{place.name}~")
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)
        notify("Moved aside, since they may be yours or hold your edits:", f"{path} → {place}")


def _is_linked_shard(file: Path) -> bool:
    """0.2.0 published shards as hard links to the store, with no receipt."""
    return file.match("part-*.parquet") and file.stat().st_nlink > 1


def _receipt_file(target: Path, results: Path = layout.RESULTS) -> Path:
    return results / layout.RECEIPTS / f"{target.relative_to(results)}.json"
