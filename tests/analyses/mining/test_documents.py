"""The passages of one document agree, so a document is the unit of every error and split."""

import numpy as np
import pytest

from annualbert.analyses.mining.dating.fitting import errors
from annualbert.analyses.mining.forests import split_by_document
from annualbert.analyses.mining.forgetting import by_document, mean_loss


def test_repeating_a_documents_passages_shrinks_no_error():
    rng = np.random.default_rng(0)
    losses, documents = np.array([rng.normal(50, 9, 12), np.full(12, 10)]), np.arange(12)
    many = np.tile(documents, 20)
    assert mean_loss(by_document(losses[:, many], many)) == pytest.approx(mean_loss(losses))
    truth = np.repeat([2000, 2001, 2002], 4)
    guess = rng.permutation(truth)
    once = errors(guess, truth, documents)
    assert errors(guess[many], truth[many], many) == pytest.approx(once) and once[2] > 0


@pytest.mark.parametrize("count", [2, 5, 40])
def test_no_document_is_both_trained_on_and_tested(count):
    documents, rows = np.arange(200) % count, np.random.default_rng(0).permutation(200)
    held, fitted = split_by_document(rows, documents, 30)
    assert len(held) >= 30 and len(fitted) and sorted([*held, *fitted]) == list(range(200))
    assert not set(documents[held]) & set(documents[fitted])
