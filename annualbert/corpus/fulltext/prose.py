"""Collects a typeset paper's running text, leaving out the matter before and after it.

Typeset pages often show a title, keywords or acknowledgments only by their wording and their place.
"""

import re
import unicodedata
from collections.abc import Callable

from annualbert.corpus.fulltext import matter
from annualbert.corpus.fulltext.matter import ends_sentence
from annualbert.corpus.markers import MARKERS

_APPENDIX = re.compile(r"(?:Appendix|APPENDIX)(?: \w{1,3})?(?:[.:].{0,80})?")
STATEMENT_LABEL = re.compile(
    r"(?:(?:Theorem|Lemma|Proposition|Corollary|Definition|Remark|Example|Claim|Conjecture)"
    r"(?: [A-Z]?[\d.]{0,10}\d| \[REF\])?(?: \([^()]{1,80}\))?"
    r"|Proof(?: of \w+ \S{1,10}?)?) ?[.:](?:\s+|$)"
)
ITEM_LABEL = re.compile(r"[•◦▪∙]\s*|(?:\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})\)|\d{1,2}\.|[–-])\s+")
_SPACE_BEFORE_STOP = re.compile(r" (?=[.,;](?: |$))(?<!\. )")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u2060-\u2064\ufeff]"
)
_LONGEST_THANKS = 3  # paragraphs; later ones must read as thanks
_FURTHEST_ABSTRACT = 400  # words of prose that may stand before the label "Abstract"


def reads_as_prose(text: str) -> bool:
    """Titles, names and addresses are mostly capitalised, or have no closing punctuation."""
    words = [word for word in text.split()[1:] if word[0].isalpha()]
    flowing = sum(not word[0].isupper() for word in words)
    closed = ends_sentence(text) or text.endswith((":", ",")) or len(words) >= 25
    return closed and 2 * flowing >= len(words) > 0


class Prose:
    """Takes headings, paragraphs and displayed equations in reading order."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._begun = False
        self._had_abstract = False
        self._concluded = False  # From here on, "Funding" and its like head no part of the body.
        self.in_list = False  # of references, contents or captions
        self._in_checklist = False
        self._in_thanks = False
        # The test by which the first paragraph shows that a heading was one of the body's.
        self._is_body: Callable[[str], bool] | None = None
        self._thanks_left = 0
        self._after_display = False
        self._last_was_kept = False

    def heading(self, text: str) -> None:
        text = _tidy(text)
        checklist = matter.CHECKLIST.fullmatch(text)
        self._in_thanks = bool(matter.DECLARATION.fullmatch(text)) or matter.opens_thanks(text)
        self._thanks_left = _LONGEST_THANKS if self._in_thanks else 0
        self._in_checklist = bool(checklist)
        self.in_list = bool(checklist and checklist["named"]) or bool(matter.LIST.fullmatch(text))
        self._is_body = None if self._in_thanks and self._concluded else matter.body_test(text)
        self._concluded |= self._begun and matter.is_conclusion(text)
        self._after_display = self._last_was_kept = False
        if (label := matter.ABSTRACT.match(text)) and not label["unmarked"]:
            self._begin_abstract()

    def paragraph(self, text: str, *, certain: bool = False) -> None:
        """Add a paragraph; `certain` says that it cannot be part of the title page."""
        text = _tidy(text)
        if not any(character.isalnum() for character in text):
            return
        continues = self._after_display and not text[0].isupper()
        self._after_display = self._last_was_kept = False
        text = self._running_text(text, certain)
        if not text or not (self._begun or certain or _may_open_paper(text)):
            return
        self._begun = self._last_was_kept = True
        if continues and not ends_sentence(self._paragraphs[-1]):
            self._paragraphs[-1] += f" {text}"
        else:
            self._paragraphs.append(text)

    def display(self, closing: str) -> None:
        """Note a displayed equation, whose closing punctuation belongs to the sentence."""
        if not self._last_was_kept:
            return
        self._after_display = True
        if closing and not ends_sentence(self._paragraphs[-1]):
            self._paragraphs[-1] = self._paragraphs[-1].rstrip(",:; ") + closing

    def paragraphs(self) -> list[str]:
        return [text for text in self._paragraphs if text.rstrip(".,") not in MARKERS]

    def _running_text(self, text: str, certain: bool) -> str:
        """The paragraph without its label, or nothing if it is not running text."""
        if not text[0].islower():
            label = matter.ABSTRACT.match(text)
            # Further on, "Abstract Meaning Representation is" opens an ordinary sentence.
            if label and not (label["unmarked"] and (certain or self._had_abstract)):
                self.heading("Abstract")
                return text[label.end() :]
            if _is_heading(text):
                self.heading(text)
                return ""
            if (label := matter.DECLARATION.match(text)) and (
                self._concluded
                or not matter.is_doubtful(label)
                or matter.declares(text[label.end() :])
            ):
                return ""
        if self._is_matter(text):
            return ""
        label = STATEMENT_LABEL.match(text) or ITEM_LABEL.match(text)
        return "" if matter.is_address_or_author_list(text) else text[label.end() if label else 0 :]

    def _is_matter(self, text: str) -> bool:
        if self._is_body and self._is_body(text):
            self.heading("")
        self._is_body = None
        # The heading that ends thanks or a list may go unnoticed, which must not cost the paper.
        if self._thanks_left:
            self._concluded = self._begun
            self._thanks_left -= 1
            return True
        self._in_thanks = self._in_thanks and matter.ANY_THANKS.search(text) is not None
        self.in_list = self._in_checklist or (self.in_list and not matter.is_narrative(text))
        is_labelled = self._in_thanks or self.in_list or matter.is_classification(text)
        return is_labelled or matter.is_thanks(text)

    def _begin_abstract(self) -> None:
        if not self._had_abstract:
            prose = filter(reads_as_prose, self._paragraphs)
            if sum(len(text.split()) for text in prose) < _FURTHEST_ABSTRACT:
                self._paragraphs.clear()
        self._had_abstract = True


def _is_heading(text: str) -> bool:
    """A heading that was set as a paragraph, or thanks that follow their label."""
    whole = (matter.is_back_matter, _APPENDIX.fullmatch, matter.DECLARATION.fullmatch)
    return matter.opens_thanks(text) or (len(text) < 100 and any(test(text) for test in whole))


def _may_open_paper(text: str) -> bool:
    """False of a title, a name, and a footnote to either."""
    return reads_as_prose(text) and text[0] not in "*∗†‡"


def _tidy(text: str) -> str:
    text = " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())
    return unicodedata.normalize("NFC", _SPACE_BEFORE_STOP.sub("", text))
