"""Where the corpus changes its mix of fields, which looks like a change of language."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise

from annualbert.analyses.engine.context import AnalysisContext

LARGE_CHANGE = 0.15  # of the papers, beyond what chance gives samples of that size


def fields_of(
    context: AnalysisContext, years: Iterable[int], tally: str = "fields"
) -> Counter[str]:
    summaries = context.corpus_summaries
    return sum((Counter(summaries[y][tally]) for y in years if y in summaries), Counter())


def differ(first: Mapping[str, int], second: Mapping[str, int]) -> bool:
    n, m = sum(first.values()), sum(second.values())
    if not (n and m):
        return False
    shares = [(first.get(field, 0) / n, second.get(field, 0) / m) for field in {*first, *second}]
    chance = sum(((a + b) / 2 * (1 / n + 1 / m)) ** 0.5 for a, b in shares) / 2
    return sum(abs(a - b) for a, b in shares) / 2 > LARGE_CHANGE + chance


def breaks(context: AnalysisContext) -> list[int]:
    """The modelled years whose mix is far from that of the one before."""
    years = context.config.years
    mixes = {year: fields_of(context, years.period(year)) for year in years.modelled}
    return [year for before, year in pairwise(mixes) if differ(mixes[before], mixes[year])]


def cautions(years: list[int], consequence: str) -> list[str]:
    when = " and ".join(map(str, years))
    return [f"The corpus's mix of fields changes sharply in {when}, {consequence}."] * bool(years)
