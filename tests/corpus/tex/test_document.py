import contextlib
import re
import tarfile
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annualbert.corpus.fulltext.eprint import Eprint, Unusable, decode, open_eprint
from annualbert.corpus.sentences import split_sentences
from annualbert.corpus.tex import files, stream
from annualbert.corpus.tex.document import tex_paragraphs

LEFTOVER_TEX = re.compile(r"[\\{}$^_]|#\d|\d(?:pt|ex|em|truecm)\b")


def read(source, **others):
    texts = {name.replace("_", "."): text for name, text in others.items()} | {"main.tex": source}
    return tex_paragraphs(
        Eprint({name: text.encode() for name, text in texts.items()}, ["main.tex"])
    )


def latex(body, preamble="", **others):
    return read(
        f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\\section{{One}}\n{body}\n"
        "\\end{document}\nNotes after the end.",
        **others,
    )


def refusal(body, **others):
    with pytest.raises(Unusable) as raised:
        latex(body, **others)
    return str(raised.value)


def test_a_paper_gives_its_prose_in_reading_order_and_nothing_else():
    assert read(r"""
        \documentclass{revtex4}\newtheorem{thm}{Theorem}
        \begin{document}
        \title{On things}\author{A. Name\thanks{Paid by us.}}\affiliation{A place}\date{\today}
        \begin{abstract}We study things.\end{abstract}\pacs{1.2}\keywords{things}\maketitle
        \section{Start}\label{a}
        See Fig.~\ref{b}, Sec.~\ref{a}, Eq.~\eqref{c}, Table~\ref{d} and Theorem~\ref{e}% Hidden.
        \footnote{A note.} of \citep[p.~2]{x,y}.
        \begin{figure}\caption{A caption.\label{b}}\end{figure}
        \begin{table}\begin{tabular}{c}A cell.\end{tabular}\label{d}\end{table}

        \begin{thm}[Name]\label{e}For all $x$ we have
        \begin{equation}x=1,\label{c}\end{equation} which is small.\end{thm}
        \begin{proof}It is clear from Appendix \ref{f}.\end{proof}
        \begin{itemize}\item[(a)] First item.\item Second item.\end{itemize}
        \begin{verbatim}code % } $ \end{verbatim}
        \section*{Acknowledgments}Our friends helped.
        \appendix\section{More}\label{f}The rest is here.
        \begin{thebibliography}{9}\bibitem{x}A book that we read.\end{thebibliography}
        \end{document}
    """) == [
        "We study things.",
        "See Fig. [FIG], Sec. [SEC], Eq. [REF], Table [REF] and Theorem [REF] of [CITE].",
        "For all [EQU] we have, which is small.",
        "It is clear from Appendix [SEC].",
        "First item.",
        "Second item.",
        "The rest is here.",
    ]


@pytest.mark.parametrize(
    ("preamble", "body", "text"),
    [
        (r"\def\p(#1,#2){#2 and #1}", r"\p(b,a).", "a and b."),
        (r"\def\p#1#2{#2#1}", r"\p no.", "on."),
        (r"\newcommand{\g}[2][a]{#1 #2}", r"\g{b} \g[c]{d}.", "a b c d."),
        (r"\newcommand\n{Net\xspace}", r"\n is \n.", "Net is Net."),
        (r"\def\a{x}\let\b\a\def\a{y\b}", r"\a.", "yx."),
        (r"\def\a{x}\edef\a{\a y}", r"\a.", "xy."),
        (r"\def\m#1{\def#1##1{(##1)}}\m\q", r"a \q{b}.", "a (b)."),
        (r"\expandafter\def\csname a1\endcsname{x}", r"\csname a1\endcsname.", "x."),
        (r"\NewDocumentCommand\g{O{a}m}{#1 #2}", r"\g{b}.", "a b."),
        (r"\newenvironment{e}[1]{#1 }{ end}", r"\begin{e}{a}b\end{e}.", "a b end."),
        (r"\newif\ifx@ \x@true", r"\ifx@ a\iffalse b\else c\fi\else d\fi.", "ac."),
        (
            r"\newcount\n \n=2 \advance\n by 1",
            r"\ifnum\n>2 a\fi\ifcase\n b\or c\else\the\n\fi.",
            "a3.",
        ),
        ("", r"\ifx\nothing\undefined a\else b\fi\ifthenelse{\equal{x}{y}}{c}{d}.", "ad."),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", r"so \be x.\ee", "so."),
        (r"\let\be\equation\let\ee\endequation", r"so \be x\ee is.", "so is."),
        (r"\def\be{$$}\def\ee{$$}", r"so \be x,\eqno(1)\ee it is.", "so, it is."),
        (r"\newenvironment{q}{\[}{\]}", r"so \begin{q}x\end{q} it is.", "so it is."),
        (r"\def\[{\left[}\def\]{\right]}", r"so $$\[x\]+y$$ it is.", "so it is."),
        ("", "so \\begin{align}x\n\n y\\right.\\end{align} it is.", "so it is."),
        ("", r"a $x\text{ if $y$}$ b \ensuremath{z}.", "a [EQU] b [EQU]."),
        (r"\def\f#1{\begin{figure}\label{#1}\end{figure}}", r"\f{k}see \ref{k}.", "see [FIG]."),
        ("", r"\captionof{figure}{No.}\label{k}see \ref{k}.", "see [FIG]."),
        (r"\renewcommand\cite[1]{(#1)}", r"see \cite{k}.", "see [CITE]."),
        (r"\newacronym{k}{LHC}{Large}", r"the \gls{k}.", "the LHC."),
        ("", r"G\"odel, Mart\'{\i}n, ``5\%''---\v{C}ech's.", "Gödel, Martín, “5%”—Čech's."),
        ("", r"see \url{a.org/~b%20} \verb|c%|.", "see a.org/~b%20 c%."),
        ("", r"a\hskip 2pt plus 1fil b\kern-.5em\parindent=0pt\hbox to 3cm{c}\\[2mm]d.", "a bc d."),
        ("", r"\textcolor{red}{a} \vspace*{1cm}\unknown[x]{b}.", "a b."),
        ("", r"It holds. $\Box$", "It holds."),
        (r"\def\stop{\,.}", r"so \[x\stop\]", "so."),
        ("", r"so \begin{align}x\ .\nonumber\\ \end{align}", "so."),
        ("", r"e.g.\@ \begin{em}a\end{em} \replaced{b}{c}\deleted{d}.", "e.g. a b."),
        ("", r"{\bf Lemma 2.} It holds.", "It holds."),
    ],
)
def test_macros_and_markup_print_what_tex_would(preamble, body, text):
    assert latex(body, preamble) == [text]


def test_an_unclosed_formula_or_float_costs_only_its_own_part():
    assert latex("It is. $x\n\nIt goes on.\\begin{figure}\\section{Two}It ends.")[1:] == [
        "It goes on.",
        "It ends.",
    ]


def test_inputs_and_local_styles_are_followed_unless_commented_out():
    assert latex(
        "\\input a\n\n%\\input{b}\n\\include{./C}",
        r"\usepackage{mine}",
        a_tex=r"The \word.\endinput Not this.",
        b_tex="Nor this.",
        c_tex="The end.",
        mine_sty=r"\RequirePackage{words}\def\section{\@broken}",
        words_sty=r"\RequirePackage{mine}\newcommand\word{start}",
    ) == ["The start.", "The end."]


def test_no_file_outside_the_eprint_is_read(tmp_path, monkeypatch):
    (tmp_path / "outside.tex").write_text("Private words.")
    monkeypatch.chdir(tmp_path)
    assert latex(f"Only\\input{{outside}} this\\input{{{tmp_path}/outside.tex}}.") == ["Only this."]


@pytest.mark.parametrize(
    "source",
    [
        r"""\magnification=1200 \font\big=cmbx10 scaled\magstep1
        \centerline{\big On Things}\centerline{A. Name}\vskip 1cm
        \centerline{\bf Abstract} We study things. \bigskip
        \noindent{\big 1. Start}\par It is\footnote{*}{A note.} in [CITE] that $$x.\eqno(1)$$
        \beginsection References

        \item{1.} A book that we read.\bye Notes after the end.""",
        r"""\input harvmac \lref\k{A book that we read.}\Title{Number}{On Things}
        We study things.\Date{1992}\newsec{Start}
        It is\foot{A note.} in \k\ that \eqn\e{x.}\listrefs\end""",
        r"""\input phyzzx \REF\k{A book that we read.}\title{On Things}\author{A. Name}
        \abstract We study things.\endpage\chapter{Start}
        It is\foot{A note.} in \refmark{\k} that $$x.\eqn\e$$\ack Thanks to all.\refout\end""",
        r"""\input amstex \documentstyle{amsppt}\define\w{things}
        \topmatter\title On Things\endtitle\author A. Name\endauthor
        \abstract We study \w.\endabstract\endtopmatter\document\head Start\endhead
        \proclaim{Theorem 1}It is\footnote"*"{A note.} in \cite{K} that $$\align x.\tag1\endalign$$
        \endproclaim\Refs\ref\by A book that we read.\endref\endRefs\enddocument""",
        r"""\documentstyle[12pt]{article}\begin{document}\begin{center}{\Large On Things}\\
        A. Name\end{center}\begin{center}{\bf Abstract}\end{center}We study things.\section{Start}
        It is in \cite{k} that \[x.\]\par{\bf Acknowledgements:} Friends helped.\end{document}""",
        r"""\documentclass{article}\title{On Things}\abstract{We study things.}\begin{document}
        \section{Start}It is in \citet{k} that \[x.\]\acknowledgments To all.\end{document}""",
    ],
    ids=["plain", "harvmac", "phyzzx", "amstex", "latex 2.09", "abstract in the preamble"],
)
def test_every_dialect_gives_the_same_prose(source):
    assert read(source) == ["We study things.", "It is in [CITE] that."]


@pytest.mark.parametrize(
    "body",
    [
        r"\def\a{\a}\a",
        r"\def\a{x\a\a}\a",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\def\a{\edef\b{\b\b}\a}\def\b{x}\a",
        r"\def\a{\label{x}\b}\def\b{\a}$\a$",
        r"\def\a{\a}\ifnum\a",
    ],
)
def test_a_runaway_macro_is_stopped(body, monkeypatch):
    monkeypatch.setattr(stream, "MAX_STEPS", 500_000)
    assert refusal(body) == "runaway macro"


@pytest.mark.parametrize(
    "body", ["{" * 2000, r"\begin{a}" * 2000, r"\csname" * 2000, r"\ifnum" * 2000, r"\input{a}"]
)
def test_deep_nesting_is_refused(body):
    assert refusal(body, a_tex=r"\input{a}") == "nested too deeply"


def test_too_much_source_no_main_file_and_no_text_are_refused(monkeypatch):
    assert refusal("") == "no text"
    with pytest.raises(Unusable, match="no main file"):
        tex_paragraphs(Eprint())
    monkeypatch.setattr(files, "MAX_SOURCE_BYTES", 10_000)
    assert refusal(r"\input{a}" * 9, a_tex="word " * 400) == "too large"


SCRAPS = re.split(
    "\\|",
    r"{|}|$|$$|[|]|#1|##|#|%|\|~|&|=|*|`|1| |a |Some words. |\def|\a|\let|\edef|\newcommand"
    r"|\begin|\end"
    r"|{figure}|{equation}|\ifx|\if|\else|\fi|\ifnum|\ifcase|\csname|\endcsname|\expandafter|\'|\the"
    r"|\ifthenelse|\not|(|\foreach|in|\gls|\newacronym|\newglossaryentry|,|\Gls|\comment"
    r"|\unknown|{x}"
    r"|\NewDocumentCommand|d|t|e|b|\NewEnviron|\excludecomment|\subimport|\usepackage"
    r"|\unless|\color|{white}|\@for|\ExecuteMetaData|{lrbox}"
    r"|\input|\item|\bf|\par|\ref|\label|\section|\vskip|\char|\font|\newif|\string|\newtheorem",
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(SCRAPS), max_size=30).map("".join), st.sampled_from([read, latex]))
def test_any_source_gives_clean_paragraphs_or_a_reason(source, reader):
    with contextlib.suppress(Unusable):
        for paragraph in reader(source):
            assert (
                paragraph == " ".join(paragraph.split()) == unicodedata.normalize("NFC", paragraph)
            )
            assert paragraph.isprintable() and "\\" not in paragraph


def _real_eprints(shared_data):
    for path in sorted((shared_data / "eprints").glob("*.gz")):
        yield path.name, path.read_bytes()
    for path in sorted((shared_data / "bulk_tars").glob("*.tar")):
        with tarfile.open(path) as archive:
            for member in archive:
                name = member.name.rpartition("/")[2]
                if name.endswith(".gz") and not (shared_data / "eprints" / name).exists():
                    yield name, archive.extractfile(member).read()


def _common_words(text):
    return len(re.findall(r"(?<!\\)\b(?:the|we|is|that|de|que|и|на)\b", text))


@pytest.mark.full
def test_real_papers_yield_their_body_with_hardly_any_tex_left(shared_data):
    lost, sentences, papers = [], [], 0
    for name, data in _real_eprints(shared_data):
        try:
            eprint = open_eprint(data)
        except Unusable as error:
            assert str(error) in ("withdrawn", "encrypted"), name
            continue
        if eprint.pdf or eprint.html:
            continue
        papers += 1
        paragraphs = []
        with contextlib.suppress(Unusable):
            paragraphs = tex_paragraphs(eprint)
        sentences += [sentence for text in paragraphs for sentence in split_sentences(text)]
        # Captions and notes hold some of the words of the source; a lost half would hold more.
        source = "\n".join(decode(eprint.files[main]) for main in eprint.main)
        expected = max(20, 0.7 * _common_words(re.sub(r"(?<!\\)%.*", "", source)))
        if _common_words(" ".join(paragraphs)) < expected:
            lost.append(name)
    leftovers = [sentence for sentence in sentences if LEFTOVER_TEX.search(sentence)]
    print(
        f"{papers - len(lost)}/{papers} papers; TeX in {len(leftovers)}/{len(sentences)} sentences"
    )
    assert papers > 150 and len(lost) <= 0.02 * papers, lost
    assert len(leftovers) < 0.005 * len(sentences)


@pytest.mark.parametrize(
    "matter",
    [
        r"\section*{Conflict of Interest}The authors declare none at all.",
        r"\section*{Data Availability Statement}No data was used for this.",
        r"\section*{Declaration of competing interest}There is none to declare.",
        r"\section*{Authors' contributions}Both of us wrote the paper.",
        r"\noindent{\bf Data sharing:} No data sets were made for this.",
        "\\section*{Acknowledgments}"
        + "Our friends helped.\n\n" * 3
        + "The telescope is funded by a grant.",
        "The data come from an archive. We thank the referee. A.B. acknowledges the support of X.",
        "This Research was financed by the Ministry of Science.",
        "Ann Name Department of Mathematics, Some University, 3-34 High Street, Tokyo, Japan.",
        "A. Name: the Some Institute in the city, e-mail: name@example.org",
        "Some Centre for Physics, Budapest, Hungary A. Aa, B.C. Bb, D. Dd, E. Ee, F. Ff",
        r"\centerline{\bf FIGURE CAPTIONS}\begin{enumerate}\item[Figure 1.] "
        + "The long caption goes on and on. " * 10
        + r"\end{enumerate}",
    ],
    ids=lambda matter: matter[:32],
)
def test_declarations_thanks_addresses_and_captions_after_the_text_are_dropped(matter):
    assert latex(f"The text ends here.\n\n{matter}") == ["The text ends here."]


@pytest.mark.parametrize(
    "text",
    [
        "Data availability is the main limit on such models.",
        "Conflicts of interest arise between the two agents.",
        "The proof, for which we thank A. Name, is supported by the next lemma.",
        "The data were taken at Some University, in May, June, and July of that year.",
        "This was shown by A. Aa, B. Bb, C. Cc and D. Dd in a series of long papers on the matter.",
    ],
)
def test_prose_that_only_resembles_back_matter_is_kept(text):
    assert latex(f"The text starts here.\n\n{text}") == ["The text starts here.", text]


def test_a_bold_run_in_heading_needs_no_full_stop():
    assert latex("{\\bf Results} The model works.\n\n{\\bf Deep} Networks are large.") == [
        "The model works.",
        "Deep Networks are large.",
    ]


def test_a_package_that_the_class_loads_under_an_option_gives_its_macros():
    assert latex(
        r"We find a \PQt{} quark.",
        article_cls=r"\ifthenelse{\boolean{a}}{\usepackage[italic]{names}}{}",
        names_sty=r"\DeclareRobustCommand{\PQt}{\HepParticle{t}{}{}}",
    ) == ["We find a [EQU] quark."]
