"""A project of someone who has the wheel and no checkout."""

import os
import re
import shutil
import zipfile

import pytest

from annualbert.cli.creation import create_project
from annualbert.config.schema import Config
from annualbert.demo.inputs import write_inputs
from annualbert.pipeline.controller import IMPORTABLE, Controller
from tests.cluster.throwaway import cluster  # noqa: F401
from tests.workflow.installs import build_wheel, install
from tests.workflow.project import CHECKOUT, Project, finished, names

# ruff: noqa: F811
OF_A_LAB = """
from annualbert.shipped import shipped

configfile: "config.yaml"

module series:
    snakefile: shipped("Snakefile")
    config: config
    {option}

use rule {rules}

onstart:
    print("The lab's own hook ran.")

rule lab:
    default_target: True
    input: "results/M_2008"
    output: "lab.txt"
    shell: "cp {{input}}/provenance.json {{output}}"
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("venv"))


def initialised(python, folder):
    Project(folder, python).command("init", "my project")
    return Project(folder / "my project", python)


@pytest.fixture
def project(python, tmp_path):
    return initialised(python, tmp_path)


def as_a_module(project, rules="* from series", option=""):
    (project / "Snakefile").write_text(OF_A_LAB.format(rules=rules, option=option))


def test_the_wheel_holds_every_file_of_the_package_and_the_workflow(wheel):
    held = {name.replace("annualbert/_shipped/", "") for name in zipfile.ZipFile(wheel).namelist()}
    for folder in ("annualbert", "workflow", "envs", "profiles"):
        files = (file for file in (CHECKOUT / folder).rglob("*.*") if file.suffix != ".pyc")
        assert {str(file.relative_to(CHECKOUT)) for file in files} <= held


def test_init_adds_what_is_missing_and_overwrites_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("seed: 7\n")
    (tmp_path / "slurm").symlink_to("gone")
    assert sorted(map(str, create_project(tmp_path))) == ["config.yaml", "slurm"]
    assert (tmp_path / "config.yaml").read_text() == "seed: 7\n"
    assert str((tmp_path / "slurm").readlink()) == "gone"
    for name in ("slurm-l40/config.yaml", "workflow/presets/laptop.yaml", "docs/guides/data.md"):
        assert (tmp_path / name).read_text() == (CHECKOUT / name).read_text()
    assert os.access(tmp_path / "scripts/submit-controller", os.X_OK)


def test_a_new_project_is_free_of_lint(project):
    assert "in a good condition" in project.run("--lint").text


def test_as_a_module_it_trains_and_feeds_a_rule_of_ones_own(project):
    as_a_module(project.fill(last=2008))
    first = project.run()
    assert first.trained == ["2008"] and "The lab's own hook ran." in first.text
    assert project.provenance(2008)["fingerprint"] in (project / "lab.txt").read_text()
    assert project.run().did_nothing


@pytest.mark.full
def test_as_a_module_it_retrains_only_what_an_edit_invalidates(project):
    as_a_module(project.fill(last=2009))
    shutil.rmtree(project / "profiles/default")  # as in a workflow that has none of ours
    targets = ("lab", "results/M_2009")
    assert project.run(*targets).trained == names(2008, 2009)
    for year, retrained in [(2009, ["2009"]), (2008, names(2008, 2009))]:
        project.change(year)
        assert project.run(*targets).trained == retrained
        assert project.provenance(2008)["fingerprint"] in (project / "lab.txt").read_text()
    assert project.run(*targets).did_nothing
    assert "Drop `--no-hooks`" in project.run("--no-hooks", fails=True).text


@pytest.mark.full
@pytest.mark.parametrize(
    ("how", "said"),
    [
        ({"option": 'prefix: "series"'}, "takes no `prefix`"),
        ({"option": 'replace_prefix: {"results/": "out/"}'}, "takes no `prefix`"),
        ({"rules": "* from series as series_*"}, "cannot be renamed"),
        ({"rules": "train from series"}, "only together"),
    ],
)
def test_a_use_of_the_module_that_cannot_work_is_refused(project, how, said):
    as_a_module(project, **how)
    assert said in project.run("-n", fails=True).text


@pytest.mark.full
def test_a_wheels_project_trains_on_slurm(cluster, python, project):
    project.fill(last=2008, runtime={"placeholder_gpus": True})
    command = (python, "-m", "snakemake", "--profile", "slurm", "results/M_2008")
    cluster.run(*command, cwd=project.folder)
    assert "gres/gpu:a40=8" in cluster.jobs(project.folder)[-1]["ReqTRES"]
    assert project.command("verify").text == "M_2008: ok\n"


@pytest.mark.full
def test_an_install_from_a_git_url_makes_the_demos_corpus(tmp_path):
    if not (shutil.which("git") and (CHECKOUT / ".git").exists()):
        pytest.skip("needs git and a clone")
    python = install(f"git+{CHECKOUT.as_uri()}", tmp_path / "venv")
    Project(tmp_path, python).command("demo", "demo", "corpus")
    assert list(tmp_path.glob("demo/results/corpus/arxiv/2020/*.parquet"))
    project = initialised(python, tmp_path)
    assert finished(project.start("-n", "results/M_2020")).trained.count("2020") == 1


def test_the_demo_keeps_out_of_a_project_in_use(tmp_path):
    project = Project.create(tmp_path, last=2008)
    assert "Give a new folder" in project.command("demo", ".", fails=True).text
    assert not (project / "data").exists()


def test_a_demo_that_fails_shows_the_error_and_then_its_details(tmp_path):
    write_inputs(tmp_path)
    (tmp_path / "config.yaml").write_text("yeers: 3\n")
    said = Project(tmp_path).command("demo", ".", fails=True).text
    assert re.search(r"cannot be used:\n.*no setting `yeers`.*\n.*The demo failed", said)


def test_conda_jobs_are_shown_the_package_and_nothing_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Controller(Config(), dry_run=False, conda=True).start([], [])
    assert [path.resolve() for path in IMPORTABLE.iterdir()] == [CHECKOUT / "annualbert"]
