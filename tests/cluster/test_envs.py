import re
import subprocess
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, packages_distributions, requires

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.workflow.project import CHECKOUT

ENVS = sorted((CHECKOUT / "envs").glob("*.yaml"))
REQUIRED = set(tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"])
OWNERS = packages_distributions()


def pip_requirements(env):
    return set(yaml.safe_load(env.read_text())["dependencies"][-1]["pip"])


@pytest.mark.parametrize("env", ENVS, ids=lambda env: env.stem)
def test_conda_installs_the_versions_of_the_virtual_environment(env):
    assert pip_requirements(env) <= REQUIRED
    assert yaml.safe_load(env.read_text())["channels"] == ["conda-forge"]


def test_every_library_of_the_jobs_is_in_some_environment():
    left_out = REQUIRED.difference(*map(pip_requirements, ENVS))
    local = ("snakemake", "humanfriendly", "tabulate")  # for the terminal
    assert {each for each in left_out if not each.startswith(local)} == set()


def test_the_rules_name_exactly_these_environments():
    rules = "".join(file.read_text() for file in (CHECKOUT / "workflow/rules").glob("*.smk"))
    assert set(re.findall(r"envs/(\w+\.yaml)", rules)) == {env.name for env in ENVS}


def installed_with(requirements, found):
    for each in map(Requirement, requirements):
        name = canonicalize_name(each.name)
        if name not in found and (not each.marker or each.marker.evaluate({"extra": ""})):
            found.add(name)
            with suppress(PackageNotFoundError):
                installed_with(requires(name) or [], found)
    return found


@pytest.mark.parametrize(
    ("env", "modules"),
    [
        ("corpus", "pipeline.split corpus.clean_year pipeline.vocabulary vocabulary.packing"),
        ("training", "training.launch_spec"),
        ("analyses", "analyses.evaluation.walk_forward.classifiers pipeline.rounds"),
        ("report", "analyses.records report.page"),
    ],
)
def test_a_job_starts_with_only_the_libraries_of_its_environment(env, modules):
    there = installed_with(pip_requirements(CHECKOUT / f"envs/{env}.yaml"), {"annualbert"})
    absent = [m for m, owners in OWNERS.items() if there.isdisjoint(map(canonicalize_name, owners))]
    imports = ", ".join(f"annualbert.{module}" for module in ["pipeline.steps", *modules.split()])
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); import {imports}"
    if "scipy" not in absent:  # it takes a None among the modules for the real torch
        script = f"import scipy.stats; {script}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
