"""One language model per year of science."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annualbert.scilit.finder import JournalFinder
    from annualbert.series.series import Series

__all__ = ["JournalFinder", "Series"]
__version__ = "0.2.0"
_MODULES = {"JournalFinder": "scilit.finder", "Series": "series.series"}


def __getattr__(name: str) -> Any:
    """Import the public classes on first use, so the workflow and `--help` do not load torch."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
