"""The store: everything costly, filed by content and outside what Snakemake may delete."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from logging import getLogger
from pathlib import Path

from filelock import FileLock, Timeout

from annualbert.files import UNFINISHED, atomically, digest, read_versioned, remove, write_json

FORMAT = 1
SIZES = ".sizes.json"
DERIVED = ("corpus", "counts", "tokenizers", "tokens")
CELLS = "cells"
MODEL_CELLS = "pretraining"  # the kind of cell that holds trained models
log = getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """One fingerprint trained on one set of parent weights."""

    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def checkpoints(self) -> Path:
        return self.folder / "checkpoints"

    @property
    def lock(self) -> Path:
        return self.folder / "lock"


@dataclass(frozen=True)
class Store:
    """Entries are named relative to the root, so a store can be moved or copied."""

    root: Path

    def __truediv__(self, entry: str) -> Path:
        return self.root / entry

    def check_format(self) -> None:
        if (self / "store.json").exists():
            read_versioned(self / "store.json", FORMAT)

    def create(self) -> None:
        if not (self / "store.json").exists():
            write_json(self / "store.json", {"format": FORMAT})

    @contextmanager
    def making(self, entry: str) -> Iterator[Path]:
        """Yield a new folder that becomes a CPU stage's entry, with a list of its files' sizes."""
        with atomically(self / entry) as draft:
            draft.mkdir()
            yield draft
            files = (file for file in sorted(draft.rglob("*")) if file.is_file())
            sizes = {str(file.relative_to(draft)): file.stat().st_size for file in files}
            write_json(draft / SIZES, sizes)

    def holds(self, entry: str) -> bool:
        """Whether all of it is there: a cluster's scratch space purges single files by age."""
        try:
            sizes = json.loads((self / entry / SIZES).read_bytes())
            return all((self / entry / name).stat().st_size == sizes[name] for name in sizes)
        except (OSError, ValueError):
            return False

    @property
    def text(self) -> Path:
        return self / "text"

    @property
    def models(self) -> Path:
        return self / "models"

    @property
    def projects(self) -> Path:
        return self / "projects"

    def cell_lock(self, entry: str) -> Path:
        return self / CELLS / ".locks" / Path(entry).name

    def cell_resume(self, entry: str) -> Path:
        return self / f"{entry}.resume"

    def entry(self, name: str, fingerprint: str) -> Path:
        return self.models / f"{name}-{short(fingerprint)}"

    def has_model(self, name: str, fingerprint: str) -> bool:
        return any(self.entry(name, fingerprint).glob("*/model"))

    def has_begun(self, name: str, fingerprint: str) -> bool:
        checkpoints = self.entry(name, fingerprint).glob("*/checkpoints/step-*")
        return self.has_model(name, fingerprint) or any(checkpoints)

    def job(self, name: str, fingerprint: str) -> Path:
        return self.entry(name, fingerprint) / "job.json"

    def training(self, name: str, fingerprint: str, parent_weights: str | None) -> Training:
        # Training on a GPU is not bit-reproducible, so the parent's fingerprint is not enough.
        start = f"from-{short(parent_weights)}" if parent_weights else "from-scratch"
        return Training(self.entry(name, fingerprint) / start)


def short(full_digest: str) -> str:
    return full_digest[:16]


def derived(kind: str, year: int, *made_from: object) -> str:
    """The entry that holds what a CPU stage makes of one year."""
    return f"{kind}/{year}-{short(digest(made_from))}"


@contextmanager
def sole_writer(lock_file: Path) -> Iterator[None]:
    """Hold a lock that the system releases however the process ends."""
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info(f"Another job holds {lock_file}; waiting for it to finish.")
        lock.acquire(poll_interval=1)
    try:
        yield
    finally:
        lock.release()


def is_locked(lock_file: Path) -> bool:
    if not lock_file.exists():
        return False
    try:
        with FileLock(lock_file, blocking=False):
            return False
    except Timeout:
        return True


def sweep(folder: Path) -> None:
    """Remove what killed writers left in a folder. Only its sole writer may call this."""
    for leftover in folder.glob(f"{UNFINISHED}*"):
        remove(leftover)


def mirror(source: Path, target: Path) -> None:
    """Make `target` a folder with the files of `source`, sharing the large ones where it can."""
    with atomically(target) as draft:
        shutil.copytree(source, draft, copy_function=_link_or_copy, ignore=_hidden)
        draft.touch()


def _hidden(_folder: str, names: list[str]) -> list[str]:
    return [name for name in names if name.startswith(".")]


def _link_or_copy(source: str, target: str) -> None:
    # Small files are copied, so that editing a model card or config cannot reach the store.
    if source.endswith((".safetensors", ".parquet")):
        try:
            os.link(source, target)
            return Path(target).chmod(0o444)  # writing to the link would change the stored copy
        except OSError:  # another file system, or one without hard links
            pass
    shutil.copyfile(source, target)
