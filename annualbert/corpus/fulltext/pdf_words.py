"""Mends what typesetting did to words, and writes the markers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from functools import partial

from annualbert.corpus.citations import with_cite_markers
from annualbert.corpus.markers import EQU, FIG, REF, SEC

# Until the markers are written, these noncharacters stand for a formula's glyphs.
MATH, _MATH_COMMA, _MATH_STOP = "\ufdd0", "\ufdd1", "\ufdd2"
_AS_PUNCTUATION = str.maketrans({_MATH_COMMA: ",", _MATH_STOP: "."})

ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = f"[{''.join(ACCENTS)}]"
_DETACHED = re.compile(rf"([cCsS]) ?(¸)|({_ACCENT}) ?([A-Za-zı])|([A-Za-zı])({_ACCENT})(?![\wı])")
# Fonts without a Unicode map leave TeX's own codes for the ligatures.
_LIGATURES = str.maketrans(
    dict(zip("ﬀﬁﬂﬃﬄ\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True))
    | {"\u2010": "-", "\u2011": "-"}
)

_WORD = re.compile(rf"(?<![\w{MATH}])[^\W\d_]{{2,}}(?![\w{MATH}(])")
_OPERATORS = r"sinh?|cosh?|tanh?|exp|log|ln|lim|max|min|sup|inf|det|dim|ker|deg|mod|arg|[Tt]r|Re|Im"
_OPERATOR = re.compile(_OPERATORS)
_SYMBOL = re.compile(
    f"[{MATH}=<>±×\u2126\u0370-\u03ff\u2190-\u22ff\ue000-\uf8ff\U0001d400-\U0001d7ff]"
)
_FILLER = re.compile(
    rf"(?:[-−+/*|:!()\[\]{{}}\d{_MATH_COMMA}{_MATH_STOP}]|{_ACCENT}|\.(?=\d)|{_OPERATORS})+[.,;]?"
)
_AFFIXES = re.compile(
    r"((?:[(“‘]?[^\W\d]{3,}+[-–—])*[“‘]?)(.*?)((?:[-–—][A-Za-z]{2,}+)*(?:’s)?[.,;:?”’]*)"
)

_LABEL = r"(?:(?:[A-Z]\.?)?\d{1,3}(?:\.\d{1,3})*[a-z]?|[IVX]{1,5}(?:[. ][A-H])?|[A-H])(?!\w|\.\d)"
_LABELS = re.compile(_LABEL)
_TARGETS = {
    FIG: r"figures?|figs?\.?",
    SEC: r"(?:sub)?sections?|sec[ts]?s?\.|appendix|appendices|chapters?|§§?",
    REF: r"equations?|eqn?s?\.?|tables?|theorems?|lemmas?|propositions?|corollary|definitions?"
    r"|algorithms?|remarks?",
}
_ITEM = rf"(?:\({_LABEL}\)|{_LABEL})"
_POINTERS = {
    marker: re.compile(
        rf"(?<!\w)((?i:{names})(?: |(?<=[.§])))(?!I [a-z])({_ITEM}"
        rf"(?:(?:(?:, {_ITEM})*,? and | ?[–-] ?){_ITEM})?)"
    )
    for marker, names in _TARGETS.items()
}
# After "and" or a comma, a single digit is as likely to number the items of a list.
_EQUATION_NUMBER = re.compile(
    r"(?<=[a-z] )(?<!and )(?<! or )\((\d)\)|(?<=[a-z,)][ –-])\(([\w.]{2,8})\)"
)
_PREFIXES = frozenset(["non", "self", "well", "quasi", "semi", "two", "three", "cross", "so"])
_SUFFIXES = frozenset(["based", "like", "dimensional", "free", "type"])


def words_in(text: str) -> int:
    return sum(not _OPERATOR.fullmatch(word) for word in _WORD.findall(text))


def has_math(text: str) -> bool:
    return _SYMBOL.search(text) is not None


def as_math(text: str) -> str:
    glyphs = {",": _MATH_COMMA, ".": _MATH_STOP, " ": " ", "•": "•", "§": "§"}
    return "".join(glyphs.get(character, MATH) for character in text)


def as_superscript(text: str, after: str) -> str:
    """An exponent is math; a footnote's or a reference's number after a word is left out."""
    if text.strip() in ("st", "nd", "rd", "th"):
        return text
    follows_prose = re.search(r"(?:[a-z]{4}|[.,;:”]|[a-z]{2}\)) ?$", after[-6:])
    if follows_prose and re.fullmatch(r"[\d,–*†‡ -]+", text):
        return " " * text.endswith(" ")
    return as_math(text)


def plain_punctuation(text: str) -> str:
    return text.translate(_AS_PUNCTUATION)


def mend_letters(text: str) -> str:
    """Split ligatures, and put each accent on its letter."""
    return _DETACHED.sub(_accented, text.translate(_LIGATURES))


def _accented(match: re.Match[str]) -> str:
    accent, letter = sorted(filter(None, match.groups()), key=lambda part: part not in ACCENTS)
    opens_quotation = accent == "`" and not match.string[: match.start()][-1:].isalpha()
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])
    return match[0] if opens_quotation or len(composed) > 1 else composed


class Spelling:
    """Tells a typesetter's hyphen from the author's, by how the paper spells the word elsewhere."""

    def __init__(self, lines: Iterable[str]) -> None:
        unbroken = re.sub(r"\b\w++[-\xad]\n\w+", " ", "\n".join(lines).lower())
        self._counts = Counter(re.findall(r"\w+", unbroken))
        self._counts.update(re.findall(r"\b(?=(\w++-\w+))", unbroken))

    def join(self, before: str, after: str) -> str:
        if before.endswith("\xad"):
            return before[:-1] + after
        if before.endswith(("–", "—")) and not before[-2:-1].isspace():
            return before + after
        broken = re.search(rf"(-?)([\w{MATH}]+)-$", before[-60:])
        rest = re.match(r"(\w*)(-?)", after)
        if not broken or not rest or (rest[1] in ("and", "or") and self._counts[broken[2]] > 0):
            return f"{before} {after}"
        in_compound = bool(broken[1] or rest[2])
        hyphenated = self._is_hyphenated(broken[2], rest[1], in_compound)
        return (before if hyphenated else before[:-1]) + after

    def _is_hyphenated(self, head: str, tail: str, in_compound: bool) -> bool:
        if not (head.isalpha() and tail.isalpha()) or len(head) == 1:
            return True
        if tail[0].isupper() != head[-1].isupper():
            return True
        head, tail = head.lower(), tail.lower()
        closed, hyphenated = self._counts[head + tail], self._counts[f"{head}-{tail}"]
        if closed or hyphenated:
            return hyphenated > closed
        if tail in _SUFFIXES or (in_compound and self._counts[head] and self._counts[tail]):
            return True
        known = [len(part) > 3 and self._counts[part] > 0 for part in (head, tail)]
        return all(known) or (head in _PREFIXES and (known[1] or len(head) > 3))


def with_markers(text: str, equation_numbers: Container[str]) -> str:
    text = with_cite_markers(text)
    for marker, pointer in _POINTERS.items():
        text = pointer.sub(partial(_pointing_to, marker), text)
    text = _EQUATION_NUMBER.sub(
        lambda found: f"({REF})" if (found[1] or found[2]) in equation_numbers else found[0], text
    )
    return _with_formulas_marked(text)


def _pointing_to(marker: str, pointer: re.Match[str]) -> str:
    return f"{pointer[1].rstrip()} {_LABELS.sub(marker, pointer[2])}"


def _with_formulas_marked(text: str) -> str:
    """A formula is a run of words with symbols, with the numbers and brackets around them."""
    written: list[str] = []
    run: list[str] = []
    for word in text.split():
        if has_math(word) or _FILLER.fullmatch(word):
            if run and _affixes(word)[0]:
                written.append(_formula(run))
                run = []
            run.append(word)
            if _affixes(word)[2] in ("", ":"):
                continue
            word = ""
        written += [_formula(run), word]
        run = []
    return plain_punctuation(" ".join(filter(None, [*written, _formula(run)])))


def _affixes(word: str) -> tuple[str, ...]:
    """What is prose in "non-x-like,": "non-" and "-like,"."""
    parts = _AFFIXES.fullmatch(word) if len(word) < 100 else None
    return parts.groups() if parts else ("", word, "")


def _formula(run: list[str]) -> str:
    text = " ".join(run)
    if not has_math(text):
        return text
    before, after = _affixes(run[0])[0], _affixes(run[-1])[2]
    inside = text[len(before) : len(text) - len(after)]
    if inside.endswith((_MATH_COMMA, _MATH_STOP)):
        after = inside[-1] + after
    # A bracket that the formula does not pair belongs to the sentence.
    unclosed = inside.count("(") - inside.count(")")
    opening = "(" * (unclosed > 0 and inside.startswith("("))
    closing = ")" * (unclosed < 0 and inside.endswith(")"))
    return f"{before}{opening}{EQU}{closing}{after}"
