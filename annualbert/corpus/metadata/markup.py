"""The tags that Crossref, PubMed and publishers leave in titles and abstracts."""

import html
import re

_INLINE = "i|b|u|em|strong|sub|sup|scp|sc|italic|bold|span"
_NAME = rf"(?:jats|mml):[\w-]+|p|br|{_INLINE}"
_CLOSING = re.compile(rf"</(?:{_NAME})>", re.I)
_HEADING = re.compile(r"<jats:title>[^<]{0,200}</jats:title>")
# Beside a formula's MathML, some publishers give it again as a whole LaTeX document.
_TEX_COPY = re.compile(r"<jats:tex-math[^<>]*>[^<]*</jats:tex-math>")
_TAG = re.compile(rf"</?({_NAME})(?:\s+[\w:-]+=(?:\"[^\"<]*\"|'[^'<]*'))*\s*/?>", re.I)
_BREAKS = frozenset({"p", "br", "sec", "title", "list-item"})


def without_markup(text: str) -> str:
    """Only a closing tag shows markup: `a<b>c` is arithmetic."""
    if "</" not in text or not _CLOSING.search(text):
        return text
    text = _HEADING.sub(" ", _TEX_COPY.sub("", text) if "</mml:math>" in text else text)
    text = _TAG.sub(lambda tag: " " * (tag[1].rpartition(":")[2].lower() in _BREAKS), text)
    return " ".join(html.unescape(text).split())
