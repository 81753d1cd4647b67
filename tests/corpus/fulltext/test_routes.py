import gzip

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.config.schema import Fulltext
from annualbert.corpus.fulltext import routes
from annualbert.corpus.fulltext.eprint import Unusable
from annualbert.corpus.fulltext.routes import extract_paper
from tests.corpus.sources.archive import body, eprint, tar_bytes, tex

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
