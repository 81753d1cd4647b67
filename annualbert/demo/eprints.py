"""A paper as its authors would have submitted it: LaTeX in one file or several, or a PDF."""

import gzip
import io
import tarfile
import textwrap
from collections.abc import Iterable

from annualbert.corpus.markers import CITE, EQU, FIG
from annualbert.demo.papers import AUTHOR, LABEL, Paper

_ACCENTS = str.maketrans({"ö": r"\"o", "é": r"\'e", "ï": r"{\"\i}"})
_PICTURE = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n0 0 moveto 9 9 lineto stroke\n"

_OPENING = r"""% <label>
\documentclass{article}
\usepackage{graphicx}
<macros>
\title{<title>}
\author{<author>}
\date{<label>}
\begin{document}
\maketitle
\begin{abstract}
<abstract>
\end{abstract}
"""
_MACROS = r"""\newcommand{\quantity}[1]{$x_{#1}^2$}
\newcommand{\figref}[1]{Fig.~\ref{#1}}
\def\stress#1{\emph{#1}}"""
_RESULTS = r"""\section{Results}
<text>

\begin{equation}
  x_n^2 = \sum_{k=1}^{n} (2k - 1)
\end{equation}
\begin{figure}
  <picture>
  \caption{A caption, which is no part of the body.}\label{fig:main}
\end{figure}
"""
_CLOSING = r"""\section*{Acknowledgments}
Nobody is thanked, since nobody wrote this text.
\begin{thebibliography}{1}
\bibitem{earlier} Generated, An entry that is no part of the body.
\end{thebibliography}
\end{document}
"""


def submission(paper: Paper) -> tuple[str, bytes]:
    """The name and content of the paper's member in a bulk tar."""
    stem = paper.id.replace("/", "")
    if paper.form == "pdf":
        return f"{stem}.pdf", _pdf(paper)
    if paper.form == "withdrawn":
        content = b"%auto-ignore"
    elif paper.form == "postscript":
        content = _PICTURE + f"% {LABEL}\nshowpage\n".encode()
    else:
        content = _latex(paper)
    return f"{stem}.gz", gzip.compress(content, mtime=0)


def abstract_tex(sentences: list[str]) -> str:
    """Hard-wrapped, with accents and mathematics as arXiv's metadata has them."""
    return _wrapped(" ".join(sentences).replace(EQU, r"$\alpha_n$"))


def tar_of(members: Iterable[tuple[str, bytes | None, int]]) -> bytes:
    """Each member is a name, its content (None for a folder) and its time."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, content, mtime in members:
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content or b""), mtime
            if content is None:
                member.type, member.mode = tarfile.DIRTYPE, 0o755
            tar.addfile(member, io.BytesIO(content or b""))
    return stream.getvalue()


def _wrapped(text: str) -> str:
    return textwrap.fill(text.translate(_ACCENTS), 78, break_on_hyphens=False)


def _body_tex(sentences: list[str]) -> str:
    text = " ".join(sentences).replace(" strongly ", r" \stress{strongly} ")
    text = text.replace(EQU, r"\quantity{n}").replace(f"Fig. {FIG}", r"\figref{fig:main}")
    return _wrapped(text.replace(f" {CITE}", r"~\cite{earlier}"))


def _latex(paper: Paper) -> bytes:
    several = paper.form == "several files"
    half = len(paper.body) // 2
    opening = (
        _OPENING.replace("<label>", LABEL)
        .replace("<macros>", r"\input{macros}" if several else _MACROS)
        .replace("<title>", _wrapped(paper.title))
        .replace("<author>", AUTHOR)
        .replace("<abstract>", abstract_tex(paper.abstract))
    )
    opening += f"\\section{{Introduction}}\n{_body_tex(paper.body[:half])}\n"
    opening += "% A comment, which is no part of the body.\n\n"
    results = _RESULTS.replace("<text>", _body_tex(paper.body[half:])).replace(
        "<picture>", r"\includegraphics{plot.eps}" if several else r"\rule{1cm}{1cm}"
    )
    if not several:
        return (opening + results + _CLOSING).encode()
    files = {
        "macros.tex": f"{_MACROS}\n".encode(),
        "paper.tex": f"{opening}\\input{{sections/results}}\n{_CLOSING}".encode(),
        "plot.eps": _PICTURE,
        "sections/results.tex": results.encode(),
    }
    return tar_of((name, content, 0) for name, content in files.items())


def _pdf(paper: Paper) -> bytes:
    import pymupdf

    half = len(paper.body) // 2
    blocks = [
        (16, paper.title),
        (10, AUTHOR),
        (12, "Abstract"),
        (10, " ".join(paper.abstract).replace(EQU, "x")),
        (12, "1 Introduction"),
        (10, " ".join(paper.body[:half])),
        (12, "2 Results"),
        (10, " ".join(paper.body[half:])),
        (12, "References"),
        (10, f"[1] {LABEL}."),
    ]
    with pymupdf.open() as document:
        shape = document.new_page().new_shape()
        top = 90.0
        for size, text in blocks:
            lines = textwrap.wrap(text, 950 // size)
            font = "Times-Roman" if size == 10 else "Times-Bold"
            shape.insert_text((90, top), lines, fontsize=size, fontname=font, lineheight=1.2)
            top += 1.2 * size * len(lines) + 14
        shape.commit()
        document.set_metadata({"author": AUTHOR, "subject": LABEL})
        return bytes(document.tobytes(deflate=True, no_new_id=True))
