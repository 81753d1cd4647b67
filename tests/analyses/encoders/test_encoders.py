import json
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from tokenizers import ByteLevelBPETokenizer, SentencePieceUnigramTokenizer
from tokenizers.implementations import BertWordPieceTokenizer
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer, BertModel

from annualbert.analyses.encoders.baselines import (
    VECTORS,
    ask_for_baselines,
    embedding,
    fetched_baselines,
)
from annualbert.analyses.encoders.loading import by_length, load_reader, load_tokenizer, windows
from annualbert.analyses.encoders.texts import write_lines
from annualbert.analyses.encoders.word_losses import word_losses
from annualbert.analyses.evaluation.vocabularies import entries, overlaps
from annualbert.config.evaluation import Baseline
from tests.analyses.inline import Inline, records, source
from tests.series.toy import wordpiece_model
from tests.tiny import random_weights, tiny_model


def fetched(folder, *baselines):
    specs = [Baseline.model_validate(each) for each in baselines]
    return Inline(folder).finish(
        lambda context: fetched_baselines(ask_for_baselines(context, specs))
    )


def test_embeddings_are_the_stock_models_cls_vectors_in_the_order_given(tmp_path):
    model = tiny_model(tmp_path / "model")
    texts = ["we study", "the model " * 40, "", "a [MASK] zebra", "quark graph in detail ."]
    write_lines(tmp_path / "texts", texts)
    cached_task = embedding("test", source(model), source(tmp_path / "texts"), len(texts), "cls")
    file, value = Inline(tmp_path).finish(
        lambda s: (s.ask(cached_task).source(VECTORS), s.ask(cached_task).value)
    )
    tokenizer, stock = AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model)
    for text, vector in zip(texts, np.load(file.path, mmap_mode="r"), strict=True):
        plain = text.replace("[MASK]", "[ mask ]")
        inputs = tokenizer(plain, truncation=True, max_length=32, return_tensors="pt")
        with torch.no_grad():
            assert np.allclose(vector, stock(**inputs).last_hidden_state[0, 0], atol=2e-3)
    assert value["unknown_share"] == 4 / (2 + 80 + 5 + 5)


@given(st.lists(st.integers(0, 200), max_size=5), st.integers(3, 40))
def test_windows_hold_every_token_once_in_even_parts(lengths, longest):
    tokenizer = Mock(model_max_length=longest, return_value={"input_ids": [-1, -2]})
    found = windows(tokenizer, [range(length) for length in lengths])
    for text, length in enumerate(lengths):
        own = [window.ids for window in found if window.text == text]
        assert [token for ids in own for token in ids[1:-1]] == list(range(length))
        assert max(map(len, own)) <= min(longest, min(map(len, own)) + 1)


@torch.no_grad()
def test_a_split_words_loss_is_that_of_its_pieces_masked_together(tmp_path):
    tokenizer, model = load_reader(wordpiece_model(tmp_path), AutoModelForMaskedLM)
    [(words, losses)] = word_losses(tokenizer, model, ["We study Resnet."])
    ids = tokenizer("We study Resnet.", return_tensors="pt")["input_ids"]
    masked = ids.clone()
    masked[0, 3:5] = tokenizer.mask_token_id
    expected = -model(masked).logits[0, 3:5].log_softmax(1).gather(1, ids[0, 3:5, None]).sum()
    assert words == ["we", "study", "resnet"] and losses[2] == pytest.approx(
        expected.item(), abs=1e-4
    )


@given(st.lists(st.integers(1, 600)), st.integers(1, 2000))
def test_batches_hold_every_text_once_within_their_size(lengths, tokens):
    batches = list(by_length(lengths, tokens))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= tokens for b in batches)


def test_a_year_in_a_subfolder_finds_the_tokenizer_above_it(tmp_path):
    year = tiny_model(tmp_path / "series/2014")
    for file in year.glob("tokenizer*"):
        file.rename(tmp_path / "series" / file.name)
    pretrained = fetched(tmp_path, {"model": str(tmp_path / "series"), "subfolder": 2014})
    (name, encoder), *_ = pretrained.encoders.items()
    assert name.endswith("series/2014")
    assert load_tokenizer(encoder.path).tokenize("a quark") == ["a", "quark"]


def test_a_baseline_that_would_run_on_random_parts_is_missing_and_the_rest_go_on(tmp_path):
    whole, holed, wordless = (tiny_model(tmp_path / name) for name in ("a", "b", "c"))
    weights = load_file(holed / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "query" not in k}, holed / "model.safetensors")
    for file in wordless.glob("tokenizer*"):
        file.unlink()
    pretrained = fetched(tmp_path, *map(str, (holed, whole, wordless, tmp_path / "absent")))
    assert list(pretrained.encoders) == [str(whole)]
    for reason, cause in zip(
        pretrained.missing.values(), ["no weights", "tokenizer", "no such folder"], strict=True
    ):
        assert cause in reason


@pytest.mark.parametrize(
    ("vocabulary", "tokens"), [("Star star", ["Star"]), ("star moon", ["star"])]
)
def test_a_bert_with_only_a_word_list_keeps_the_case_that_the_list_has(
    tmp_path, vocabulary, tokens
):
    random_weights(tmp_path / "bert", 7, architecture=BertModel)
    (tmp_path / "bert/vocab.txt").write_text(
        f"[PAD] [UNK] [CLS] [SEP] [MASK] {vocabulary}".replace(" ", "\n")
    )
    (encoder,) = fetched(tmp_path, str(tmp_path / "bert")).encoders.values()
    assert load_tokenizer(encoder.path).tokenize("Star") == tokens


def test_subword_markers_do_not_count_as_a_difference(tmp_path):
    files = {name: tmp_path / f"{name}.json" for name in ("wordpiece", "bytes", "unigram")}
    vocabulary = ["[UNK]", "[CLS]", "[SEP]", "[unused1]", "star", "##star", "##s", "é"]
    BertWordPieceTokenizer({word: i for i, word in enumerate(vocabulary)}).save(
        str(files["wordpiece"])
    )
    vocabulary = ["star", "Ġstar", "s", "ĠÃ©", "Ã", "Ġ", "Star"]
    ByteLevelBPETokenizer({word: i for i, word in enumerate(vocabulary)}, []).save(
        str(files["bytes"])
    )
    SentencePieceUnigramTokenizer([("▁star", 0), ("s", 0), ("▁", 0), ("moon", 0)]).save(
        str(files["unigram"])
    )
    assert entries(files["wordpiece"]) == {"star", "s", "é"}
    found = {(row["first"], row["second"]): row for row in records(overlaps(files))}
    assert found["wordpiece", "bytes"]["jaccard"] == 3 / 4
    assert found["wordpiece", "bytes"]["jaccard_uncased"] == 1
    assert found["unigram", "wordpiece"]["jaccard"] == 2 / 4


@pytest.mark.full
def test_a_model_from_the_hub_is_kept_for_nodes_without_a_network(tmp_path):
    pretrained = fetched(tmp_path, "google-bert/bert-base-cased")
    if pretrained.missing:
        pytest.skip(f"needs the Hugging Face Hub: {pretrained.notes[0]}")
    folder = pretrained.encoders["google-bert/bert-base-cased"].path
    assert json.loads((folder / "config.json").read_text())["vocab_size"] == 28_996
    assert len(pretrained.commits["google-bert/bert-base-cased"]) == 40
    assert load_tokenizer(folder).tokenize("The Star") == ["The", "Star"]
