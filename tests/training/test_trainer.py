import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from annualbert.errors import UserError
from annualbert.training import stock
from annualbert.training.launch import process_count
from annualbert.training.provenance import read_provenance
from annualbert.training.trainer import learning_rate
from annualbert.training.worker import work
from annualbert.vocabulary.reserved import FIRST_WORD, MASK, PAD, SEP
from tests.training.toy import never, some_text, started, toy_spec, weights


@pytest.mark.parametrize("recipe", [{}, {"init": "local"}, {"packed": False}])
def test_loss_and_gradients_equal_stock_robertas(tmp_path, recipe):
    from transformers import RobertaForMaskedLM

    ids = some_text(16 * 49, 50)
    ids[::13] = SEP  # papers of several lengths
    spec = toy_spec(tmp_path, ids, runtime={"micro_batch": 4}, **recipe)
    trainer = started(spec)
    with torch.no_grad():  # away from the zeros and ones that would hide a swapped name
        for parameter in trainer.model.parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))
    stock.write_model(trainer.model, spec.job.recipe, tmp_path / "tokenizer-2008", tmp_path / "m")
    reference, report = RobertaForMaskedLM.from_pretrained(tmp_path / "m", output_loading_info=True)
    assert not any(report.values())

    batch = next(trainer.schedule.from_step(0))
    labels = torch.tensor(np.where(batch.chosen, batch.original, -100))
    inputs = torch.tensor(batch.inputs)
    assert (inputs == PAD).any() == ("packed" in recipe)
    expected = reference(inputs, attention_mask=inputs != PAD, labels=labels).loss
    expected.backward()
    torch.testing.assert_close(trainer.backward(0, batch), expected.detach())
    theirs = dict(reference.named_parameters())
    assert len(theirs) == len(list(trainer.model.parameters()))
    for name, parameter in trainer.model.named_parameters():
        torch.testing.assert_close(
            parameter.grad, theirs[trainer.model.family.stock_name(name)].grad
        )


def test_heldout_loss_is_stock_robertas_on_the_same_masks(tmp_path):
    from transformers import RobertaForMaskedLM

    from annualbert.training.batches import fixed_sample, open_rows

    spec = toy_spec(tmp_path, dropout=0.3)
    work(spec, never)
    batch = fixed_sample(open_rows(tmp_path, spec.job.heldout, spec.job))
    labels = torch.tensor(np.where(batch.chosen, batch.original, -100))
    model = RobertaForMaskedLM.from_pretrained(spec.training.model)
    expected = model(torch.tensor(batch.inputs), labels=labels).loss.item()
    assert read_provenance(spec.training.model)["heldout_loss"] == pytest.approx(expected, 1e-5)


def test_the_micro_batch_changes_no_weights(tmp_path):
    orders = [toy_spec(tmp_path / str(n), runtime={"micro_batch": n}) for n in (6, 4)]
    for spec in orders:
        work(spec, never)
    whole, split = (load_file(spec.training.model / "model.safetensors") for spec in orders)
    torch.testing.assert_close(whole, split, atol=1e-4, rtol=0)


def test_the_seed_decides_the_weights(tmp_path):
    orders = [toy_spec(tmp_path / str(n), seed=seed) for n, seed in enumerate([0, 0, 1])]
    for spec in orders:
        work(spec, never)
    assert weights(orders[0]) == weights(orders[1]) != weights(orders[2])


def test_one_three_word_sentence_trains_without_nan(tmp_path):
    spec = toy_spec(tmp_path, ids=[FIRST_WORD, FIRST_WORD + 1, FIRST_WORD + 2, SEP], epochs=8)
    work(spec, never)
    provenance = read_provenance(spec.training.model)
    assert 0.0 in [loss for _, loss in provenance["loss_curve"]]  # a batch with nothing masked
    assert np.isfinite(provenance["heldout_loss"])


def test_a_loss_that_stops_being_finite_publishes_nothing(tmp_path):
    spec = toy_spec(tmp_path, learning_rate=1e30, runtime={"checkpoint_minutes": 1e-9})
    with pytest.raises(UserError, match=r"stopped being finite.*learning_rate"):
        work(spec, never)
    assert not spec.training.model.exists()
    for checkpoint in spec.training.checkpoints.glob("*"):
        assert all(tensor.isfinite().all() for tensor in load_file(checkpoint).values())


def test_a_vocabulary_past_sixteen_bits_trains_its_last_word(tmp_path):
    last = FIRST_WORD + 69_999
    spec = toy_spec(tmp_path, ids=[last] * 200, words=70_000, layers=1, epochs=1)
    work(spec, never)
    assert load_file(spec.training.model / "model.safetensors")["lm_head.bias"].argmax() == last
    assert json.loads((spec.training.model / "config.json").read_text())["vocab_size"] == last + 1


def child_of(parent, folder, ids, words):
    child = toy_spec(folder, ids=ids, words=words, name="2009")
    child.parent = parent.training
    child.parent_weights = read_provenance(parent.training.model)["weights_sha256"]
    return child


def test_a_year_starts_from_its_parent_with_new_words_as_likely_as_they_are_frequent(tmp_path):
    text = some_text(20_000, 200)
    parent = toy_spec(tmp_path, ids=text, words=200, epochs=1, batch_size=64)
    work(parent, never)
    text[::25] = FIRST_WORD + 200 + np.arange(len(text[::25])) % 10
    model = started(child_of(parent, tmp_path, text, 210)).model

    for name, value in stock.read_weights(parent.training.model, model).items():
        assert torch.equal(model.state_dict()[name][: len(value)], value)
    assert len(model.words.weight[-10:].unique(dim=0)) == 10
    inputs = torch.tensor([[0, 20, MASK, 30, SEP]])
    probability = model.logits(inputs, torch.tensor([2])).softmax(-1)[0, -10:].sum().item()
    assert probability == pytest.approx(0.04, rel=0.4)


def test_damaged_parent_weights_are_not_trained_on(tmp_path):
    parent = toy_spec(tmp_path)
    work(parent, never)
    (parent.training.model / "model.safetensors").write_bytes(weights(parent)[:-1] + b"x")
    with pytest.raises(UserError, match="no longer matches its hash"):
        work(child_of(parent, tmp_path, None, 50), never)


def test_damaged_heldout_tokens_are_refused_before_training(tmp_path):
    spec = toy_spec(tmp_path)
    heldout = tmp_path / spec.job.heldout[0].path
    heldout.write_bytes(heldout.read_bytes()[::-1])
    with pytest.raises(UserError, match=r"heldout-2008.bin .* no longer matches its hash"):
        work(spec, never)


def test_the_rate_warms_up_then_decays_and_wastes_no_step(tmp_path):
    recipe = toy_spec(tmp_path, learning_rate=1.0, warmup=0.2).job.recipe
    rates = [learning_rate(recipe, step, 10) for step in range(10)]
    assert rates == pytest.approx([0.5, 1, 1, 7 / 8, 6 / 8, 5 / 8, 4 / 8, 3 / 8, 2 / 8, 1 / 8])


def test_progress_lines_give_loss_rate_and_time_left(tmp_path, capfd):
    from annualbert.logs import reporting_to

    with reporting_to(tmp_path / "log"):
        work(toy_spec(tmp_path, runtime={"log_seconds": 1e-9}), never)
    lines = [line for line in (tmp_path / "log").read_text().splitlines() if " step " in line]
    assert len(lines) == 18
    assert all("loss" in line and "tokens/s" in line and "left" in line for line in lines)
    assert "(a bigram model has " in (tmp_path / "log").read_text().splitlines()[-1]
    assert "\r" not in capfd.readouterr().err


def test_a_job_that_sees_fewer_gpus_than_it_was_given_fails_unless_they_are_placeholders():
    for visible in (0, 4):
        with pytest.raises(UserError, match=r"(?s)given 8 GPUs.*placeholder_gpus"):
            process_count(8, visible, placeholders=False)
    assert process_count(8, 0, placeholders=True) == 1
    assert process_count(4, 8, placeholders=False) == 4
    assert process_count(0, 2, placeholders=False) == 2
    assert process_count(0, 0, placeholders=False) == 1
