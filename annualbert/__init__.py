"""One language model per year of science."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from annualbert.series.series import Series

__all__ = ["Series"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """`Series` brings in torch, which the workflow and `--help` must not wait for."""
    if name != "Series":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from annualbert.series.series import Series

    return Series
