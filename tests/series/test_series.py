import shutil
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from annualbert import Series
from annualbert.errors import UserError
from tests.series.toy import (
    ENTERED,
    SENTENCE,
    YEARS,
    byte_level_model,
    own_series,
    uses,
    wordpiece_model,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore:This series has no text", "ignore:This is one chain"
)


@pytest.fixture(scope="module")
def series(results):
    return Series(results)


@torch.no_grad()
def stock_probabilities(folder, sentence):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(sentence, return_tensors="pt")
    logits = AutoModelForMaskedLM.from_pretrained(folder)(**inputs).logits
    chances = logits[inputs["input_ids"] == tokenizer.mask_token_id][0].softmax(0)
    return {token: chances[index].item() for token, index in tokenizer.get_vocab().items()}


@torch.no_grad()
def stock_states(folder, text):
    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0].numpy()


@pytest.mark.filterwarnings("ignore:The models of")
def test_fill_gives_the_stock_models_likeliest_words_with_their_counts(series, results):
    table = series.fill(SENTENCE, top=4)
    assert table["year"].unique().tolist() == YEARS
    for year, rows in table.groupby("year"):
        stock = stock_probabilities(results / f"M_{year}", SENTENCE)
        best = sorted(stock.keys() & ENTERED.keys(), key=stock.get, reverse=True)[:4]
        assert rows["word"].tolist() == best
        assert rows["probability"].tolist() == pytest.approx([stock[w] for w in best], rel=1e-4)
        assert rows["count"].tolist() == [uses(word, year) for word in best]
    assert series.fill("We study resnet [mask]", 2009)["unknown_words"].eq(1).all()


@pytest.mark.parametrize("through", [2008, 2011])
def test_a_word_is_absent_until_it_enters_even_where_a_model_has_a_row_for_it(tmp_path, through):
    series = Series(own_series(tmp_path, through))
    table = series.trend(SENTENCE, ["ResNet", "qubit"]).set_index("word")
    resnet, qubit = table.loc["ResNet"], table.loc["qubit"]
    assert resnet["status"].tolist() == ["absent", "absent", "known"]
    assert resnet["probability"].isna().tolist() == [True, True, False]
    assert resnet["entry_year"].tolist() == [2011] * 3 and resnet["count"].tolist() == [6, 6, 16]
    total = sum(uses(word, 2011) for word in ENTERED)
    assert resnet["per_million"].iloc[-1] == pytest.approx(16e6 / total)
    assert qubit["status"].eq("absent").all() and qubit["entry_year"].isna().all()
    assert "resnet" not in series.fill(SENTENCE, 2009, top=99)["word"].tolist()
    assert "resnet" not in series.neighbors("graph", 2009, top=99)["neighbor"].tolist()
    absent = series.neighbors("resnet", 2009)
    assert absent[["status", "entry_year"]].to_numpy().tolist() == [["absent", 2011]]


def test_neighbors_are_the_nearest_centred_embeddings(series, results):
    model = AutoModel.from_pretrained(results / "M_2011")
    rows = model.get_input_embeddings().weight.detach()[-len(ENTERED) :]
    rows -= rows.mean(0)
    cosines = pd.Series(torch.cosine_similarity(rows, rows[1][None]).numpy(), ENTERED.keys())
    expected = cosines.drop("graph").nlargest(3)
    found = series.neighbors("Graph", 2011, top=3)
    assert found["neighbor"].tolist() == expected.index.tolist()
    assert found["similarity"].tolist() == pytest.approx(expected.tolist(), abs=1e-5)


def test_embed_never_uses_a_model_later_than_the_text(series, results):
    texts = ["we study", "the graph", "a network .", "resnet", "we study a graph"]
    years = [2030, np.int64(2008), "2010-05-01", date(2011, 1, 1), 2009.0]
    models = [2011, 2008, 2009, 2009, 2009]
    states = [stock_states(results / f"M_{m}", t) for m, t in zip(models, texts, strict=True)]
    assert series.model_years(years) == models
    cls = series.embed(texts, years, "cls", aligned=False)
    assert np.allclose(cls, [each[0] for each in states], atol=1e-5)
    pooled = series.embed(pd.Series(texts, index=[9, 7, 5, 3, 1]), years, aligned=False)
    assert np.allclose(pooled, [each.mean(0) for each in states], atol=1e-5)


def test_a_long_text_is_embedded_whole(series, results):
    halves = ["we study " * 12, "a graph " * 12]
    states = np.vstack([stock_states(results / "M_2008", half) for half in halves])
    assert np.allclose(series.embed("".join(halves), 2008), states.mean(0), atol=1e-5)


def test_without_a_corpus_no_later_text_moves_an_aligned_vector(series):
    texts = ["we study", "a graph", "the network", "resnet vgg"]
    with pytest.warns(UserWarning, match="as `anchors`"):
        vectors = series.embed(texts, [2008, 2009, 2009, 2011])
        assert np.allclose(series.embed(texts[:3], [2008, 2009, 2009]), vectors[:3], atol=1e-5)
    alone, together = (series.embed(each, 2011, anchors=texts[:3]) for each in (texts[3], texts))
    assert np.allclose(alone, together[3], atol=1e-5)


def test_a_phrase_is_predicted_word_by_word(series, results):
    folder, sentence = results / "M_2011", "We study a [MASK] ."
    first = stock_probabilities(folder, "We study a [MASK] [MASK] .")["graph"]
    second = stock_probabilities(folder, "We study a graph [MASK] .")["network"]
    found = series.trend(sentence, ["Graph network", "graph qubit"], 2011)
    assert found["probability"][0] == pytest.approx(first * second, rel=1e-4)
    assert found["status"].tolist() == ["known", "absent"] and found["rank"].isna().all()


@pytest.mark.parametrize(
    "day",
    [
        *(date(2011, 3, 1), datetime(2011, 12, 31, 23, 59), pd.Timestamp("2011-01-01", tz="UTC")),
        *(np.datetime64("2011-03-01"), np.datetime64("2011-03-01", "ns"), pd.Period("2011-03")),
        *("2011-03", "2011-03-01", "03/04/2011", "March 2011", "2011Q2", 20110301),
    ],
    ids=repr,
)
def test_a_date_gets_the_last_model_finished_before_it(series, day):
    assert series.model_years(day) == series.model_years(pd.Series([day])) == [2009]
    assert np.array_equal(series.embed("a graph", day), series.embed("a graph", 2009))
    assert set(series.fill(SENTENCE, day)["year"]) == {2009}


def test_a_bare_year_names_its_own_model(series):
    years = [2011, "2011", " 2011 ", 2011.0, "2011.0", "2,011", np.float32(2011), pd.Period("2011")]
    assert series.model_years(years) == [2011] * len(years)
    assert series.model_years(["2012-01-01", "2010-01-01", "2009-12-31"]) == [2011, 2009, 2008]


def test_what_could_spoil_a_study_is_a_warning(series, tmp_path, recwarn):
    ahead = Series(own_series(tmp_path, through=2011))
    ahead.embed("a graph", 2011, aligned=False)
    assert not recwarn
    with pytest.warns(UserWarning, match="Lookahead: 1 text"):
        ahead.embed(["a graph", "a graph"], [2010, 2011])
    with pytest.warns(UserWarning, match="Lookahead: 1 text"):
        ahead.embed(["a graph", "a graph"], ["2011-06-01", "2012-06-01"])
    with pytest.warns(UserWarning, match="1 text.* longer"):
        series.embed(["graph " * 30, "graph " * 31], 2008, "cls")
    (tmp_path / "M_2009" / "OUTDATED.txt").touch()
    with pytest.warns(UserWarning, match="models of 2009 do not match"):
        Series(tmp_path)


def test_without_a_calibration_a_date_says_so_and_gives_no_year(series):
    with pytest.warns(UserWarning) as caught:
        table = series.date(["we study a graph .", "qubit"])
    assert "no year is given" in str(caught[0].message) and "1 text" in str(caught[1].message)
    assert table[["year", "error"]].isna().all(axis=None) and table["loss_2008"][0] > 0


def test_interpolation_at_the_endpoints_gives_the_endpoints(series, results, tmp_path):
    for share, year in [(0, 2008), (1, 2011)]:
        mixed = series.interpolate(2008, 2011, tmp_path / str(share), share)
        end = results / f"M_{year}"
        assert stock_probabilities(mixed, SENTENCE) == stock_probabilities(end, SENTENCE)
    beyond = series.interpolate(2008, 2011, tmp_path / "beyond", 1.5)
    a, b, c = (
        AutoModelForMaskedLM.from_pretrained(folder).lm_head.dense.weight
        for folder in (results / "M_2008", results / "M_2011", beyond)
    )
    assert torch.allclose(c, b + (b - a) / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("write", "mask", "token"),
    [(wordpiece_model, "[MASK]", "graph"), (byte_level_model, "<mask>", "Ġgraph")],
)
def test_other_peoples_series_open_whatever_their_tokenizer(tmp_path, write, mask, token):
    first = write(tmp_path / "bert-2019-90m", 0)
    write(tmp_path / "2020_1", 1)
    (tmp_path / "logs-2021").mkdir()
    series = Series(str(tmp_path))
    assert series.years == [2019, 2020]
    stock = stock_probabilities(first, f"We study a{mask} network.")
    for sentence in (SENTENCE, SENTENCE.replace("[MASK]", "<mask>")):
        graph, resnet = series.trend(sentence, ["graph", "resnet"], 2019).to_dict("records")
        assert graph["probability"] == pytest.approx(stock[token], rel=1e-4)
        assert resnet["status"] == "split" and 0 < resnet["probability"] < 1
    every = series.fill(SENTENCE, 2019, top=999)
    assert every.set_index("word")["probability"]["graph"] == pytest.approx(graph["probability"])
    assert every["word"].str.startswith("##").any() and every["count"].isna().all()
    assert not series.neighbors("graph")["neighbor"].str.startswith("##").any()
    assert np.allclose(
        series.embed("a graph", 2019)[0], stock_states(first, "a graph").mean(0), atol=1e-5
    )
    with pytest.warns(UserWarning, match="No calibration"):
        assert series.date("We study a graph.")["year"].isna().all()
    found = series.surprise("We study resnet.", 2020).iloc[0]
    assert found["words"] == 3 and found["surprise"] == found["by_model"] > 0


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda s: s.fill("We study graphs."), "no masks"),
        (lambda s: s.fill("[MASK] [MASK]"), "2 masks"),
        (lambda s: s.fill("a " * 40 + "[MASK]"), "reads at most 32"),
        (lambda s: s.fill(SENTENCE, 2010), "no model of 2010. The series has 2008, 2009, 2011"),
        (lambda s: s.fill(SENTENCE, top=0), "at least 1"),
        (lambda s: s.trend(None, "graph"), "reads the corpus"),
        (lambda s: s.surprise("a graph", 2009, by="sentence"), "'text' or 'word'"),
        (lambda s: s.neighbors("graph-network"), "not one word"),
        (lambda s: s.neighbors(""), "one word or phrase"),
        (lambda s: s.embed("a graph", 2007), "end of 2008, which is past 2007"),
        (lambda s: s.embed("a graph", "2008-12-31"), "past 2008-12-31.* the bare year 2008"),
        (lambda s: s.embed("a graph", pd.NaT), "not a year"),
        (lambda s: s.embed("a graph", np.datetime64("NaT", "D")), "not a year"),
        (lambda s: s.embed("a graph", float("nan")), "not a year"),
        (lambda s: s.embed("a graph", None), "not a year"),
        (lambda s: s.embed(["a", "a", "a"], [2008, 2009]), "3 texts and 2 years"),
        (lambda s: s.embed(["a", "a", "a"], [2008]), "3 texts and 1 year"),
        (lambda s: s.embed(["a", None], 2008), "position 2"),
        (lambda s: s.interpolate(2008, 2009, s.folder / "M_2011"), "exists already"),
        (lambda s: s.interpolate(2008, 2011, s.folder / "M_2010"), "taken for a year"),
        (lambda s: Series(s.folder.parent), "holds no yearly models. Give .*results"),
    ],
)
def test_a_mistake_gets_a_plain_message(series, ask, message):
    with pytest.raises(UserError, match=message):
        ask(series)


def test_a_folder_that_is_not_one_whole_model_a_year_gets_a_plain_message(results, tmp_path):
    first, second = wordpiece_model(tmp_path / "2019"), tmp_path / "2020"
    shutil.copytree(results / "M_2008", second)
    with pytest.raises(UserError, match="different tokenizers"):
        Series(tmp_path).date("a graph")
    (second / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match="2020 do not match their hashes"):
        Series(tmp_path).fill(SENTENCE)
    (second / "provenance.json").unlink()
    assert len(Series(tmp_path).fill(SENTENCE, 2019)) == 5
    with pytest.raises(UserError, match="2020 cannot be loaded"):
        Series(tmp_path).fill(SENTENCE)
    for file in first.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(UserError, match="2019 has no tokenizer"):
        Series(tmp_path).fill(SENTENCE)
    shutil.copytree(first, tmp_path / "2019-again")
    with pytest.raises(UserError, match="both models of 2019"):
        Series(tmp_path)


def test_a_whole_table_is_not_taken_for_its_column_names(series):
    with pytest.raises(UserError, match="one column"):
        series.embed(pd.DataFrame({"abstract": ["a graph", "we"]}), 2011)


def test_a_sentence_with_a_word_that_some_years_lack_says_which(series):
    with pytest.warns(UserWarning, match="models of 2008, 2009 lack a word"):
        series.trend("resnet [MASK]", "graph")


def test_a_checkpoints_steps_are_no_year_and_a_whole_date_is_one(tmp_path):
    for name in ("checkpoint-2000", "bert-2019", "chrono-19991231"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").touch()
    assert Series(tmp_path).years == [1999, 2019]
