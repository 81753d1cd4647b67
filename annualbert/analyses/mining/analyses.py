"""What the analyses of whole models and whole texts need."""

from annualbert.analyses.engine.definition import Analysis, Needs
from annualbert.analyses.mining.interpolation import pairs_around
from annualbert.analyses.mining.needs import no_heldout, of_the_series
from annualbert.config.schema import Config


def _pca(config: Config) -> Needs:
    return of_the_series(config, None, years=3, corpus=False)


def _probes(config: Config) -> Needs:
    return of_the_series(config, config.mining.probes)


def _interpolation(config: Config) -> Needs:
    lacking = None if pairs_around(config) else "a `mining.interpolation_year` inside the series"
    return of_the_series(
        config, [config.mining.probes, config.mining.interpolation_year], 3, lacking
    )


def _losses(config: Config) -> Needs:
    settings = [config.mining.heldout_papers, config.mining.shuffled_control]
    return of_the_series(config, settings, lacking=no_heldout(config), replicated=True)


def _dating(config: Config) -> Needs:
    return of_the_series(config, config.mining.heldout_papers, lacking=no_heldout(config))


def _prescience(config: Config) -> Needs:
    return of_the_series(config, config.mining.prescience, years=3, replicated=True)


def _placebo(config: Config) -> Needs:
    lacking = "`replicates: 2` or more" if config.replicates < 2 else no_heldout(config)
    return of_the_series(config, config.mining.heldout_papers, 3, lacking, replicated=True)


PLACEBO = Analysis(
    "placebo", "mining", f"{__package__}.placebo.table:run_placebo", _placebo, on_request=True
)
DATING = Analysis(
    "dating", "mining", f"{__package__}.dating.measure:measure", _dating, ["dating_guesses"]
)
ANALYSES = [
    DATING,
    PLACEBO,
    Analysis(
        "prescience",
        "mining",
        f"{__package__}.prescience:rank_documents",
        _prescience,
        ["prescient_words"],
    ),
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
