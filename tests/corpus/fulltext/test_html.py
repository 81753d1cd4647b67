import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.corpus.fulltext import html
from annualbert.corpus.fulltext.eprint import Unusable
from annualbert.corpus.fulltext.html import html_paragraphs

OPENING = "We study thin films."


def paper(body):
    return (
        '<html><head><title>Films</title></head><body><article class="ltx_document">'
        '<h1 class="ltx_title ltx_title_document">On films</h1>'
        '<div class="ltx_authors">Someone, who works somewhere.</div>'
        '<div class="ltx_abstract"><h6 class="ltx_title ltx_title_abstract">Abstract</h6>'
        f'<p class="ltx_p">{OPENING}</p></div>{body}</article>'
        '<footer class="ltx_page_footer">Made by a program.</footer></body></html>'
    )


def body_of(markup):
    first, *rest = html_paragraphs(paper(markup))
    assert first == OPENING
    return rest


def display(tex):
    return (
        '<table class="ltx_equation ltx_eqn_table"><tr><td class="ltx_eqn_cell"/>'
        f'<td><math display="block" alttext="{tex}"><mi>x</mi></math></td>'
        '<td><span class="ltx_tag ltx_tag_equation">(1)</span></td></tr></table>'
    )


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="ltx_keywords">films, and more films.</div>',
        '<figure class="ltx_figure"><figcaption>It is a picture.</figcaption></figure>',
        '<div class="ltx_table"><p class="ltx_p">It is an old table.</p></div>',
        '<div class="ltx_listing">for each x do it.</div>',
        '<div class="ltx_acknowledgements">Many have helped us.</div>',
        '<section class="ltx_bibliography"><ul><li>It is a book.</li></ul></section>',
        "<h2>5 Acknowledgements</h2><p>Many have helped us.</p>",
        "<p><b>References</b></p><p>It is a book.</p>",
        "<p><b>Acknowledgments.</b> Many have helped us.</p>",
        "<p>PACS numbers: 11.15.Ha, and others.</p>",
        "<p>Institute of Physics, University of Some Town, Some Land</p>",
        "<p>We would like to thank all who helped.</p>",
        "<script>var it = 'is code.'</script><!-- It is a comment. --><pre>It is output.</pre>",
        "<table><tr><td>It is a cell.</td></tr></table>",
        '<p><del>It is cut.</del><span class="ltx_text ltx_ulem_sout">It is struck.</span></p>',
        '<p style="text-decoration:line-through;">It is struck.</p><p hidden>It is unseen.</p>',
    ],
)
def test_what_is_not_prose_is_dropped_and_an_appendix_after_it_is_kept(markup):
    appendix = "<h2>Appendix A</h2><p>The proof is short.</p>"
    assert body_of(markup + appendix) == ["The proof is short."]


def test_prose_that_only_resembles_a_label_is_kept():
    texts = [
        "Acknowledgment packets are sent back.",
        "References to the heap are counted.",
        "Abstract algebra is not needed.",
        "We acknowledge that the sample is small.",
    ]
    assert body_of("".join(f"<p>{text}</p>" for text in texts)) == texts


@pytest.mark.parametrize("heading", ["Acknowledgments", "Contents"])
def test_a_paper_without_headings_goes_on_after_its_thanks_or_contents(heading):
    long = " ".join(["The films are thin and they are flat."] * 10)
    markup = f"<p>{heading}</p>" + "<p>It is left out.</p>" * 3 + f"<p>{long}</p><p>It ends.</p>"
    assert body_of(markup) == [long, "It ends."]


def test_a_supplements_abstract_does_not_displace_the_papers():
    assert body_of("<h6>Abstract</h6><p>We add more.</p>") == ["We add more."]


def test_labels_set_by_hand_are_dropped():
    markup = (
        "<p><b>Lemma 2.1.</b> It is so.</p><p><i>Proof.</i> It is clear.</p><p>(a) It ends.</p>"
    )
    assert body_of(markup) == ["It is so.", "It is clear.", "It ends."]


def test_math_citations_and_references_become_markers_by_their_target():
    text = (
        '<section id="a" class="ltx_appendix"><figure id="f" class="ltx_figure"></figure>'
        '<p>Fig.&nbsp;<a class="ltx_ref" href="#f">1</a> of Appendix '
        '<a class="ltx_ref" href="https://example.org/p#a">A</a> and Table '
        '<a class="ltx_ref" href="#t">2</a> give <math alttext="x"><mi>x</mi></math>'
        '<span class="ltx_note ltx_role_footnote">1 A footnote.</span> '
        '<cite class="ltx_cite">[<a class="ltx_ref" href="#bib.bib1">1</a>]</cite>, as does Fig. '
        '<span class="ltx_ref ltx_missing_label">LABEL:fig:lost</span>.</p></section>'
    )
    assert body_of(text) == [
        "Fig. [FIG] of Appendix [SEC] and Table [REF] give [EQU] [CITE], as does Fig. [FIG]."
    ]


def test_theorems_and_lists_are_kept_without_their_labels():
    markup = (
        '<div class="ltx_theorem"><h6 class="ltx_title ltx_title_theorem">Lemma 1.</h6>'
        '<p>Films are thin. ∎</p></div><ol><li><span class="ltx_tag ltx_tag_item">(i)</span>'
        "<p>They are flat.</p></li></ol>"
    )
    assert body_of(markup) == ["Films are thin.", "They are flat."]


@pytest.mark.parametrize(
    ("tex", "after", "expected"),
    [
        ("x=1~{},", "where it ends.", ["We find, where it ends."]),
        (r"\begin{array}{l}x=1.\end{array}", "It ends.", ["We find.", "It ends."]),
        (r"\left\{x\right.", "for all.", ["We find for all."]),
        (r"x\,", "for all.", ["We find for all."]),
    ],
)
def test_a_display_leaves_only_its_closing_punctuation(tex, after, expected):
    assert body_of(f"<p>We find</p>{display(tex)}<p>{after}</p>") == expected


def test_a_page_of_the_1990s_gives_its_prose_without_title_and_menu():
    long = " ".join(["The whole page is laid out as a table."] * 30)
    page = (
        "<CENTER><FONT SIZE=5>A Study of Films</FONT><P>Department of Physics, Some Town.</CENTER>"
        '<LI><A HREF="#i">Where it begins.</A></LI><P>Caf&eacute; films\r\nare <I>very</I> thin.'
        f"<BR><BR>They tear.<TABLE><TR><TD>{long}</TABLE></BODY></HTML><P>It goes on."
    )
    assert html_paragraphs(page) == ["Café films are very thin.", "They tear.", long, "It goes on."]


@pytest.mark.parametrize(
    "start", ["\ufeff", '<?xml version="1.0" encoding="latin1"?>', '<meta charset="koi8-r">']
)
def test_a_declared_encoding_does_not_change_decoded_text(start):
    assert html_paragraphs(f"{start}<p>The cafe\u0301 is open.</p>") == ["The café is open."]


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ("", "no text"),
        ("<html><body></body></html>", "no text"),
        ("<p>It is here.</p>" + "<div>" * 50_000, "HTML nested too deeply"),
        ("<p>It is here.</p>" * 20_000, "HTML too large"),
    ],
    ids=["empty", "blank", "deep", "large"],
)
def test_a_page_past_a_limit_or_without_text_is_refused(page, reason, monkeypatch):
    monkeypatch.setattr(html, "MAX_CHARACTERS", 300_000)
    with pytest.raises(Unusable, match=reason):
        html_paragraphs(page)


def test_an_entity_cannot_read_a_file(tmp_path):
    canary = tmp_path / "canary.txt"
    canary.write_text("canary")
    page = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{canary.as_uri()}">]><p>It says &x; here.</p>'
    assert html_paragraphs(page) == ["It says &x; here."]


PIECES = ["<p>", "</p>", "<b>", "<br>", "<table>", "<td>", "<li>", "<h2>", "<math>", display("x,")]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*PIECES, "Abstract", " it is so. "]) | st.text(max_size=5)))
def test_any_markup_gives_tidy_paragraphs_or_a_refusal(pieces):
    try:
        paragraphs = html_paragraphs("".join(pieces))
    except Unusable as error:
        assert str(error) == "no text"
    else:
        assert all(text == " ".join(text.split()) != "" for text in paragraphs)
        assert all(unicodedata.is_normalized("NFC", text) for text in paragraphs)


def test_real_pages_run_from_their_abstract_to_their_last_words(shared_data):
    page = (shared_data / "latexml" / "cond-mat9912403.html").read_text(encoding="utf-8")
    paragraphs = html_paragraphs(page)
    assert paragraphs[0].startswith("We present a study of annealing effects")
    assert paragraphs[-1].endswith("than was previously possible.")
    assert not any("\\" in text for text in paragraphs)
