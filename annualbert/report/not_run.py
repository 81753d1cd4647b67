"""The models and analyses that this report lacks, each with what would add it."""

from annualbert.analyses.catalogue import ANALYSES
from annualbert.analyses.engine.definition import Analysis
from annualbert.report.facts import Facts
from annualbert.report.section import Section
from annualbert.storage import layout


def not_run_section(facts: Facts, has_series: bool) -> Section | None:
    notes = (
        [] if has_series else ["The yearly series, and all that reads it: needs `inputs.metadata`."]
    )
    if has_series and facts.untrained:
        last = [name for name in facts.untrained if name != f"M_{layout.ONE_TIME}"][-1:]
        last += [name for name in facts.untrained if name == f"M_{layout.ONE_TIME}"]
        targets = " ".join(str(layout.RESULTS / name) for name in last)
        notes.append(f"Not trained yet: {', '.join(facts.untrained)}. `snakemake {targets}`.")
    if has_series and len(facts.whole_chains) < facts.config.replicates:
        notes.append("Some replicates are not trained yet. `snakemake replicates`.")
    for analysis in (each for each in ANALYSES if not each.record.exists()):
        needs, cure = analysis.needs(facts.config), f"`snakemake {analysis.tables[analysis.name]}`."
        if needs.lacking:
            cure = f"needs {needs.lacking}, then {cure}"
        elif needs.absent:
            cure = f"{needs.absent} Then {cure}"
        if has_series and needs.lacking and not facts.terms.of_arxiv and _is_for_papers(analysis):
            continue
        if has_series or analysis.group == "scilit":
            notes.append(f"{analysis.group}, {analysis.name.replace('_', ' ')}: {cure}")
    text = "Each of these would add to the report; `snakemake report` then makes it again."
    return Section("Not run", text, notes=notes) if notes else None


def _is_for_papers(analysis: Analysis) -> bool:
    return analysis.group == "scilit" or analysis.name.startswith("links")
