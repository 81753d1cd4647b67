"""What the store holds that no project's series needs."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from annualbert.chain.publishing import whole_model
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.locks import is_locked, try_lock
from annualbert.storage.series_record import SeriesRecord, is_own_copy
from annualbert.storage.store import CACHED_TASKS, DERIVED, Store
from annualbert.training.provenance import read_provenance

NOT_TRAINED = ("encoder-", "mix-")  # cached tasks whose weights were downloaded or averaged


class Garbage(NamedTuple):
    path: Path
    bytes: int
    what: str
    replaced: bool = True  # False for training that nothing has taken the place of


def records_of(store: Store) -> dict[Path, SeriesRecord]:
    """This project's record, then every other that has a claim on the store, by its file."""
    here = SeriesRecord.load(store)
    if not (here.planned or here.previewed):
        raise UserError(
            "No plan says which models are in use. Run this in the project folder, after "
            "`snakemake plan`."
        )
    if here.has_lost(store):
        raise UserError(
            f"This project's store is no longer at {store.root}. Set `store` in the config to its "
            "new place, and run `snakemake plan` first."
        )
    here.project = str(Path.cwd())
    files = (file for file in sorted(store.projects.glob("*.json")) if not is_own_copy(file, store))
    others = {file: SeriesRecord.read(file) for file in files}
    return {layout.SERIES: here} | {
        file: other for file, other in others.items() if not _has_the_original(other, store)
    }


def _has_the_original(other: SeriesRecord, store: Store) -> bool:
    """A copied store carries the record of a project whose own store has all that it needs."""
    its_store = Store(Path(other.project) / other.store)
    if not its_store.exists() or its_store.root.samefile(store.root) or its_store.id != store.id:
        return False
    claimed = (path.relative_to(store.root) for path in _needed(store, other) if path.exists())
    # A project also claims the tokens of models that it has never asked for.
    return all((its_store.root / each).exists() or each.parts[0] == "tokens" for each in claimed)


@contextmanager
def no_run_in_progress(records: Iterable[SeriesRecord]) -> Iterator[None]:
    """A run makes entries before its record names them."""
    with ExitStack() as held:
        for project in sorted({each.project for each in records if Path(each.project).exists()}):
            file, lock = Path(project) / layout.CONTROLLER_LOCK, None
            with suppress(OSError):
                lock = try_lock(file)
            if lock is None:
                raise UserError(
                    f"Cannot lock {file}: Snakemake is running there on this store, or the folder "
                    "is not yours. Nothing was removed."
                )
            held.callback(lock.release)
        yield


def find_garbage(store: Store, records: Iterable[SeriesRecord]) -> list[Garbage]:
    """The first record is this project's. Extracted text is never garbage: its tars may be gone."""
    here, *others = records
    needed = {path for record in (here, *others) for path in _needed(store, record)}
    needed |= {path for record in others for path in _awaiting_replacement(store, record)}
    found = [
        Garbage(entry, _bytes(entry), f"{kind} of other inputs or settings")
        for kind in DERIVED
        for entry in sorted((store / kind).glob("*"))
        if entry not in needed
    ]
    for entry in sorted((store / CACHED_TASKS).glob("[!.]*")):
        if entry.with_suffix("") not in needed:
            # It may be another project's, whose claim on it is lost with its results/.
            trained = _has_weights(entry) and not entry.name.startswith(NOT_TRAINED)
            what = "a TRAINED model" if trained else "an analysis"
            what += " of other inputs or settings"
            found.append(Garbage(entry, _bytes(entry), what, replaced=not trained))
    for entry in sorted(store.models.glob("*")):
        if entry not in needed and not any(map(is_locked, entry.glob("*/lock"))):
            trained = any(entry.glob("*/model"))
            what = "a TRAINED model outside the series" if trained else "an abandoned training"
            had = {store.entry(name, known): name for name, known in here.last_trained.items()}
            name = had.get(entry, entry.name.rpartition("-")[0])
            replaced = not _has_weights(entry) or _is_trained(store, here, name)
            found.append(Garbage(entry, _bytes(entry), what, replaced))
    return found


def _is_trained(store: Store, record: SeriesRecord, name: str) -> bool:
    """Whether the model that a project's plan has under this name exists, and is sound."""
    if name not in record.planned:
        return False
    return any(map(whole_model, store.entry(name, record.planned[name]).glob("*/model")))


def _awaiting_replacement(store: Store, record: SeriesRecord) -> Iterator[Path]:
    for name, fingerprint in record.last_trained.items():
        if not _is_trained(store, record, name):
            yield store.entry(name, fingerprint)


def _has_weights(entry: Path) -> bool:
    return any(entry.rglob(layout.WEIGHTS)) or any(entry.rglob("step-*.safetensors"))


def _needed(store: Store, record: SeriesRecord) -> Iterator[Path]:
    pins = [*record.built.values(), *record.accepted.values()]
    yield from (store / pin.corpus for pin in pins if pin.corpus)
    yield from (store / entry for entry in record.in_use)
    project = Path(record.project)
    for stage in ("split", "corpus", "vocabulary"):  # made for a plan that has not gone ahead yet
        yield from _entries_in(project / layout.manifest(stage), store)
    for name, fingerprint in [*record.planned.items(), *record.previewed.items()]:
        yield store.entry(name, fingerprint)
    results = project / layout.RESULTS
    analyses = [
        *results.glob("*/provenance/*.json"),
        *(project / layout.TASKS_IN_USE).glob("*.json"),
    ]
    for file in analyses:
        yield from (store / entry for entry in json.loads(file.read_bytes())["cells"])
    for name in layout.names_with_replicates(results):
        with suppress(OSError, UserError):  # a damaged model needs its stored copy most
            yield store.entry(name, read_provenance(layout.model(name, results))["fingerprint"])


def _entries_in(manifest: Path, store: Store) -> Iterator[Path]:
    text = manifest.read_text(encoding="utf-8") if manifest.exists() else ""
    return (store / entry for entry in re.findall(rf'"((?:{"|".join(DERIVED)})/[\w-]+)"', text))


def _bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
