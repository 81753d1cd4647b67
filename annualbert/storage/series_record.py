"""A project's memory of its series: what was built, agreed to and last trained."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from annualbert.config.invocation import Invocation
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.files import digest, read_versioned, write_json
from annualbert.storage.store import Store, short

FORMAT = 1
_THAWED = "-thawed-"


class Pin(BaseModel):
    """One year as `frozen_through` keeps it."""

    corpus: str | None  # a store entry; None for a year without papers
    vocabulary_software: str | None = None


class SeriesRecord(BaseModel):
    format: int = FORMAT
    project: str = ""
    store: str = ""
    store_id: str | None = None
    invocation: Invocation | None = None  # of the last run whose plan went ahead
    settings: dict[str, Any] = {}  # its config
    built: dict[int, Pin] = {}  # by the corpus stage
    accepted: dict[int, Pin] = {}  # by the last plan that went ahead
    planned: dict[str, str] = {}  # model name to fingerprint, in that plan
    last_trained: dict[str, str] = {}  # the same, for the model that each would replace
    previewed: dict[str, str] = {}  # the same, in the last plan shown, which may not go ahead
    frozen_through: int | None = None  # in the accepted plan
    in_use: list[str] = []  # the store entries that the accepted plan reads

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate(read_versioned(path, FORMAT))

    @classmethod
    def load(cls, store: Store) -> Self:
        """The copy in the store stands in when results/ was deleted."""
        candidates = [layout.SERIES, _copy_in(store)]
        if store.root.resolve().is_relative_to(Path.cwd()):  # it moved here with its project
            copies = sorted(store.projects.glob("*.json"), key=lambda file: -file.stat().st_mtime)
            unthawed = (file for file in copies if _THAWED not in file.name)
            candidates += [file for file in unthawed if cls.read(file).store == str(store.root)]
        return next((cls.read(path) for path in candidates if path.exists()), cls())

    def save(self, store: Store) -> None:
        self.project, self.store, self.store_id = str(Path.cwd()), str(store.root), store.id
        for path in (_copy_in(store), layout.SERIES):
            write_json(path, self.model_dump(mode="json"))

    def has_lost(self, store: Store) -> bool:
        """Whether the store that this project used is no longer at its path."""
        replaced = self.store_id is not None and self.store_id != store.id
        return self.store == str(store.root) and (replaced or not store.exists())

    def require_own(self, store: Store) -> None:
        """Without a record, `frozen_through` would quietly freeze today's dump instead."""
        others = {file: self.read(file).project for file in sorted(store.projects.glob("*.json"))}
        if others and not self.project:
            listed = "".join(f"\n  {file} (from {project})" for file, project in others.items())
            raise UserError(
                f"`frozen_through` is set, but there is no {layout.SERIES} to say which series of "
                f"the store to keep. Copy one of these there, or leave `frozen_through` out to "
                f"start a new series:{listed}"
            )

    def keep_frozen_copy(self, store: Store) -> Path:
        """Save the record before years are unfrozen: their dump is usually long gone."""
        state = self.model_dump(mode="json")
        path = _copy_in(store)
        path = path.with_stem(f"{path.stem}{_THAWED}{short(digest(state['accepted']))}")
        write_json(path, state)
        return path

    def frozen(self, through: int | None) -> dict[int, Pin]:
        pins = self.built | self.accepted
        return {year: pin for year, pin in pins.items() if through and year <= through}


def is_own_copy(file: Path, store: Store) -> bool:
    return file == _copy_in(store)


def _copy_in(store: Store) -> Path:
    return store.projects / f"{short(digest(str(Path.cwd())))}.json"
