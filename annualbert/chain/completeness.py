"""Signs that part of a dump is missing: a year that has shrunk, or that lacks months."""

from calendar import month_name
from collections.abc import Mapping
from statistics import median_high
from typing import Any

from annualbert.chain.jobs import Prepared
from annualbert.config.schema import Config
from annualbert.corpus.terms import terms_of
from annualbert.storage import layout
from annualbert.training.job import Job

MOST_SHRINKAGE = 0.1
TELLING_PAPERS = 10  # fewer could be absent by chance
NEIGHBOURS = 6  # the years that show which months a corpus usually has
Summaries = Mapping[int, Mapping[str, Any]]


def doubt(job: Job, trained: Job | None, config: Config, prepared: Prepared) -> str | None:
    """Why the user should look at a model's papers before it is trained, if they should."""
    if trained and (shrunk := _shrinkage(trained, job)):
        return shrunk
    years, papers = [int(year) for year in job.data["corpus"]], terms_of(job.data).papers
    gaps = [
        f"{year} has few or no {papers} from {', '.join(month_name[month] for month in months)}"
        for year in years
        if year not in prepared.frozen_differing
        and not (year == config.years.last and config.years.allow_partial_last)
        and (months := missing_months(year, prepared.corpus))
    ]
    return "; ".join(gaps) + "." if gaps else None


def _shrinkage(before: Job, now: Job) -> str | None:
    had, has = before.data["papers"], now.data["papers"]
    span = ("years.base", "years.step", "years.fold", "cutoff", "corpus.exclude_revised")
    old, new = before.data["settings"], now.data["settings"]
    same_span = all(old[key] == new[key] for key in span & old.keys())
    if same_span and has < (1 - MOST_SHRINKAGE) * had and now.name != layout.ONE_TIME:
        papers = terms_of(now.data).amount(had)
        return f"{now.title} was trained on {papers}, and would now have {has:,}."
    return None


def missing_months(year: int, corpus: Summaries) -> list[int]:
    """Judged by the years around it, so that a corpus with a few dates a year lacks none."""
    own, others = _filled(corpus[year]["months"]), _neighbours(year, corpus)
    if corpus[year].get("posted") == 0 and corpus[year]["papers"]:  # all are earlier ones, revised
        return sorted(set().union(*others))
    papers = sum(corpus[year]["months"])
    if not own or papers < TELLING_PAPERS:
        return []
    first = min(own) if year == min(corpus) else 1  # a corpus may begin in any month
    others = [{month for month in each if month >= first} for each in others]
    usual = median_high(map(len, others))
    lacking = usual - len(own)
    # Meetings and conferences move between months, so there one month fewer says nothing.
    if lacking < (1 if usual == 13 - first else usual / 3):
        return []
    if lacking * papers / len(own) < TELLING_PAPERS:
        return []
    return sorted(set().union(*others) - own)


def last_month_if_cut(year: int, corpus: Summaries) -> int | None:
    """The last month that the dump has of a year, if other years go on longer; 0 for none."""
    if year not in corpus or corpus[year].get("posted") == 0:  # it has only revised papers
        return 0
    if not (own := _filled(corpus[year]["months"])):  # the dump gives only years
        return None
    others = _neighbours(year, corpus)
    ends, usual = max(own), median_high(map(max, others))
    leeway = 0 if median_high(map(len, others)) == 12 else 1
    return ends if ends < usual - leeway else None


def _neighbours(year: int, corpus: Summaries) -> list[set[int]]:
    """The filled months of each of the nearest years.

    With no other year to go by, a year that has over two months is expected to have all twelve.
    """
    nearest = sorted(corpus.keys() - {year}, key=lambda other: abs(other - year))
    dated = [months for other in nearest if (months := _filled(corpus[other]["months"]))]
    own = _filled(corpus[year]["months"])
    return dated[:NEIGHBOURS] or [set(range(1, 13)) if len(own) > 2 else own]


def _filled(months: list[int]) -> set[int]:
    """The months with papers, except any with under half as many as its large neighbours."""
    counts = {month: count for month, count in enumerate(months, 1) if count}

    def is_cut(month: int) -> bool:
        beside = min((counts[each] for each in counts if abs(each - month) == 1), default=0)
        return beside >= 200 and counts[month] < beside / 2

    return {month for month in counts if not is_cut(month)}
