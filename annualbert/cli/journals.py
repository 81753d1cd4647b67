"""`journals`: where to submit a manuscript."""

import argparse
import sys
from pathlib import Path

from annualbert import layout
from annualbert.cli.output import add_output_options, print_table, warn_plainly


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "the journals that suit a title and abstract, with probabilities"
    parser = commands.add_parser("journals", help=summary, description=summary)
    parser.set_defaults(command=_journals)
    parser.add_argument("--title", default="")
    parser.add_argument("--abstract", default="", help="its text; - is standard input")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="(default: %(default)s)")
    parser.add_argument(
        "--results",
        type=Path,
        default=layout.RESULTS,
        metavar="DIR",
        help="where `snakemake scilit` wrote, or the finder's folder (default: %(default)s)",
    )
    add_output_options(parser)


def _journals(arguments: argparse.Namespace) -> None:
    from annualbert.corpus.metadata.source import Source, encodable
    from annualbert.scilit.finder import JournalFinder

    abstract = arguments.abstract
    if abstract == "-":
        abstract = Source("standard input", sys.stdin.buffer).text().read()
    warn_plainly()
    finder = JournalFinder(arguments.results)
    found = finder.suggest(encodable(arguments.title), encodable(abstract), arguments.top)
    print_table(found, arguments)
