"""Tells a PDF's running text from headings, captions, tables, footnotes and displayed equations."""

import re
from collections import Counter
from enum import Enum, auto
from functools import reduce
from itertools import pairwise

from annualbert.corpus.fulltext.matter import (
    ends_sentence,
    is_back_matter,
    opens_abstract,
    opens_other_matter,
)
from annualbert.corpus.fulltext.pdf_lines import Line, body_size
from annualbert.corpus.fulltext.pdf_words import (
    MATH,
    Spelling,
    has_math,
    plain_punctuation,
    with_markers,
    words_in,
)
from annualbert.corpus.fulltext.prose import ITEM_LABEL, STATEMENT_LABEL, Prose, reads_as_prose

_CAPTION = re.compile(
    r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Table|TABLE|Algorithm|Listing) ?"
    r"(?:[A-Z]?\.?\d+(?:\.\d+)?|[IVX]+)(?:\s*[:|—]|\.(?!\d)|\s+[A-Z(–]|\s*$)"
    r"(?![^()]{1,12}\) (?:shows|gives|lists|presents|compares|illustrates|depicts|plots) )"
)
_NUMBERED = re.compile(
    r"(?:(?:\d{1,2}|[A-H](?=\.))(?:\.\d{1,2})*\.?|[IVX]+\.|[A-H](?=\t)"
    r"|Appendix(?: \w)?[.:]?)\s+[A-Z]"
)
_EQUATION_TAG = re.compile(r"(?:^|\t)\((\w{1,3}(?:\.\w{1,3})*)\)(?:$|\t)")
_ENTRY = re.compile(r"(?:\[\w{1,8}\]|\d{1,3}\.)\s+(?:[A-Z]\.[ -]?[A-Z]|[A-Z][\w-]+,? [A-Z][.,])")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class _Kind(Enum):
    TEXT = auto()
    HEADING = auto()
    DISPLAY = auto()
    OTHER = auto()


def read_paragraphs(lines: list[Line]) -> list[str]:
    if not lines:
        return []
    size = body_size(lines)
    spelling = Spelling(line.text for line in lines)
    numbers = {tag[1] for line in lines if (tag := _EQUATION_TAG.search(line.text))}
    prose = Prose()
    open_text = ""  # a paragraph may go on after a float, a footnote or the end of a column
    reaches_margin = False
    words_so_far = 0
    for block in _blocks(lines, size):
        text = reduce(spelling.join, (line.text for line in block))
        kind = _kind(block, text, size, on_title_page=words_so_far < 25)
        if kind is _Kind.OTHER:
            continue
        if kind is _Kind.TEXT and abs(block[0].size - size) < 0.4 and reads_as_prose(text):
            words_so_far += words_in(text)
        unfinished = open_text and not ends_sentence(plain_punctuation(open_text[-8:]))
        is_certain = _NUMBERED.match(text) or is_back_matter(text) or opens_abstract(text)
        if kind is _Kind.HEADING and unfinished and reaches_margin and not is_certain:
            continue  # a figure's bold label, in the middle of a sentence
        goes_on = text[0].islower() or (reaches_margin and block[0].indent < 0.5 * size)
        if kind is _Kind.TEXT and unfinished and goes_on and not opens_other_matter(text):
            open_text = spelling.join(open_text, text)
        else:
            # A few words without an end either lead to an equation or lie in a table or figure.
            if kind is _Kind.DISPLAY or not _is_fragment(open_text):
                prose.paragraph(_finished(open_text, numbers))
            open_text = _without_run_in_heading(text, block[0].label) if kind is _Kind.TEXT else ""
        reaches_margin = block[-1].slack < 2 * size and words_so_far > 0
        if kind is _Kind.HEADING:
            prose.heading(text)
        elif kind is _Kind.DISPLAY:
            prose.display(_closing_punctuation(block))
    prose.paragraph(_finished(open_text, numbers))
    return prose.paragraphs()


def every_paragraph(lines: list[Line]) -> list[str]:
    """For a document that is no paper, and so has no thanks or references to tell from its text."""
    spelling, paragraphs = Spelling(line.text for line in lines), list[str]()
    for block in _blocks(lines, body_size(lines)) if lines else []:
        text = reduce(spelling.join, (line.text for line in block))
        if paragraphs and text[0].islower():  # it goes on from the last column or page
            text = spelling.join(paragraphs.pop(), text)
        paragraphs.append(text)
    return [with_markers(text, set()) for text in paragraphs]


def _is_fragment(text: str) -> bool:
    return text[-1:].isalpha() and words_in(text) < 8 and not opens_other_matter(text)


def _finished(text: str, equation_numbers: set[str]) -> str:
    text = re.sub(rf"\t[{MATH}□■∎]+(?!\S)", "", text)  # the box that ends a proof
    return with_markers(text, equation_numbers)


def _without_run_in_heading(text: str, label: str) -> str:
    rest = text.removeprefix(label).lstrip(" \t.:—")
    is_heading = words_in(label) and rest[:1].isupper() and not opens_other_matter(text)
    return rest if is_heading else text


def _blocks(lines: list[Line], size: float) -> list[list[Line]]:
    steps = Counter(
        round(below.baseline - above.baseline)
        for above, below in pairwise(lines)
        if above.size == below.size == size and below.baseline - above.baseline > 0.9 * size
    )
    leading = max(steps, key=steps.__getitem__, default=1.2 * size) / size
    blocks: list[list[Line]] = []
    for line in lines:
        if _is_stray(line, size):
            continue
        if blocks and _continues(blocks[-1], line, leading):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _is_stray(line: Line, size: float) -> bool:
    """Part of a tall inline formula, which would cut its paragraph in two."""
    return line.right - line.left < 1.5 * size and not re.search(r"[\w.,]", _plain(line))


def _plain(line: Line) -> str:
    return plain_punctuation(line.text)


def _continues(block: list[Line], line: Line, leading: float) -> bool:
    above = block[-1]
    step = line.baseline - above.baseline
    if (line.page, line.column) != (above.page, above.column) or step < -line.size:
        return False
    if _is_display(above) or _is_display(line):
        return _is_display(above) and _is_display(line)
    if step > 1.28 * leading * line.size or abs(line.size - above.size) > 0.6:
        return False
    if opens_other_matter(line.text) or (is_back_matter(above.text) and len(block) == 1):
        return False
    if above.bold and not line.bold and above.slack > 2 * line.size:
        return bool(_CAPTION.match(block[0].text))
    if not (
        ends_sentence(_plain(above)) or above.text.endswith(":") or above.slack > 8 * line.size
    ):
        return True
    is_set_off = line.left - above.left > 0.6 * line.size or above.slack > 4 * line.size
    return not (is_set_off or ITEM_LABEL.match(line.text) or STATEMENT_LABEL.match(line.text))


def _is_display(line: Line) -> bool:
    words = words_in(line.text)
    if _EQUATION_TAG.search(line.text) and not (words > 3 and ITEM_LABEL.match(line.text)):
        return True
    symbols = sum(has_math(word) for word in line.text.split())
    if ITEM_LABEL.match(line.text) or not symbols:
        return words == 0 and line.indent > 2.6 * line.size
    return line.indent > 2.6 * line.size and (words <= 2 or (words <= 5 and symbols > words))


def _kind(block: list[Line], text: str, size: float, on_title_page: bool) -> _Kind:
    first = block[0]
    words = words_in(text)
    if _is_display(first):
        return _Kind.DISPLAY if max(line.size for line in block) > 0.9 * size else _Kind.OTHER
    if _CAPTION.match(text) or text.startswith("arXiv:"):
        return _Kind.OTHER
    if is_back_matter(text) or _is_heading(block, text, size):
        return _Kind.HEADING
    if opens_abstract(text) and on_title_page:
        return _Kind.TEXT
    if first.size < size - 0.4:
        # The abstract is often set smaller, as are footnotes, captions and references.
        is_abstract = on_title_page and first.page < 2 and words >= 25 and reads_as_prose(text)
        return _Kind.TEXT if is_abstract else _Kind.OTHER
    if _ENTRY.match(text) and _YEAR.search(text):
        return _Kind.OTHER
    rows = sum(line.text.count("\t") > bool(ITEM_LABEL.match(line.text)) for line in block)
    if 2 * rows >= len(block) and words < 6 * text.count("\t"):
        return _Kind.OTHER
    if len(block) > 1 and max(line.right - line.left for line in block) < 8 * size:
        return _Kind.OTHER  # one column of a table
    closed = ends_sentence(plain_punctuation(text)) or text.endswith((",", ":"))
    flowing = {word for word in text.split() if word.isalpha() and word.islower()}
    leads_on = closed or text.split()[-1] in flowing
    if not leads_on and words >= 6 and len(flowing) < min(words / 3, 6):
        return _Kind.OTHER  # a heading in the text's own face, or the labels of a figure
    at_margin = abs(first.indent) < 2.6 * size
    if words < 6 and not (at_margin and (leads_on or (has_math(text) and words))):
        return _Kind.OTHER
    return _Kind.TEXT


def _is_heading(block: list[Line], text: str, size: float) -> bool:
    first = block[0]
    if len(block) > 3 or first.size < 0.75 * size or text.count("\t") > 1 or text[0].islower():
        return False
    if not re.search(r"[^\W\d]{4}", text) or STATEMENT_LABEL.match(f"{text} "):
        return False
    if all(line.bold for line in block) or first.size > 1.15 * size or text.isupper():
        return words_in(text) <= 20
    return (
        len(block) == 1
        and bool(_NUMBERED.match(text))
        and text[-1] not in ".,:;-"
        and first.slack > 2 * size
    )


def _closing_punctuation(display: list[Line]) -> str:
    """The stop or comma that ends an equation. Limits and denominators may lie below its row."""
    for line in reversed(display):
        text = _EQUATION_TAG.sub("", _plain(line)).rstrip()
        if text.endswith((".", ",")):
            return text[-1]
    return ""
