import gzip
import json

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.config.schema import Fulltext
from annualbert.corpus.fulltext import routes
from annualbert.corpus.fulltext.eprint import Unusable
from annualbert.corpus.fulltext.routes import extract_paper
from tests.corpus.sources.archive import body, eprint, month, tar_bytes, tex

FAST, LATEXML = Fulltext(), Fulltext(route="latexml")


def pdf(word):
    with pymupdf.open() as document:
        document.new_page().insert_textbox((72, 100, 520, 700), " ".join(body(word)))
        return document.tobytes(no_new_id=True)


def short(text):
    return f"\\documentclass{{article}}\n\\begin{{document}}\n{text}\n\\end{{document}}\n".encode()


def failing(error):
    def reader(*_):
        raise error

    return reader


@pytest.mark.parametrize(
    ("data", "route"),
    [
        (gzip.compress(tar_bytes({"paper.tex": tex("quark")})), "latex"),
        (gzip.compress(tex("quark").replace(b"documentclass", b"documentstyle")), "latex"),
        (f"<html><body><p>{' '.join(body('quark'))}</p></body></html>".encode(), "html"),
        (pdf("quark"), "pdf"),
    ],
    ids=["tar", "lone 2.09 file", "html", "pdf"],
)
def test_each_kind_of_file_takes_its_route_to_the_same_text(data, route):
    assert extract_paper(data, FAST) == (route, body("quark"), None)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (gzip.compress(b"%auto-ignore"), "withdrawn"),
        (short("This paper has been withdrawn by its authors."), "withdrawn"),
        (short("The plate was withdrawn from the bath."), "body too short"),
        (short("The paper is on our web page."), "body too short"),
        (gzip.compress(b"%!PS-Adobe-2.0\nshowpage"), "PostScript"),
        (b"", "no main file"),
    ],
    ids=["marker", "notice", "no notice", "short", "postscript", "empty"],
)
def test_a_file_without_a_body_says_why(data, reason):
    assert extract_paper(data, FAST) == (None, [], reason)


def test_latexml_falls_back_to_the_fast_route_and_says_why(monkeypatch):
    monkeypatch.setattr(routes, "latexml_paragraphs", failing(Unusable("time limit")))
    assert extract_paper(eprint("quark"), LATEXML) == (
        "latex",
        body("quark"),
        "latexml: time limit",
    )


@pytest.mark.parametrize("name", ["paper.pdf", "final.PDF"])
def test_latex_without_a_body_falls_back_to_the_papers_pdf_and_never_a_figure(name):
    files = {
        "paper.tex": short(r"See the plot. \includegraphics{plot}"),
        "plot.pdf": pdf("long legend"),
    }
    assert extract_paper(tar_bytes(files), FAST) == (None, [], "body too short")
    assert extract_paper(tar_bytes(files | {name: pdf("quark")}), FAST) == (
        "pdf",
        body("quark"),
        "latex: body too short",
    )


def test_a_fault_in_a_reader_is_a_reason_but_one_of_the_machine_is_raised(monkeypatch):
    monkeypatch.setattr(routes, "tex_paragraphs", failing(IndexError()))
    assert extract_paper(eprint("quark"), FAST) == (None, [], "reader failed (IndexError)")
    monkeypatch.setattr(routes, "tex_paragraphs", failing(OSError("disk full")))
    with pytest.raises(OSError, match="disk full"):
        extract_paper(eprint("quark"), FAST)


@settings(max_examples=25)
@given(st.sampled_from([tex("quark"), eprint("quark"), pdf("quark")]), st.data())
def test_a_damaged_file_gives_text_or_a_reason(whole, data):
    place = data.draw(st.integers(0, len(whole)))
    damaged = whole[:place] + data.draw(st.binary(max_size=8)) + whole[place + 8 :]
    route, sentences, reason = extract_paper(damaged, FAST)
    assert bool(route) == bool(sentences) != bool(reason)


def page(text):
    return f"<!DOCTYPE html><html><body>{text}</body></html>".encode()


def test_a_page_whose_formulas_keep_their_tex_is_still_html():
    formula = r'<math display="block" alttext="\begin{array}{c}x\end{array}"></math>'
    data = page(f"<p>{' '.join(body('quark'))}</p>{formula}")
    assert extract_paper(data, FAST) == ("html", body("quark"), None)


def test_real_latexml_pages_are_read_as_html(shared_data):
    pages = sorted((shared_data / "latexml").glob("*.html"))
    assert {extract_paper(path.read_bytes(), FAST).route for path in pages} == {"html"}


def test_of_several_pages_the_paper_is_taken_over_a_longer_appendix_and_without_its_notes():
    files = {
        "appendix.htm": page(f"<p>{' '.join(body('long question'))}</p>"),
        "report.htm": page(f"<p>* This was done on leave.</p><p>{' '.join(body('quark'))}</p>"),
    }
    assert extract_paper(tar_bytes(files), FAST) == ("html", body("quark"), None)


def test_a_metadata_dump_is_not_taken_for_tex():
    record = {"abstract": r"\begin{equation}x\end{equation} " + " ".join(body("quark"))}
    assert extract_paper(json.dumps(record).encode(), FAST) == (None, [], "no main file")


def test_a_bulk_tar_is_refused_and_not_passed_off_as_one_of_its_papers():
    members = month("0801", "quark", "gluon")
    assert extract_paper(tar_bytes(members), FAST) == (None, [], "tar of several papers")
    cited = {"0801.0001.pdf": pdf("one"), "0801.0002.pdf": pdf("two"), "a.tex": tex("quark")}
    assert extract_paper(tar_bytes(cited), FAST) == ("latex", body("quark"), None)


def test_a_bare_tex_file_names_the_inputs_that_it_lacks(monkeypatch):
    warnings = []
    monkeypatch.setattr(routes.log, "warning", lambda text, *values: warnings.append(text % values))
    source = short("\\input epsf\n%\\input{old}\n\\input{intro}" + " ".join(body("quark")))
    assert extract_paper(gzip.compress(source), FAST).sentences == body("quark")
    assert warnings == []
    assert extract_paper(source, FAST).sentences == body("quark")
    assert len(warnings) == 1
    assert "(intro)" in warnings[0]


def test_a_pages_list_of_captions_is_dropped_as_in_tex():
    captions = f"<h2>Figure captions</h2><ol><li>{'The caption goes on and on. ' * 12}</li></ol>"
    data = page(f"<p>{' '.join(body('quark'))}</p>{captions}")
    assert extract_paper(data, FAST) == ("html", body("quark"), None)
