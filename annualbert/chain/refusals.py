"""Data that a model must not be trained on, each case with its cure."""

from calendar import month_name
from collections.abc import Sequence
from typing import Any

from annualbert.chain.completeness import last_month_if_cut
from annualbert.chain.jobs import Prepared
from annualbert.chain.periods import sufficient_years
from annualbert.config.schema import Config
from annualbert.training.job import Job
from annualbert.vocabulary.reserved import FIRST_WORD


def refusal(job: Job, chain: Sequence[Job], config: Config, prepared: Prepared) -> str | None:
    """Why a year of the chain cannot be trained, if it cannot."""
    year = int(job.name)
    corpus = {int(each): prepared.corpus[int(each)] for each in job.data["corpus"]}
    found = (
        (_is_thin(job, config) and _thin_years(chain, config, prepared))
        or _no_words(job, config)
        or _partial_last_year(year, config, prepared)
        or _missing_full_text(job, year, corpus, config)
    )
    if found and year <= (config.frozen_through or 0):
        found += " New data reaches no frozen year until `frozen_through` is below it."
    return found


def _least_tokens(config: Config) -> tuple[int, str]:
    training = config.training
    if (training.tokens_per_year or 0) >= training.fewest_tokens:
        return training.tokens_per_year or 0, "the budget `training.tokens_per_year`"
    return training.fewest_tokens, "`training.min_tokens`"


def _is_thin(job: Job, config: Config) -> bool:
    return job.tokens < _least_tokens(config)[0]


def _thin_years(chain: Sequence[Job], config: Config, prepared: Prepared) -> str:
    """The same for each of them, so that it is said once."""
    (least, setting), thin = _least_tokens(config), [j for j in chain if _is_thin(j, config)]
    listed = [f"{job.name} ({job.tokens:,})" for job in thin[:5]]
    more = f" and {len(thin) - 5} more" if len(thin) > 5 else ""
    text = (
        f"{'These years have' if thin[1:] else 'This year has'} too few tokens to train on, under "
        f"{setting} ({least:,}): {', '.join(listed)}{more}."
    )
    tokens = {
        int(year): counts["tokens"] * (1 - config.corpus.heldout)
        for job in chain
        for year, counts in prepared.tokens[job.name][0]["years"].items()
    }
    years, last = config.years, int(chain[-1].name)
    if last < years.last:  # the years that this run does not count are taken to be large enough
        tokens |= {year: least for year in years.modelled if year > last}
    cure = sufficient_years(tokens, least, years)
    changes = {key: value for key, value in cure or () if value != getattr(years, key)}
    if not changes or (config.training.tokens_per_year or least) < least:
        return f"{text} Lower that setting, or give more text in `inputs.metadata`."
    written = ", ".join(f"{key}: {value}" for key, value in changes.items())
    return f"{text} With `years: {{{written}}}` in the config, every model has enough."


def _no_words(job: Job, config: Config) -> str | None:
    if job.vocabulary_size > FIRST_WORD:
        return None
    return (
        f"No word occurs {config.vocab.min_count} times in the first year. Lower `vocab.min_count`."
    )


def _partial_last_year(year: int, config: Config, prepared: Prepared) -> str | None:
    if year != config.years.last or config.years.allow_partial_last:
        return None
    ends = last_month_if_cut(year, prepared.corpus)
    if ends is None:
        return None
    where = f"ends with {month_name[ends]} {year}" if ends else f"has nothing of {year}"
    return (
        f"The dump {where}, so M_{year} would miss the year's final months. Get a newer dump, set "
        f"`years.last: {year - 1}`, or accept it with `years.allow_partial_last: true`."
    )


def _missing_full_text(
    job: Job, year: int, corpus: dict[int, dict[str, Any]], config: Config
) -> str | None:
    if not config.inputs.sources:
        return None
    absent = [tar for summary in corpus.values() for tar in summary["absent_tars"]]
    if absent and not config.fulltext.allow_missing_tars:
        more = f" and {len(absent) - 3:,} more" if len(absent) > 3 else ""
        return (
            f"{year} lacks tars that arXiv's manifest lists: {', '.join(absent[:3])}{more}. Add "
            "them to `inputs.sources`, or set `fulltext.allow_missing_tars: true`."
        )
    share = job.data["full_text"] / job.data["papers"]
    if share < config.fulltext.min_share:
        return (
            f"Only {share:.1%} of the {job.data['papers']:,} papers for {year} have full text. Add "
            f"their sources to `inputs.sources`, or lower `fulltext.min_share` "
            f"({config.fulltext.min_share:g})."
        )
    return None
