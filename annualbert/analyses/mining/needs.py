"""What an analysis of the whole series needs, and what a config may lack for it."""

from annualbert.analyses.engine.definition import Needs
from annualbert.chain.jobs import with_replicates
from annualbert.config.schema import Config


def of_the_series(
    config: Config,
    settings: object,
    years: int = 2,
    lacking: str | None = None,
    corpus: bool = True,
    replicated: bool = False,
) -> Needs:
    models = with_replicates(every_year(config), config) if replicated else every_year(config)
    return Needs(settings, corpus, models, lacking=short_of(config, years) or lacking)


def every_year(config: Config) -> list[str]:
    return [str(year) for year in config.years.modelled]


def short_of(config: Config, years: int) -> str | None:
    if not config.has_series:
        return "`inputs.metadata`"
    return f"a series of {years} years or more" if len(config.years.modelled) < years else None


def no_heldout(config: Config) -> str | None:
    return None if config.corpus.heldout else "held-out papers: see `corpus.heldout`"
