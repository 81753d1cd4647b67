import itertools
import subprocess
import sys

import networkx as nx
import pytest

from annualbert.analyses.evaluation.links.analyses import ANALYSES
from annualbert.config.loading import parse_config
from annualbert.errors import UserError
from tests.analyses.evaluation.links.graphs import (
    TOPOLOGICAL,
    aucs,
    erdos_renyi,
    papers_of,
    study_of,
)
from tests.analyses.inline import records


@pytest.mark.parametrize(("papers", "links"), [(5000, 4000), (400, 4000)], ids=["sparse", "dense"])
def test_every_predictor_scores_chance_on_an_erdos_renyi_graph(tmp_path, papers, links):
    sample = {"pagerank": {"tolerance": 2e-3, "links": 1000}}
    context = study_of(tmp_path, papers_of(papers), erdos_renyi(papers, links), sample)
    scores = aucs(context.finish(TOPOLOGICAL), "links_topological", "method")
    assert list(scores.values()) == pytest.approx([0.5] * 6, abs=0.03)


def test_every_predictor_finds_the_structure_that_is_there(tmp_path):
    links = nx.powerlaw_cluster_graph(400, 3, 0.9, seed=0).edges
    found = study_of(tmp_path, papers_of(400), links, {"folds": 5}).finish(TOPOLOGICAL)
    assert min(aucs(found, "links_topological", "method").values()) > 0.6
    assert min(aucs(found, "links_topological", "fold").values()) > 0.7
    table = found.tables["links_topological"]
    assert (table.columns, len(table.rows)) == (("method", "fold", "metric", "value"), 6 * 5 * 5)


def test_an_edited_abstract_and_reordered_or_reversed_citations_rescore_nothing(tmp_path):
    papers, links = papers_of(100), erdos_renyi(100, 200)
    before = study_of(tmp_path, papers, links).finish(TOPOLOGICAL)
    papers[3]["abstract"] = "Something else."
    edited = study_of(tmp_path, papers, links)
    edited.finish(TOPOLOGICAL)
    assert [cached_task.kind.name for cached_task in edited.computed] == ["graph"]
    turned = study_of(tmp_path, papers, [*links[::-1, ::-1], *links[:9]])
    after = turned.finish(TOPOLOGICAL)
    assert [cached_task.kind.name for cached_task in turned.computed] == ["citations", "graph"]
    assert after.tables["links_topological"] == before.tables["links_topological"]


def test_every_citation_is_kept_or_dropped_for_a_reason(tmp_path):
    a, b, c = (paper["id"] for paper in papers_of(10)[:3])
    text = f"{a},{b}\n{b},{a}\n{a},{c}\n{c},{c}\n#REF!,{a}\n{a}\n"
    with pytest.raises(UserError, match=r"links\.tsv, line 6.*max_unreadable"):
        study_of(tmp_path, papers_of(10), text).finish(TOPOLOGICAL)
    found = study_of(tmp_path, papers_of(10), text + f"{a},{b}\n" * 100).finish(TOPOLOGICAL)
    assert {row["reason"]: row["links"] for row in records(found.tables["links_accounting"])} == {
        None: 2,
        "the line cannot be read": 1,
        "a paper is not in the corpus": 1,
        "a paper cites itself": 1,
        "it repeats a link, either way round": 101,
    }
    assert "Of 106 citations, 2 are kept" in found.notes[0]


@pytest.mark.parametrize(
    ("citations", "note"),
    [
        ("x\ty\n", "too few to score"),
        ("citing,cited\n", "too few to score"),
        (list(itertools.combinations(range(12), 2)), "too few pairs that are not linked"),
    ],
)
def test_a_graph_that_cannot_be_scored_gives_a_note_and_no_figure(tmp_path, citations, note):
    found = study_of(tmp_path, papers_of(12), citations).finish(TOPOLOGICAL)
    assert not found.tables["links_topological"].rows
    assert note in found.notes[-1]


def test_each_analysis_needs_only_the_models_that_it_may_use():
    def needs(**settings):
        config = parse_config({"inputs": {"citations": "nowhere"}, **settings})
        return [analysis.needs(config) for analysis in ANALYSES]

    assert [list(each.models) for each in needs()] == [[], ["2020", "all"], ["2014"]]
    assert all("nowhere" in each.absent for each in needs())
    assert needs(years={"fold": [2014]})[2].models == ["2013"]
    assert "temporal.t0" in needs(years={"base": 2015})[2].lacking
    assert all(each.lacking for each in needs(inputs={}))


def test_the_login_node_loads_no_heavy_library():
    code = (
        "import sys; from annualbert.analyses.evaluation.links import static, temporal\n"
        "assert not {'torch', 'sklearn', 'scipy', 'numba', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
