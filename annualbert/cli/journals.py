"""`journals`: where to submit a manuscript."""

import argparse
import sys

from annualbert.cli.options import add_question
from annualbert.cli.output import add_output_options, print_table, warn_plainly


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "the journals that suit a title and abstract, with probabilities"
    results = "where `snakemake scilit` wrote, or the finder's folder"
    parser = add_question(commands, _journals, summary, results)
    parser.add_argument("--title", default="")
    parser.add_argument("--abstract", default="", help="its text; - is standard input")
    parser.add_argument("--top", type=int, default=10, metavar="N", help="(default: %(default)s)")
    add_output_options(parser)


def _journals(arguments: argparse.Namespace) -> None:
    from annualbert.corpus.metadata.source import InputFile, encodable
    from annualbert.scilit.finder import JournalFinder

    abstract = arguments.abstract
    if abstract == "-":
        abstract = InputFile("standard input", sys.stdin.buffer).text().read()
    warn_plainly()
    finder = JournalFinder(arguments.results)
    found = finder.suggest(encodable(arguments.title), encodable(abstract), arguments.top)
    print_table(found, arguments, found.assign(nearest=found["nearest"].str.partition(" | ")[0]))
