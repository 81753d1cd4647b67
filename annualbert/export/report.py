"""The report and the tables behind it, for a co-author."""

from pathlib import Path

from annualbert.analyses.catalogue import ANALYSES, GROUPS
from annualbert.errors import UserError
from annualbert.storage import layout
from annualbert.storage.published import receipt, require_unchanged


def report_files() -> list[Path]:
    """As annualbert wrote them, without files that the user has put among them."""
    if not (layout.REPORT.exists() and receipt(layout.REPORT) and receipt(layout.REPORT_FILES)):
        raise UserError(f"There is no current {layout.REPORT}. Run `snakemake report` first.")
    for folder in (layout.REPORT_FILES, *map(layout.RESULTS.joinpath, GROUPS)):
        if (folder / layout.OUTDATED).exists():
            raise UserError(
                f"Only a current report is exported, and {folder / layout.OUTDATED} names what is "
                "not. Ask Snakemake for those again, and for `report`."
            )
    made = (analysis for analysis in ANALYSES if analysis.record.exists())
    tables = [table for analysis in made for table in analysis.tables.values()]
    for target in (layout.REPORT, layout.REPORT_FILES, *tables):
        require_unchanged(target, layout.RESULTS)
    exhibits = map(layout.REPORT_FILES.joinpath, receipt(layout.REPORT_FILES) or ())
    return [layout.REPORT, *exhibits, *tables]
