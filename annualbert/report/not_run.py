"""The analyses that this report lacks, each with what would add it."""

from annualbert.report.section import Facts, Section
from annualbert.tracks.catalogue import ANALYSES


def not_run_section(facts: Facts) -> Section | None:
    notes = []
    for analysis in (each for each in ANALYSES if not each.record.exists()):
        lacking = analysis.needs(facts.config).lacking
        cure = f"needs {lacking}" if lacking else f"`snakemake {analysis.tables[analysis.name]}`"
        notes.append(f"{analysis.track}, {analysis.name.replace('_', ' ')}: {cure}.")
    return Section("Not run", "These would add to the report.", notes=notes) if notes else None
