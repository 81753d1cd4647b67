"""The tags that Crossref, PubMed and publishers leave in titles and abstracts."""

import html
import re

_INLINE = "i|b|u|em|strong|sub|sup|scp|sc|italic|bold|span"
_KNOWN = re.compile(rf"(?:jats|mml):[\w-]+|p|br|{_INLINE}")
_CLOSING = re.compile(r"</([A-Za-z][\w:-]{0,40})>")
_HEADING = re.compile(r"<((?:jats:)?title|h[1-6])>[^<]{0,200}</\1>")
# Beside a formula's MathML, some publishers give it again as TeX.
_TEX_COPY = re.compile(r"<((?:jats:)?tex-math|(?:mml:)?annotation)\b[^<>]*>[^<]*</\1>")
_CDATA = re.compile(r"<!\[CDATA\[((?:[^\]<]|<(?!!\[)|\](?!\]>))*+)\]\]>")
_TAG = re.compile(r"""</?([A-Za-z][\w:-]*+)(?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'))*\s*/?>""")
_BREAKS = frozenset({"p", "br", "sec", "title", "list-item", "li", "div"})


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
