import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.corpus.fulltext.pdf_blocks import read_paragraphs
from annualbert.corpus.fulltext.pdf_lines import Page, Span, read_lines
from annualbert.corpus.fulltext.pdf_words import Spelling, as_math, mend_letters, with_markers


@pytest.mark.parametrize(
    ("typeset", "word"),
    [
        ("eﬃcient", "efficient"),
        ("\x1crst", "first"),
        ("Poincar´e", "Poincaré"),
        ("Mart´ın", "Martín"),
        ("Franc¸ois", "François"),
        ("Amp`ere", "Ampère"),
        ("Andre´ said", "André said"),
        ("an `easy' case", "an `easy' case"),
    ],
)
def test_ligatures_and_detached_accents_give_whole_words(typeset, word):
    assert mend_letters(typeset) == word


@pytest.mark.parametrize(
    ("before", "after", "elsewhere", "joined"),
    [
        ("tem-", "perature", "", "temperature"),
        ("spin-", "orbit", "the spin-orbit term", "spin-orbit"),
        ("with-", "out", "with or without, in or out", "without"),
        ("non-", "linear", "it is nonlinear", "nonlinear"),
        ("Yang-", "Mills", "", "Yang-Mills"),
        ("X-", "ray", "", "X-ray"),
        ("first-", "and second-order", "the first", "first- and second-order"),
        ("col-", "or", "", "color"),
        ("soft\xad", "ware", "", "software"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_the_authors(before, after, elsewhere, joined):
    assert Spelling([elsewhere, before, after]).join(before, after) == joined


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("as in [3–5, 9].", "as in [CITE]."),
        ("on [0, 1] only", "on [0, 1] only"),
        ("known (Ab & Cd 1999; Ef et al. 2001a).", "known [CITE]."),
        ("In Ab et al. (2014) it is", "In [CITE] it is"),
        ("the run (March 2004) ended", "the run (March 2004) ended"),
        ("Figs. 2a and 3, Eq. (2.1)", "Figs. [FIG] and [FIG], Eq. ([REF])"),
        ("in Table 2, 40 of them", "in Table [REF], 40 of them"),
        ("In this section I show", "In this section I show"),
        ("by (7), not by (8)", "by ([REF]), not by (8)"),
        (f"an {as_math('n')}-dimensional case", "an [EQU]-dimensional case"),
        (f"(if {as_math('x')} = 2), then 3 more", "(if [EQU]), then 3 more"),
        (f"for {as_math('x, y.')} Then", "for [EQU]. Then"),
    ],
)
def test_markers_are_written_only_where_that_is_safe(text, marked):
    assert with_markers(text, {"7"}) == marked


TEXTS = ["It is so.", "and more-", "Abstract", "References", "(1)", "¨", "x = 1,", "1.", "\x1c"]
SPANS = st.builds(
    lambda text, font, size, left, row: Span(text, font, size, False, left, left + 50, 12 * row),
    st.sampled_from(TEXTS) | st.text(max_size=4),
    st.sampled_from(["CMR10", "CMMI10", "CMBX10", "Times"]),
    st.sampled_from([0.0, 7.0, 10.0, 14.0]),
    st.sampled_from([50, 100, 300]),
    st.integers(0, 8),
)


@settings(max_examples=200)
@given(st.lists(st.lists(SPANS, max_size=12), max_size=3))
def test_any_layout_gives_tidy_paragraphs(pages):
    for text in read_paragraphs(read_lines([Page(600, 800, spans) for spans in pages])):
        assert text == " ".join(text.split())
        assert not set(text) & set(as_math("x,."))
