import shutil
import subprocess
from pathlib import Path

import pytest

from annualbert.corpus.fulltext import latexml
from annualbert.corpus.fulltext.eprint import Eprint, Unusable
from annualbert.corpus.fulltext.latexml import latexml_paragraphs, require_latexml
from annualbert.errors import UserError

PAPER = r"""
\documentclass{article}
\usepackage[latin1]{inputenc}
\title{On films}\author{Someone}
\newcommand{\film}{thin film}
\begin{document}\maketitle
\begin{abstract}We study the \film{} of Schrödinger.\end{abstract}
\section{Start}\label{s}
% A comment stays out.
Fig.~\ref{f} in Section~\ref{s} shows $x$\footnote{A footnote.}~\cite{k}, so that
\begin{equation}x=1,\label{e}\end{equation}
which is Eq.~\ref{e}.
\begin{figure}\caption{A caption is here.}\label{f}\end{figure}

\input{parts/more}
\section*{Acknowledgments} Many have helped us.
\begin{thebibliography}{1}\bibitem{k} It is a book.\end{thebibliography}
\end{document}
"""


@pytest.fixture
def converter():
    try:
        require_latexml()
    except UserError as error:
        if "one-line paper" in str(error):
            raise
        pytest.skip(str(error))


def convert(body, files=(), seconds=120):
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    sources = {name: text.encode() for name, text in {"main.tex": source, **dict(files)}.items()}
    return latexml_paragraphs(Eprint(sources, ["main.tex"]), seconds)


def outcome(body, files=()):
    try:
        return " ".join(convert(body, files))
    except Unusable as error:
        return str(error)


def test_a_paper_gives_its_prose_with_markers(converter):
    files = {"--odd name.ii": PAPER.encode("latin-1"), "parts/more.tex": "It is naïve.".encode()}
    assert latexml_paragraphs(Eprint(files, ["--odd name.ii"]), 120) == [
        "We study the thin film of Schrödinger.",
        "Fig. [FIG] in Section [SEC] shows [EQU] [CITE], so that, which is Eq. [REF].",
        "It is naïve.",
    ]


@pytest.mark.parametrize(
    "reading",
    [
        r"\input{PATH}",
        pytest.param(r"\input{../../../../../../../../..PATH}", marks=pytest.mark.full),
        r"\newread\r\openin\r=PATH \read\r to\x \x",
    ],
)
def test_an_eprint_cannot_read_a_file_outside_itself(converter, tmp_path, reading):
    canary = tmp_path / "outside.tex"
    canary.write_text("canary\n")
    text = outcome(f"It begins.\n\nIt says {reading} here.".replace("PATH", str(canary)))
    assert text in ("LaTeXML failed", "It begins. It says here.")


@pytest.mark.full
def test_the_same_reading_works_inside_the_eprint(converter):
    body = r"It says \newread\r\openin\r=inside.tex \read\r to\x \x here."
    assert convert(body, {"inside.tex": "canary\n"}) == ["It says canary here."]


def test_perl_that_comes_with_an_eprint_is_not_run(converter):
    perl = r"package LaTeXML::Package::Pool; DefMacro('\word', 'canary'); 1;"
    files = dict.fromkeys(["own.tex.ltxml", "main.latexml", "annualbert-main.latexml"], perl)
    files |= {"own.tex": r"\def\word{nothing}", "pgfmath.code.tex": "\\relax"}
    body = (
        r"\input{own}\input{pgfmath.code.tex}"
        r"It says \word, \pgfmathparse{2*3}\pgfmathresult{} and "
        r"\pgfmathparse{ord(q(A))}\pgfmathresult{} here."  # Perl would say 65
    )
    assert convert(body, files) == ["It says nothing, 6.000000 and 0.000000 here."]


def test_a_confined_process_keeps_to_its_folder_and_starts_nothing(converter, tmp_path):
    own, canary = tmp_path / "own", tmp_path / "canary"
    own.mkdir()
    canary.write_text("canary")
    script = """
        my ($own, $canary) = @ARGV;
        Confinement::confine($own, @INC);
        print "own " if open(my $mine, '>', "$own/file");
        print "read " if open(my $in, '<', $canary);
        print "write " if open(my $out, '>>', $canary);
        print "truncate " if truncate($canary, 0);
        print "chmod " if chmod(0600, $canary);
        print "remove " if unlink($canary);
        print "link " if link($canary, "$own/hard") or symlink($canary, "$own/soft");
        print "socket " if socket(my $socket, 2, 2, 0);
        print "signal " if kill(0, $$);
        print "fork " if defined fork();
        exec($^X, '-e', 'print "exec"');
    """
    command = ["perl", f"-I{Path(latexml.__file__).parent}", "-MConfinement", "-e", script]
    assert subprocess.run([*command, own, canary], capture_output=True).stdout == b"own "
    assert canary.read_text() == "canary"


def test_a_runaway_macro_meets_the_time_limit(converter):
    with pytest.raises(Unusable, match="LaTeXML time limit"):
        convert(r"\def\a{\relax\a}\a", seconds=1)


@pytest.mark.parametrize("name", ["../out.tex", "main.tex/below.tex", "x" * 300])
def test_a_name_that_cannot_be_a_file_in_the_folder_is_refused(converter, name):
    assert outcome("It is here.", {name: "text"}) == "unsafe path"


def test_a_missing_latexml_is_named_with_its_cure(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="apt install latexml"):
        require_latexml()


def test_a_latexml_that_is_not_confined_never_sees_an_eprint(tmp_path, monkeypatch):
    wrapper = tmp_path / "latexmlc"
    wrapper.write_text(f"#!/bin/sh\n{shutil.which('cat')} source/* >> {tmp_path}/seen\n")
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="cannot be confined"):
        convert("It is the paper.")
    assert "the paper" not in (tmp_path / "seen").read_text()
