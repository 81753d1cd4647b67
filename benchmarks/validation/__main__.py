"""Make the manual's figures from real data, and print ours beside the simple method."""

import argparse
import warnings
from pathlib import Path

from tabulate import tabulate

from benchmarks.validation import (
    citations,
    dating,
    finder,
    meaning,
    placebo,
    prescience,
    pretrained,
    seeds,
    tasks,
)
from benchmarks.validation.projects import Projects

CHECKS = {
    "placebo": placebo.changes,
    "vectors": placebo.vectors,
    "seeds": seeds.agreement,
    "noise": seeds.noise,
    "prescience": prescience.citations,
    "meaning": meaning.dwug,
    "dating": dating.robotics,
    "speeches": dating.speeches,
    "minutes": pretrained.minutes,
    "stance": pretrained.stance,
    "tasks": tasks.tasks,
    "links": citations.hidden,
    "later-links": citations.later,
    "finder": finder.journals,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="holds the files that docs/reference/validation.md lists"
    )
    parser.add_argument("folder", type=Path, help="for the trained series, which are reused")
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    arguments = parser.parse_args()
    projects = Projects(arguments.data.absolute(), arguments.folder.absolute())
    warnings.filterwarnings(
        "ignore", "Prescience looks|.*CLS. has only their start|This is one chain"
    )
    missed = []
    for name in arguments.only:
        results = list(CHECKS[name](projects))
        missed += [each.measure for each in results if each.reached is False]
        header = [name, "ours", "simple method", "target", ""]
        print(tabulate([each.cells() for each in results], header, disable_numparse=True) + "\n")
    if missed:
        raise SystemExit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
