"""What TeX prints for accents, symbols, quotes and dashes, in abstracts and in full text alike.

A change here changes the corpus, and so retrains every model.
"""

import re
import unicodedata

from annualbert.corpus.markers import EQU


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


ACCENTS = _table(
    "` \u0300 ' \u0301 ^ \u0302 ~ \u0303 = \u0304 u \u0306 . \u0307 \" \u0308 r \u030a H \u030b "
    "v \u030c d \u0323 c \u0327 k \u0328 b \u0331 t \u0361"
)
LETTERS = _table(
    "aa å AA Å ae æ AE Æ oe œ OE Œ o ø O Ø l ł L Ł ss ß i ı j ȷ dh ð DH Ð dj đ DJ Đ th þ TH Þ"
)
SYMBOLS = _table(
    """
    alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ vartheta θ iota ι
    kappa κ lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ρ sigma σ tau τ upsilon υ phi φ
    varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ
    Phi Φ Psi Ψ Omega Ω ell ℓ hbar ℏ infty ∞ partial ∂ nabla ∇ pm ± mp ∓ times × cdot · div ÷
    sim ~ simeq ≃ approx ≈ cong ≅ equiv ≡ propto ∝ le ≤ leq ≤ leqslant ≤ ge ≥ geq ≥ geqslant ≥
    ne ≠ neq ≠ ll ≪ gg ≫ lesssim ≲ lsim ≲ gtrsim ≳ gsim ≳ in ∈ notin ∉ subset ⊂ subseteq ⊆
    cap ∩ cup ∪ otimes ⊗ oplus ⊕ odot ⊙ sun ⊙ circ ∘ perp ⊥ parallel ∥ wedge ∧ forall ∀ exists ∃
    to → rightarrow → longrightarrow → leftarrow ← leftrightarrow ↔ Rightarrow ⇒ mapsto ↦
    uparrow ↑ downarrow ↓ langle ⟨ rangle ⟩ mid | vert | ast * star * prime ′ bullet • dagger †
    dag † ddag ‡ S § P ¶ deg ° degr ° degree ° arcmin ′ arcsec ″ micron μm
    ldots … dots … cdots … textellipsis … copyright © pounds £ euro € slash / lq ‘ rq ’
    textendash – textemdash — textquoteleft ‘ textquoteright ’ textquotesingle ' textquotedbl "
    textquotedblleft “ textquotedblright ” guillemotleft « guillemotright » textless < textgreater >
    textregistered ® texttrademark ™ textcopyright © textdegree ° textmu μ textpm ± texttimes ×
    textasciitilde ~ texttildelow ~ textunderscore _ textbar | textbullet • textsection §
    textperthousand ‰ texteuro € textsterling £ textdollar $ TeX TeX LaTeX LaTeX BibTeX BibTeX
    % % & & # # _ _ $ $
    """
) | {"etal": "et al.", "ie": "i.e.", "eg": "e.g."}

MATH_ENVIRONMENT = re.compile(
    "equation|(?:sub|IEEE)?eqnarray|(?:fl|x|xx)?align(?:at|ed)?|gather|multline|displaymath|d?math"
    "|split|array|cases|[pb]?matrix"
)
CITATION = re.compile(r"(?:[Cc]ite(?!style)|(?:online|paren|text|auto|short|foot|in)cite)[a-zA-Z]*")

_CLOSING = re.compile(r"(?<!\\)(?<!\\right)(?<!\\right )(?<!\.)([.,;])(?:[\s~}]|\\[ ,;!\\])*$")
_DASHES = re.compile(r"(?<![-<+^])---?(?![->])")
_DOUBLE_QUOTES = re.compile(r"``([^`\"“”]{0,600}?)(?:''(?!')|\")")
_SINGLE_QUOTES = re.compile(r"(?<![\w`])`(?!`)([^`]{1,300}?)'(?!\w)")
_REPEATED_MATH = re.compile(f"{re.escape(EQU)}(?:{re.escape(EQU)})+")
_INVISIBLE = re.compile("[\0-\b\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ud800-\udfff]")


def accented(accent: str, letters: str) -> str:
    """The accent goes on the first letter; over a dotless i it makes an ordinary accented i."""
    if not letters[:1].isalpha():
        return (accent if accent in "~^" else "") + letters
    return {"ı": "i", "ȷ": "j"}.get(letters[0], letters[0]) + ACCENTS[accent] + letters[1:]


def closing_punctuation(formula: str) -> str:
    """The full stop or comma that ends a formula, and belongs to the sentence around it."""
    found = _CLOSING.search(formula, max(0, len(formula) - 40))
    return found[1] if found else ""


def typeset(text: str) -> str:
    """One line in NFC, with TeX's dashes and quotes. Apostrophes and primes stay as typed."""
    if "--" in text:
        text = _DASHES.sub(lambda dashes: "–" if len(dashes[0]) == 2 else "—", text)
    if "`" in text:
        text = _SINGLE_QUOTES.sub(r"‘\1’", text)
        text = _DOUBLE_QUOTES.sub(r"“\1”", text).replace("``", "“").replace("`", "‘")
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(_INVISIBLE.sub("", text).split())
    if "][" in text:
        text = _REPEATED_MATH.sub(EQU, text)
    return unicodedata.normalize("NFC", text)
