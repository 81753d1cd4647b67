"""`init` and `check`: starting a project."""

import argparse
import shlex
from collections.abc import Iterable
from contextlib import chdir
from pathlib import Path

from annualbert.cli.check.findings import Finding, Verdict
from annualbert.errors import UserError
from annualbert.storage import layout


def register(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    init = commands.add_parser("init", help="write a project's Snakefile, config and profiles")
    init.set_defaults(command=_init)
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--corpus", metavar="PATH", help="write a config that fits this corpus")

    check = commands.add_parser("check", help="tell whether config, inputs and machines will do")
    check.set_defaults(command=_check)
    check.add_argument(
        "--configfile", type=Path, nargs="+", default=[], metavar="FILE", help="as for Snakemake"
    )
    check.add_argument("--profile", help="check the cluster, for slurm or another such profile")
    check.add_argument(
        "--trial", action="store_true", help="train for a few minutes, to test and time the devices"
    )
    check.add_argument("--sdm", choices=["conda"], help="if jobs will run in conda environments")
    check.add_argument("--directory", type=Path, default=Path(), help="the project, if not here")


def _init(arguments: argparse.Namespace) -> None:
    from annualbert.cli.creation import create_project

    if arguments.corpus:
        return _init_for_a_corpus(arguments.folder, arguments.corpus)
    if kept := create_project(arguments.folder):
        print(f"Already there, and left as they are: {', '.join(map(str, kept))}.")
    print(
        f"{arguments.folder.absolute()} is a project. "
        "Get the inputs (docs/guides/data.md there), then:\n"
        f"  cd {shlex.quote(str(arguments.folder))}\n"
        "  annualbert check\n"
        "  snakemake results/M_2020\n"
        "Give both `--profile slurm` on a cluster, or `--configfile workflow/presets/laptop.yaml` "
        "without a GPU."
    )


def _init_for_a_corpus(folder: Path, corpus: str) -> None:
    from annualbert.cli.creation import create_project
    from annualbert.cli.fitted_config import fitted_config

    if (config := folder / "config.yaml").exists():
        raise UserError(f"{config} is there already. Give a new folder, or move that file away.")
    if folder.resolve().is_relative_to(Path(corpus).expanduser().resolve()):
        raise UserError(f"{folder} would be read as part of the corpus. Give a folder outside it.")
    text, years = fitted_config(corpus)
    create_project(folder, text)
    print(
        f"{text}\nThat is {config.absolute()}. Look it over, then:\n"
        f"  cd {shlex.quote(str(folder))}\n"
        "  snakemake plan\n"
        f"  snakemake {layout.model(str(years.last))} mine report\n"
        "Add `--profile slurm` on a cluster."
    )


def _check(arguments: argparse.Namespace) -> None:
    from annualbert.cli.check.summary import CONFIG, check_before_a_trial, check_project

    if not arguments.directory.is_dir():
        raise UserError(f"{arguments.directory} is not a folder. `annualbert init` writes one.")
    if arguments.trial and arguments.sdm:
        raise UserError(
            "A trial tests the torch of the environment that it starts in. Activate the one made "
            "from envs/training.yaml, and run `python -m annualbert.pipeline.trial config.yaml` on "
            "a node with GPUs."
        )
    overlays, profile = [file.absolute() for file in arguments.configfile], arguments.profile
    with chdir(arguments.directory):
        if arguments.trial:
            _report(check_before_a_trial(overlays, profile))
            return _trial([CONFIG, *overlays], profile)
        _report(check_project(overlays, profile, arguments.sdm == "conda"))
    print("Ready. `snakemake plan` then says what would be trained, and at what cost.")


def _report(findings: Iterable[Finding]) -> None:
    problems = 0
    for finding in findings:
        print(finding, flush=True)
        problems += finding.verdict == Verdict.PROBLEM
    if problems:
        raise UserError(f"{problems} problem{'s' * (problems > 1)} to put right before a run.")


def _trial(configs: list[Path], profile: str | None) -> None:
    from annualbert.cli.check.summary import size_of_the_start
    from annualbert.cli.check.trial_job import trial_as_a_job
    from annualbert.config.loading import load_config
    from annualbert.pipeline.trial import trial_here

    size = size_of_the_start(load_config(configs))  # here, since compute nodes are offline
    if profile:
        trial_as_a_job(configs, size, profile)
    else:
        trial_here(load_config(configs, size))
