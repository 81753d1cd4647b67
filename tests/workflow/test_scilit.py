"""ScilitBERT beside the yearly series, through the real `snakemake` command."""

import json

import pytest

from annualbert.demo import journals
from tests.workflow.project import Project
from tests.workflow.test_analyses import computed

MODEL, BOTH = "results/scilitbert", ("results/scilitbert", "results/M_2008")
SETTINGS = {
    "tokenizers": {"bpe": 400},
    "model": {"layers": 1, "heads": 2, "hidden": 16, "max_length": 32},
    "training": {"epochs": 1},
}


def created(folder, **inputs):
    inputs["scilit"] = "articles.jsonl"
    project = Project.create(folder, last=2008, inputs=inputs, scilit=SETTINGS)
    write_articles(project, journals.articles(count=8))
    return project


def write_articles(project, rows):
    (project / "articles.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.mark.full
def test_changing_one_input_retrains_nothing_of_the_other(tmp_path):
    project = created(tmp_path)
    first = project.run(*BOTH)
    assert first.trained == ["2008"] and "ScilitBERT" in computed(first)
    weights = (project / MODEL / "model.safetensors").read_bytes()

    project.change(2008)
    write_articles(project, journals.articles(count=8)[::-1])
    outcome = project.run(*BOTH)
    assert outcome.trained == ["2008"] and "ScilitBERT" not in computed(outcome)
    assert (project / MODEL / "model.safetensors").read_bytes() == weights

    write_articles(project, journals.articles(count=9))
    outcome = project.run(*BOTH)
    assert outcome.trained == [] and "ScilitBERT" in computed(outcome)
    assert not outcome.submitted("split") and project.run(*BOTH).did_nothing


@pytest.mark.full
def test_a_project_of_journal_abstracts_needs_no_arxiv_dump(tmp_path):
    project = created(tmp_path, metadata="data/arxiv-metadata-oai-snapshot.json")
    project.configure(scilit={"baselines": []})
    assert not project.run().submitted("split")
    page = (project / "results/report.html").read_text()
    assert "<h2>ScilitBERT</h2>" in page and "Fewer than two journals have 200" in page
    assert project.run("scilit").did_nothing


@pytest.mark.full
def test_its_shards_are_the_corpus_of_a_series_and_are_never_read_stale(tmp_path):
    project, table = (
        created(tmp_path, metadata="results/corpus/scilit"),
        "results/scilit/cleaning.csv",
    )
    project.configure(years={"base": 2019, "last": 2020}, corpus={"name": "journals"})
    assert table in project.run("results/M_2020", fails=True).text
    project.run(table)
    absent = [f"results/corpus/scilit/{year}" for year in (1980, 1981)]
    project.configure(inputs={"metadata": absent})
    assert f"nothing is at {', '.join(absent)}" in project.run("results/M_2020", fails=True).text
    project.configure(inputs={"metadata": "results/corpus/scilit"})
    assert project.run("results/M_2020").trained == ["2019", "2020"]
    write_articles(project, journals.articles(count=9))
    assert table in project.run("results/M_2020", fails=True).text
