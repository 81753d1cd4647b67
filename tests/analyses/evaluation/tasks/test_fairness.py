import numpy as np
import pytest
from pandas import DataFrame
from sklearn.metrics import f1_score

from annualbert.analyses.encoders.wording import without_markers
from annualbert.analyses.engine.cached_tasks import TaskContext
from annualbert.analyses.evaluation.tasks.arxiv import draw_tasks
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, read_split, write_splits
from annualbert.analyses.evaluation.tasks.leads import lead
from annualbert.analyses.evaluation.tasks.scores import label_counts, resampled
from annualbert.analyses.evaluation.tasks.worded import worded_splits
from annualbert.config.evaluation import ArxivTasks
from annualbert.corpus.sampling import papers_in
from annualbert.storage.store import SHARDS
from tests.analyses.inline import source
from tests.pretrained import tiny_start
from tests.tiny import tiny_model, tiny_year

TRUE = np.random.default_rng(0).choice(list("aab"), 400)


def draws(predicted):
    counts = label_counts(TRUE.tolist(), list(predicted))
    return np.array([resampled(counts, "weighted_f1", by_chance) for by_chance in (False, True)])


def right(share, seed):
    random = np.random.default_rng(seed)
    return np.where(random.random(len(TRUE)) < share, TRUE, random.permutation(TRUE))


def test_the_draws_vary_as_scikit_learns_scores_of_resampled_examples_do():
    predicted, random = right(0.6, 1), np.random.default_rng(1)
    samples = random.integers(len(TRUE), size=(200, len(TRUE)))
    theirs = [f1_score(TRUE[each], predicted[each], average="weighted") for each in samples]
    ours, chance = draws(predicted)
    assert ours[0] == pytest.approx(f1_score(TRUE, predicted, average="weighted"))
    assert ours[1:].std() == pytest.approx(np.std(theirs), rel=0.15)
    shuffled = [
        f1_score(TRUE, random.permutation(predicted), average="weighted") for _ in range(100)
    ]
    assert chance[0] == pytest.approx(np.mean(shuffled), abs=0.01)


def test_a_lead_needs_its_interval_two_seeds_and_a_method_that_beats_chance():
    good, fair = [draws(right(0.9, seed)) for seed in range(3)], draws(right(0.4, 3))
    assert (
        lead(good, fair, True, 10)["established"] and lead(good[:1], fair, False, 10)["established"]
    )
    assert not lead(good[:1], fair, True, 1)["established"]
    one_better = right(0.4, 3)
    wrong = np.flatnonzero(one_better != TRUE)[0]
    one_better[wrong] = TRUE[wrong]
    assert not lead([draws(one_better)], fair, False, 1)["established"]
    found = lead([draws(["b"] * len(TRUE))], draws(right(0, 4)), False, 1)
    assert found["high"] < 0 and not found["established"]


@pytest.mark.parametrize("heldout_test", [True, False])
def test_the_series_has_read_no_test_abstract_unless_the_papers_way_is_asked(
    tmp_path, heldout_test
):
    corpus, sizes = tiny_year(tmp_path / "corpus", 2008), ArxivTasks(heldout_test=heldout_test)
    draw_tasks(TaskContext(tmp_path, tmp_path), [source(corpus)], sizes, seed=0)
    read = {p["abstract"] for p in papers_in([corpus], "abstract", "heldout") if not p["heldout"]}
    for task in ("major", "pairs"):
        train, dev, test = (
            {t for e in read_split(tmp_path / task, s) for t in e.texts} for s in SPLITS
        )
        assert test and read.isdisjoint(test) == heldout_test and test.isdisjoint(train | dev)


def drawn_from(folder, documents, passages, categories):
    rows = [
        {"id": str(d), "abstract": f"{d} {p}", "categories": [categories[d % len(categories)]]}
        | {"heldout": (d * passages + p) % 10 == 0}
        for d in range(documents)
        for p in range(passages)
    ]
    (folder / "corpus" / SHARDS).mkdir(parents=True)
    DataFrame(rows).to_parquet(folder / "corpus" / SHARDS / "part-00000.parquet")
    return draw_tasks(TaskContext(folder, folder), [source(folder / "corpus")], ArxivTasks(), 0)


def test_long_documents_leave_the_training_set_its_share(tmp_path):
    sizes = drawn_from(tmp_path, 65, 20, ["cs.AI", "hep-th"])["sub"]
    assert (sizes["train"] + sizes["dev"], sizes["test"]) == (55, 10)


def test_a_task_with_one_label_is_empty(tmp_path):
    sizes = drawn_from(tmp_path, 100, 1, ["hep-th", "hep-ph"])
    assert sizes["sub"]["train"] and not sizes["cross_field"]["train"]


def test_a_marker_leaves_the_words_around_it_apart():
    text = "the [EQU]CDM model [CITE], in [EQU] dimensions"
    assert without_markers(text) == "the CDM model, in dimensions"


def test_each_model_gets_a_text_in_its_own_form(tmp_path):
    text = "We study -LRB- [[ graph ]] -RRB- [EQU] , as in ( Simov et al. , 2005 ) ."
    write_splits(tmp_path / "data", dict.fromkeys(SPLITS, (Example([text], "x"),)))
    ours, theirs = tiny_model(tmp_path / "ours"), tiny_start(tmp_path / "theirs", "bert")
    forms = [
        worded_splits(tmp_path / "data", "classification", m)[0][2][0].texts[0]
        for m in (ours, theirs)
    ]
    assert forms == [
        "We study ([[ graph ]]) [EQU], as in [CITE].",
        "We study ([[ graph ]]), as in (Simov et al., 2005).",
    ]
    tagged = Example(["a", "-LRB-", "quark", "zebra", "graph"], spans=[(2, 4, "X"), (4, 5, "X")])
    write_splits(tmp_path / "data", dict.fromkeys(SPLITS, (tagged,)))
    splits, unknown = worded_splits(tmp_path / "data", "ner", ours)
    assert splits[2][0].texts[1] == "(" and unknown == 0.5
