import gzip
import hashlib
import itertools
import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annualbert.corpus.tex.abstract import abstract_text

SCRAPS = [*"\\{}$~^_%&-`'\" \n[]ai5", "\\cite", "\\frac", "\\'", "\\begin{align}", "\\end{align}"]


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("  Hard\nwrapped\r\n  lines.\n", "Hard wrapped lines."),
        ("a temperature-\ndependent rate", "a temperature-dependent rate"),
        ("micro-\nand macroscopic", "micro- and macroscopic"),
        ("wave func-\ntions", "wave functions"),
        ("e+e-\ncollisions at 3 +/-\n2", "e+e- collisions at 3 +/- 2"),
        (r"G\"odel, Erd\H{o}s, {\v C}ech, Mart\'{\i}n", "Gödel, Erdős, Čech, Martín"),
        (r"na\"\i ve Fran\c cois Bj\o rn Gau{\ss}", "naïve François Bjørn Gauß"),
        ("Poincare\u0301's", "Poincaré's"),
        (r"5000 \AA and 3 {\mu}m, 2 \pm 1", "5000 Å and 3 μm, 2 ± 1"),
        (r"Let $x^2$ be \(y\), $a$$b$.", "Let [EQU] be [EQU], [EQU]."),
        (r"so $$x=1.$$ Then \[y,\] and", "so [EQU]. Then [EQU], and"),
        (r"so \begin{equation*}x\end{equation*}.", "so [EQU]."),
        (r"a $\textit{real word}$ and \frac{1}{2}", "a real word and [EQU]"),
        (r"by~\cite[p. 2]{a,b}, \citet{c}, \eqref{e}", "by [CITE], [CITE], [REF]"),
        (r"\emph{very} {\it in situ}, {B}ayes", "very in situ, Bayes"),
        (r"the \babar detector, \pkg{lme}", "the babar detector, lme"),
        (r"fast\footnote{Code {is} free.} method", "fast method"),
        ("``so'' `it' is---pages 1--2, A --> B", "“so” ‘it’ is—pages 1–2, A --> B"),
        ("Fig.~3 at z~2, of ~10 and 5~GeV", "Fig. 3 at z~2, of ~10 and 5 GeV"),
        (r"50% of R&D and 5\% more", "50% of R&D and 5% more"),
        ("from $5 million to $10 million", "from $5 million to $10 million"),
        ("costs $5-$10 a day", "costs $5-$10 a day"),
        (r"for $100 we find that $x_1$ is \$2", "for $100 we find that [EQU] is $2"),
        ("a lone $ loses nothing", "a lone $ loses nothing"),
        (r"an \emph{open brace and a stray} one} here {", "an open brace and a stray one here"),
        (r"\footnote{never closed", "never closed"),
    ],
)
def test_an_abstract_becomes_one_line_of_prose(raw, clean):
    assert abstract_text(raw) == clean


@given(st.one_of(st.text(), st.lists(st.sampled_from(SCRAPS), max_size=40).map("".join)))
def test_any_text_gives_one_trimmed_line_in_nfc(raw):
    text = abstract_text(raw)
    assert text == " ".join(text.split()) == unicodedata.normalize("NFC", text)


@given(st.lists(st.from_regex(r"[A-Za-z0-9%&(),.]{1,9}", fullmatch=True), max_size=20))
def test_text_without_tex_is_only_unwrapped(words):
    assert abstract_text("\n".join(words)) == " ".join(words)


@pytest.mark.parametrize("scrap", ["{", "$a ", "\\[", "\\cite{", "\\frac{{", "``", "-\n", "`a"])
def test_a_long_run_of_unclosed_markup_keeps_what_follows(scrap):
    assert abstract_text(scrap * 3000 + " the end").endswith("the end")


def test_real_abstracts_are_cleaned_as_they_were_for_the_models_already_trained(shared_data):
    with gzip.open(shared_data / "arxiv" / "metadata.jsonl.gz") as lines:
        texts = [abstract_text(json.loads(x)["abstract"]) for x in itertools.islice(lines, 5000)]
    assert not [text for text in texts if re.search(r"\\[A-Za-z]", text)]
    assert hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16] == "f2c7bc5a3bdf7627"
