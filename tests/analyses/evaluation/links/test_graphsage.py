from collections import Counter

import numpy as np
import pytest
import torch

from annualbert.analyses.evaluation.links.graphsage import GraphSageModel, Neighbourhoods
from annualbert.analyses.evaluation.links.pairs import Examples
from annualbert.config.links import GraphSage
from tests.analyses.evaluation.links.graphs import (
    GRAPHSAGE,
    SMALL,
    TEMPORAL,
    aucs,
    erdos_renyi,
    papers_of,
    study_of,
    tiny_encoder,
    within_categories,
)

QUICK = {"graphsage": SMALL | {"train_links": 20}}


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return [tiny_encoder(tmp_path_factory.mktemp("encoder"), seed) for seed in range(2)]


def done(context):
    return Counter(cached_task.kind.name for cached_task in context.computed)


@pytest.mark.parametrize(
    ("papers", "links"), [(3000, 3000), pytest.param(200, 3000, marks=pytest.mark.full)]
)
def test_graphsage_scores_chance_on_an_erdos_renyi_graph(tmp_path, encoders, papers, links):
    settings = {"graphsage": SMALL | {"train_links": 3000 if papers > 200 else 30_000}}
    models = {"2014": encoders[0], "2016": encoders[0]}
    context = study_of(tmp_path, papers_of(papers), erdos_renyi(papers, links), settings, models)
    static = aucs(context.finish(GRAPHSAGE), "links_graphsage", "features")
    assert list(static.values()) == pytest.approx([0.5] * 6, abs=0.03)
    later = aucs(context.finish(TEMPORAL), "links_temporal", "features", "negatives")
    # A quarter of 2016's links lead to 2015. All the others are a toss.
    assert later.pop(("age", "old")) == pytest.approx(0.5 + 1 / 4 / 4, abs=0.03)
    assert later["age", "matched"] == 0.5
    matched = [auc for (_, negatives), auc in later.items() if negatives == "matched"]
    assert matched == pytest.approx([0.5] * 7, abs=0.03)


def test_features_that_decide_the_links_predict_them_in_later_years(tmp_path, encoders):
    papers = [paper | {"abstract": paper["abstract"].split()[0]} for paper in papers_of(400)]
    settings = {"graphsage": SMALL | {"train_links": 2500}}
    context = study_of(
        tmp_path, papers, within_categories(400, 1500), settings, {"2014": encoders[0]}
    )
    scores = aucs(context.finish(TEMPORAL), "links_temporal", "features", "negatives")
    # A quarter of the non-links are within a category too, so 0.875 is the most there is.
    assert min(scores["subcategory", "matched"], scores["text", "matched"]) > 0.83
    assert scores["tf_idf_cosine", "matched"] > 0.83
    assert scores["text", "matched"] > scores["text_cosine", "matched"] - 0.03
    assert 0.7 < scores["major_category", "matched"] < scores["subcategory", "matched"]
    assert scores["random", "matched"] < 0.56


def test_changing_papers_after_t0_changes_nothing_that_was_trained_at_t0(tmp_path, encoders):
    def trained(folder, papers, links):
        context = study_of(folder, papers, links, QUICK, {"2014": encoders[0]})
        context.finish(TEMPORAL)
        cached_tasks = [
            cached_task
            for cached_task in context.asked.values()
            if cached_task.kind.name == "graphsage-t0"
        ]
        return {c.entry: context.ask(c).source("weights.safetensors").digest for c in cached_tasks}

    papers, links = papers_of(200), erdos_renyi(200, 400)
    before = trained(tmp_path / "before", papers, links)
    for paper in papers[120:]:
        paper |= {"abstract": "w1 w1", "categories": ["astro-ph.CO"]}
    # Later papers now also cite old ones that had no link.
    later = [(120 + number % 70, number) for number in range(120)]
    after = trained(tmp_path / "after", papers[:190], [*links[links.max(axis=1) < 120], *later])
    assert len(before) == 4 and after == before


def test_adding_a_baseline_reruns_only_its_own_tasks_and_a_missing_one_sinks_nothing(
    tmp_path, encoders
):
    def run(*baselines):
        models = {"2014": encoders[0], "2016": encoders[0]}
        context = study_of(
            tmp_path, papers_of(100), erdos_renyi(100, 400), QUICK, models, baselines
        )
        return context, context.finish(GRAPHSAGE), context.finish(TEMPORAL)

    _, before, _ = run()
    gone = {"name": "Gone", "model": str(tmp_path / "gone")}
    context, static, temporal = run({"name": "Other", "model": str(encoders[1])}, gone)
    assert all("Other" in cached_task.label for cached_task in context.computed)
    assert done(context) == {
        "encoder": 1,
        "embedding": 5,
        "graphsage": 2,
        "graphsage-t0": 1,
        "graphsage-later": 2,
        "cosine": 1,
        "cosine-later": 2,
    }
    assert set(before.tables["links_graphsage"].rows) < set(static.tables["links_graphsage"].rows)
    assert set(aucs(temporal, "links_temporal", "encoder")) == {None, "Other", "M_2014"}
    assert static.notes[0].startswith("Gone is missing")
    assert "Other may have been trained on text from after 2014." in temporal.notes


def test_a_corpus_without_categories_or_later_links_gets_notes_for_what_it_lacks(tmp_path):
    papers = [paper | {"categories": []} for paper in papers_of(100)]
    context = study_of(tmp_path, papers, erdos_renyi(60, 200), QUICK)
    static, temporal = context.finish(GRAPHSAGE), context.finish(TEMPORAL)
    assert list(aucs(static, "links_graphsage", "features")) == ["random", "tf_idf_cosine"]
    assert "The subcategory is left out: papers do not differ in it." in static.notes
    assert not temporal.tables["links_temporal"].rows
    assert "2015, 2016" in temporal.notes[0]


def test_with_every_neighbour_the_layers_are_the_papers_equation():
    links, random = erdos_renyi(30, 40), np.random.default_rng(0)
    features, pairs = (
        random.normal(size=(30, 8)).astype(np.float16),
        random.integers(30, size=(20, 2)),
    )
    model = GraphSageModel(features, GraphSage(width=6, fan_out=30, similarity=False), seed=0)
    joined = np.eye(30)
    joined[*links.T] = joined[*links[:, ::-1].T] = 1
    mean, network = torch.tensor(joined / joined.sum(1, keepdims=True)).float(), model._network
    u, v = network.second(mean @ network.first(mean @ torch.tensor(features).float()).relu())[
        pairs.T
    ]
    expected = (network.mlp(torch.cat([u, v], 1)) + network.mlp(torch.cat([v, u], 1))) / 2
    found = model.log_odds(Examples(30, links, pairs[:10], pairs[10:]))
    np.testing.assert_allclose(found, expected[:, 0].detach(), atol=1e-3)


def test_neighbours_are_drawn_evenly_and_none_twice():
    star = np.array([(0, leaf) for leaf in range(1, 8)])
    graph = Neighbourhoods(Examples(9, star, star, star), 3, torch.device("cpu"))
    torch.manual_seed(0)
    drawn = graph.of(torch.zeros(7000, dtype=torch.long))[0].view(-1, 4)
    assert (drawn.diff() > 0).all()
    assert drawn.flatten().bincount().tolist() == pytest.approx([7000] + [3000] * 7, rel=0.05)
    assert [each.tolist() for each in graph.of(torch.tensor([8, 3]))] == [[8, 3, 0], [0, 1]]
