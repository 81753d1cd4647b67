"""The store: everything costly, filed by content and outside what Snakemake may delete."""

import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import Self

from annualbert.errors import UserError
from annualbert.storage.digests import digests_of, mismatches
from annualbert.storage.files import (
    UNFINISHED,
    atomically,
    digest,
    read_versioned,
    remove,
    write_json,
)
from annualbert.storage.layout import split_name
from annualbert.storage.locks import sole_writer

FORMAT = 1
SIZES, HASHES = ".sizes.json", ".sha256.json"
SHARDS, SUMMARY = "shards", "summary.json"  # within a year of the corpus
DERIVED = ("corpus", "counts", "tokenizers", "tokens")
CACHED_TASKS = "cells"
PRETRAINING_TASK = "pretraining"  # the task type that holds trained models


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

    @classmethod
    def at(cls, path: str) -> Self:
        return cls(Path(path).expanduser())

    def __truediv__(self, entry: str) -> Path:
        return self.root / entry

    def check_format(self) -> None:
        if self.exists():
            read_versioned(self / "store.json", FORMAT)

    def exists(self) -> bool:
        return (self / "store.json").exists()

    @property
    def id(self) -> str | None:
        """Tells it from another store that was made at the same path. A copy keeps it."""
        return read_versioned(self / "store.json", FORMAT).get("id") if self.exists() else None

    def create(self) -> None:
        if not self.id:
            write_json(self / "store.json", {"format": FORMAT, "id": token_hex(8)})

    def make(self, entry: str, write: Callable[[Path], object]) -> bool:
        """Write the entry unless it is there, and say whether it was written.

        The lock is for another project, or a job of a killed run, that may be making it too.
        """
        with sole_writer(self / "locks" / entry):
            if self.holds(entry):
                return False
            for leftover in (self / entry).parent.glob(f"{UNFINISHED}*-{Path(entry).name}"):
                remove(leftover)
            with atomically(self / entry) as draft:
                draft.mkdir()
                write(draft)
                hashes = digests_of(draft)
                write_json(draft / SIZES, {name: (draft / name).stat().st_size for name in hashes})
                write_json(draft / HASHES, hashes)
        return True

    def holds(self, entry: str) -> bool:
        """Whether all of it is there and unchanged: scratch space purges single files by age."""
        try:
            return not any(mismatches(self / entry, _hashes_of(self / entry)))
        except (OSError, ValueError, KeyError):
            return False

    def require(self, entry: str) -> None:
        if not self.holds(entry):
            raise UserError(
                f"{self / entry} was changed or damaged during this run, so it is not used. Run "
                "the same command again, which makes it again."
            )

    @property
    def text(self) -> Path:
        return self / "text"

    @property
    def models(self) -> Path:
        return self / "models"

    @property
    def projects(self) -> Path:
        return self / "projects"

    def task_resume(self, entry: str) -> Path:
        return self / f"{entry}.resume"

    def entry(self, name: str, fingerprint: str) -> Path:
        """A replicate's model is filed as that of any project with its seed."""
        return self.models / f"{split_name(name)[0]}-{short(fingerprint)}"

    def has_model(self, name: str, fingerprint: str) -> bool:
        return any(self.entry(name, fingerprint).glob("*/model"))

    def job(self, name: str, fingerprint: str) -> Path:
        return self.entry(name, fingerprint) / "job.json"

    def training(self, name: str, fingerprint: str, parent_weights: str | None) -> Training:
        # Training on a GPU is not bit-reproducible, so the parent's fingerprint is not enough.
        start = f"from-{short(parent_weights)}" if parent_weights else "from-scratch"
        return Training(self.entry(name, fingerprint) / start)


def short(full_digest: str) -> str:
    return full_digest[:16]


def task_type_of(entry: str) -> str:
    return Path(entry).name.rpartition("-")[0]


def derived(kind: str, year: int, *made_from: object) -> str:
    """The entry that holds what a CPU stage makes of one year."""
    return f"{kind}/{year}-{short(digest(made_from))}"


def _hashes_of(entry: Path) -> dict[str, str]:
    """An entry of 0.2.0 lists sizes. It gets its hashes here, from its own record if it has one."""
    if (entry / HASHES).exists():
        return json.loads((entry / HASHES).read_bytes())
    sizes = json.loads((entry / SIZES).read_bytes())
    if any((entry / name).stat().st_size != size for name, size in sizes.items()):
        raise ValueError(f"{entry} is not whole")
    hashes = digests_of(entry)
    if "result.json" in sizes:
        hashes |= json.loads((entry / "result.json").read_bytes())["files"]
    elif "tokens.json" in sizes:
        summary = json.loads((entry / "tokens.json").read_bytes())
        hashes |= {f"{part}.bin": summary[part]["digest"] for part in ("train", "heldout")}
    with suppress(PermissionError):  # another user's entry in a shared store
        write_json(entry / HASHES, hashes)
    return hashes


def sweep(folder: Path) -> None:
    """Remove what killed writers left in a folder. Only its sole writer may call this."""
    for leftover in folder.glob(f"{UNFINISHED}*"):
        remove(leftover)


def mirror(source: Path, target: Path, names: Iterable[str] | None = None) -> None:
    """Make `target` a folder with the files of `source`, or only those named."""
    with atomically(target) as draft:
        copy_files(source, draft, names or digests_of(source))


def copy_files(source: Path, target: Path, names: Iterable[str]) -> None:
    """Copies and not links, so that editing one file cannot change the other."""
    target.mkdir()
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)
        if name.endswith((".safetensors", ".parquet")):
            (target / name).chmod(0o444)
