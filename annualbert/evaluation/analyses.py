"""What Table 2 and Fig. 3 need."""

from annualbert.analysis.definition import Analysis, Needs
from annualbert.config.schema import Config
from annualbert.encoders.roster import local_files, series_models


def _vocabularies(config: Config) -> Needs:
    others = [*config.evaluation.baselines, *config.evaluation.vocabularies]
    own = series_models(config)
    enough = len(others) + bool(own) > 1
    return Needs(
        settings=others,
        models=list(own.values())[:1],
        files=local_files(others),
        lacking=None if enough else "a model to compare with, in `evaluation.baselines`",
    )


ANALYSES = [
    Analysis(
        "vocabularies", "evaluation", "annualbert.evaluation.vocabularies:compare", _vocabularies
    ),
]
