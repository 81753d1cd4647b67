"""`python -m annualbert.demo DIR` writes the miniature archive under DIR/data."""

import argparse
from pathlib import Path

from annualbert.demo.citations import write_citations
from annualbert.demo.entities import write_entities
from annualbert.demo.journals import write_journals
from annualbert.demo.miniature import PAPERS_PER_YEAR, write_miniature
from annualbert.errors import UserError


def main() -> None:
    parser = argparse.ArgumentParser("python -m annualbert.demo", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--papers-per-year", type=int, default=PAPERS_PER_YEAR, metavar="N")
    arguments = parser.parse_args()
    try:
        papers = write_miniature(arguments.folder, papers_per_year=arguments.papers_per_year)
        write_citations(arguments.folder, papers)
        write_entities(arguments.folder, papers)
        write_journals(arguments.folder)
    except (UserError, OSError) as error:
        raise SystemExit(str(error)) from None
    print(f"{len(papers):,} generated papers, none real, are in {arguments.folder / 'data'}")


if __name__ == "__main__":
    main()
