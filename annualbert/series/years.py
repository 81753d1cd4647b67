"""Years as people give them, and the model that each one gets."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from annualbert.corpus.metadata.dates import year_and_month
from annualbert.errors import UserError

_BARE_YEAR = re.compile(r"\d[,.'’\s]?\d{3}(?:[.,]0+)?")  # 2015, 2015.0, a spreadsheet's 2,015


def year_of(value: Any) -> int:
    """From a year or a date, as a number, an object or text."""
    try:
        return year_and_month(getattr(value, "year", value))[0]
    except ValueError:
        raise UserError(f"{value!r} is not a year. Write it as 2015 or 2015-03-01.") from None


def is_bare_year(value: Any) -> bool:
    return bool(_BARE_YEAR.fullmatch(str(value).strip()))


def last_readable_year(value: Any) -> int:
    """2015 gives 2015. 2015-03-01 gives 2014, since M_2015 has read the rest of that year."""
    return year_of(value) - (not is_bare_year(value))


def is_many(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str)


def one_or_many(values: Any) -> list[Any]:
    if isinstance(values, Mapping) or getattr(values, "ndim", 1) > 1:
        raise UserError('Give one column, as in papers["abstract"], and not a whole table.')
    return list(values) if is_many(values) else [values]


def chosen(years: Any, modelled: Sequence[int]) -> list[int]:
    """A bare year must have a model of its own. None gives them all."""
    given = modelled if years is None else one_or_many(years)
    wanted = sorted({year_of(y) if is_bare_year(y) else model_for(y, modelled) for y in given})
    if not wanted:
        raise UserError(f"No year was given. The series has {span(modelled)}.")
    for year in wanted:
        if year not in modelled:
            raise UserError(f"There is no model of {year}. The series has {span(modelled)}.")
    return wanted


def model_for(value: Any, modelled: Sequence[int]) -> int:
    """A model is named by the last year that it has read, all of it."""
    year = last_readable_year(value)
    if year < modelled[0]:
        raise UserError(
            f"The first model has read to the end of {modelled[0]}, which is past {value}. Leave "
            f"the text out, or give it the bare year {modelled[0]} to accept that lookahead."
        )
    return modelled[bisect_right(modelled, year) - 1]


def model_before(value: Any, modelled: Sequence[int]) -> int:
    """The last that has read nothing of this year."""
    if (year := year_of(value)) <= modelled[0]:
        raise UserError(
            f"No model is from before {year}: the first has read to the end of {modelled[0]}. "
            "Leave such texts out."
        )
    return model_for(year - 1, modelled)


def span(years: Sequence[int]) -> str:
    unbroken = len(years) > 2 and years[-1] - years[0] == len(years) - 1
    return f"{years[0]} to {years[-1]}" if unbroken else ", ".join(map(str, years))
