"""The environments in envs/, built by Snakemake and used for a whole run."""

import os
import re
import shutil
import subprocess

import pytest

from tests.workflow.installs import build_wheel, install
from tests.workflow.project import CHECKOUT, QUICK_EVALUATION, Project


@pytest.fixture
def conda_folder(tmp_path):
    if conda := shutil.which("conda"):
        return conda.removesuffix("/conda")
    if not shutil.which("micromamba"):
        pytest.skip("needs conda, or micromamba to install it with")
    create = ["micromamba", "create", "-qy", "-p", tmp_path / "conda", "-c", "conda-forge", "conda"]
    subprocess.run(create, check=True)
    return tmp_path / "conda" / "condabin"


@pytest.mark.full
def test_each_group_of_rules_runs_in_its_conda_environment(conda_folder, tmp_path):
    python = install(build_wheel(tmp_path / "dist"), tmp_path / "venv")
    project = Project.on_the_miniature(tmp_path, sources=True)
    project.configure(
        training={"base": {"epochs": 1}, "later": {"epochs": 1}},
        evaluation=QUICK_EVALUATION,
        mining={"probes": {"runs": 1, "trees": 2}},
        inputs={"citations": str(tmp_path / "data/citations")},
    )
    # The virtual environment is off the PATH, so no job can fall back on its libraries.
    path = os.pathsep.join([str(conda_folder), "/usr/bin", "/bin"])
    done = subprocess.run(
        [python, "-m", "snakemake", "--sdm", "conda", "--cores", "1"],
        cwd=project.folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    activated = set(re.findall(r"Activating conda environment: (\S+)", done.stdout))
    assert len(activated) == len(list((CHECKOUT / "envs").iterdir()))
    assert project.provenance(2009)["parent"] == project.provenance(2008)["fingerprint"]
    assert (project / "results/report.html").stat().st_size
