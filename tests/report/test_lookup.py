from types import SimpleNamespace

import numpy as np
import pytest
from pandas import DataFrame

from annualbert import Series
from annualbert.config.schema import Config
from annualbert.corpus.terms import Terms
from annualbert.report.exhibits import exhibits_of
from annualbert.report.facts import Found
from annualbert.report.front import Front
from annualbert.report.lookup import NEIGHBOURS, Lookup, lookup_section
from annualbert.report.rendering import MOST_BYTES, render
from annualbert.report.scilit_tasks import map_section
from annualbert.report.section import Caption, Section, Table
from tests.report.browser import look_up, opened
from tests.series import toy


def page_of(folder, lookup, *sections, most_bytes=MOST_BYTES):
    parts = {
        "series": [lookup_section(SimpleNamespace(terms=Terms(), whole_chains=[1])), *sections]
    }
    exhibits = exhibits_of(parts, generated=True)
    page = render(Config(), Front("", "", {}), parts, exhibits, lookup, most_bytes)
    assert len(page) <= most_bytes
    (folder / "report.html").write_bytes(page)
    return folder / "report.html"


def random_lookup(words, years):
    """Neighbours that never repeat, which is the most that a page can be asked to hold."""
    rng, shape = np.random.default_rng(0), (len(words), len(years), NEIGHBOURS)
    counts = {year: rng.poisson(1e6 / np.arange(1, len(words) + 1)) for year in years}
    neighbours = rng.integers(len(words), size=shape)
    similarities = rng.integers(-20, 100, size=shape, dtype=np.int8)
    return Lookup(words, np.full(len(words), years[0]), counts, years, neighbours, similarities)


def assert_shown(page, lookup, place):
    for column, (_, _, near) in enumerate(look_up(page, lookup.words[place])[1].values()):
        pairs = lookup.neighbours[place, column], lookup.similarities[place, column]
        assert near == [[lookup.words[n], s / 100] for n, s in zip(*pairs, strict=True)]


@pytest.mark.parametrize("through", [2008, pytest.param(2011, marks=pytest.mark.full)])
def test_the_page_answers_as_series_does(tmp_path, through):
    series = Series(toy.own_series(tmp_path, through))
    with opened(page_of(tmp_path, Lookup.of(tmp_path, toy.YEARS))) as page:
        for word in ("graph", " AlexNet ", "resnet", "null", "="):
            text, years = look_up(page, word)
            near = series.neighbors(word, top=NEIGHBOURS)
            assert f"entered the vocabulary in {near['entry_year'][0]}" in text
            assert list(years) == toy.YEARS
            for trend in series.trend(toy.SENTENCE, word).to_dict("records"):
                uses, rate, shown = years[trend["year"]]
                own = near[near["year"] == trend["year"]].dropna(subset="neighbor")
                assert (uses, rate) == (trend["count"], pytest.approx(trend["per_million"], abs=1))
                assert [name for name, _ in shown] == list(own["neighbor"])
                cosines = [cosine for _, cosine in shown]
                assert cosines == pytest.approx(list(own["similarity"]), abs=0.0051)
        assert "not in the vocabulary" in look_up(page, "constructor")[0]


@pytest.mark.full
def test_what_does_not_fit_is_left_out_and_said_so_and_words_stay_text(tmp_path):
    words = ["</script><script>alert(1)</script>", "<img/src=x>", *(f"w{n}" for n in range(8000))]
    lookup = random_lookup(words, [2008, 2009, 2010])
    rows = [[f"row {n}", n] for n in range(9000)]
    large = Section("Large", "", tables=[Table(Caption("large", "Large.", ""), ["a", "b"], rows)])
    with opened(page_of(tmp_path, lookup, large, most_bytes=300_000), width=390) as page:
        for place in (0, 1, 1000):
            assert_shown(page, lookup, place)
        assert look_up(page, words[0])[0].startswith(f"{words[0]} entered")
        text, years = look_up(page, words[-1])
        assert "neighbours are left out for size" in text and "of 8,002 words" in text
        assert years[2009] == [lookup.counts[2009][-1], pytest.approx(13, abs=5), []]
        assert "for size: see results/report/series/large.tex" in page.inner_text("#large")
    with opened(page_of(tmp_path, lookup, most_bytes=60_000)) as page:
        assert "which are all that this page has room for" in look_up(page, words[-1])[0]


@pytest.mark.full
def test_the_papers_sizes_fit_in_15_mb(tmp_path):
    rng, names = np.random.default_rng(0), [f"Journal of subject {n}" for n in range(167)]
    pairs = [(a, b, rng.random()) for a in names for b in names if a < b]
    journals = dict.fromkeys(["median_distance", "nearest", "distance_to_nearest"], 1.0)
    points = {"x": rng.random(83_500), "y": rng.random(83_500)}
    tables = {
        "journal_map": DataFrame({"journal": names, "articles": 500, **journals}),
        "journal_distances": DataFrame(pairs, columns=["first", "second", "distance"]),
        "journal_points": DataFrame({"journal": names * 500, **points}),
    }

    class Mapped:
        def found(self, name, text):
            return Found(tables, [], {"dimensions": 32})

    words = [rng.bytes(4).hex() + str(n) for n in range(53_100)]
    lookup = random_lookup(words, list(range(2008, 2021)))
    with opened(page_of(tmp_path, lookup, map_section(Mapped()))) as page:
        assert not page.locator(".too-large").count()
        assert_shown(page, lookup, 40_000)
        assert len(look_up(page, words[-1])[1]) == 13
