from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from annualbert.config.schema import Vocab
from annualbert.vocabulary.growth import grow

years = st.lists(st.dictionaries(st.text("abc", min_size=1, max_size=2), st.integers(1, 9)))
caps = st.none() | st.integers(1, 6)


def test_a_word_enters_when_its_running_count_is_reached_alphabetically_within_a_year():
    counts = [(2008, {"zeta": 5, "slow": 3, "beta": 9}), (2009, {"slow": 2, "alpha": 5, "rare": 4})]
    assert list(grow(counts, Vocab(min_count=5)).items()) == [
        *(("beta", 2008), ("zeta", 2008), ("alpha", 2009), ("slow", 2009))
    ]


@given(years, st.integers(1, 12))
def test_the_last_word_list_is_that_of_counting_all_years_at_once(counts, least):
    total = sum(map(Counter, counts), Counter())
    expected = {word for word, count in total.items() if count >= least}
    assert set(grow(enumerate(counts), Vocab(min_count=least))) == expected


@given(years, st.integers(0, 5), caps, caps)
def test_later_years_change_no_earlier_id_and_caps_hold(counts, cut, most, most_new):
    settings = Vocab(min_count=4, max_words=most, max_new_words=most_new)
    whole = grow(enumerate(counts), settings)
    early = grow(enumerate(counts[:cut]), settings)
    assert [item for item in whole.items() if item[1] < cut] == list(early.items())
    assert list(whole)[: len(early)] == list(early)
    assert len(whole) <= (most or 99)
    assert all(n <= (most_new or 99) for year, n in Counter(whole.values()).items() if year)


def test_under_a_cap_the_most_frequent_enter_and_the_rest_wait():
    counts = [(2008, {"a": 1}), (2009, {"b": 2, "c": 7}), (2010, {})]
    assert grow(counts, Vocab(min_count=1, max_new_words=1)) == {"a": 2008, "c": 2009, "b": 2010}
