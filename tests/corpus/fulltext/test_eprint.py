import contextlib
import gzip
import io
import json
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annualbert.corpus.encoding import encoding_of
from annualbert.corpus.fulltext import eprint
from annualbert.corpus.fulltext.eprint import Unusable, decode, open_eprint

PDF = b"%PDF-1.4\nnot much\n%%EOF"


def latex(body="Text.", preamble=""):
    return (
        f"\\documentclass{{article}}{preamble}\n\\begin{{document}}{body}\\end{{document}}".encode()
    )


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for kind in links:
            member = tarfile.TarInfo(f"link{kind.decode()}.tex")
            member.type, member.linkname = kind, "a.tex"
            archive.addfile(member)
    return gzip.compress(buffer.getvalue(), mtime=0)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def reason(data):
    with pytest.raises(Unusable) as refusal:
        open_eprint(data)
    return str(refusal.value)


@pytest.mark.parametrize(
    "data",
    [
        latex(),
        gzip.compress(latex()),
        tarred({"./a.tex": latex()}),
        gzip.decompress(tarred({"a.tex": latex()})),
        zipped({"a.tex": latex()}),
        tarred({"all.zip": zipped({"a.tex": latex()})}),
    ],
    ids=["bare", "gzip", "tar.gz", "tar", "zip", "zip in tar"],
)
def test_the_paper_is_found_in_any_wrapping(data):
    opened = open_eprint(data)
    assert [opened.files[name] for name in opened.main] == [latex()]


def test_sources_without_tex_take_their_own_route():
    assert open_eprint(PDF).pdf == open_eprint(gzip.compress(PDF)).pdf == PDF
    page = "<HTML><p>We sat in the café.</p>"
    assert open_eprint(tarred({"i.htm": page.encode("cp1252")})).html == page
    wrapper = open_eprint(tarred({"a.tex": latex(r"\includepdf[pages=-]{p}"), "p.pdf": PDF}))
    assert (wrapper.pdf, wrapper.main) == (PDF, [])


def test_a_paper_that_appends_a_pdf_is_still_read_as_tex():
    opened = open_eprint(tarred({"a.tex": latex("word " * 400 + r"\includepdf{p}"), "p.pdf": PDF}))
    assert (opened.pdf, opened.main) == (None, ["a.tex"])


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (gzip.compress(b"%auto-ignore"), "withdrawn"),
        (gzip.compress(b"%!PS-Adobe-2.0\n"), "PostScript"),
        (tarred({"a.tex.cry": b"\0\1", "macros.tex": rb"\def\a{b}"}), "encrypted"),
        (gzip.compress(latex())[:-12], "damaged archive"),
        (tarred({"../a.tex": latex()}), "unsafe path"),
        (tarred({"/a.tex": latex()}), "unsafe path"),
        (zipped({"b/../../a.tex": latex()}), "unsafe path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_source_says_why(data, expected):
    assert reason(data) == expected


def test_archives_past_a_limit_are_refused(monkeypatch):
    nested = latex()
    for _ in range(eprint.MAX_NESTING + 1):
        nested = gzip.compress(nested)
    assert reason(nested) == "nested too deeply"
    monkeypatch.setattr(eprint, "MAX_MEMBERS", 3)
    assert reason(tarred(dict.fromkeys("abcd", b""))) == "too many files"
    monkeypatch.setattr(eprint, "MAX_EXPANDED_BYTES", 50_000)
    for wrap in (tarred, zipped):
        assert reason(wrap(dict.fromkeys("abc", b"0" * 20_000))) == "too large"


def test_links_side_files_and_ancillary_files_are_left_out():
    files = {"a.tex": latex(), "._a.tex": b"\0\5", "anc/big.tex": latex("long " * 99)}
    assert list(open_eprint(tarred(files, [tarfile.SYMTYPE, tarfile.LNKTYPE])).files) == ["a.tex"]


@pytest.mark.parametrize(
    "other",
    [
        {"a_supplement.tex": latex("long " * 999)},
        {"a.tex": latex("long " * 999, r"\title{Supplementary Material for X}")},
        {"a-template.tex": latex("long " * 999)},
        {"a.tex": b"%\\documentclass{article}\n\\section{A}" + b"long " * 999},
        {"a.tex": b"%auto-ignore\n" + latex("long " * 999)},
        {"a.tex": latex("long " * 999).replace(b"article", b"standalone")},
        {"a.tex": latex("long " * 999), "00README.XXX": b"a.tex ignore\r\n"},
        {"a.tex": latex("long " * 999), "MAIN.bbl": b""},
        {"00README.json": b"[not json"},
    ],
)
def test_the_paper_is_preferred_to_a_larger_file_before_it(other):
    assert open_eprint(tarred(other | {"MAIN.TEX": latex()})).main == ["MAIN.TEX"]


def test_the_readme_names_the_top_level_files_and_their_order():
    files = dict.fromkeys(["a.tex", "b.tex", "c.tex"], latex())
    sources = [
        {"filename": "c.tex", "usage": "toplevel"},
        {"filename": "b.tex", "usage": "include"},
        {"filename": "a.tex"},
    ]
    new = {"00README.json": json.dumps({"sources": sources}).encode()}
    old = {"00README.XXX": b"c.tex toplevelfile\nb.tex toplevelfile\nnostamp\n"}
    assert open_eprint(tarred(files | new)).main == ["c.tex", "a.tex"]
    assert open_eprint(tarred(files | old)).main == ["b.tex", "c.tex"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[("Gödel’s café\n", name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")],
        *[("Пусть дан многоугольник\n", name) for name in ("cp1251", "koi8-r")],
        ("\\usepackage[latin2]{inputenc} Łódź\n", "latin2"),
        ("\\usepackage[cp866]{inputenc} Пусть дан многоугольник\n", "cp866"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_old_encodings_and_line_ends_give_the_same_text(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


def test_a_stray_byte_does_not_spoil_a_file_that_declares_utf_8():
    source = "\\usepackage[utf8]{inputenc} Erdős and Gödel %".encode() + b"caf\xe9 au lait"
    assert "Erdős and Gödel" in decode(source)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf_8_is_read_as_that(text):
    assert decode(text.encode()) == text


@given(st.text(st.characters(codec="ascii", exclude_characters="\0")))
def test_what_starts_as_ascii_may_go_on_as_utf_8(text):
    assert encoding_of(text.encode()) == "utf-8-sig"


@given(st.sampled_from(["zip", "tar", "gzip"]), st.integers(0, 700), st.binary(max_size=8))
def test_a_damaged_archive_opens_or_is_refused(kind, position, noise):
    packed = tarred({"a.tex": latex()})
    data = {"zip": zipped({"a.tex": latex()}), "tar": gzip.decompress(packed), "gzip": packed}[kind]
    position %= len(data)
    with contextlib.suppress(Unusable):
        opened = open_eprint(data[:position] + noise + data[position + len(noise) :])
        assert set(opened.main) <= set(opened.files)
