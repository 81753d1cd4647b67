import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from annualbert.analyses.evaluation.links import predictors
from annualbert.analyses.evaluation.links.metrics import metrics
from annualbert.analyses.evaluation.links.pagerank import personalized_pagerank


@st.composite
def graphs(draw):
    """With isolated papers, leaves, several components and a hub."""
    papers, seed = draw(st.integers(3, 14)), draw(st.integers(0, 1000))
    graph = nx.gnp_random_graph(papers, draw(st.sampled_from([0.1, 0.3, 0.8])), seed)
    graph.add_edges_from((0, other) for other in range(1, draw(st.integers(2, papers))))
    pairs = np.array([(u, v) for u in graph for v in graph if u != v])
    return graph, predictors.adjacency(np.array(graph.edges, np.int32), papers), pairs


@settings(max_examples=40)
@given(graphs(), st.sampled_from([3, 10**6]))
def test_the_local_predictors_match_networkx_in_batches_of_any_size(drawn, at_once):
    graph, matrix, pairs = drawn
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(predictors, "ENTRIES_AT_ONCE", at_once)
        ours = predictors.local_scores(matrix, pairs := pairs[:40])
    oracles = {
        "common_neighbors": lambda g, some: [(len(nx.common_neighbors(g, *p)),) for p in some],
        "jaccard": nx.jaccard_coefficient,
        "preferential_attachment": nx.preferential_attachment,
        "adamic_adar": nx.adamic_adar_index,
        "resource_allocation": nx.resource_allocation_index,
    }
    assert list(ours) == list(oracles)
    for name, oracle in oracles.items():
        assert ours[name] == pytest.approx([each[-1] for each in oracle(graph, pairs.tolist())])


@settings(max_examples=25)
@given(graphs(), st.sampled_from([0.15, 0.5]), st.sampled_from([0.1, 1e-3, 1e-6]))
def test_pagerank_is_within_its_stated_bound_of_networkx(drawn, restart, tolerance):
    graph, matrix, pairs = drawn
    pairs = pairs[pairs[:, 0] % 5 == 0]
    exact = {
        u: nx.pagerank(graph, 1 - restart, {u: 1}, max_iter=2000, tol=1e-13)
        for u in set(pairs[:, 0].tolist())
    }
    ours = personalized_pagerank(matrix, pairs, restart, tolerance)
    for (u, v), score in zip(pairs.tolist(), ours, strict=True):
        assert abs(exact[u][v] - score) <= tolerance * graph.degree[v] + 1e-6


def test_all_five_metrics_are_those_of_one_set_of_predictions():
    random = np.random.default_rng(0)
    labels = np.repeat([True, False], 50)
    log_odds = labels + random.normal(size=100).round() - 1
    assert metrics(labels, log_odds) == pytest.approx(
        {
            "auc": sklearn.roc_auc_score(labels, log_odds),
            "accuracy": sklearn.accuracy_score(labels, log_odds > 0),
            "precision": sklearn.precision_score(labels, log_odds > 0),
            "recall": sklearn.recall_score(labels, log_odds > 0),
            "f1": sklearn.f1_score(labels, log_odds > 0),
        }
    )
    assert metrics(labels, np.full(100, -1.0))["precision"] is None
