"""`demo`: the whole workflow on generated papers, in a project of its own."""

import argparse
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import chdir
from pathlib import Path

from annualbert.errors import UserError
from annualbert.shipped import shipped
from annualbert.storage import layout

SETTINGS = ("config.yaml", "workflow/presets/demo.yaml")
LOG = Path("logs/demo.log")
LINES_OF_A_FAILURE = 25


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
    settings = [shipped(file) for file in SETTINGS]  # the folder's copies may be old
    options = [*targets, "--quiet", "all"] if targets else []
    options += ["--set-threads", *threads, "--configfile", *map(str, settings)]
    with subprocess.Popen(
        [sys.executable, "-m", "snakemake", *options],
        cwd=folder,
        stdout=None if targets else subprocess.PIPE,
        stderr=None if targets else subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as snakemake:

        def follow() -> str:
            if not snakemake.stdout:
                return ""
            return _follow(snakemake.stdout, folder, _results(folder, settings))

        try:
            telling = follow()
            snakemake.wait()
        except KeyboardInterrupt:
            print("Stopping, as soon as the running jobs have saved.", file=sys.stderr)
            follow()  # Snakemake had the signal too
            snakemake.wait()
            raise UserError("The demo was stopped. The same command continues it.") from None
    if snakemake.returncode:
        print(telling, end="", file=sys.stderr)
        raise UserError(f"The demo failed: see above, and {folder / LOG.parent}.")


def _results(folder: Path, settings: list[Path]) -> list[Path]:
    """What a whole run makes. Snakemake's own count of jobs grows as it goes, and misleads."""
    from annualbert.analyses.catalogue import GROUPS, analyses_of
    from annualbert.config.loading import load_config

    with chdir(folder):
        config = load_config(settings)
        tables = [each.record for group in GROUPS for each in analyses_of(group, config)]
    shards = [layout.shards(config.corpus.name, year) for year in config.years.modelled]
    return [*shards, *map(layout.model, config.model_names), *tables, layout.REPORT]


def _follow(lines: Iterable[str], folder: Path, results: list[Path]) -> str:
    """Send Snakemake's output to the log, and show a bar. Returns its errors and last lines."""
    from tqdm import tqdm

    (folder / LOG).parent.mkdir(exist_ok=True)
    errors: list[str] = []
    last: deque[str] = deque(maxlen=LINES_OF_A_FAILURE)
    form = "{bar} {n} of {total} shards, models and tables, {elapsed}"
    with (
        (folder / LOG).open("a", buffering=1, encoding="utf-8") as log,
        tqdm(total=len(results), bar_format=form, disable=None, leave=False) as bar,
    ):
        for line in lines:
            log.write(line)
            last.append(line)
            if line.startswith("Error"):
                errors.append(line)
            bar.n = sum((folder / result).exists() for result in results)
            bar.refresh()
    return "".join([*(error for error in errors if error not in last), *last])
