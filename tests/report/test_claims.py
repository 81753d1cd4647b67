"""The summary, and the commands under “Not run”."""

import html
import re
import shlex
from random import Random

import pytest
import yaml
from pandas import DataFrame

from annualbert.config.scilit import FINDER, OWN, UNTRAINED
from annualbert.demo.citations import write_citations
from annualbert.demo.journals import write_journals
from annualbert.demo.miniature import METADATA, write_miniature
from annualbert.report.claims import compared, over
from annualbert.report.facts import Found
from annualbert.report.scilit_tasks import _accuracy
from tests.pretrained import tiny_start
from tests.workflow.project import CHECKOUT, Project, papers_of

ONCE = {"epochs": 1}


def part(project, pattern):
    return re.search(pattern, (project / "results/report.html").read_text(), re.DOTALL)[1]


def test_a_comparison_needs_its_interval_to_exclude_zero():
    assert compared("x", over([1.0, 1.1, 0.9]), "nats") == "beats x by 1.00 [0.75, 1.25] nats"
    assert compared("x", over([-1.0, -1.1, -0.9]), "nats") == "loses to x by 1.00 [0.75, 1.25] nats"
    unshown = "is not shown to differ from x"
    assert compared("x", over([5.0]), "nats") == f"{unshown} (+5.00 nats, with no interval)"
    assert compared("x", over([1.0, -0.5, 0.4]), "nats") == f"{unshown} (+0.30 nats)"


@pytest.mark.parametrize(
    ("seeds", "claimed"), [([0.9], False), ([0.99, 0.6], False), ([0.9, 0.91, 0.89], True)]
)
def test_scilitbert_wins_only_with_seeds_that_agree(seeds, claimed):
    rows = [("tf-idf", 0.5), *((OWN, s) for s in seeds), *((UNTRAINED, 0.3) for _ in seeds)]
    table = DataFrame(rows, columns=["model", "value"]).assign(split="test", metric="accuracy")
    found = Found({"topics": table}, [], {"test": 1000, "labels": 5})
    assert ("beats" in _accuracy(found, "topics")) == claimed


def test_the_finder_is_one_classifier_and_needs_no_second_seed():
    rows = [("tf-idf", 0.5), (OWN, 0.6), (UNTRAINED, 0.3), (FINDER, 0.6)]
    table = DataFrame(rows, columns=["model", "value"]).assign(split="test", metric="accuracy")
    text = _accuracy(Found({"journals": table}, [], {"test": 1000, "labels": 5}), "journals")
    assert text.endswith("60.0%, which beats TF-IDF by 10.0 [5.7, 14.3] points.")


@pytest.mark.full
def test_on_shuffled_labels_and_years_the_summary_claims_no_finding(tmp_path):
    evaluation = {"baselines": [], "vocabularies": [], "models": "M_t", "seeds": 2}
    probes = {"train": 40, "test": 10, "runs": 1, "trees": 2}
    project = Project.create(
        tmp_path,
        2011,
        replicates=2,
        corpus={"heldout": 0.25},
        training={"one_time": {"through": None}},
        evaluation=evaluation | {"classification": ONCE},
        mining={"probes": probes, "shifts": {"min_count": 5}, "prescience": {"papers": 5}},
    )
    papers = [paper for year in range(2008, 2012) for paper in papers_of(year, 120)]
    for column in ("title", "abstract", "categories"):
        values = Random(column).sample([paper[column] for paper in papers], len(papers))
        papers = [paper | {column: value} for paper, value in zip(papers, values, strict=True)]
    project.write(papers)
    project.run("evaluate", "mine")
    assert "No change is established." in part(project, '<p id="findings">(.*?)</p>')
    quality = part(project, '<p id="quality">(.*?)</p>')
    assert quality.count("is not shown to differ from TF-IDF on 4 of 4") == 2
    assert not re.search("(beats|loses to) TF-IDF", quality)


@pytest.mark.full
def test_each_command_under_not_run_adds_its_item_and_loses_nothing(tmp_path):
    project = Project.create(tmp_path, 2010)
    papers = write_miniature(tmp_path, papers_per_year=40, years=range(2008, 2011), sources=False)
    write_citations(tmp_path, papers)
    write_journals(tmp_path, count=24)
    for name in ("google-bert/bert-base-cased", "FacebookAI/roberta-base"):  # in the Hub's place
        tiny_start(tmp_path / name, "bert")
    preset = yaml.safe_load((CHECKOUT / "workflow/presets/demo.yaml").read_text())
    (project / "preset.yaml").write_text(yaml.safe_dump(preset))
    project.configure(
        "preset.yaml",
        inputs={"metadata": str(METADATA), "sources": None},
        training={"min_tokens": 100, "one_time": {"through": None}},
        evaluation={"own_tasks": [], "tasks": ["arxiv_major"], "links": {"temporal": {"t0": 2009}}},
        mining={"interpolation_year": 2009},
        scilit={"training": ONCE, "fine_tuning": {"journals": ONCE, "topics": ONCE}},
    )

    def state():
        items = re.findall("<li>(.*?)</li>", part(project, "<h2>Not run</h2>(.*?)</section>"))
        found = (re.fullmatch("(.*) <code>snakemake (.*)</code>", item) for item in items)
        commands = {each[1]: shlex.split(html.unescape(each[2])) for each in found if each}
        return commands, {file.name for file in project.folder.glob("results/report/*/*.csv")}

    project.run("results/M_2008", "report", "--configfile", "preset.yaml")
    (commands, shown), done = state(), []
    while commands:
        done.append(item := next(iter(commands)))
        project.run(*commands[item])
        before, (commands, shown) = shown, state()
        assert item not in commands and before <= shown, item
    for word in ("M_all", "BERT as", "RoBERTa", "control", "links temporal", "prescience"):
        assert any(word in item for item in done), word
    assert "ACL-ARC" in part(project, "<h2>Not run</h2>(.*?)</section>")
