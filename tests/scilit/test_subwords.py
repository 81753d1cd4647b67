import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from annualbert.scilit.subwords import train_bpe, train_wordpiece
from annualbert.vocabulary.reserved import CLS, MASK, RESERVED, SEP, UNK
from annualbert.vocabulary.tokenizer import load_for_corpus, write_tokenizer

WORDS = ["STAR", "star", "2019", "2020", "COVID-19", "3.14", "٤٢", "10²³", "x11", "naïve"]
TEXTS = [" ".join(Random(number).choices(WORDS, k=20)) for number in range(200)]
ANY_TEXT = st.lists(st.text() | st.sampled_from([*WORDS, *RESERVED, " ", "  "])).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_tokenizer(train_bpe(TEXTS, 600), folder := tmp_path_factory.mktemp("bpe"))
    return folder


@pytest.fixture(scope="module")
def bpe(folder):
    return load_for_corpus(folder)


@given(text=ANY_TEXT)
def test_any_text_comes_back_and_none_of_it_is_a_control_token(bpe, text):
    ids = bpe.encode(text, add_special_tokens=False).ids
    assert bpe.decode(ids, skip_special_tokens=False) == text
    assert not {CLS, SEP, MASK, UNK} & set(ids)


@given(text=st.text("0123456789٤٢ .x"))
def test_digits_are_never_joined(bpe, text):
    assert not [each for each in bpe.encode(text).ids if re.search(r"\d\d", bpe.decode([each]))]


def test_no_token_holds_two_digits_though_wordpiece_learns_them_from_this_text(bpe):
    tokens = [bpe.decode([index]) for index in range(bpe.get_vocab_size())]
    assert not [token for token in tokens if re.search(r"\d\d", token)]
    assert {" STAR", " star"} <= set(tokens)
    assert "2019" in train_wordpiece(TEXTS, 600).get_vocab()


def test_stock_transformers_reads_it_with_the_trainers_ids(folder, bpe):
    stock = AutoTokenizer.from_pretrained(folder)
    assert stock.convert_ids_to_tokens(list(range(len(RESERVED)))) == list(RESERVED)
    star = bpe.token_to_id("Ġstar")
    assert stock(" star [MASK] star")["input_ids"] == [CLS, star, MASK, star, SEP]


def test_the_same_texts_in_any_order_give_the_same_file():
    assert train_bpe(TEXTS, 290).to_str() == train_bpe(TEXTS[::-1], 290).to_str()
