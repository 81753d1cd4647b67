import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.analyses.evaluation.links import pairs
from tests.analyses.evaluation.links.graphs import erdos_renyi


def unordered(some):
    return {frozenset(pair) for pair in some.tolist()}


@settings(max_examples=20)
@given(st.integers(12, 60), st.integers(2, 5), st.integers(0, 99))
def test_no_example_is_in_the_graph_behind_it_and_no_non_link_is_a_link(papers, folds, seed):
    links = pairs.distinct(erdos_renyi(papers, 50, seed))
    everything, hidden = unordered(links), []
    for fold in range(1, folds + 1):
        test = pairs.held_out(links, fold, folds, seed)
        hidden += everything - unordered(test.graph)
        assert len(test.graph) + len(test.links) + test.left_out == len(links)
        rounds = list(pairs.training_rounds(links, test, 60, seed))
        assert 0 < sum(len(each.links) for each in rounds) <= 60
        for examples in [test, *rounds]:
            assert unordered(examples.links) <= everything - unordered(examples.graph)
            assert not unordered(examples.non_links) & everything
            assert (examples.non_links[:, 0] != examples.non_links[:, 1]).all()
        for examples in rounds:
            assert unordered(examples.graph) | unordered(examples.links) <= unordered(test.graph)
            assert not unordered(examples.pairs) & unordered(test.pairs)
    assert len(hidden) == len(set(hidden)) == len(links)


def test_the_order_within_a_pair_does_not_tell_a_link_from_a_non_link():
    test = pairs.held_out(pairs.distinct(erdos_renyi(1000, 5000)), 1, 2, seed=0)
    for some in (test.links, test.non_links):
        assert 0.46 < (some[:, 0] < some[:, 1]).mean() < 0.54


def test_future_non_links_keep_the_new_paper_and_follow_their_protocol():
    years = np.repeat([2013, 2014, 2015, 2016], 50)
    links = pairs.distinct(erdos_renyi(200, 1500))
    graph, latest = links[years[links[:, 1]] <= 2014], links[years[links[:, 1]] == 2016]
    old, matched = (pairs.future(graph, latest, years, 2014, p, 0) for p in ("old", "matched"))
    for test in (old, matched):
        assert unordered(test.links) == unordered(latest[years[latest[:, 0]] < 2016])
        assert (years[test.pairs[:, 0]] == 2016).all()
        assert (test.links[:, 0] == test.non_links[:, 0]).all()
        assert not unordered(test.non_links) & unordered(links)
        assert test.graph is graph
    assert set(years[old.non_links[:, 1]]) == {2013, 2014}
    assert (years[matched.non_links] == years[matched.links]).all()


def test_training_for_later_years_predicts_the_links_of_papers_that_have_none_in_sight():
    links = pairs.distinct(erdos_renyi(300, 2000))
    rounds = list(pairs.newcomer_rounds(links, 4000, seed=0))
    assert sum(len(each.links) + each.left_out for each in rounds) == 4000
    for each in rounds:
        seen = np.isin(each.pairs, each.graph)
        assert not seen[:, 0].any() and 0.3 < seen[:, 1].mean() < 0.8
        assert (np.isin(each.links, each.graph) == np.isin(each.non_links, each.graph)).all()
        assert unordered(each.links) <= unordered(links)
        assert not unordered(each.non_links) & unordered(links)
