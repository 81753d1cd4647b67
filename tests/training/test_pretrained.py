import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer, pipeline

from annualbert.analyses.encoders.starting_model import find
from annualbert.config.loading import parse_config
from annualbert.config.start import StartSetting
from annualbert.errors import UserError
from annualbert.training.batches import fixed_sample, mask, open_rows
from annualbert.training.model import MaskedLM
from annualbert.training.provenance import read_provenance
from annualbert.training.token_kinds import TokenKinds
from annualbert.training.worker import work
from tests.pretrained import KINDS, REAL, TEXT, continuing, tiny_start
from tests.tiny import tiny_model
from tests.training.toy import after_steps, never, started, weights

EVERY = [*KINDS, *(pytest.param(name, marks=pytest.mark.full) for name in REAL)]


def source(kind, folder):
    if kind in KINDS:
        return tiny_start(folder / "source", kind)
    try:
        find(StartSetting(model=kind, cutoff=2008), [2008])
    except UserError as error:
        pytest.skip(f"needs the Hugging Face Hub: {error}")
    return kind


def stock_loss(model, batch):
    labels = torch.tensor(np.where(batch.chosen, batch.original, -100))
    return model(torch.tensor(batch.inputs), labels=labels).loss


@pytest.mark.parametrize("kind", EVERY)
def test_loss_and_gradients_equal_the_stock_models(tmp_path, kind):
    model = source(kind, tmp_path)
    trainer = started(continuing(tmp_path, model, micro_batch=2))
    assert isinstance(trainer.model, MaskedLM) == (kind != "modernbert")
    reference, batch = (
        AutoModelForMaskedLM.from_pretrained(model),
        next(trainer.schedule.from_step(0)),
    )
    expected = stock_loss(reference, batch)
    expected.backward()
    torch.testing.assert_close(trainer.backward(0, batch), expected.detach())
    if kind == "modernbert":
        ours = dict(trainer.model.stock.named_parameters())
    else:
        ours = {trainer.model.family.stock_name(n): p for n, p in trainer.model.named_parameters()}
    theirs = dict(reference.named_parameters())
    assert ours.keys() == theirs.keys()
    for name, parameter in ours.items():
        torch.testing.assert_close(parameter.grad, theirs[name].grad, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("kind", EVERY)
def test_a_words_pieces_are_masked_together_and_no_special_token_ever(tmp_path, kind):
    model = source(kind, tmp_path)
    spec, tokenizer = continuing(tmp_path, model), AutoTokenizer.from_pretrained(model)
    encoded = tokenizer(text := f"{TEXT} The naïve antidisestablishmentarian")
    rows, kinds = np.tile(encoded.input_ids, (2000, 1)), TokenKinds.of(spec.job, tmp_path)
    words = np.array([-1 if word is None else word for word in encoded.word_ids()])
    batch = mask(rows, 0.15, kinds, np.random.default_rng(0))
    assert max(np.bincount(words[1:-1])) > 2 and not batch.chosen[:, words < 0].any()
    spelled = [
        n for n in range(words.max() + 1) if text[encoded.word_to_chars(n).end - 1].isalnum()
    ]
    by_word = [batch.chosen[:, words == word] for word in spelled]
    assert all((own == own[:, :1]).all() for own in by_word)
    assert len({own[:, 0].tobytes() for own in by_word}) == len(by_word)
    assert batch.chosen[:, 1:-1].mean() == pytest.approx(0.15, abs=0.01)
    shown = set(batch.inputs[batch.chosen])
    assert shown & set(tokenizer.all_special_ids) == {tokenizer.mask_token_id}


@pytest.mark.parametrize("kind", EVERY)
def test_the_folder_is_stock_and_its_losses_are_the_stock_models(tmp_path, kind):
    model = source(kind, tmp_path)
    spec = continuing(tmp_path, model, dropout=0.1, copies=1)
    work(spec, never)
    folder, record = spec.training.model, read_provenance(spec.training.model)
    trained, report = AutoModelForMaskedLM.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    batch = fixed_sample(open_rows(tmp_path, spec.job.heldout, spec.job))
    before = stock_loss(AutoModelForMaskedLM.from_pretrained(model), batch).item()
    assert record["start_loss"] == pytest.approx(before, 1e-4)
    assert record["heldout_loss"] == pytest.approx(stock_loss(trained, batch).item(), 1e-4)
    assert record["heldout_loss"] < record["start_loss"]
    ours, theirs = map(AutoTokenizer.from_pretrained, (folder, model))
    sentence = f"Naïve Über-text,  {theirs.mask_token} 3.5% 東京 {TEXT}"
    assert dict(ours(sentence)) == dict(theirs(sentence))
    example = (folder / "README.md").read_text().partition('fill("')[2].partition('")')[0]
    assert pipeline("fill-mask", str(folder))(example)


@pytest.mark.parametrize("kind", ["distilbert", "modernbert"])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, kind):
    model = source(kind, tmp_path)
    whole, broken = (continuing(tmp_path / name, model, dropout=0.1) for name in "ab")
    work(whole, never)
    work(broken, after_steps(3))
    assert not broken.training.model.exists()
    work(broken, never)
    assert weights(broken) == weights(whole)


def test_the_weights_decide_the_fingerprint_and_their_place_does_not(tmp_path):
    models = [tiny_start(tmp_path / f"m{n}", "bert", seed) for n, seed in enumerate([0, 0, 1])]
    first, same, other = (continuing(m.with_suffix(".s"), m).job.fingerprint for m in models)
    assert first == same != other


def test_a_cutoff_is_required_and_a_late_one_is_refused_with_the_cure(tmp_path):
    with pytest.raises(UserError, match="needs a `cutoff`"):
        find(StartSetting(model=str(tiny_start(tmp_path, "bert"))), [2008])
    start = {"model": "any/model", "cutoff": 2012}
    with pytest.raises(UserError, match=r"through 2012.*years.base: 2012.*allow_lookahead: true"):
        parse_config({"training": {"start": start}})
    assert parse_config({"training": {"start": start | {"allow_lookahead": True}}})


def test_what_is_no_masked_language_model_is_refused(tmp_path):
    from transformers import RobertaModel

    from tests.tiny import random_weights

    folder = tiny_model(tmp_path / "headless")
    random_weights(folder, 40, architecture=RobertaModel)
    with pytest.raises(UserError, match=r"`training.start`.*no weights for"):
        continuing(tmp_path, folder)
    with pytest.raises(UserError, match="no such folder"):
        continuing(tmp_path, tmp_path / "absent")
