"""What publishers and databases leave in a text: tags, entities and copyright lines."""

import html
import re
import unicodedata
from collections.abc import Callable
from html.entities import html5

from annualbert.corpus.markers import EQU

MOST_PASSES = 10
NOTICE_REACH = 400  # characters from the end

INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ud800-\udfff]")

_INLINE = "i|b|u|em|strong|sub|sup|scp|sc|italic|bold|span"
_KNOWN = re.compile(rf"(?:jats|mml):[\w-]+|p|br|{_INLINE}")
_CLOSING = re.compile(r"</([A-Za-z][\w:-]{0,40})>")
_HEADING = re.compile(r"<((?:jats:)?title|h[1-6])>[^<]{0,200}</\1>")
# Beside a formula's MathML, some publishers give it again as TeX.
_TEX_COPY = re.compile(r"<((?:jats:)?tex-math|(?:mml:)?annotation)\b[^<>]*>[^<]*</\1>")
_CDATA = re.compile(r"<!\[CDATA\[((?:[^\]<]|<(?!!\[)|\](?!\]>))*+)\]\]>")
_TAG = re.compile(r"""</?([A-Za-z][\w:-]*+)(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'))*\s*/?>""")
_BREAKS = frozenset({"p", "br", "sec", "title", "list-item", "li", "div"})
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_BREAK = re.compile(r"<(?:br|p) ?/?>", re.IGNORECASE)
_PUBLISHERS_TAG = re.compile(rf"</(?:{_KNOWN.pattern}|a|inf|math|tex-math)>|<br ?/?>", re.I)
# Springer's abstracts in PubMed Central hold a whole LaTeX document for each formula.
_FORMULA_DOCUMENT = re.compile(r"\\documentclass\[\w+\]\{minimal\}.{0,2000}?\\end ?\{document\}")
_PLACEHOLDER = re.compile(
    r"\W*(?:no (?:abstract|title)(?: (?:is )?(?:available|provided))?"
    r"|abstract (?:is )?(?:not |un)available)\W*",
    re.IGNORECASE,
)

YEAR = r"(?:19|20)\d\d(?!\d)"
_SIGN = r"(?:[©Ⓒⓒ]|\([Cc]\)|&\ ?COPY;)"
# Only where a sentence could start, or before a name: "SPSS © software", "or (c) 2000 mg".
NOTICE = re.compile(
    rf"""(?:(?<=[.!?)\]"”])|(?<=[.!?)\]"”]\ ))\(?
        (?: © | {_SIGN},?\ ?(?:{YEAR}|(?:The\ )?Author|Elsevier|Academic\ Press)
          | Published\ (?:by\ [A-Z](?![a-z]+\ in\ )|{YEAR}\.)
          | (?:Received|Submitted|Accepted):?\ (?:\d\d?\ [A-Z][a-z]+|[A-Z][a-z]+\ \d\d?,)\ {YEAR} )
    | (?<![\w)]){_SIGN}\ ?{YEAR},?\ ?[A-Z][A-Za-z]
    | (?:Crown\ )?(?:[Cc]opyright|COPYRIGHT):?\ ?(?:{_SIGN}|{YEAR})
    | Published\ by\ Elsevier | All\ [Rr]ights\ [Rr]eserved
    | This\ article\ is\ protected\ by\ copyright""",
    re.VERBOSE,
)
# A quick test that rules out most texts before NOTICE is tried.
NOTICE_HINT = re.compile(r"[©Ⓒⓒ]|\([Cc]\)|COPY|opyright|Published|Rece|Submi|Acce|eserved")
_SURE_SIGN = re.compile(rf"\(?(?:(?:Crown )?Copyright:? ?{_SIGN}|[©Ⓒⓒ]|\(C\))")
_SENTENCE_END = re.compile(r"""[.!?)\]"”] ?\Z""")
# A word in lower case that is no part of a publisher's name or of a notice's usual wording.
_PROSE_WORD = re.compile(
    r"(?<!\S)(?!(?:by|the|of|and|for|on|to|in|is|an?|behalf|authors?|all|rights|reserved|article"
    r"|published|protected|copyright|under|exclusive|licen[cs]ee?|accepted|revised)\b)[a-z]{2,}"
)
# Scopus puts the notice first, with no mark where the publisher's name ends.
_OPENING_NOTICE = re.compile(
    rf"""(?:Copyright\ )?©\ ?{YEAR}[,.]?\ (?:
        (?:(?:[A-Z][\w&.-]*,?|by|the|of|and|&)\ ){{0,8}}?
        (?:Ltd|Inc|B\.V|GmbH|LLC|IEEE|ACM|Society|[Aa]uthors?|Author\(s\))(?:\.\ ?|\ ) )?
    (?:All\ rights\ reserved\.\ ?)?""",
    re.VERBOSE,
)


def without_residue(text: str, tex: bool) -> str:
    """`text` is one line in NFC, and so is the result."""
    if "<" in text or "&" in text:
        text = until_settled(_unwrapped_tex if tex else unwrapped, text)
        text = " ".join(unicodedata.normalize("NFC", text).split())
    if "\\documentclass" in text:
        text = _FORMULA_DOCUMENT.sub(EQU, text)
    return text


def without_notices(text: str) -> str:
    """Removes a copyright or publisher's notice from either end. A doubtful one stays."""
    if opening := _OPENING_NOTICE.match(text):
        text = text[opening.end() :]
    start = max(len(text) - NOTICE_REACH, 1)
    if NOTICE_HINT.search(text, start):
        closing = next(filter(_is_no_prose, NOTICE.finditer(text, start)), None)
        text = text[: closing.start()].rstrip() if closing else text
    return "" if _PLACEHOLDER.fullmatch(text) else text


def _is_no_prose(notice: re.Match[str]) -> bool:
    """False of "Published by Penguin, it sold well" and of "pages marked All rights reserved"."""
    before, rest = notice.string[: notice.start()][-2:], notice.string[notice.start() :]
    opens, is_signed = bool(_SENTENCE_END.search(before)), bool(_SURE_SIGN.match(rest))
    is_prose = len(_PROSE_WORD.findall(rest.partition(". ")[0])) > 1
    return (opens and is_signed) or ((opens or is_signed) and not is_prose)


def unwrapped(text: str) -> str:
    """Without one layer of tags and entities."""
    return INVISIBLE.sub("", decoded(_BREAK.sub(" ", without_markup(text))))


def _unwrapped_tex(text: str) -> str:
    """An author who types TeX means `<p>` as an average, and `</think>` as a model's token."""
    return unwrapped(text) if _PUBLISHERS_TAG.search(text) else INVISIBLE.sub("", decoded(text))


def until_settled(step: Callable[[str], str], text: str) -> str:
    """Removing one thing can uncover another."""
    for _ in range(MOST_PASSES):
        if text == (text := step(text)):
            return text
    return ""


def without_markup(text: str) -> str:
    """Only a closing tag shows markup: `a<b>c` is arithmetic."""
    closed = {name.lower() for name in _CLOSING.findall(text)} if "</" in text else ()
    if not closed:
        return text

    def removed(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        if name in closed or _KNOWN.fullmatch(name) or tag[0].endswith("/>"):
            return " " * (name.rpartition(":")[2] in _BREAKS)
        return tag[0]

    text = _CDATA.sub(lambda data: html.escape(data[1]), text)
    if "math" in closed or "mml:math" in closed:
        text = _TEX_COPY.sub("", text)
    return " ".join(html.unescape(_TAG.sub(removed, _HEADING.sub(" ", text))).split())


def decoded(text: str) -> str:
    return _ENTITY.sub(_character, text)


def _character(match: re.Match[str]) -> str:
    """Only with its semicolon, or "R&sect" would lose its word."""
    return html.unescape(f"&{match[1]}") if _is_entity(match) else match[0].replace("amp;", "")


def _is_entity(match: re.Match[str]) -> bool:
    return match[1].startswith("#") or match[1] in html5


def has_entities(text: str) -> bool:
    return "&" in text and any(map(_is_entity, _ENTITY.finditer(text)))
