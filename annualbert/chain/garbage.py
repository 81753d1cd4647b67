"""What the store holds that no project's series needs."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from annualbert import layout
from annualbert.chain.publishing import whole_model
from annualbert.errors import UserError
from annualbert.series_record import SeriesRecord, is_own_copy
from annualbert.store import CELLS, DERIVED, MODEL_CELLS, Store, is_locked


class Garbage(NamedTuple):
    path: Path
    bytes: int
    what: str


def records_of(store: Store) -> dict[Path, SeriesRecord]:
    """This project's record, then every other that has a claim on the store, by its file."""
    here = SeriesRecord.load(store)
    if not (here.planned or here.previewed):
        raise UserError(
            "No plan says which models are in use. Run this in the project folder, after "
            "`snakemake plan`."
        )
    here.project = str(Path.cwd())
    files = (file for file in sorted(store.projects.glob("*.json")) if not is_own_copy(file, store))
    others = {file: SeriesRecord.read(file) for file in files}
    return {layout.SERIES: here} | {
        file: other for file, other in others.items() if not _has_another_store(other, store)
    }


def _has_another_store(other: SeriesRecord, store: Store) -> bool:
    """A copied store carries the record of the project that still has the original."""
    its_store = Path(other.project) / other.store
    return its_store.exists() and not its_store.samefile(store.root)


@contextmanager
def no_run_in_progress(records: Iterable[SeriesRecord]) -> Iterator[None]:
    """A run makes entries before its record names them."""
    with ExitStack() as held:
        for project in sorted(
            {record.project for record in records if Path(record.project).exists()}
        ):
            lock = Path(project) / layout.CONTROLLER_LOCK
            try:
                held.enter_context(FileLock(lock, blocking=False))
            except (Timeout, OSError):
                raise UserError(
                    f"Cannot lock {lock}: Snakemake is running there on this store, or the folder "
                    "is not yours. Nothing was removed."
                ) from None
        yield


def find_garbage(store: Store, records: Iterable[SeriesRecord]) -> list[Garbage]:
    """Kept full text is never garbage: its tars may be gone."""
    needed = {path for record in records for path in _needed(store, record)}
    found = [
        Garbage(entry, _bytes(entry), f"{kind} of other inputs or settings")
        for kind in DERIVED
        for entry in sorted((store / kind).glob("*"))
        if entry not in needed
    ]
    for entry in sorted((store / CELLS).glob("[!.]*")):
        if entry.with_suffix("") not in needed:
            trained = entry.name.startswith(MODEL_CELLS)
            what = "a TRAINED model" if trained else "an analysis"
            found.append(Garbage(entry, _bytes(entry), f"{what} of other inputs or settings"))
    for entry in sorted(store.models.glob("*")):
        if entry not in needed and not any(map(is_locked, entry.glob("*/lock"))):
            trained = any(entry.glob("*/model"))
            what = "a TRAINED model outside the series" if trained else "an abandoned training"
            found.append(Garbage(entry, _bytes(entry), what))
    return found


def _needed(store: Store, record: SeriesRecord) -> Iterator[Path]:
    pins = [*record.built.values(), *record.accepted.values()]
    yield from (store / pin.corpus for pin in pins if pin.corpus)
    yield from (store / entry for entry in record.in_use)
    project = Path(record.project)
    for stage in ("vocabulary", "tokens"):  # made for a plan that has not gone ahead yet
        yield from _entries_in(project / layout.manifest(stage), store)
    for name, fingerprint in [*record.planned.items(), *record.previewed.items()]:
        yield store.entry(name, fingerprint)
    results = project / layout.RESULTS
    analyses = [
        *results.glob("*/provenance/*.json"),
        *(project / layout.CELLS_ASKED).glob("*.json"),
    ]
    for file in analyses:
        yield from (store / entry for entry in json.loads(file.read_bytes())["cells"])
    for name in layout.published_names(results):
        if provenance := whole_model(layout.model(name, results)):
            yield store.entry(name, provenance["fingerprint"])


def _entries_in(manifest: Path, store: Store) -> Iterator[Path]:
    entries: list[str | None] = []
    if manifest.exists():
        json.loads(
            manifest.read_bytes(), object_hook=lambda part: entries.append(part.get("entry"))
        )
    return (store / entry for entry in entries if entry)


def _bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
