"""`demo`: the whole workflow on generated papers, in a project of its own."""

import argparse
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from annualbert.errors import UserError
from annualbert.shipped import shipped
from annualbert.storage import layout

SETTINGS = ("config.yaml", "workflow/presets/demo.yaml")
LOG = Path("logs/demo.log")
LINES_OF_A_FAILURE = 25
STAGES = {
    "extract": "Reading the papers",
    "vocabulary": "Building the vocabulary",
    "train": "Training a model a year",
    "gpu_cells": "Evaluating and mining",
    "report": "Writing the report",
}


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    demo = commands.add_parser("demo", help="run everything on generated papers, in a new project")
    demo.set_defaults(command=_demo)
    demo.add_argument("folder", type=Path, metavar="DIR")
    demo.add_argument(
        "targets", nargs=argparse.REMAINDER, help="and options for Snakemake, whose output is shown"
    )


def _demo(arguments: argparse.Namespace) -> None:
    from tabulate import tabulate

    from annualbert.cli.creation import create_project
    from annualbert.demo.found import planted_and_found
    from annualbert.demo.inputs import write_inputs
    from annualbert.demo.miniature import METADATA

    folder = arguments.folder
    # `write_inputs` refuses a real dump, but a project may keep its own elsewhere.
    in_use = any((folder / name).exists() for name in ("Snakefile", "config.yaml", layout.RESULTS))
    if folder.is_file() or (in_use and not (folder / METADATA).exists()):
        raise UserError(f"{folder} is in use, and not for the demo. Give a new folder.")
    print(write_inputs(folder), flush=True)
    create_project(folder)
    if not arguments.targets:
        print(f"The run takes a few minutes, and its log is {folder / LOG}", flush=True)
    _run(folder, arguments.targets)
    if not arguments.targets:
        facts = planted_and_found(folder / layout.RESULTS)
        print(f"\n{tabulate(facts, ['planted in the papers', 'found'])}\n")
    if (report := folder.absolute() / layout.REPORT).exists():
        print(f"The report, on generated data: {report}")


def _run(folder: Path, targets: list[str]) -> None:
    # These jobs are mostly start-up here, so several at once use the cores better than threads do.
    threads = [f"{rule}=1" for rule in ("train", "cpu_cells", "gpu_cells", "training_cells")]
    settings = [str(shipped(file)) for file in SETTINGS]  # the folder's copies may be old
    options = [*targets, "--quiet", "all"] if targets else []
    options += ["--set-threads", *threads, "--configfile", *settings]
    with subprocess.Popen(
        [sys.executable, "-m", "snakemake", *options],
        cwd=folder,
        stdout=None if targets else subprocess.PIPE,
        stderr=None if targets else subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as snakemake:
        try:
            last_lines = _follow(snakemake.stdout, folder / LOG) if snakemake.stdout else ""
            status = snakemake.wait()
        except KeyboardInterrupt:
            snakemake.communicate()  # it had the signal too, and its jobs are saving
            raise UserError("The demo was stopped. The same command continues it.") from None
    if status:
        print(last_lines, end="", file=sys.stderr)
        raise UserError(f"The demo failed: see above, and {folder / LOG.parent}.")


def _follow(lines: Iterable[str], log_file: Path) -> str:
    """Send Snakemake's output to the log and its progress to a bar. Returns the last lines."""
    from tqdm import tqdm

    log_file.parent.mkdir(exist_ok=True)
    last: deque[str] = deque(maxlen=LINES_OF_A_FAILURE)
    form = "{desc:25} {bar} {n}/{total} jobs, {elapsed}"
    with (
        log_file.open("w", buffering=1, encoding="utf-8") as log,
        tqdm(desc="Starting", total=1, bar_format=form, disable=None, leave=False) as bar,
    ):
        for line in lines:
            log.write(line)
            last.append(line)
            if steps := re.match(r"(\d+) of (\d+) steps", line):
                bar.n, bar.total = map(int, steps.groups())
            elif (rule := re.match(r"\w*(?:rule|checkpoint) (\w+):", line)) and rule[1] in STAGES:
                bar.set_description_str(STAGES[rule[1]], refresh=False)
            bar.refresh()
    return "".join(last)
