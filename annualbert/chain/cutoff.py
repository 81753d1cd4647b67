"""What must be said where models may have read text from after their years."""

from collections.abc import Sequence
from typing import Any

from annualbert.storage import layout
from annualbert.training.job import Job


def lookahead(jobs: Sequence[Job]) -> str | None:
    """The warning for a starting model that has read past the years of some of these jobs."""
    start = jobs[0].start if jobs else None
    return start.lookahead([job.data["cutoff"] for job in jobs]) if start else None


def unchecked_cutoff(jobs: Sequence[Job]) -> str | None:
    """None if every arXiv paper of these models has the date of its latest version."""
    # M_all reads the years' papers again, so it is counted only where it stands alone.
    by_year = {job.name: job.data for job in jobs if job.name != layout.ONE_TIME}
    counted = list(by_year.values()) or [job.data for job in jobs]
    return undated_caution(sum(map(_undated, counted)), sum(data["papers"] for data in counted))


def undated_caution(undated: int, papers: int) -> str | None:
    if not undated:
        return None
    which = f"{undated:,} of the {papers:,}" if undated < papers else "any of the"
    return (
        f"The cutoff could not be checked: the dump does not date the latest version of {which} "
        "papers, so a model may have read text that was written after its year."
    )


def _undated(data: dict[str, Any]) -> int:
    if "undated" in data:
        return int(data["undated"])
    # A job of 0.2.0 does not record which of its papers are arXiv's.
    dated = data["with_revision_date"]
    return data["papers"] - dated if dated or data["name"] == "arxiv" else 0
