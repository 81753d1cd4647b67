"""What this report lacks, each with the input or the command that would add it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annualbert.analyses import records
from annualbert.analyses.catalogue import ANALYSES
from annualbert.analyses.engine.definition import Analysis
from annualbert.analyses.evaluation.tasks.datasets import PAPER_TASKS
from annualbert.config.evaluation import Evaluation
from annualbert.config.loading import overlaid, parse_config
from annualbert.config.scilit import Scilit
from annualbert.report.facts import Facts
from annualbert.report.section import Section
from annualbert.storage import layout

_BY_NAME = {analysis.name: analysis for analysis in ANALYSES}


class Lack(NamedTuple):
    what: str
    targets: Sequence[object] = ()  # none where an input must come first
    changes: dict[str, Any] = {}  # noqa: RUF012


def not_run_section(facts: Facts, has_series: bool) -> Section | None:
    lacks = [*_models(facts, has_series), *_analyses(facts, has_series), *_parts(facts, has_series)]
    notes = [f"{lack.what}{_command(lack, facts)}" for lack in lacks]
    text = "Each command adds its item and makes the report again."
    if any(lack.changes for lack in lacks):
        text += " If it sets something with `--config`, write that into your config to keep it."
    return Section("Not run", text, notes=notes) if notes else None


def _command(lack: Lack, facts: Facts) -> str:
    """It also names every table that its settings would take out of the report."""
    if not lack.targets:
        return ""
    config = parse_config(overlaid(facts.config.model_dump(mode="json"), lack.changes))
    stale = [_table(each) for each in ANALYSES if lack.changes and records.is_stale(each, config)]
    overrides = overlaid(facts.invocation.overrides, lack.changes)
    invocation = facts.invocation.model_copy(update={"overrides": overrides})
    return f" `{invocation.command(*dict.fromkeys([*map(str, lack.targets), *stale, 'report']))}`"


def _table(analysis: Analysis) -> str:
    return str(analysis.tables[analysis.name])


def _models(facts: Facts, has_series: bool) -> Iterator[Lack]:
    if not has_series:
        yield Lack("The yearly series, and all that reads it: needs `inputs.metadata`.")
        return
    config, one_time = facts.config, layout.model(layout.ONE_TIME)
    if years := [name for name in facts.untrained if name != one_time.name]:
        yield Lack(f"Not trained yet: {', '.join(years)}.", [layout.RESULTS / years[-1]])
    if layout.ONE_TIME not in facts.models:
        changes = {} if config.one_time_through else {"training": {"one_time": {"through": "last"}}}
        yield Lack("M_all, one model on all years shuffled.", [one_time], changes)
    if len(facts.whole_chains) < config.replicates:
        yield Lack("Some replicates are not trained yet.", ["replicates"])


def _analyses(facts: Facts, has_series: bool) -> Iterator[Lack]:
    for analysis in ANALYSES:
        needs = analysis.needs(facts.config)
        applies = has_series or analysis.group == "scilit"
        if has_series and needs.lacking and not facts.terms.of_arxiv and _is_for_papers(analysis):
            applies = False
        if not applies or analysis.name == "baselines":  # which only downloads
            continue
        name = f"{analysis.group}, {analysis.name.replace('_', ' ')}"
        if analysis.record.exists():
            if records.is_sound(analysis, facts.config) and records.is_empty(analysis):
                yield Lack(f"{name}: it ran, and has no rows.")
        elif needs.lacking:
            yield Lack(f"{name}: needs {needs.lacking}.")
        else:
            yield (
                Lack(f"{name}: {needs.absent}")
                if needs.absent
                else Lack(f"{name}.", [_table(analysis)])
            )


def _parts(facts: Facts, has_series: bool) -> Iterator[Lack]:
    """Of the analyses that have run."""
    config = facts.config
    if tasks := facts.found("tasks"):
        absent = [t.title for t in PAPER_TASKS if t.reader and t.name not in tasks.about["tasks"]]
        if absent and not (has_series and not facts.terms.of_arxiv):
            needs = "`inputs.benchmarks`, and their names in any list under `evaluation.tasks`"
            yield Lack(f"The tasks {', '.join(absent)}: need {needs}.")
        if not config.evaluation.baselines:
            bert = [Evaluation().baselines[0].model_dump(exclude_defaults=True)]
            yield Lack(
                "BERT as a baseline.",
                [_table(_BY_NAME["tasks"])],
                {"evaluation": {"baselines": bert}},
            )
    if facts.found("journals") and not config.scilit.baselines:
        roberta = [Scilit().baselines[0].model_dump(exclude_defaults=True)]
        what = "RoBERTa as ScilitBERT's baseline."
        yield Lack(what, [_table(_BY_NAME["journals"])], {"scilit": {"baselines": roberta}})
    if facts.found("losses") and not config.mining.shuffled_control:
        what = "The control with shuffled years, which trains the later years again."
        yield Lack(what, [_table(_BY_NAME["losses"])], {"mining": {"shuffled_control": True}})


def _is_for_papers(analysis: Analysis) -> bool:
    return analysis.group == "scilit" or analysis.name.startswith("links")
