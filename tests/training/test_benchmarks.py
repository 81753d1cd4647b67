"""The benchmarks compare like with like. Their timings are never asserted."""

import pytest

from annualbert.training.worker import work
from benchmarks.training import ours
from tests.training.toy import never, started, toy_order


def test_the_peer_sees_as_much_text_and_is_scored_on_the_same_positions(tmp_path):
    from transformers import RobertaForMaskedLM

    from annualbert.training.provenance import read_provenance
    from benchmarks.training import stock

    order, theirs, own = toy_order(tmp_path), [], []
    stock.train(order.job, order.store, lambda tokens: not theirs.append(tokens))
    ours.train(started(order), lambda tokens: not own.append(tokens))
    assert theirs == own and sum(own) == 2 * order.job.tokens

    work(order, never)
    model = RobertaForMaskedLM.from_pretrained(order.training.model)
    expected = read_provenance(order.training.model)["heldout_loss"]
    assert stock.heldout_loss(model, order.job, order.store) == pytest.approx(expected, 1e-5)
