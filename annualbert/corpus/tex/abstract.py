"""Titles and abstracts: plain text with scraps of TeX that nobody ever compiled.

So, unlike in a paper, `%` and `&` are literal, `~` often means "about", `$` may be money, and an
unknown command is a word that the author had a macro for.
"""

import re

from annualbert.corpus.markers import CITE, EQU, FIG, REF, SEC
from annualbert.corpus.tex.symbols import (
    CITATION,
    LETTERS,
    MATH_ENVIRONMENT,
    SYMBOLS,
    accented,
    closing_punctuation,
    typeset,
)

# Longer than any real formula in an abstract; it keeps an unclosed one from costing quadratic time.
MAX_FORMULA_CHARS = 1000

_LINE_END_HYPHEN = re.compile(r"-(?<=[^\W_]-)[ \t]*\r?\n\s*(?=(\w+))")
_SUSPENDED = frozenset({"and", "or", "nor", "to", "versus", "vs", "but", "as"})
_CHARGED = re.compile(r"(?:[+^]\w*|(?<![^\W_])(?:pi|mu|tau))$")
_WORD_ENDING = re.compile(r"[a-z]?(?:[ts]ions?|ments?|ity|ities|ical|ically|tives?|ously)|ing|ly")

_FORMULA = f"(.{{1,{MAX_FORMULA_CHARS}}}?)"
_DELIMITED = re.compile(
    rf"\\[\\$]|\\\[{_FORMULA}\\\]|\\\({_FORMULA}\\\)"
    rf"|\\begin ?\{{(?P<name>{MATH_ENVIRONMENT.pattern})\*?\}}"
    rf"{_FORMULA}\\end ?\{{(?P=name)\*?\}}",
    re.S,
)
_DOLLAR = re.compile(r"\\.|\$", re.S)
_DOLLARS = re.compile(
    rf"\$\$(?!\$){_FORMULA}\$\$|\$((?:[^$\\]|\\.){{1,{MAX_FORMULA_CHARS}}})\$", re.S
)
_TEXT_IN_MATH = re.compile(r"\\(?:text\w*|[mh]box|mathrm|rm) ?\{[^{}]*\}|\{\\(?:rm|it)[^{}]*\}")
# arXiv's pages render only math, so authors put their emphasis there.
_EMPHASIS_IN_MATH = re.compile(r"\\(?:text(?:it|bf|tt|sc|sf)|emph)\{([A-Za-z][^\\{}_^]{2,})\}")
_PROSE_WORD = re.compile(
    r"(?<![^\s(])(?:and|or|to|the|of|for|with|is|are|in|on|at|per|from|than|that|while|but|we|vs"
    r"|versus|by|each|[mb]illion|trillion|USD)(?![^\s,.])"
)
_THREE_WORDS = re.compile(r"(?<!\S)[A-Za-z]{2,}[,.]?\s+[A-Za-z]+[,.]?\s+[A-Za-z]{2,}")
_MATH_SIGN = re.compile(r"[\\^_{=<>]")
_PRICE = re.compile(r"\d[\d,.]*(?:[kKMB]|/\w+)?(?:[-–/]|[,;)]? .*)(?:US)?", re.S)

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,600}+\}"
_ACCENT = re.compile(
    r"\\(?:([`'^~=.\"]) ?|([uvHcdbkrt])(?: |(?=[{\\])))"
    r"(?:\{+ ?(\\[ijo] ?|[^\W\d_]{0,2})\}|(\\[ij](?![a-z]) ?|\\[ij]|[^\W\d_]))"
)
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)\*?|(.)|$)", re.S)
_ARGUMENT = re.compile(rf" ?(?:\[[^\[\]]{{0,100}}\]){{0,2}} ?({_GROUP})")
_OPERANDS = re.compile(rf"(?:\[\w\])?(?: ?{_GROUP}){{0,2}}(?:[_^](?:{_GROUP}|\\?\w+))*")
_TIE = re.compile(
    r"~(?:(?=\\(?:cite|ref|eqref)|\[[A-Z])|(?<=[.,;:\]]~)(?<!\[EQU\]~)|(?<=\]~)(?![\d\s])"
    r"|(?<=[A-Za-z][a-z]{2}~)(?=[\w(\\{])|(?:(?<=\w\w~)|(?<=[\daAI)}]~))(?=[A-Za-z(\\{]))"
)
_MATH_ONLY = re.compile(
    r"[dt]?frac|binom|sqrt|sum|prod|i*int|bigcup|bigoplus|math(?:bb|cal|frak|scr)|Bbb"
    r"|bar|overline|(?:wide)?(?:hat|tilde)|vec|d?dot|stackrel|overset|underset"
)
_SILENT = re.compile(
    r"it|em|bf|rm|sc|sl|tt|sf|[cC]al|(?:it|sl|sc|up)shape|bfseries|(?:rm|sf|tt)family|normalfont"
    r"|emph|text(?:it|bf|rm|sc|sl|tt|sf)?|math(?:rm|bf|it|sf)|[mh]box|boldmath|small|large|Large"
    r"|noindent|left|right|[bB]igg?[lr]?|limits|displaystyle|nonumber|protect|relax|xspace"
    r"|nobreakdash|[-/@!]"
)
_SPACE = re.compile(
    r"q?quad|par|item|newline|(?:line)?break|(?:small|med|big)skip|thinspace|[\s,;:\\]"
)
_WITHOUT_ARGUMENT = frozenset({"label", "footnote", "thanks", "href", "color", "textcolor", "tag"})
_SPACE_WITHOUT_ARGUMENT = frozenset({"begin", "end", "hspace", "vspace"})
_REFERENCES = frozenset({"ref", "eqref", "autoref", "cref", "Cref", "pageref"})


def abstract_text(raw: str) -> str:
    """A title or abstract of arXiv's metadata as one line of NFC prose. It never raises."""
    text = _LINE_END_HYPHEN.sub(_rejoin, raw) if "-" in raw else raw
    text = " ".join(text.split())
    if "\\" in text:
        text = _DELIMITED.sub(_delimited_math, text)
    if "$" in text:
        text = _without_dollar_math(text)
    if "\\" in text:
        text = _ACCENT.sub(_accent, text)
    if "~" in text:
        text = _TIE.sub(" ", text)
    if "\\" in text or "{" in text or "}" in text:
        text = _without_commands(text)
    return typeset(text)


def _rejoin(found: re.Match[str]) -> str:
    """arXiv wraps at spaces, so a hyphen that ends a line was pasted from a typeset page."""
    if found[1] in _SUSPENDED or _CHARGED.search(
        found.string, max(0, found.start() - 8), found.start()
    ):
        return "- "
    return "" if _WORD_ENDING.fullmatch(found[1]) else "-"


def _delimited_math(found: re.Match[str]) -> str:
    if found[2]:
        return _inline(found[2])
    display = found[1] or found[4]
    return _display(display, found) if display else found[0]


def _inline(formula: str) -> str:
    words = _EMPHASIS_IN_MATH.fullmatch(formula)
    return words[1] if words else EQU + closing_punctuation(formula)


def _display(formula: str, found: re.Match[str]) -> str:
    gap = "" if found.string.startswith((".", ",", ";", ")"), found.end()) else " "
    return f" {EQU}{closing_punctuation(formula)}{gap}"


def _without_dollar_math(text: str) -> str:
    pieces, done, position = [], 0, 0
    while dollar := _DOLLAR.search(text, position):
        position = dollar.end()
        found = _DOLLARS.match(text, dollar.start())
        if found and (found[1] or _is_math(found[2], text[found.end() : found.end() + 1])):
            math = _display(found[1], found) if found[1] else _inline(found[2])
            pieces += [text[done : found.start()], math]
            done = position = found.end()
    return "".join(pieces) + text[done:]


def _is_math(between: str, following: str) -> bool:
    """False of the prose between two prices, or between a lone dollar and the next formula."""
    has_signs = _MATH_SIGN.search(between)
    if not has_signs and following.isdigit() and _PRICE.fullmatch(between):
        return False
    if " " not in between:
        return True
    bare = _TEXT_IN_MATH.sub("", between)
    if has_signs:
        return not (_THREE_WORDS.search(bare) and len(_PROSE_WORD.findall(bare)) > 1)
    return not (_PROSE_WORD.search(bare) or _THREE_WORDS.search(bare))


def _accent(found: re.Match[str]) -> str:
    letters = (found[3] or found[4] or "").strip()
    if letters.startswith("\\"):
        letters = LETTERS[letters[1]]
    return accented(found[1] or found[2], letters)


def _without_commands(text: str) -> str:
    pieces, position = [], 0
    while found := _COMMAND.search(text, position):
        pieces.append(text[position : found.start()])
        printed, position = _command(text, found)
        pieces.append(printed)
    pieces.append(text[position:])
    # An escaped brace is a piece of its own, and the only kind that is printed.
    return "".join(
        piece if index % 2 else piece.replace("{", "").replace("}", "")
        for index, piece in enumerate(pieces)
    )


def _command(text: str, found: re.Match[str]) -> tuple[str, int]:
    """What the command prints, and where the text goes on."""
    name, end = found[1] or found[2] or "", found.end()
    before = text[found.start() - 1 : found.start()]
    past_space = end + text.startswith(" ", end)
    if name in SYMBOLS:
        return SYMBOLS[name], end
    if name in LETTERS:
        is_unit = name == "AA" and not text.startswith("ngstr", past_space)
        return LETTERS[name], end if is_unit else past_space
    if _SILENT.fullmatch(name):
        return "", past_space if found[1] and before == "{" else end
    if _SPACE.fullmatch(name):
        return " ", end
    if _MATH_ONLY.fullmatch(name) and (operands := _OPERANDS.match(text, end)):
        return EQU, operands.end()
    argument = _ARGUMENT.match(text, end) if found[1] else None
    if not argument:
        is_unclosed = found[1] and text.startswith("{", end)
        return (CITE if name == "cite" else "" if is_unclosed else name), end
    if CITATION.fullmatch(name):
        return (f" {CITE}" if before.isalnum() else CITE), argument.end()
    if name in _REFERENCES:
        label = argument[1].lower()
        return {"{fig": FIG, "{sec": SEC}.get(label[:4], REF), argument.end()
    if name == "url":
        return argument[1][1:-1].replace("\\", ""), argument.end()
    if name in _WITHOUT_ARGUMENT:
        return "", argument.end()
    if name in _SPACE_WITHOUT_ARGUMENT:
        return " ", argument.end()
    return ("" if text[end] == "{" and argument[1] != "{}" else name), end
