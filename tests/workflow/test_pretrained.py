"""A series that continues another's model, through Snakemake itself."""

import json
import shutil
import warnings
from io import StringIO
from random import Random

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import f1_score
from transformers import pipeline

from annualbert import Series
from annualbert.errors import UserError
from tests.pretrained import KINDS, tiny_start
from tests.workflow.project import WORDS, Project, names, papers_of

pytestmark = pytest.mark.filterwarnings("ignore:This is one chain", "ignore:Prescience looks")
TABLE = "results/evaluation/walk_forward.csv"
SENTENCE = "We study the [MASK] of a graph."


def labelled(read):
    """`star` or `graph` gives the label. One text of 2010 stands in the corpus of 2009."""
    random, rows = Random(0), []
    for year in range(2005, 2011):
        for number in range(20):
            word = random.choice(["star", "graph"])
            text = " ".join([word] * 4 + random.choices(WORDS[3:], k=4))
            rows.append((f"00{year}-{number}", f"{year}-03-01", text, f"of {word}s"))
    rows[-1] = (*rows[-1][:2], read, rows[-1][3])
    return pd.DataFrame(rows, columns=["id", "date", "text", "label"])


def started_from(folder, kind, **start):
    start = {"model": str(tiny_start(folder / "start", kind)), "cutoff": 2008, **start}
    task = {"name": "sky", "file": "labels.csv"}
    evaluation = {"walk_forward": [task], "tasks": [], "baselines": [], "vocabularies": []}
    training = {"start": start, "one_time": {"through": None}}
    project = Project.create(folder / "project", 2010, training=training, evaluation=evaluation)
    labelled(papers_of(2009)[0]["abstract"].upper()).to_csv(project / "labels.csv", index=False)
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = started_from(tmp_path_factory.mktemp("pretrained"), "distilbert")
    assert project.run(TABLE, "report").trained == names(2008, 2010)
    return project


def test_the_chain_is_sound_and_a_rerun_does_nothing(project):
    assert project.run(TABLE).did_nothing
    project.command("verify")
    assert "continues start" in (project / "results/report.html").read_text()
    assert str(project.folder.parent) not in json.dumps(project.provenance("2010"))


@pytest.mark.full
def test_a_year_depends_on_the_starts_weights_and_on_no_later_text(project, tmp_path):
    copy, before = project.copy(tmp_path / "copy"), project.weights()
    moved = shutil.copytree(project.folder.parent / "start", tmp_path / "moved")
    copy.configure(training={"start": {"model": str(moved)}})
    assert copy.run("results/M_2010").trained == []
    copy.change(2010)
    assert copy.run("results/M_2010").trained == ["2010"]

    alone = started_from(tmp_path, "distilbert")
    alone.write([paper for paper in alone.papers() if not paper["id"].startswith("10")])
    alone.configure(years={"last": 2009})
    alone.run("results/M_2009")
    assert alone.weights() == {year: before[year] for year in names(2008, 2009)}

    tiny_start(moved, "distilbert", seed=1)
    rerun = copy.run("results/M_2010")
    assert rerun.trained == names(2008, 2010) and "`training.start` changed" in rerun.text


def test_split_words_are_scored_whole_and_counted_in_the_corpus(project):
    series = Series(project / "results")
    trend = series.trend(SENTENCE, ["topic2009", "zebra"]).set_index(["word", "year"])
    assert (trend["status"] == "split").all() and (trend["probability"] > 0).all()
    uses = sum(paper["abstract"].count("topic2009") for paper in papers_of(2009))
    assert trend.loc["topic2009", "count"].tolist() == [0, uses, 0]
    assert trend.loc["topic2009", "entry_year"].tolist() == [2009] * 3
    assert trend.loc["zebra", "entry_year"].isna().all() and trend.loc["zebra", "count"].sum() == 0
    assert series.change("phase")["uses"].gt(0).all()
    words = series.surprise("We study the phase of 3.5 zebra.", 2010, by="word").set_index("word")
    assert set(words.index) == {"we", "study", "the", "phase", "of", "3.5", "zebra"}
    assert words.at["zebra", "surprise"] > words.at["phase", "surprise"]
    assert series.surprise(["z", "y"], 2010)["by_model"].nunique() == 2


def test_each_year_is_predicted_by_a_stock_folder_from_before_it(project):
    rows = pd.read_csv(project / TABLE.replace(".csv", "_predictions.csv"), dtype={"id": str})
    texts = pd.read_csv(project / "labels.csv", dtype=str).set_index("id")["text"]
    assert set(rows["model"]) == {"tf-idf", "M_t", "starting model", "last model"}
    for year, own in rows[rows["model"] == "M_t"].groupby("year"):
        assert set(own["checkpoint"]) == {f"M_{year - 1}"} and len(own) == 20
        folder = project / f"results/evaluation/classifiers/sky/{year}"
        found = pipeline("text-classification", str(folder))(texts[own["id"]].tolist())
        assert [each["label"] for each in found] == own["predicted"].tolist()
        np.testing.assert_allclose([each["score"] for each in found], own["probability"], atol=1e-3)
    scores = pd.read_csv(project / TABLE).query("year == 'all'").set_index("model")
    for model, own in rows.groupby("model"):
        expected = f1_score(own["label"], own["predicted"], average="macro")
        assert scores.at[model, "macro_f1"] == pytest.approx(expected, abs=1e-4) and expected > 0.85
    assert scores.loc["M_t", ["examples", "already_read"]].tolist() == [40, 1]


def test_one_command_labels_new_texts_without_lookahead(project, tmp_path):
    (tmp_path / "new.csv").write_text(
        "text,date\nstar star star,2030\ngraph graph graph,2009-12-31\n"
    )
    found = project.command("label", "--file", str(tmp_path / "new.csv")).text
    answers = pd.read_csv(StringIO(found))[["classifier", "label"]].to_numpy().tolist()
    assert answers == [[2011, "of stars"], [2009, "of graphs"]]
    with pytest.raises(UserError, match="first classifier is for 2009"):
        Series(project / "results").label("star", 2008)


@pytest.mark.full
def test_a_years_labels_do_not_reach_its_classifier_frozen_or_fine_tuned(project, tmp_path):
    copy, weights = project.copy(tmp_path / "copy"), []
    folder, labels = (
        copy / "results/evaluation/classifiers/sky/2010",
        pd.read_csv(copy / "labels.csv"),
    )
    for fine_tune in (False, True):
        task = {"name": "sky", "file": "labels.csv", "first": 2010, "fine_tune": fine_tune}
        copy.configure(evaluation={"walk_forward": [task]})
        for label in ("of stars", "of moons"):
            labels.loc[labels["date"] > "2010", "label"] = label
            labels.to_csv(copy / "labels.csv", index=False)
            copy.run(TABLE)
            weights.append((folder / "model.safetensors").read_bytes())
            assert pipeline("text-classification", str(folder))("star")[0]["label"] != "of moons"
    assert weights[0] == weights[1] != weights[2] == weights[3]


@pytest.mark.full
def test_an_export_of_ours_supplies_its_own_cutoff(project, tmp_path):
    project.command("export", str(tmp_path / "export"))
    config = yaml.safe_load((tmp_path / "export/config.yaml").read_text())
    assert config["training"]["start"]["cutoff"] == 2008
    second = Project.create(tmp_path / "second", 2010, training={"start": str(tmp_path / "export")})
    assert "subfolder: M_2008" in second.command("check", fails=True).text
    start = {"model": str(tmp_path / "export"), "subfolder": "M_2009", "cutoff": 2000}
    settings = yaml.safe_load((second / "config.yaml").read_text())
    settings["training"]["start"] = start
    (second / "config.yaml").write_text(yaml.safe_dump(settings))
    assert "has read text through 2009" in second.run("results/M_2008", fails=True).text
    second.configure(years={"base": 2009}, training={"start": {"cutoff": None}})
    assert second.run("results/M_2009").trained == ["2009"]


@pytest.mark.full
@pytest.mark.parametrize("kind", KINDS[2:])
def test_all_analyses_run_and_accepted_lookahead_is_said_everywhere(tmp_path, kind):
    project = started_from(tmp_path, kind, cutoff=2009, allow_lookahead=True)
    probes = {"train": 12, "test": 4, "runs": 1, "trees": 2}
    mining = {"probes": probes, "interpolation_year": 2009, "prescience": {"horizon": 1}}
    project.configure(mining=mining | {"shuffled_control": True, "words": ["phase"]})
    said = "has read text through 2009, so M_2008 may know what came later"
    assert said in project.run("evaluate", "mine").text
    project.command("export", "export")
    files = ["results/M_2008/README.md", "results/report.html", "export/README.md"]
    files += ["export/methods.txt", "results/evaluation/classifiers/sky/2009/README.md"]
    files += ["results/mining/provenance/losses.json"]
    assert [file for file in files if said not in (project / file).read_text()] == []
    assert "Lookahead" not in (project / "results/M_2009/README.md").read_text()
    series = Series(project / "results")
    for question in (
        lambda year: series.fill(SENTENCE, year),
        lambda year: series.trend(SENTENCE, "star", year),
        lambda year: series.neighbors("the", year),
        lambda year: series.embed("star", year),
        lambda year: series.surprise("star", year + 1),
        lambda year: series.label("star", year + 1),
    ):
        with pytest.warns(UserWarning, match=said):
            question(2008)
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Lookahead")
            question(2009)


@pytest.mark.full
def test_a_series_over_whole_words_goes_on_gaining_words(tmp_path):
    first = Project.create(tmp_path / "first", 2008)
    first.run("results/M_2008")
    start = {"model": str(first / "results/M_2008")}
    second = Project.create(tmp_path / "second", 2010, training={"start": start})
    second.write([p for p in second.papers() if not p["id"].startswith("08")])
    second.configure(years={"base": 2009})
    second.run("results/M_2010", "report")
    trend = Series(second / "results").trend(SENTENCE, ["topic2008", "topic2010"])
    assert trend["status"].tolist() == ["known", "absent", "known", "known"]


@pytest.mark.full
def test_a_forgotten_overlay_with_the_start_stops_the_run(project, tmp_path):
    copy = project.copy(tmp_path / "copy")
    start = yaml.safe_load((copy / "config.yaml").read_text())["training"]["start"]
    (copy / "start.yaml").write_text(yaml.safe_dump({"training": {"start": start}}))
    copy.configure(training={"start": None})
    assert (
        copy.run("results/M_2010", "--configfile", "start.yaml", "--forcerun", "apply_plan").trained
        == []
    )
    assert "training.start" in copy.run("results/M_2010", fails=True).text
