"""What Table 3 and Fig. 4 need."""

from dataclasses import replace

from annualbert.analyses.encoders.baselines import local_files, series_models
from annualbert.analyses.engine.definition import Analysis, Needs
from annualbert.config.inputs import input_files
from annualbert.config.schema import Config
from annualbert.errors import UserError

TESTED_LINKS = "to earlier years"  # in the record, so that a table of other links is out of date


def models_at_t0(config: Config) -> list[str]:
    """The last model that knows nothing after t0, if any of the series is under test."""
    t0 = config.evaluation.links.temporal.t0 or 0
    earlier = [str(year) for year in config.years.modelled if year <= t0]
    return earlier[-1:] if series_models(config) else []


def _on_the_graph(config: Config, *settings: object) -> Needs:
    shared = [config.evaluation.links.test_links, config.corpus.max_unreadable]
    needs = Needs([*shared, *settings], corpus=True)
    if not (config.inputs.citations and config.has_series):
        key = "citations" if config.has_series else "metadata"
        return replace(needs, lacking=f"`inputs.{key}`")
    try:
        return replace(needs, files=input_files("citations", config.inputs.citations))
    except UserError as error:
        return replace(needs, absent=str(error))


def _with_encoders(config: Config, models: list[str], *settings: object) -> Needs:
    baselines = config.evaluation.baselines
    needs = _on_the_graph(config, config.evaluation.links.graphsage, baselines, *settings)
    return replace(needs, models=models, files=[*needs.files, *local_files(baselines)])


def _topological(config: Config) -> Needs:
    return _on_the_graph(config, config.evaluation.links.folds, config.evaluation.links.pagerank)


def _graphsage(config: Config) -> Needs:
    models = list(dict.fromkeys(series_models(config).values()))
    return _with_encoders(config, models, config.evaluation.links.folds)


def _temporal(config: Config) -> Needs:
    settings, years = config.evaluation.links.temporal, config.years
    needs = _with_encoders(config, models_at_t0(config), settings, years.last, TESTED_LINKS)
    if needs.lacking or years.modelled[0] <= (settings.t0 or 0) < years.last:
        return needs
    lacking = "a year of the series before its last as `evaluation.links.temporal.t0`"
    return replace(needs, lacking=lacking)


PACKAGE = "annualbert.analyses.evaluation.links"
ANALYSES = [
    Analysis(
        "links_topological",
        "evaluation",
        f"{PACKAGE}.static:topological",
        _topological,
        more_tables=["links_accounting"],
    ),
    Analysis("links_graphsage", "evaluation", f"{PACKAGE}.static:graphsage", _graphsage),
    Analysis("links_temporal", "evaluation", f"{PACKAGE}.temporal:temporal", _temporal),
]
