"""Years as people give them, and the model that each one gets."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annualbert.corpus.metadata.dates import year_and_month
from annualbert.errors import UserError


def year_of(value: Any) -> int:
    """From a year or a date, as a number, an object or text."""
    try:
        return year_and_month(getattr(value, "year", value))[0]
    except ValueError:
        raise UserError(f"{value!r} is not a year. Write it as 2015 or 2015-03-01.") from None


def is_many(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str)


def one_or_many(values: Any) -> list[Any]:
    if isinstance(values, Mapping) or getattr(values, "ndim", 1) > 1:
        raise UserError('Give one column, as in papers["abstract"], and not a whole table.')
    return list(values) if is_many(values) else [values]


def chosen(years: Any, modelled: Sequence[int]) -> list[int]:
    """Years that have a model of their own; all of them for None."""
    wanted = list(modelled) if years is None else sorted({*map(year_of, one_or_many(years))})
    if not wanted:
        raise UserError(f"No year was given. The series has {span(modelled)}.")
    for year in wanted:
        if year not in modelled:
            raise UserError(f"There is no model of {year}. The series has {span(modelled)}.")
    return wanted


def latest_until(year: int, modelled: Sequence[int]) -> int:
    if year < modelled[0]:
        raise UserError(
            f"The first model is that of {modelled[0]}, which has read past {year}. Leave the "
            f"text out, or give it the year {modelled[0]} to accept that lookahead."
        )
    return modelled[bisect_right(modelled, year) - 1]


def span(years: Sequence[int]) -> str:
    unbroken = len(years) > 2 and years[-1] - years[0] == len(years) - 1
    return f"{years[0]} to {years[-1]}" if unbroken else ", ".join(map(str, years))
