"""The shape of the DAG, and what it refuses to train."""

import re

import pyarrow.parquet as pq
import pytest

from tests.workflow.project import CHECKOUT, Project, finished, names, papers_of


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path, last=2011, stand_in=True)


@pytest.fixture
def fresh_checkout(project):
    (project / "config.yaml").write_text((CHECKOUT / "config.yaml").read_text())
    return project


def edges(outcome, rule):
    jobs = outcome.submitted(rule)
    return {re.search(r"year=(\w+)", job)[1]: re.search(r"input: (.*)", job)[1] for job in jobs}


@pytest.mark.parametrize("options", [["-s", CHECKOUT / "Snakefile"], ["--profile", "slurm"]])
def test_a_dry_run_of_the_full_size_config_shows_the_chain(fresh_checkout, options):
    outcome = finished(fresh_checkout.start("-n", *options, "results/M_2020"))
    parents = {
        name: re.findall(r"results/M_(\d+)", x) for name, x in edges(outcome, "train").items()
    }
    assert parents == {"2008": [], **{str(y): [str(y - 1)] for y in range(2009, 2021)}}
    assert all(f"train/{name}-" in x for name, x in edges(outcome, "publish").items())
    assert list(edges(outcome, "publish")) == names(2008, 2020)
    for rule in ("clean", "shards", "tokens"):
        assert sorted(outcome.years(rule)) == names(2008, 2020)
    assert "M_all" not in outcome.text
    assert not any((fresh_checkout / name).exists() for name in ("work", "store", "results"))


def test_the_rule_graph_is_that_of_the_manual(project):
    drawn = project.run("--rulegraph", "mermaid-js", "results/M_2011").text
    labels = dict(re.findall(r"(id\d+)\[(\w+)\]", drawn))
    edges = {(labels[a], labels[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", drawn)}
    manual = (CHECKOUT / "docs/reference/development.md").read_text()
    assert edges == set(re.findall(r"^ +(\w+) --> (\w+)", manual, re.MULTILINE))


def test_the_workflow_passes_snakemakes_lint(project):
    assert "in a good condition" in project.run("--lint").text


def test_a_target_does_only_the_work_that_it_needs(project):
    shards = project.run("results/corpus/arxiv/2009")
    assert shards.years("clean") == ["2009"] and not shards.submitted("vocabulary")
    assert project.run("-n", "results/corpus/arxiv/2009").did_nothing
    model = project.run("results/M_2008")
    assert sorted(model.years("clean")) == ["2008", "2010", "2011"]
    assert model.years("tokens") == ["2008"] and not model.submitted("split")
    documented = [
        "vocab/2010",
        "vocab/words.parquet",
        "series.json",
        "corpus/arxiv/unreadable.jsonl",
    ]
    assert project.run("-n", "results/M_2008", *(f"results/{p}" for p in documented)).did_nothing


@pytest.mark.full
def test_a_users_rule_runs_when_its_year_changes_and_only_then(project):
    inputs = {
        "shards": ["results/corpus/arxiv/2009"],
        "words": ["results/vocab/2009"],
        "model": ["results/M_2009"],
        "pair": ["results/M_2008", "results/M_2010"],
        "further": ["mine/model"],
    }
    with (project / "Snakefile").open("a") as snakefile:
        for name, paths in inputs.items():
            snakefile.write(f'rule my_{name}:\n  input: {paths}\n  output: touch("mine/{name}")\n')

    def rerun():
        outcome = project.run(*(f"mine/{name}" for name in inputs))
        return [name for name in inputs if outcome.submitted(f"my_{name}")]

    assert rerun() == list(inputs) and rerun() == []
    project.change(2011)
    assert rerun() == []
    for _ in ("an edit", "its undoing"):
        project.change(2009)
        assert rerun() == ["shards", "model", "pair", "further"]
    project.change(2010)
    assert rerun() == ["pair"]


@pytest.mark.full
def test_a_users_checkpoint_may_ask_for_a_later_model(project):
    with (project / "Snakefile").open("a") as snakefile:
        snakefile.write(
            'checkpoint choose:\n  input: "results/M_2008"\n  output: touch("chosen")\n'
            "rule mine_own:\n  input: lambda _: checkpoints.choose.get() and 'results/M_2010'\n"
        )
    assert project.run("mine_own").trained == names(2008, 2010)


def test_building_the_dag_imports_neither_torch_nor_spacy(project):
    check = "import sys; assert not {'torch', 'spacy', 'nltk', 'pymupdf'} & set(sys.modules)\n"
    with (project / "Snakefile").open("a") as snakefile:
        snakefile.write(check)
    assert sorted(project.run("-n").trained) == [*names(2008, 2011), "all"]


def test_mistakes_stop_the_run_before_any_job(fresh_checkout):
    missing = fresh_checkout.run("results/M_2020", fails=True).text
    assert "kaggle.com" in missing and "rule " not in missing and "Traceback" not in missing
    (fresh_checkout / "mine.yaml").write_text("vocab:\n  min_cout: 5\n")
    misspelt = fresh_checkout.run("-n", "--configfile", "mine.yaml", fails=True).text
    assert "mine.yaml, line 2" in misspelt and "Did you mean `vocab.min_count`?" in misspelt


def test_a_year_outside_the_series_is_named(project):
    assert "M_2012 is not in this series" in project.run("results/M_2012", fails=True).text


def test_thin_years_get_one_message_with_one_cure(project):
    project.write(papers_of(2008) + papers_of(2010, count=2) + papers_of(2011))
    refused = project.run("results/M_2011", fails=True)
    assert refused.trained == []
    assert "CalledProcessError" not in refused.text
    (message,) = set(re.findall(r"These years have too few tokens.*", refused.text))
    assert "2009 (0), 2010 (" in message and "`years: {fold: [2009, 2010]}`" in message

    project.configure(years={"fold": [2009, 2010]})
    assert project.run("results/M_2011").trained == ["2008", "2011"]
    provenance = project.provenance(2011)
    assert provenance["parent"] == project.provenance(2008)["fingerprint"]
    assert provenance["job"]["data"]["papers"] == 26


@pytest.mark.full
def test_a_last_year_without_its_final_months_is_refused_unless_allowed(project):
    project.write([paper for paper in project.papers() if paper["id"] < "1110"])
    refused = project.run("results/M_2011", fails=True)
    assert "The dump ends with September 2011" in refused.text and refused.trained == []
    project.configure(years={"allow_partial_last": True})
    assert re.search(r"to be trained +2011", project.run("plan").text)


@pytest.mark.full
def test_the_last_word_list_does_not_depend_on_through(project):
    def tokenizer(year):
        return (project / f"results/vocab/{year}/tokenizer.json").read_text()

    project.run("vocabulary")
    growing = tokenizer(2011)
    assert "topic2011" in growing and "topic2011" not in tokenizer(2010)
    words = pq.read_table(project / "results/vocab/words.parquet").to_pylist()
    (entry,) = (row for row in words if row["word"] == "topic2010")
    assert entry["entry_year"] == 2010 and entry["count"] == entry["count_2010"] > 0
    assert f'"topic2010":{entry["id"]}' in growing

    project.configure(vocab={"through": 2011})
    project.run("vocabulary")
    assert tokenizer(2008) == tokenizer(2011) == growing


@pytest.mark.full
def test_a_table_of_ones_own_trains_with_a_capped_vocabulary_and_equal_budgets(project):
    rows = [
        f"US{year}{n};{n % 12 + 1:02}/28/{year};{paper['abstract'].split(maxsplit=1)[1][:-12]};G06"
        for year in (2008, 2009)
        for n, paper in enumerate(papers_of(year, count=12 * (year - 2006)))
    ]
    (project / "patents.csv").write_text("\n".join(["Number;Granted;Claim;Class", *rows]))
    columns = {"id": "Number", "date": "Granted", "abstract": "Claim", "categories": "Class"}
    project.configure(
        years={"last": 2009},
        inputs={"metadata": "patents.csv"},
        corpus={"name": "patents", "table": {"columns": columns}},
        vocab={"max_words": 8},
        training={"tokens_per_year": 250},
    )
    lines = re.findall(r"to be trained +200\d.* (\d+) tokens", project.run("plan").text)
    assert lines == ["250", "250"]
    assert pq.read_table(project / "results/vocab/words.parquet").num_rows == 8
    corpus = pq.read_table(project / "results/corpus/patents/2009").to_pylist()
    assert len(corpus) == 36 and corpus[0]["categories"] == ["G06"]

    project.configure(training={"tokens_per_year": 450})
    assert "under the budget" in project.run("plan", fails=True).text
