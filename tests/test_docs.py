"""Every block of the manual is run on a small generated project, or is in NOT_RUN with a reason."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import chdir
from functools import cache
from pathlib import Path

import pytest
import yaml
from snakemake.cli import get_argument_parser
from snakemake.utils import update_config

from annualbert.analyses.catalogue import ANALYSES
from annualbert.cli import _parser
from annualbert.config.loading import _keys, load_config, parse_config
from annualbert.config.schema import Config
from annualbert.storage import layout
from tests.docs.manual import CHECKOUT, PAGES, anchors_of, blocks_of, links_of, spans_of, words_of

# By a pattern for the command's start. Its program, flags and targets are still checked.
NOT_RUN = {
    r"make (demo|test)": "builds .venv from the network; .ci/run does it",
    r"aws s3|hf upload": "needs the network and an account",
    r"sudo ": "needs root",
    r"scripts/submit-controller|annualbert check.* --profile": "needs Slurm, as its own tests do",
    r"python (-m )?benchmarks[./](split|stages|extraction|training)": "a benchmark on real data",
    r"python -m benchmarks.links --beside-release": "needs DGL and the clone's history",
    r"pytest ": "is a test of its own",
    r"make validate": "takes hours, on real data",
    r"make bench": "takes a quarter of an hour; tests/training/test_benchmarks.py has its parts",
}
ELSEWHERE = {"apt", "aws", "cd", "hf", "source"}  # programs whose arguments are not ours to check
NO_COMMANDS = {"text", "json", "csv", "bibtex", "mermaid"}  # languages
# What could train or queue.
DRY_RUN = r"annualbert demo|snakemake(?! (plan|corpus|report|--report \S+)$)"
READERS_OWN = """
import pandas
papers = pandas.read_csv("papers.csv")
abstracts = list(papers["abstract"])
title, abstract = "A study of sensors", abstracts[0]
"""

BLOCKS = [block for page in PAGES for block in blocks_of(page)]
COMMANDS = [(block, each) for block in BLOCKS if block.language == "sh" for each in block.commands]
# The tutorial has a test of its own, in tests/docs/.
RUNNABLE = [b for b in BLOCKS if b.language in ("sh", "python") and b.page.name != "tutorial.md"]


def is_run(command):
    return not any(re.match(pattern, command) for pattern in NOT_RUN)


@cache
def snakemake_parser():
    return get_argument_parser()


def targets():
    rules = "".join(
        f.read_text() for f in [CHECKOUT / "Snakefile", *CHECKOUT.glob("workflow/*/*.smk")]
    )
    files = [layout.REPORT, layout.SCILITBERT, layout.model("all")]
    files += [layout.model(str(year)) for year in range(1991, 2030)]
    files += [table for analysis in ANALYSES for table in analysis.tables.values()]
    return {*re.findall(r"^rule (\w+):", rules, re.MULTILINE), *map(str, files)}


def check_snakemake(arguments):
    parsed = snakemake_parser().parse_args(arguments)
    assert set(parsed.targets or []) <= targets()
    for profile in re.findall(r"--profile (\S+)", " ".join(arguments)):
        assert (CHECKOUT / profile / "config.yaml").is_file()
    load_config([CHECKOUT / file for file in parsed.configfile or [] if "workflow/" in str(file)])
    assert {pair.partition("=")[0] for pair in parsed.config or []} <= set(Config.model_fields)


def check_make(arguments):
    makefile = (CHECKOUT / "Makefile").read_text()
    for word in arguments:
        name, assigned, _ = word.partition("=")
        assert f"$({name})" in makefile if assigned else re.search(rf"^{name}:", makefile, re.M)


def check_script(file, arguments):
    source = (CHECKOUT / file).read_text()
    assert all(f'"{word.partition("=")[0]}"' in source for word in arguments if word[:2] == "--")


@pytest.mark.parametrize(("block", "command"), COMMANDS, ids=lambda each: str(each)[:40])
def test_a_command_has_only_flags_targets_and_settings_that_exist(block, command):
    match words_of(command):
        case ["annualbert", *arguments]:
            _parser().parse_args(arguments)
        case ["snakemake" | "scripts/submit-controller", *arguments]:
            check_snakemake(arguments)
        case ["make", *arguments]:
            check_make(arguments)
        case ["pytest", *_, file]:
            assert (CHECKOUT / file).is_file()
        case ["python", "-m", module, *arguments] if module.startswith("benchmarks."):
            check_script(f"{module.replace('.', '/')}.py", arguments)
        case ["python", file, *arguments] | [file, *arguments] if (CHECKOUT / file).is_file():
            check_script(file, arguments)
        case [program, *_]:
            assert is_run(command) or program in ELSEWHERE


def test_every_block_is_of_a_kind_that_is_run_and_no_excuse_is_left_over():
    assert not [str(b) for b in BLOCKS if b.language not in {"sh", "python", "yaml", *NO_COMMANDS}]
    assert not [p for p in NOT_RUN if not any(re.match(p, command) for _, command in COMMANDS)]


@pytest.mark.parametrize("block", [b for b in BLOCKS if b.language == "yaml"], ids=str)
def test_a_yaml_block_is_a_config(block):
    assert isinstance(parse_config(yaml.safe_load(block.text)), Config)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_lead_somewhere(page):
    for link in links_of(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_settings_and_commands_named_in_the_text_exist(page):
    keys = set(_keys(Config))
    commands = _parser()._subparsers._group_actions[0].choices
    for span in (part for each in spans_of(page) for part in each.split(" | ")):
        if key := re.fullmatch(r"((\w+)(?:\.\w+)+)(?:: .*)?", span):
            is_file = re.search(r"\.(json|csv|py|smk|yaml|md|parquet|safetensors)$", key[1])
            is_key = any(f".{each}".endswith(f".{key[1]}") for each in keys)  # or of one section
            assert is_file or is_key or key[2] not in Config.model_fields, span
        elif named := re.match(r"annualbert ([a-z]+)|snakemake ", span):
            parser = commands[named[1]] if named[1] else snakemake_parser()
            assert set(re.findall(r" (--[\w-]+)", span)) <= set(parser._option_string_actions), span


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The demo's, made smaller, with its preset as the config and the files that a reader has."""
    import pandas

    from annualbert.cli.creation import create_project
    from annualbert.demo.inputs import write_inputs
    from tests.inline_steps import train

    with chdir(folder := tmp_path_factory.mktemp("manual")):
        create_project(folder)
        write_inputs(folder, papers_per_year=36)
        settings = yaml.safe_load(Path("config.yaml").read_text())
        update_config(settings, yaml.safe_load(Path("workflow/presets/demo.yaml").read_text()))
        smaller = {"training": {"min_tokens": 100}, "scilit": {"training": {"epochs": 1}}}
        update_config(settings, {"inputs": {"sources": None}, **smaller})
        dated = {"text": ["a quark", "a graph"] * 15, "label": ["a", "b"] * 15, "year": 2010}
        pandas.DataFrame(dated).to_csv("labels.csv")
        settings["evaluation"]["walk_forward"] = [{"name": "field", "file": "labels.csv"}]
        Path("config.yaml").write_text(yaml.safe_dump(settings))
        train(settings)
        tables = ["results/scilit/journals.csv", "results/evaluation/walk_forward.csv"]
        run(["snakemake", *tables], folder)

        papers = pandas.read_parquet("results/corpus/arxiv/2015")[["abstract", "year"]].head(3)
        papers.to_csv("papers.csv", index=False)
        Path("abstracts.txt").write_text("\n".join(papers["abstract"]))
        with tarfile.open(min(Path("data/sources").glob("*.tar"))) as tar:
            paper = next(member for member in tar if member.name.endswith(".gz"))
            Path("0704.0001.gz").write_bytes(tar.extractfile(paper).read())
        with tarfile.open("data/minutes.tar.gz", "w:gz") as tar:
            Path("minutes.txt").write_text("The committee left its rate as it was. " * 4000)
            for year in range(2001, 2005):
                tar.add("minutes.txt", f"{year}.txt")
        Path("benchmarks").symlink_to(CHECKOUT / "benchmarks")
    return folder


def run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HF_HUB_OFFLINE": "1", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"


def run_shell(block, folder):
    lines = []
    for command in filter(is_run, block.commands):
        lines.append(command + " --dry-run" * bool(re.match(DRY_RUN, command)))
        if new_project := re.fullmatch(r"annualbert init ([^.]+)", command):
            lines.append(f"cp -r data {new_project[1]}")  # the reader's download
    run(["bash", "-eo", "pipefail", "-c", "\n".join(lines)], folder)


def run_snakefile(block, folder):
    (own := folder / "own-workflow").mkdir()
    (own / "Snakefile").write_text(block.text)
    (own / "data").symlink_to(folder / "data")
    settings = yaml.safe_load((folder / "config.yaml").read_text())
    (own / "config.yaml").write_text(yaml.safe_dump({"annualbert": settings}))
    run(["snakemake", "--dry-run"], own)


@pytest.mark.full
@pytest.mark.parametrize("page", sorted({b.page for b in RUNNABLE}), ids=lambda page: page.name)
def test_a_reader_can_follow_the_page_from_top_to_bottom(project, tmp_path, page):
    folder = shutil.copytree(project, tmp_path / "project", symlinks=True)
    if page.name == "replicates.md":  # whose reader sets this first
        settings = yaml.safe_load((folder / "config.yaml").read_text())
        (folder / "config.yaml").write_text(yaml.safe_dump(settings | {"replicates": 3}))
    for block in (block for block in RUNNABLE if block.page == page):
        if block.language == "sh":
            run_shell(block, folder)
        elif "\nuse rule " in block.text:
            run_snakefile(block, folder)
        else:
            run(["python", "-c", READERS_OWN + block.text], folder)
