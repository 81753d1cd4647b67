"""Every analysis, and the targets under which a run asks for them."""

from annualbert.analyses.engine.definition import Analysis
from annualbert.analyses.evaluation import analyses as evaluation
from annualbert.analyses.evaluation.links import analyses as links
from annualbert.analyses.mining import analyses as mining
from annualbert.analyses.mining.words import analyses as words
from annualbert.config.schema import Config
from annualbert.scilit import analyses as scilit

ANALYSES = [each for part in (evaluation, links, words, mining, scilit) for each in part.ANALYSES]
GROUPS = list(dict.fromkeys(analysis.group for analysis in ANALYSES))


def analyses_of(target: str, config: Config) -> list[Analysis]:
    """A target is one analysis, or a group: all of its analyses that the config allows."""
    return [
        analysis
        for analysis in ANALYSES
        if target == analysis.name
        or (
            target == analysis.group and not (analysis.on_request or analysis.needs(config).lacking)
        )
    ]
