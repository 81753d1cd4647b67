import re
import tomllib

import pytest
import yaml

from tests.cluster.throwaway import CHECKOUT

ENVS = sorted((CHECKOUT / "envs").glob("*.yaml"))
REQUIRED = set(tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"])


def pip_requirements(env):
    return set(yaml.safe_load(env.read_text())["dependencies"][-1]["pip"])


@pytest.mark.parametrize("env", ENVS, ids=lambda env: env.stem)
def test_conda_installs_the_versions_of_the_virtual_environment(env):
    assert pip_requirements(env) <= REQUIRED
    assert yaml.safe_load(env.read_text())["channels"] == ["conda-forge"]


def test_every_library_of_the_jobs_is_in_some_environment():
    left_out = REQUIRED.difference(*map(pip_requirements, ENVS))
    assert {each for each in left_out if not each.startswith("snakemake")} == set()


def test_the_rules_name_exactly_these_environments():
    rules = "".join(file.read_text() for file in (CHECKOUT / "workflow/rules").glob("*.smk"))
    assert set(re.findall(r"envs/(\w+\.yaml)", rules)) == {env.name for env in ENVS}
