"""`python -m annualbert.demo DIR` writes the miniature archive under DIR/data."""

import argparse
from pathlib import Path

from annualbert.demo.inputs import write_inputs
from annualbert.demo.miniature import PAPERS_PER_YEAR
from annualbert.errors import UserError


def main() -> None:
    parser = argparse.ArgumentParser("python -m annualbert.demo", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--papers-per-year", type=int, default=PAPERS_PER_YEAR, metavar="N")
    arguments = parser.parse_args()
    try:
        print(write_inputs(arguments.folder, arguments.papers_per_year))
    except (UserError, OSError) as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
