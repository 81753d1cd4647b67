"""Chains that differ by seed alone, through the real `snakemake` command."""

import pytest

from tests.workflow.project import Project

FIRST, SECOND = ["2008", "2009"], ["2008r2", "2009r2"]


def weights(project, folder):
    return (project / f"results/{folder}/model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("trained"), 2009, stand_in=True, replicates=2)
    assert project.run("results/M_2009").trained == FIRST
    outcome = project.run("replicates")
    assert outcome.trained == SECOND and not outcome.submitted("tokens")
    return project


@pytest.fixture
def project(trained, tmp_path):
    return trained.copy(tmp_path / "project")


def test_a_replicate_differs_by_its_seed_and_descends_from_its_own_chain(trained):
    assert weights(trained, "M_2009") != weights(trained, "replicates/2/M_2009")
    assert trained.run("results/replicates/2/M_2009").did_nothing
    assert "replicates/2/M_2009: ok" in trained.command("verify").text
    assert "is in use" in trained.command("gc").text
    assert "not in this series" in trained.run("results/replicates/3/M_2008", fails=True).text


@pytest.mark.full
def test_adding_a_replicate_trains_that_one_alone_and_dropping_it_loses_nothing(project):
    project.configure(replicates=3)
    assert project.run("replicates", "report").trained == ["2008r3", "2009r3"]
    assert (
        "2 more times on the same tokens, with seeds 1 and 2"
        in (project / "results/report.html").read_text()
    )
    third = weights(project, "replicates/3/M_2009")
    project.configure(replicates=1)
    outcome = project.run("results/M_2009")
    assert not outcome.trained and not list(project.folder.glob("results/replicates/*/M_*"))
    project.configure(replicates=3)
    assert not project.run("replicates").trained
    assert weights(project, "replicates/3/M_2009") == third


@pytest.mark.full
def test_an_edit_leaves_no_stale_replicate_and_retrains_only_from_its_year(project):
    project.change(2009)
    assert project.run("results/M_2009").trained == ["2009"]
    assert [each.name for each in project.folder.glob("results/replicates/2/M_*")] == ["M_2008"]
    project.command("gc", "--delete")
    assert len(list(project.folder.glob("store/models/2009-*/*/model"))) == 2  # not replaced yet
    assert project.run("replicates").trained == ["2009r2"]


@pytest.mark.full
def test_a_replicate_is_the_chain_of_its_seed(trained, project):
    project.configure(replicates=1, seed=1)
    assert not project.run("results/M_2009").trained
    assert weights(project, "M_2009") == weights(trained, "replicates/2/M_2009")


@pytest.mark.full
def test_a_forgotten_flag_displaces_no_replicate(project):
    project.configure(replicates=1)
    project.run("replicates", "--config", "replicates=2")
    assert "replicates/2/M_2009" in project.run("results/M_2009", fails=True).text
    assert (project / "results/replicates/2/M_2009").is_dir()
