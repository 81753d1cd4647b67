"""Every input that workflow/presets/demo.yaml names."""

from pathlib import Path

from annualbert.demo.citations import write_citations
from annualbert.demo.entities import write_entities
from annualbert.demo.journals import write_journals
from annualbert.demo.miniature import PAPERS_PER_YEAR, write_miniature


def write_inputs(folder: Path, papers_per_year: int = PAPERS_PER_YEAR) -> str:
    """Write them under `folder`/data, and return a line that says so."""
    papers = write_miniature(folder, papers_per_year=papers_per_year)
    write_citations(folder, papers)
    write_entities(folder, papers)
    write_journals(folder)
    return f"{len(papers):,} generated papers, none real, are in {folder / 'data'}"
