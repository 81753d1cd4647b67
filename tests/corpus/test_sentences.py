import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annualbert.corpus.sentences import split_sentences

WHOLE = [
    "Smith et al. agree with us.",
    "Some metals, e.g. Fe and Ni, are magnetic.",
    "See Fig. 3 and Eq. (2) for the rest.",
    "Fig. [FIG] shows the rate.",
    "Jones et al. [CITE] find no effect.",
    "[EQU] is the mass of [EQU].",
    "It was proved by J. A. Smith and J.-P. Serre in Phys. Rev. A 85.",
    "The ratio is 3.14 in E. coli at 300 K.",
    "The U.S. Navy draws i.i.d. samples (cf. Sec. [SEC]).",
    "Are there n! ways to do it?",
    'They call it "the end."',
    "The answer is no.",
]


@pytest.mark.parametrize("sentence", WHOLE)
def test_an_abbreviation_or_marker_does_not_end_a_sentence_and_a_full_stop_does(sentence):
    around = ["This comes first.", sentence, "Measurements come last."]
    assert split_sentences(" ".join(around)) == around


def test_an_abbreviation_can_still_be_the_last_word():
    sentences = ["We follow Smith et al.", "We take a group G.", "The rest is easy."]
    assert split_sentences("\n".join(sentences)) == sentences


def test_sentences_of_under_three_words_are_dropped():
    assert split_sentences("Proof. It is clear. Two words . , ;") == ["It is clear."]
    assert split_sentences(" \n") == []


@given(st.text(alphabet="aB1 .?()[\"'\n-é"))
def test_sentences_are_pieces_of_the_text_in_order(text):
    rest = " ".join(text.split())
    for sentence in split_sentences(text):
        assert len(sentence.split()) >= 3
        _, found, rest = rest.partition(sentence)
        assert found


def test_importing_the_readers_loads_no_heavy_library():
    code = (
        "import sys, annualbert.corpus.sentences, annualbert.corpus.metadata;"
        "print(sorted({'nltk', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
