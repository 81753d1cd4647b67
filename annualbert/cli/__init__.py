"""The `annualbert` command. Each subcommand imports what it needs, so that `--help` is quick."""

import argparse
import os
import sys

from annualbert import __version__
from annualbert.cli import demo, journals, papers, project, questions, upkeep
from annualbert.logs import reporting_to

GROUPS = (demo, project, questions, journals, papers, upkeep)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="annualbert", description="One language model per year of science."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in GROUPS:
        group.register(commands)
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    with reporting_to(None):
        try:
            arguments.command(arguments)
            sys.stdout.flush()
        except BrokenPipeError:  # as under `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
