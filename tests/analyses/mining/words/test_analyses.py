"""On models with random weights, which still tell contexts and unknown words apart."""

import json
import shutil
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest

from annualbert import Series
from annualbert.analyses import records as published
from annualbert.analyses.catalogue import ANALYSES
from annualbert.analyses.mining.words.entering import new_words
from annualbert.config.loading import parse_config
from annualbert.corpus.cleaning import ABSTRACT_ONLY, Paper
from annualbert.corpus.shards import Outcome, YearWriter
from annualbert.errors import UserError
from annualbert.report import words as report
from annualbert.report.facts import Facts
from tests.analyses.inline import Inline, records
from tests.series.toy import SENTENCE, YEARS, own_model, own_series, wordpiece_model

BY_NAME = {analysis.name: analysis for analysis in ANALYSES}
NEWEST = {2008: "graph", 2009: "alexnet", 2011: "resnet"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own_series(tmp_path / "results")


def study_of(folder, papers, baselines=(), **mining):
    """`papers` gives a year's (category, abstract) pairs."""
    corpus = {year: folder / "corpus" / str(year) for year in YEARS}
    for year, place in corpus.items():
        writer = YearWriter(place)
        for number, (category, text) in enumerate(papers(year)):
            paper = Paper(
                f"{year % 100:02}01.{number + 1:04}",
                year,
                "",
                text,
                [category],
                [],
                ABSTRACT_ONLY,
                number % 2 == 0,
                None,
            )
            writer.add(Outcome(paper.id, b"", [paper], None))
        writer.close()
    context = Inline(
        folder,
        corpus,
        {str(year): folder / "results" / f"M_{year}" for year in YEARS},
        years={"base": 2008, "last": 2011, "fold": [2010]},
        training={"one_time": {"through": None}},
        evaluation={"baselines": list(baselines)},
        mining=mining,
    )
    return context


def finish(context, name):
    """Its rows and notes, once it is published and its section of the report has been drawn."""
    found = context.finish(BY_NAME[name].function)
    published.publish(BY_NAME[name], found, [], context.config, "", True)
    facts = Facts(context.config)
    vars(facts).update(terms=context.terms, has_labels=True, intake={"years": {}})
    assert getattr(report, f"{name}_section")(facts).notes == list(found.notes)
    return records(found.tables[name]), " ".join(found.notes)


def filler(random, count=6):
    return " ".join(random.choices(["we", "study", "the", "a"], k=count))


def test_fig_5_follows_words_through_the_years_and_a_baseline(tmp_path):
    baselines = [
        {"name": "BERT", "model": str(wordpiece_model(tmp_path / "bert"))},
        {"name": "gone", "model": "./gone"},
    ]
    sentences = [{"text": SENTENCE, "words": ["ResNet"]}, "a " * 40 + "[MASK]"]
    context = study_of(tmp_path, lambda _: [], baselines, sentences=sentences, top_words=2)
    rows, notes = finish(context, "sentences")
    followed = [(r["model"], r["status"], r["entry_year"]) for r in rows if r["followed"]]
    assert followed == [
        ("M_2008", "absent", 2011),
        ("M_2009", "absent", 2011),
        ("M_2011", "known", 2011),
        ("BERT", "split", 2011),
    ]
    likeliest = Series().fill(SENTENCE, top=2)
    table = {(row["year"], row["word"]): row["probability"] for row in rows}
    assert [table[row.year, row.word] for row in likeliest.itertuples()] == pytest.approx(
        [*likeliest.probability]
    )
    assert all((year, word) in table for year in YEARS for word in likeliest["word"])
    assert all(each in notes for each in ("gone is missing", "Sentence 2"))


def test_new_words_come_with_their_counts_and_a_warning_where_the_fields_change(tmp_path):
    context = study_of(tmp_path, lambda year: [("cs.LG" if year > 2009 else "hep-th", "a")] * 30)
    rows, notes = finish(context, "new_words")
    assert [tuple(row.values()) for row in rows] == [
        (2009, 1, "alexnet", 17, 7, 17),
        (2011, 1, "resnet", 16, 12, 0),
        (2011, 2, "vgg", 13, 6, 0),
    ]
    assert "changes sharply in 2011" in notes


def test_a_new_punctuation_mark_is_not_listed_as_a_new_word():
    counts = Counter({"—": 75, "covid-19": 9})
    history = SimpleNamespace(counts={2020: counts}, entry_years=dict.fromkeys(counts, 2020))
    assert new_words(history, [2020]).rows == [(2020, 1, "covid-19", 9, 0, 0)]


def test_a_word_that_changes_company_is_found_and_a_change_of_fields_alone_is_not(tmp_path):
    def papers(year):
        random, late = Random(year), year == 2011
        company = "vgg x " * 6 if late else "null [EQU] " * 6
        # "network" has one sense in each field, and the fields trade places.
        return [
            *[("math.CO", f"{filler(random)} {company} graph") for _ in range(40)],
            *[("math.CO", f"{word} " * 6) for word in ("vgg", "null") * 40],
            *[("cs.LG", f"network {filler(random)}") for _ in range(160 if late else 20)],
            *[
                ("hep-th", f"{'quark ' * 12} network {filler(random)}")
                for _ in range(20 if late else 160)
            ],
        ]

    rows, notes = finish(study_of(tmp_path, papers, shifts={"min_count": 20}), "shifts")
    assert rows[0]["word"] == "graph" and "network" not in [row["word"] for row in rows]
    assert (rows[0]["beside_before"], rows[0]["beside_after"]) == ("null", "vgg")
    assert rows[0]["papers_before"] == rows[0]["papers_after"] == 40
    assert "mix of fields differs" in notes


def test_a_date_comes_with_the_error_that_was_measured_for_these_very_models(tmp_path):
    def papers(year):
        random = Random(year)
        return [("cs.LG", f"{filler(random, 12)} {NEWEST[year]}") for _ in range(40)]

    rows, _ = finish(study_of(tmp_path, papers), "dating")
    errors = {row["method"]: row["error"] for row in rows}
    assert errors["calibrated"] == 0 and errors["middle year"] == 1 and errors["lowest loss"] > 0
    assert errors["TF-IDF ridge"] < errors["middle year"]
    texts = [f"{filler(Random(0), 12)} {word}" for word in NEWEST.values()]
    with pytest.warns(UserWarning, match="1 text.* under 6 words"):
        dates = Series().date([*texts, "the resnet"])
    assert dates["year"].tolist() == [*YEARS, 2011]
    assert dates["error"].fillna(-1).tolist() == [0, 0, 0, -1] and dates["trivial_error"][0] == 1

    last = tmp_path / "results" / "M_2011"
    words = [*json.loads((last / "tokenizer.json").read_bytes())["model"]["vocab"]]
    shutil.rmtree(last)
    own_model(last, words[words.index("a") :], 2012, 2012)
    with pytest.warns(UserWarning, match="No calibration"):
        assert Series().date(texts)[["year", "error"]].isna().all(axis=None)


@pytest.mark.parametrize(("name", "note"), [("shifts", "0 words"), ("dating", "No text is dated")])
def test_too_few_papers_give_a_note_and_no_figure(tmp_path, name, note):
    rows, notes = finish(study_of(tmp_path, lambda _: [("cs.LG", "a graph")] * 2), name)
    assert rows == [] and note in notes


def test_periods_that_cannot_be_compared_are_refused():
    with pytest.raises(UserError, match="early before late"):
        parse_config({"mining": {"shifts": {"early": [2008, 2012], "late": [2012, 2015]}}})
    beyond = parse_config({"mining": {"shifts": {"early": [2008, 2012], "late": [2019, 2022]}}})
    assert "ends by 2020" in BY_NAME["shifts"].needs(beyond).lacking
