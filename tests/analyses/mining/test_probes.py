from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from annualbert.analyses.encoders.texts import write_lines
from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.analyses.mining.forests import score_forests
from annualbert.analyses.mining.interpolation import _p_value, compare_mixes
from annualbert.analyses.mining.probes import normalised, probe_matrices
from annualbert.analyses.mining.samples import second_half
from tests.analyses.inline import Inline, records, source
from tests.tiny import WORDS, tiny_model, tiny_year


def test_the_normalisation_matches_a_worked_example():
    means = np.array([[0.80, 0.50, 0.7], [0.70, 0.60, 0.7], [0.60, 0.90, 0.7]])
    # By column: (1, .5, 0) less 1; (0, .25, 1) less .25; and one that is flat.
    assert np.allclose(normalised(means, [0, 1, 2]), [[0, -0.25, 0], [-0.5, 0, 0], [-1, 0.75, 0]])


def test_the_second_half_is_of_the_sentences():
    assert second_half("We ask. We try. We fail. We learn.") == "We fail. We learn."
    assert second_half("One sentence, e.g. this.") == "One sentence, e.g. this."


def test_a_forest_finds_a_signal_and_cannot_recall_its_test_set(tmp_path):
    random = np.random.default_rng(0)
    labels = random.integers(0, 2, 600)
    write_lines(tmp_path / "labels", [{"x": str(label)} for label in labels])
    for signal, expected in [(9, 1), (0, 0.5)]:
        np.save(tmp_path / "v.npy", random.normal(size=(600, 4)) + signal * labels[:, None])
        files = source(tmp_path / "v.npy"), source(tmp_path / "labels")
        runs = score_forests(
            TaskContext(tmp_path, tmp_path), *files, "x", None, 0, 300, 200, 3, 10
        )["runs"]
        assert np.mean([run["micro_f1"] for run in runs]) == pytest.approx(expected, abs=0.07)


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    """2008 lacks a word, and the models of 2009 and 2010 have the same weights."""
    folder = tmp_path_factory.mktemp("probes")
    corpus = {
        year: tiny_year(folder / f"c{year}", year, 10 if year == 2010 else 100)
        for year in (2008, 2009, 2010)
    }
    models = {
        "2008": tiny_model(folder / "a", WORDS[:-1], 1),
        "2009": tiny_model(folder / "b"),
        "2010": tiny_model(folder / "c"),
    }
    mining = {
        "probes": {"train": 60, "test": 20, "runs": 4, "trees": 3, "largest_subcategories": 2},
        "interpolation_year": 2009,
    }
    return Inline(folder, corpus, models, years={"last": 2010}, mining=mining)


def test_every_model_meets_the_same_abstracts_and_raw_scores_are_kept(context):
    found = context.finish(probe_matrices)
    cells = {
        (r["probe"], r["model_year"], r["data_year"]): r for r in records(found.tables["probes"])
    }
    assert len(cells) == 5 * 3 * 2 and "2010" in found.notes[0]
    assert (
        cells["sub", 2010, 2009]["f1"]
        == cells["sub", 2009, 2009]["f1"]
        != cells["sub", 2008, 2009]["f1"]
    )
    assert all(cell["normalised"] == 0 for (_, model, year), cell in cells.items() if model == year)
    assert cells["major", 2008, 2008]["unknown_share"] == pytest.approx(2 / 12)
    assert cells["major", 2009, 2008]["unknown_share"] == 0
    raw = [
        row[-1]
        for row in found.tables["probes_raw"].rows
        if row[:3] == ("sub", 2008, 2009) and row[4] == "weighted_f1"
    ]
    assert len(raw) == 4 and np.mean(raw) == pytest.approx(cells["sub", 2008, 2009]["f1"])


def test_each_mix_is_tested_against_the_real_model(context):
    found = context.finish(compare_mixes)
    rows = [row for row in records(found.tables["interpolation"]) if row["probe"] == "sub"]
    assert [row["model"] for row in rows] == ["M_2009", "Mix(2008, 2010)", "Mix(random, 2010)"]
    raw = [
        r
        for r in records(found.tables["interpolation_raw"])
        if (r["probe"], r["metric"]) == ("sub", "weighted_f1")
    ]
    real, *others = ([r["value"] for r in raw if r["model"] == row["model"]] for row in rows)
    assert rows[0]["p_value"] is None
    for row, each in zip(rows[1:], others, strict=True):
        assert mannwhitneyu(each, real).pvalue <= row["p_value"] <= 1


def test_runs_on_the_same_few_papers_do_not_tell_equally_good_models_apart(tmp_path):
    random, found = np.random.default_rng(0), []
    labels = random.integers(0, 2, 320)
    lines = [{"x": str(x), "heldout": n < 20} for n, x in enumerate(labels)]
    write_lines(tmp_path / "labels", lines)
    for _ in range(6):
        np.save(tmp_path / "v.npy", random.normal(size=(320, 4)) + 0.6 * labels[:, None])
        files = source(tmp_path / "v.npy"), source(tmp_path / "labels")
        value = score_forests(TaskContext(tmp_path, tmp_path), *files, "x", None, 0, 200, 99, 15, 5)
        found.append(SimpleNamespace(value=value))
    assert found[0].value["test"] == 20
    assert min(_p_value(*pair) for pair in combinations(found, 2)) > 0.05 / 15


def test_only_held_out_papers_are_tested_on_and_the_majority_stands_beside(tmp_path):
    """The vectors give the label away, but the other way round for the held-out papers."""
    labels, heldout = np.arange(300) % 3 == 0, np.arange(300) >= 240
    write_lines(
        tmp_path / "labels",
        [{"x": str(x), "heldout": bool(h)} for x, h in zip(labels, heldout, strict=True)],
    )
    np.save(tmp_path / "v.npy", (labels ^ heldout)[:, None].astype(float))
    files = source(tmp_path / "v.npy"), source(tmp_path / "labels")
    found = score_forests(TaskContext(tmp_path, tmp_path), *files, "x", None, 0, 200, 60, 2, 3)
    assert [run["micro_f1"] for run in found["runs"]] == [0, 0]
    assert [run["micro_f1"] for run in found["majority"]] == pytest.approx([2 / 3] * 2)
