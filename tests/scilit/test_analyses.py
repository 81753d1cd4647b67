"""The whole group on generated journals, in this process."""

import json
import sys
from collections import Counter

import numpy as np
import pytest
from sklearn.metrics import f1_score, top_k_accuracy_score
from transformers import AutoTokenizer, pipeline

from annualbert import JournalFinder
from annualbert.analyses.encoders.texts import read_lines
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, read_split
from annualbert.cli import main
from annualbert.demo import journals
from annualbert.errors import UserError
from annualbert.scilit.categories import read_mapping, sort_corpus
from annualbert.scilit.journal_map import geometry
from annualbert.scilit.overlap import compare_subwords
from annualbert.scilit.pretraining import (
    ask_for_splits,
    ask_for_subwords,
    scilitbert_job,
    train_scilitbert,
)
from annualbert.scilit.rankings import ranking_scores
from annualbert.scilit.tasks import ask_for_classifier, score_journals, score_topics
from tests.analyses.inline import Inline, records

SETTINGS = {
    "tokenizers": {"bpe": 900, "wordpiece": 400},
    "model": {"layers": 1, "heads": 2, "hidden": 32, "max_length": 48, "dropout": 0},
    "training": {"epochs": 1, "learning_rate": 3e-3},
    "baselines": [],
    "journals": {"min_articles": 20, "dev": 0.1, "test": 0.2},
    "topics": {"min_articles": 20, "dev": 0.1, "test": 0.1},
    "fine_tuning": {task: {"learning_rate": 1e-2} for task in ("journals", "topics")},
}


@pytest.fixture(scope="module")
def context_with(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("scilit"), journals.articles(count=30)
    for row in rows[::3]:
        row["journal"] = row["journal"].upper()
    rows += [row | {"journal": "Tiny"} for row in journals.articles(count=1, seed=1)]
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def context(rerun={}, approve=None, **changes):  # noqa: B006
        inputs = {"scilit": str(folder / "a.jsonl")}
        return Inline(
            folder, inputs=inputs, scilit=SETTINGS | changes, rerun=rerun, approve=approve
        )

    return context


@pytest.fixture(scope="module")
def scored(context_with):
    return context_with().finish(score_journals)


def splits_of(context, task):
    data = context.finish(lambda context: ask_for_splits(context, task).source("data"))
    return {split: read_split(data.path, split) for split in SPLITS}


def test_each_large_journal_is_split_alike_whatever_its_spelling(context_with):
    splits = splits_of(context_with(), "journals")
    for split, count in {"train": 21, "dev": 3, "test": 6}.items():
        labels = Counter(example.label for example in splits[split])
        assert len(labels) == 14 and set(labels.values()) == {count}
        assert all(label.startswith("Generated Journal") for label in labels)
    assert len({example.texts[0] for split in splits.values() for example in split}) == 420


def test_no_test_article_is_among_the_pretraining_tokens(context_with):
    context = context_with()
    job = context.finish(scilitbert_job)
    text = AutoTokenizer.from_pretrained(job.tokenizer).decode(
        np.fromfile(job.train[0].path, "<u2")
    )
    abstracts = [each for each in text.split("[SEP]") if each]
    tasks = [splits_of(context, task) for task in ("journals", "topics")]
    read = {
        split: sum(e.texts[0].endswith(tuple(abstracts)) for task in tasks for e in task[split])
        for split in SPLITS
    }
    assert read["test"] == 0 and read["train"] > 400
    packed = job.recipe.batch_size * 46
    assert packed == pytest.approx(20 * job.tokens / len(abstracts), abs=23)


def test_the_table_has_every_model_and_the_finder_learns(scored):
    test = {
        (r["model"], r["metric"]): r["value"]
        for r in records(scored.tables["journals"])
        if r["split"] == "test"
    }
    assert {model for model, _ in test} == {
        "majority",
        "tf-idf",
        "ScilitBERT",
        "no pretraining",
        "the finder",
    }
    assert test["majority", "top_10"] == pytest.approx(10 / 14)
    assert test["tf-idf", "accuracy"] > 0.9 and test["ScilitBERT", "top_5"] > 0.6
    assert test["ScilitBERT", "ms_a_sample"] > 0


def test_the_saved_finder_is_a_stock_classifier_with_the_tables_score(context_with, scored):
    ((_, saved),) = scored.folders.items()
    finder, stock = JournalFinder(saved.path), pipeline("text-classification", str(saved.path))
    test = splits_of(context_with(), "journals")["test"]
    best = [finder.suggest(abstract=example.texts[0]).iloc[0] for example in test]
    right = np.mean([each.journal == e.label for each, e in zip(best, test, strict=True)])
    assert ("the finder", None, "test", "accuracy", right) in scored.tables["journals"].rows
    assert right > 0.9 and best[0].nearest.count(" | ") == 2
    theirs = stock([each.texts[0] for each in test], truncation=True)
    right = np.mean([each["label"] == e.label for each, e in zip(theirs, test, strict=True)])
    assert ("ScilitBERT", 0, "test", "accuracy", right) in scored.tables["journals"].rows
    assert finder.suggest(abstract=test[0].texts[0], top=99)["probability"].sum() == pytest.approx(
        1
    )


@pytest.mark.filterwarnings("ignore:The finder learned")
def test_the_command_gives_ten_journals_or_a_plain_error(scored, monkeypatch, capsys, tmp_path):
    ((_, saved),) = scored.folders.items()

    def run(*arguments, results=saved.path):
        monkeypatch.setattr(
            sys, "argv", ["annualbert", "journals", "--results", str(results), *arguments]
        )
        main()

    run("--title", "On the qubit", "--abstract", "We study the <i>photon</i>.", "--json")
    assert [row["rank"] for row in json.loads(capsys.readouterr().out)] == list(range(1, 11))
    for arguments, results, cause in [
        ((), saved.path, "no text"),
        (("--title", "a"), tmp_path, "no journal finder"),
    ]:
        with pytest.raises(SystemExit):
            run(*arguments, results=results)
        assert cause in capsys.readouterr().err


def test_the_margin_and_the_map_of_categories_compute_nothing_again(context_with, scored, tmp_path):
    plain = context_with(categories={"margin": 0}).finish(sort_corpus)
    files = context_with().store.root.glob("cells/article-topics-*/predicted.jsonl")
    _, topics, margins = zip(*(row for file in files for row in read_lines(file)), strict=True)
    assert {name: count for name, count, _ in plain.tables["categories"].rows} == Counter(topics)
    assert len(topics) == 434

    (tmp_path / "map.csv").write_text("topic,category\nmath,FORMAL\nCS,FORMAL\n")
    margin = float(np.median(margins))
    context = context_with(categories={"margin": margin, "file": str(tmp_path / "map.csv")})
    found = context.finish(sort_corpus)
    shares = {name: share for name, _, share in found.tables["categories"].rows}
    assert not context.computed and sum(shares.values()) == pytest.approx(1)
    assert shares["UNCERTAIN"] == pytest.approx(0.5, abs=0.02) and not {"math", "cs"} & set(shares)
    assert "physics" in found.notes[0]


def test_a_task_without_labels_is_a_note_and_too_large_a_one_an_error(context_with):
    found = context_with(topics={"min_articles": 1000}).finish(score_topics)
    assert not found.tables["topics"].rows and "scilit.topics.min_articles" in found.notes[0]
    with pytest.raises(UserError, match="420 articles to fine-tune on"):
        context_with(max_task_articles=100).finish(score_journals)


def test_training_it_again_at_a_cost_needs_the_users_word(context_with, scored):
    changes = {"training": {"epochs": 1, "packed": False}, "rerun": {"max_gpu_hours": 0}}
    with pytest.raises(UserError, match="train ScilitBERT again") as stop:
        context_with(**changes).finish(train_scilitbert)
    code = str(stop.value).partition("approve=")[2].split()[0]
    found = context_with(**changes, approve=code).finish(train_scilitbert)
    assert (
        found.about["recipe"].items() >= {"packed": False, "batch_size": 20, "beta2": 0.999}.items()
    )


def test_ranking_scores_match_scikit_learn():
    random, labels = np.random.default_rng(0), list("abcdefghijklm")
    scores, true = random.normal(size=(300, 13)), random.choice(labels, 300)
    ours = ranking_scores(scores, labels, [Example([""], label) for label in true])
    predicted = np.array(labels)[scores.argmax(1)]
    assert list(ours.values()) == pytest.approx(
        [
            np.mean(predicted == true),
            f1_score(true, predicted, average="macro"),
            *(top_k_accuracy_score(true, scores, k=k) for k in (5, 10)),
        ]
    )


def test_distances_and_compactness_of_a_worked_example():
    points = np.array([[-1, 0], [1, 0], [3, 2], [3, 6], [0, 20]])
    found = geometry(points, list("aabbc"))
    assert found["journal_map"][:2] == [("a", 2, 1, "b", 5), ("b", 2, 2, "a", 5)]
    assert found["journal_distances"][:2] == [("a", "b", 5), ("a", "c", 20)]


@pytest.mark.parametrize(
    "content",
    [
        b'topic,category\n"Chemistry, Physical",CHEM\n',
        "\ufeffMy map\r\nCategory;Topic;\r\n\r\nCHEM; chemistry, physical ;\r\n".encode(),
        "topic\tcategory\nChemistry, Physical\tCHEM".encode("utf-16"),
    ],
)
def test_the_map_of_categories_as_people_save_it(tmp_path, content):
    (tmp_path / "map.csv").write_bytes(content)
    assert read_mapping(tmp_path / "map.csv") == {"chemistryphysical": "CHEM"}


@pytest.mark.parametrize("rows", ["Chemistry, Physical,CHEM", "a,", '"a,X'])
def test_a_bad_row_of_the_map_is_named(tmp_path, rows):
    (tmp_path / "map.csv").write_text(f"topic,category\n{rows}\n")
    with pytest.raises(UserError, match=r"map\.csv.* line 2"):
        read_mapping(tmp_path / "map.csv")


def test_a_finder_that_is_its_model_alone_still_answers(context_with, scored):
    folder = context_with().finish(lambda context: ask_for_classifier(context, "journals")).path
    text = splits_of(context_with(), "journals")["test"][0].texts[0]
    best = JournalFinder(folder).suggest(abstract=text).iloc[0]
    (theirs,) = pipeline("text-classification", str(folder))(text, truncation=True)
    assert (best.journal, best.nearest) == (theirs["label"], "")
    assert best.probability == pytest.approx(theirs["score"], rel=1e-4)


def test_the_tokens_that_only_one_vocabulary_has_are_listed_by_their_uses(context_with):
    context = context_with()
    only = {(a, b): tokens for a, b, tokens in context.finish(compare_subwords).about["only"]}
    tokens = only["ScilitBERT BPE", "ScilitBERT WordPiece"]
    lacking = context.finish(
        lambda context: ask_for_subwords(context, "wordpiece").source("wordpiece")
    )
    assert (
        tokens
        and not {t for t, _ in tokens} & AutoTokenizer.from_pretrained(lacking.path).vocab.keys()
    )
    assert [uses for _, uses in tokens] == sorted((uses for _, uses in tokens), reverse=True)
