"""The rule that chooses a recipe, and the n-gram models that a trained model must beat."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from annualbert.chain.jobs import recipe_for
from annualbert.chain.quality import weak_models
from annualbert.config.loading import parse_config
from annualbert.errors import UserError
from annualbert.training import batches
from annualbert.training.ngrams import ngram_losses
from annualbert.vocabulary.reserved import FIRST_WORD
from tests.training.toy import RECIPES, started, toy_spec

FULL_SIZE = parse_config({})


@pytest.mark.parametrize("tokens_a_word", [1, 7.2 / 2.7])
def test_the_papers_full_text_gets_the_papers_epochs(tokens_a_word):
    words = {"base": 1.2e9, "later": 0.09e9, "one_time": 2.7e9}
    recipes = [recipe_for(FULL_SIZE, phase, n * tokens_a_word) for phase, n in words.items()]
    assert [recipe.epochs for recipe in recipes] == [2, 1, 1]
    assert [recipe.learning_rate for recipe in recipes] == [2e-4, 1e-4, 2e-4]
    assert recipes[0].init == "roberta"


def test_abstracts_at_full_size_get_as_many_steps_as_a_corpus_of_that_size_needs():
    recipe = recipe_for(FULL_SIZE, "base", 75_000_000)
    assert 20_000 < recipe.epochs * 75_000_000 / (recipe.batch_size * 510) < 35_000


def test_what_the_user_sets_wins_for_any_amount_of_text():
    given = {"base": {"epochs": 3, "learning_rate": 1e-3}, "batch_size": 7, "init": "roberta"}
    config = parse_config({"training": given})
    (recipe,) = {recipe_for(config, "base", tokens) for tokens in (0, 10**4, 10**10)}
    assert (recipe.epochs, recipe.learning_rate, recipe.batch_size) == (3, 1e-3, 7)


def test_auto_is_refused_with_what_to_write():
    with pytest.raises(UserError, match=r"training.recipe.*Write `fast`, or `paper` to keep"):
        parse_config({"training": {"recipe": "auto"}})


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_the_plan_shows_the_steps_that_the_trainer_takes(tmp_path, recipe):
    spec = toy_spec(tmp_path, **recipe)
    assert spec.job.steps == started(spec).schedule.steps


def test_the_ngram_losses_are_those_of_a_plain_count(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_SCANNED", 97)  # pairs that straddle two stretches count too
    job = toy_spec(tmp_path, **RECIPES["replay"]).job
    text = [
        int(t) for f in job.earlier + job.train for t in np.fromfile(tmp_path / f.path, f.dtype)
    ]
    pairs = Counter(pair for pair in pairwise(text) if pair[1] >= FIRST_WORD)
    words = range(FIRST_WORD, job.vocabulary_size)

    def smoothed(counts):
        return {word: (counts[word] + 0.5) / (counts.total() + len(words) / 2) for word in words}

    unigram = smoothed(Counter(word for _, word in pairs.elements()))
    continuation = smoothed(Counter(word for _, word in pairs))

    def bigram(left, word):
        after = [count for (first, _), count in pairs.items() if first == left]
        if not after:
            return continuation[word]
        spared = 0.75 * len(after) * continuation[word]
        return (max(pairs[left, word] - 0.75, 0) + spared) / sum(after)

    assert sum(bigram(FIRST_WORD, word) for word in words) == pytest.approx(1)
    sample = batches.fixed_sample(batches.open_rows(tmp_path, job.heldout, job))
    asked = [sample.original[row, at - 1 : at + 1] for row, at in np.argwhere(sample.chosen)]
    assert ngram_losses(tmp_path, job) == pytest.approx(
        (
            len(asked),
            np.mean([-math.log(unigram[word]) for _, word in asked]),
            np.mean([-math.log(bigram(*pair)) for pair in asked]),
        )
    )


def test_only_a_model_that_loses_to_the_bigram_is_named():
    good = {"name": "2008", "heldout_loss": 4.0, "bigram_loss": 5.0}
    unscored = {"name": "2010", "heldout_loss": None, "bigram_loss": None}
    assert weak_models({"2008": good, "2009": unscored}) is None
    named = weak_models({"2008": good, "2009": good | {"heldout_loss": 5.2}})
    assert named.startswith("M_2009 (5.20 nats against 5.00) does not beat a bigram")
