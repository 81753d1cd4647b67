"""What Figs. 6 to 8 and the loss matrix need."""

from annualbert.analysis.definition import Analysis, Needs
from annualbert.config.schema import Config
from annualbert.mining.interpolation import pairs_around


def _of_the_series(
    config: Config,
    settings: object,
    years: int = 2,
    lacking: str | None = None,
    corpus: bool = True,
) -> Needs:
    if not config.has_series:
        lacking = "`inputs.metadata`"
    elif len(config.years.modelled) < years:
        lacking = f"a series of {years} years or more"
    models = [str(year) for year in config.years.modelled]
    return Needs(settings, corpus, models, lacking=lacking)


def _pca(config: Config) -> Needs:
    return _of_the_series(config, None, years=3, corpus=False)


def _probes(config: Config) -> Needs:
    return _of_the_series(config, config.mining.probes)


def _interpolation(config: Config) -> Needs:
    lacking = None if pairs_around(config) else "a `mining.interpolation_year` inside the series"
    return _of_the_series(
        config, [config.mining.probes, config.mining.interpolation_year], 3, lacking
    )


def _losses(config: Config) -> Needs:
    settings = [config.mining.heldout_papers, config.mining.shuffled_control]
    lacking = None if config.corpus.heldout else "held-out papers: see `corpus.heldout`"
    return _of_the_series(config, settings, lacking=lacking)


ANALYSES = [
    Analysis("pca", "mining", f"{__package__}.pca:weight_components", _pca),
    Analysis("probes", "mining", f"{__package__}.probes:probe_matrices", _probes, ["probes_raw"]),
    Analysis(
        "interpolation",
        "mining",
        f"{__package__}.interpolation:compare_mixes",
        _interpolation,
        ["interpolation_raw"],
    ),
    Analysis("losses", "mining", f"{__package__}.forgetting:loss_matrix", _losses, ["forgetting"]),
]
