"""Evaluation and mining through the real `snakemake` command."""

import csv
import json
import os
import re
import signal
import time

import pytest

from tests.tiny import tiny_model
from tests.workflow.project import Project, finished, papers_of

TASKS = "results/evaluation/tasks.csv"
SETTINGS = {
    "models": ["M_t"],
    "baselines": [{"name": "<b>tiny</b>", "model": "./tiny"}],
    "vocabularies": [],
    "tasks": ["arxiv_major"],
    "seeds": 1,
    "classification": {"epochs": 1},
}


def computed(outcome):
    return re.findall(r"^\d+/\d+ (.*): [\d.]+ s$", outcome.text, re.MULTILINE)


def rows(project, table=TASKS):
    return list(csv.DictReader((project / table).read_text().splitlines()))


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("evaluated"), last=2009, evaluation=SETTINGS)
    tiny_model(project / "tiny")
    assert project.run("evaluate").trained == ["2008", "2009"]
    return project


@pytest.fixture
def project(evaluated, tmp_path):
    return evaluated.copy(tmp_path / "project")


def test_one_command_gives_the_tables_and_the_report_and_then_has_nothing_to_do(evaluated):
    encoders = {f"{name}{how}" for name in ("<b>tiny</b>", "M_t") for how in ("", ", frozen")}
    assert {row["model"] for row in rows(evaluated)} == {"majority", "tf-idf", *encoders}
    page = (evaluated / "results/report.html").read_text()
    assert "&lt;b&gt;tiny" in page and "<b>tiny" not in page
    assert "The paper&#39;s figures (its Table 2), not this run&#39;s" in page
    assert "links topological: needs" in page
    assert evaluated.run("evaluate", TASKS).did_nothing


@pytest.mark.full
def test_a_missing_baseline_sinks_nothing_and_once_there_computes_only_its_own_cells(project):
    project.configure(evaluation={"baselines": [*SETTINGS["baselines"], "./late"]})
    outcome = project.run("evaluate")
    assert "./late is missing" in outcome.text and not outcome.submitted("gpu_cells")
    assert "<td>missing</td>" in (project / "results/report.html").read_text()

    tiny_model(project / "late", seed=1)
    outcome = project.run(TASKS)
    own = [f"Major category, ./late, {how}" for how in ("frozen", "seed 0")]
    assert sorted(computed(outcome)) == ["./late", *own]
    assert "./late" in {row["model"] for row in rows(project)}


@pytest.mark.full
def test_tables_of_other_labels_are_marked_then_withdrawn_and_come_back_for_free(project):
    before, dump = (project / TASKS).read_bytes(), project.papers()
    project.change(2009, count=3, categories="q-bio.NC")
    project.run("plan")
    assert "tasks.csv" in (project / "results/evaluation/OUTDATED.txt").read_text()
    assert project.run("results/M_2008").trained == []
    assert not (project / TASKS).exists() and not list(project.folder.glob("results/*/OUTDATED*"))
    assert (project / "results/evaluation/vocabularies.csv").exists()
    assert not (project / "results/report.html").exists()

    project.write(dump)
    assert computed(project.run(TASKS)) == [] and (project / TASKS).read_bytes() == before


@pytest.mark.full
def test_a_deleted_input_keeps_its_table_until_a_model_changes(project):
    project.configure(inputs={"benchmarks": "purged"})
    assert "nothing is at purged" in project.run("evaluate", fails=True).text
    assert project.run("results/M_2008").trained == [] and (project / TASKS).exists()
    project.configure(training={"later": {"learning_rate": 1e-4}})
    project.run("results/M_2008")
    assert not (project / TASKS).exists()


@pytest.mark.full
def test_gc_frees_only_the_cells_that_no_table_uses(project):
    (project / "bad.csv").write_text("text,label\nno label,\n")
    bad = {"name": "bad", **dict.fromkeys(["train", "dev", "test"], "bad.csv")}
    project.configure(evaluation={"own_tasks": [bad]})
    assert "bad.csv, line 2" in project.run(TASKS, fails=True).text
    assert "cells/" not in project.command("gc").text

    project.configure(evaluation={"baselines": [], "own_tasks": []})
    project.run("evaluate")
    freed = re.findall(r"cells/([a-z-]+)-", project.command("gc", "--delete").text)
    assert sorted(freed) == ["encoder", "fine-tuning", "frozen", "test-dates", "vocabulary"]
    (project / TASKS).unlink()
    assert computed(project.run(TASKS)) == []


def test_a_cluster_gives_fine_tuning_one_gpu_and_the_rest_none(project):
    project.configure(evaluation={"seeds": 2})
    outcome = project.run("-n", "--profile", "slurm-l40", "evaluate")
    (on_gpu,), (on_cpu,) = outcome.submitted("gpu_cells"), outcome.submitted("cpu_cells")
    assert "gpu=1" in on_gpu and "gpu_model=l40" in on_gpu and "gpu" not in on_cpu


@pytest.mark.full
def test_a_killed_job_keeps_its_finished_seeds(project):
    project.configure(evaluation={"seeds": 12})
    running = project.start("--cores", "1", TASKS)
    while len(kept := list(project.folder.glob("store/cells/fine-tuning-*"))) < 6:
        assert running.poll() is None
        time.sleep(0.02)
    os.killpg(running.pid, signal.SIGKILL)
    finished(running, fails=True)
    kept = list(project.folder.glob("store/cells/fine-tuning-*"))
    assert 0 < len(computed(project.run(TASKS))) == 24 - len(kept)
    assert not list(project.folder.glob("store/cells/.unfinished*"))


@pytest.mark.full
def test_the_shuffled_control_is_a_chain_of_its_own_from_the_same_base(project):
    project.configure(mining={"shuffled_control": True}, years={"last": 2010})
    project.write(project.papers() + papers_of(2010))
    assert project.run("results/mining/losses.csv", "results/report.html").trained == ["2010"]
    losses = {
        (r["chain"], r["model_year"], r["data_year"]): r["loss"]
        for r in rows(project, "results/mining/losses.csv")
    }
    assert losses["shuffled", "2008", "2009"] == losses["series", "2008", "2009"]
    assert losses["shuffled", "2010", "2009"] != losses["series", "2010", "2009"]
    (control,) = project.folder.glob("store/cells/pretraining-*")
    for year in ("2009", "2010"):
        own = json.loads((control / year / "provenance.json").read_text())
        assert [own[key] for key in ("tokens", "recipe")] == [
            project.provenance(year)[key] for key in ("tokens", "recipe")
        ]
    assert "The control with shuffled years" in (project / "results/report.html").read_text()


@pytest.mark.full
def test_baselines_are_evaluated_without_a_series(tmp_path):
    (tmp_path / "data.csv").write_text("text,label\n" + "a quark,x\na graph,y\n" * 8)
    own = {"name": "own", **dict.fromkeys(["train", "dev", "test"], "data.csv")}
    settings = SETTINGS | {"tasks": None, "own_tasks": [own]}
    project = Project.create(tmp_path, last=2008, inputs={"metadata": None}, evaluation=settings)
    tiny_model(project / "tiny")
    assert not project.run().submitted("split")
    assert {row["task"] for row in rows(project)} == {"own"}
    assert "<h2>Tasks</h2>" in (project / "results/report.html").read_text()
