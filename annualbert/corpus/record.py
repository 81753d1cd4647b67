"""What every metadata reader yields."""

from typing import NamedTuple


class Record(NamedTuple):
    """One paper as a dump describes it. Title and abstract are not cleaned yet."""

    id: str  # without a version suffix
    year: int
    month: int | None  # None where the dump gives only a year
    title: str
    abstract: str
    categories: tuple[str, ...] = ()  # the primary one first; a table's labels
    version: int = 0  # the latest that the dump knows; 0 where it does not say
    updated: str = ""  # ISO date of the record itself, which decides between duplicates
    revised: int | None = None  # year of the latest version; None where the dump does not say
    withdrawn: bool = False
    tex: bool = True  # False where `$` and `\` in the text are plain characters
    journal: str = ""
    doi: str = ""  # as the dump spells it


class Unreadable(NamedTuple):
    """A record that is set aside, with what its owner needs to find and mend it."""

    file: str
    place: str  # such as "line 17"
    reason: str
    text: str  # the start of the record as it stands in the file
