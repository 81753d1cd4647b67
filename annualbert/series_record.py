"""A project's memory of its series: what was built, agreed to and last trained."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from annualbert import layout
from annualbert.files import digest, read_versioned, write_json
from annualbert.store import Store, short

FORMAT = 1


class Pin(BaseModel):
    """One year as `frozen_through` keeps it."""

    corpus: str | None  # a store entry; None for a year without papers
    vocabulary_software: str | None = None
    recipe_version: int | None = None


class SeriesRecord(BaseModel):
    format: int = FORMAT
    project: str = ""
    store: str = ""
    built: dict[int, Pin] = {}  # by the corpus stage
    accepted: dict[int, Pin] = {}  # by the last plan that went ahead
    planned: dict[str, str] = {}  # model name to fingerprint, in that plan
    last_trained: dict[str, str] = {}  # the same, for the model that each would replace
    in_use: list[str] = []  # the store entries that the accepted plan reads

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate(read_versioned(path, FORMAT))

    @classmethod
    def load(cls, store: Store) -> Self:
        """The copy in the store stands in when results/ was deleted."""
        for path in (layout.SERIES, _copy_in(store)):
            if path.exists():
                return cls.read(path)
        return cls()

    def save(self, store: Store) -> None:
        self.project, self.store = str(Path.cwd()), str(store.root)
        for path in (_copy_in(store), layout.SERIES):
            write_json(path, self.model_dump(mode="json"))

    def frozen(self, through: int | None) -> dict[int, Pin]:
        pins = self.built | self.accepted
        return {year: pin for year, pin in pins.items() if through and year <= through}


def _copy_in(store: Store) -> Path:
    return store.projects / f"{short(digest(str(Path.cwd())))}.json"
