"""A small series that is really trained, three times, on text with planted changes."""

import re
from contextlib import chdir
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from annualbert import Series
from annualbert.cli import main
from annualbert.errors import UserError
from annualbert.export.stage import export
from annualbert.report.lookup import Lookup
from annualbert.storage.tables import read_csv
from tests.inline_steps import analyse, step, train, write_dump
from tests.series.test_series import stock_probabilities

YEARS = [2008, 2009, 2010]
SENTENCE = "We use a [MASK] here."
FILLER = ["model", "field", "wave", "bound", "proof", "phase", "spin", "star"]
SETTINGS = {
    "years": {"last": 2010},
    "inputs": {"metadata": "dump.json"},
    "corpus": {"generated": True, "heldout": 0.2},
    "vocab": {"min_count": 3},
    "model": {"layers": 1, "heads": 2, "hidden": 16, "max_length": 32, "dropout": 0.0},
    "training": {
        "base": {"epochs": 6, "learning_rate": 1e-2},
        "later": {"epochs": 8, "learning_rate": 1e-2},
        "one_time": {"through": None},
        "batch_size": 4,
        "init": "local",
        "min_tokens": 100,
    },
    "evaluation": {"baselines": []},
    "mining": {
        "sentences": [{"text": SENTENCE, "words": ["drone", "small drone"]}],
        "words": ["cell", "qubit"],
        "prescience": {"papers": 40},
    },
    "replicates": 3,
}
pytestmark = pytest.mark.filterwarnings("ignore:Prescience looks")


def papers(year):
    """“drone” takes over from “crane”, “cell” changes company, and “laser” is new in 2010."""
    random, late = Random(year), year == 2010
    for number in range(120):
        tool = "drone" if random.random() < (0.95 if late else 0.08) else "crane"
        company = "solar cell power" if late else "living cell tissue"
        words = " ".join(random.choices(FILLER + ["laser", "small"] * late + ["small"], k=5))
        yield {
            "id": f"{year % 100:02}{number % 12 + 1:02}.{number + 1:04}",
            "title": "On it",
            "abstract": f"We use a {tool} here. The {company} works. See the {words}.",
            "categories": "cs.RO",
        }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replicated")
    with chdir(folder):
        write_dump(paper for year in YEARS for paper in papers(year))
        yield train(SETTINGS)


@pytest.fixture(scope="module")
def series(project):
    return Series()


def table(project, name, analysis=None):
    analyse(project, analysis or name)
    return read_csv(Path(f"results/mining/{name}.csv"))


@pytest.mark.parametrize("sentence", [SENTENCE, None])
def test_a_planted_rise_is_real_and_a_steady_year_is_not(series, sentence):
    first, second, last = series.trend(sentence, "drone").itertuples()
    assert last.moved == "rise"
    assert last.low > first.high and second.low < first.high and first.low < second.high


def test_a_trend_is_the_geometric_mean_of_the_chains_and_one_chain_has_no_interval(series):
    with pytest.warns(UserWarning, match="one chain"):
        chains = [Series(f"results/replicates/{n}").trend(SENTENCE, "drone") for n in (2, 3)]
    assert chains[0][["low", "high"]].isna().all(axis=None)
    last = [stock_probabilities("results/M_2010", SENTENCE)["drone"]]
    logs = np.log(last + [each["probability"].iloc[-1] for each in chains])
    assert chains[0]["moved"].isna().all()
    found = series.trend(SENTENCE, "drone", 2010).iloc[0]
    assert found["probability"] == pytest.approx(np.exp(logs.mean()), rel=1e-4)
    assert found["low"] < np.exp(stats.t.interval(0.95, 2, logs.mean(), stats.sem(logs))[0])
    likeliest = series.fill(SENTENCE, 2010, top=99).set_index("word")["probability"]
    assert likeliest["drone"] == pytest.approx(found["probability"], rel=1e-4)


def test_a_phrase_is_counted_in_the_corpus_and_mining_gives_the_same_trend(project, series):
    counts = series.trend(SENTENCE, "Living  cell")["count"]
    assert counts.tolist() == [120, 120, 0]
    mined = table(project, "sentences").query("followed")
    asked = series.trend(SENTENCE, ["drone", "small drone"])
    both = mined.merge(asked, on=["year", "word"])
    assert len(both) == 6
    for column in ("probability", "low", "high", "count"):
        assert both[f"{column}_x"].tolist() == pytest.approx(both[f"{column}_y"].tolist(), rel=1e-3)


def test_neighbours_have_intervals_and_the_report_lists_the_same(series):
    found = series.neighbors("drone", 2010, top=5)
    assert (found["low"] < found["similarity"]).all() and (
        found["similarity"] < found["high"]
    ).all()
    lookup = Lookup.of(Path("results"), YEARS, [1, 2, 3])
    listed = lookup.neighbours[lookup.words.index("drone"), -1]
    assert [lookup.words[n] for n in listed] == found["neighbor"].tolist()


def test_a_change_of_company_is_real_in_its_year_alone_and_examples_show_it(project, series):
    found = series.change("cell")
    assert found["real"].tolist() == [False, False, True] and found["uses"].eq(120).all()
    assert found["change"][2] > found["low"][2] > found["floor"][2]
    assert series.change("laser")["since"].eq(2010).all()
    assert series.change("living cell")["uses"].tolist() == [120, 120, 0]
    assert table(project, "changes")["change"].tolist() == pytest.approx(found["change"], abs=1e-6)
    shown = series.examples("CELL", [2008, 2010], top=3)
    expected = ["The living cell tissue works."] * 3 + ["The solar cell power works."] * 3
    assert shown["sentence"].tolist() == expected and shown["id"].is_unique
    assert shown["id"].str[:2].tolist() == ["08"] * 3 + ["10"] * 3
    assert series.examples("cel").empty
    with pytest.raises(UserError, match="lacks 'qubit'"):
        series.change("qubit")


def test_new_words_are_the_most_surprising_and_no_model_has_read_the_texts_year(series):
    texts = ["We use a crane here.", "Bitcoin stablecoin blockchain", "here crane a use We."]
    found = series.surprise(texts, 2010)
    plain, new, jumbled = found["surprise"]
    assert plain < jumbled < new and found["model"].eq(2009).all()
    assert found["low"][0] < plain < found["high"][0]
    assert series.surprise(texts, "2010-12-31").equals(found)
    words = series.surprise("We use a laser, a laser here. " * 9, 2010, by="word")
    assert words.iloc[0][["word", "uses", "surprise"]].tolist() == ["laser", 18, pytest.approx(new)]
    assert words["uses"].sum() == 63
    with pytest.raises(UserError, match="No model is from before 2008"):
        series.surprise(texts, 2008)


def test_prescience_is_the_fall_in_surprise_and_says_that_it_looks_ahead(project, series):
    texts = ["We use a drone here.", "We use a crane here."]
    with pytest.warns(UserWarning, match="looks 1 years ahead"):
        found = series.prescience(texts, 2009, horizon=1)
    fall = series.surprise(texts, 2009)["surprise"] - series.surprise(texts, 2011)["surprise"]
    assert found["prescience"].tolist() == pytest.approx(fall.tolist(), abs=1e-5)
    assert found["low"][0] > found["high"][1]
    with pytest.warns(UserWarning, match="1 text.* no prescience"):
        assert series.prescience(texts, [2009, 2010], 1)["prescience"].isna().tolist() == [0, 1]
    with pytest.raises(UserError, match="smaller horizon"):
        series.prescience(texts, 2009)

    analyse(project, "prescience")
    best = read_csv(Path("results/mining/prescience.csv"), ["id"]).iloc[0]
    [paper] = [each for each in papers(2009) if each["id"] == best["id"]]
    own = series.prescience(f"{paper['title']} {paper['abstract']}", 2009, 1)
    assert best["prescience"] == pytest.approx(own["prescience"][0], abs=1e-4)
    assert best["words"].split()[0] == "drone"
    assert read_csv(Path("results/mining/prescient_words.csv"))["word"][0] == "drone"


def test_aligned_vectors_of_a_text_agree_across_the_years_and_ignore_their_company(series):
    texts = [f"{each['title']} {each['abstract']}" for each in papers(2009)][:30]
    first = series.embed(texts, 2008)
    aligned, raw = (series.embed(texts, 2010, aligned=each) for each in (True, False))
    assert np.linalg.norm(aligned - first) < np.linalg.norm(raw - first) / 3
    assert np.allclose(series.embed(texts[0], 2010), aligned[:1], atol=1e-5)
    assert np.array_equal(
        series.embed(r"The $x^2$ <i>wave</i>", 2008), series.embed("The [EQU] wave", 2008)
    )


def test_the_placebo_finds_more_changes_in_the_real_years(project):
    found = table(project, "placebo").set_index(["question", "years"])
    assert found["found"]["change", "real"] > found["found"]["change", "shuffled"] == 0
    trends = found["found"]["trend in real contexts, year to year"]
    assert trends["real"] > trends["shuffled"]
    assert found["share"]["embed", "shuffled"] < found["share"]["embed, not aligned", "shuffled"]


def test_forgetting_has_intervals_and_the_report_shows_every_answer(project):
    found = table(project, "forgetting", "losses")
    assert (found["high"] - found["value"] > 1.95 * found["error"]).all()
    for name in ("sentences", "changes", "prescience", "dating"):
        analyse(project, name)
    step(project, "report")
    page = Path("results/report.html").read_text()
    assert {"Change of meaning", "Prescience"} <= set(
        re.findall(r"(?:<h2>|</span> ?)([\w ]+)</h2>", page)
    )
    assert "looks ahead" in page and "One chain" not in page and "lacks “qubit”" in page


def test_an_export_gives_the_same_answers_without_the_corpus(project, series, tmp_path):
    analyse(project, "dating")
    export(tmp_path / "out", project.store)
    handed, text = Series(tmp_path / "out"), "We use a drone here. The solar cell power works. " * 2
    for ask in (
        lambda s: s.trend(SENTENCE, "drone"),
        lambda s: s.surprise(text, 2010),
        lambda s: s.date(text),
        lambda s: pd.DataFrame(s.embed(text, 2010)),
    ):
        assert ask(handed).equals(ask(series))
    assert series.date(text)["year"][0] == 2010
    assert "./replicates/2/M_2009" in (tmp_path / "out/replicates/2/M_2009/README.md").read_text()
    with pytest.raises(UserError, match="reads the corpus"):
        handed.examples("drone")


@pytest.mark.parametrize(
    "question",
    [
        ("trend", "--real-contexts", "drone", "solar cell", "--plot", "a.svg"),
        ("change", "cell", "--plot", "a.svg"),
        ("examples", "cell", "--years", "2009"),
        ("surprise", "a $drone$", "--year", "2010", "--by", "word", "--plot", "a.svg"),
        ("prescience", "a drone", "--year", "2009", "--horizon", "1", "--plot", "a.svg"),
    ],
)
def test_the_shell_has_every_question(project, question, monkeypatch, capsys):
    monkeypatch.setattr("warnings.showwarning", print)
    monkeypatch.setattr("sys.argv", ["annualbert", *question, "--table"])
    assert not main()
    header, *rows = capsys.readouterr().out.splitlines()
    assert "year" in header and rows
