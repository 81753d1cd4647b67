"""Collects a typeset paper's running text, leaving out the matter before and after it.

Typeset pages often show a title, keywords or acknowledgments only by their wording and their place.
"""

import re
import unicodedata

from annualbert.corpus.markers import MARKERS

_NUMBER = r"(?:(?:\d{1,2}|[IVX]{1,5}|[A-Z])(?:\.\d{1,2})*[.):]?\s+)?"
_LABEL_END = r"(?:\s*[.:—–-]+\s*|\s*$|\s+(?-i:(?=[A-Z])))"
_THANKS = r"acknowledge?ments?(?: and [\w ]{1,40}?(?=[.:]|$))?"
# What journals ask authors to state beside their thanks.
_DECLARED = (
    r"(?:(?:declarations? of )?(?:conflicts? of|competing(?: financial)?) interests?"
    r"|(?:data|code|data and code) (?:availability|sharing)"
    r"|availability of data(?: and materials?)?"
    r"|author(?:s?['’]s?|s)? contributions?|credit authorship contribution|human and animal rights"
    r"|statements and declarations|open access(?= statement))(?: statements?)?"
)
_DECLARATION = re.compile(rf"{_NUMBER}{_DECLARED}\s*(?:[.:—–]|$)", re.I)
_ABSTRACT = re.compile(rf"(?:abstract|a b s t r a c t){_LABEL_END}", re.I)
_ACKNOWLEDGMENTS = re.compile(rf"{_NUMBER}{_THANKS}{_LABEL_END}", re.I)
_BACK_MATTER = re.compile(
    rf"{_NUMBER}(?:{_THANKS}|references?(?: and notes| cited)?|bibliography|literature(?: cited)?"
    r"|(?:table of )?contents|(?:foot|end)notes|funding|figure (?:captions?|legends?))\W*",
    re.I,
)
_CLASSIFICATION = re.compile(
    r"\W?(?:key ?-?words?(?: and phrases)?\s*[.:—–]|keywords\b|index terms\b|pacs\b"
    r"|subject headings?\s*:|e-?mail(?: address(?:es)?)?\s*:"
    r"|(?:\d{4} )?(?:msc\b|(?:ams |mathematics )+subject class))",
    re.I,
)
_UNMARKED_THANKS = re.compile(
    r"(?:(?:We|I|The authors?|(?:[A-Z]\. ?){2,3}) ?"
    r"(?:also |would |wish |wishes |like |to |gratefully |warmly )*"
    r"(?:thanks?|acknowledges?(?! that)|(?:am|is|are) (?:\w+ )?(?:grateful|indebted))"
    r"|This (?:[Ww]ork|[Rr]esearch) (?:was|is|has been) (?:\w+ ){0,2}"
    r"(?:supported|funded|financed))\b"
)
_GRATITUDE = re.compile(
    r" (?:thank (?!you)|grateful (?:to|for) |acknowledges? (?:\w+ ){0,2}(?:support|hospitality)"
    r"|(?:work|research) (?:was|is|has been) (?:\w+ ){0,2}(?:supported|funded)"
    r"|research has (?:also )?made use of|Supported by |[Gg]rants? (?:[Nn]os?\.|number))"
)
_ANY_THANKS = re.compile(r"thank|grateful|acknowledg|support|fund|grant|made use of", re.I)
_INITIALS = re.compile(r"(?:[A-Z]\.-?){1,3}")
_EMAIL = re.compile(r"e-?mail(?: address)?\s*:\s*\S+@", re.I)
_INSTITUTION = re.compile(r"Universi|Institut|Laborato|D[eé]parte?ment|Dipartimento|Academy")
_APPENDIX = re.compile(r"(?:Appendix|APPENDIX)(?: \w{1,3})?(?:[.:].{0,80})?")
STATEMENT_LABEL = re.compile(
    r"(?:(?:Theorem|Lemma|Proposition|Corollary|Definition|Remark|Example|Claim|Conjecture)"
    r"(?: [A-Z]?[\d.]{0,10}\d| \[REF\])?(?: \([^()]{1,80}\))?"
    r"|Proof(?: of \w+ \S{1,10}?)?) ?[.:](?:\s+|$)"
)
ITEM_LABEL = re.compile(r"[•◦▪∙]\s*|(?:\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})\)|\d{1,2}\.|[–-])\s+")
_SENTENCE_END = re.compile(r"[.?!][\"'”’)\]]*$")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u2060-\u2064\ufeff]"
)
_LONGEST_THANKS = 3  # paragraphs; later ones must read as thanks
_WORDS_BETWEEN_THANKS = 50
_FURTHEST_ABSTRACT = 400  # words of prose that may stand before the label "Abstract"


def is_back_matter(heading: str) -> bool:
    return _BACK_MATTER.fullmatch(heading) is not None


def opens_abstract(text: str) -> bool:
    return _ABSTRACT.match(text) is not None


def opens_other_matter(text: str) -> bool:
    """Whether the text starts with a label such as "Keywords:" or "Acknowledgments."."""
    labels = (_ABSTRACT, _ACKNOWLEDGMENTS, _CLASSIFICATION, _DECLARATION)
    return any(label.match(text) for label in labels) and not text[0].islower()


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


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
        self.in_list = False  # of references, contents or captions
        self._in_thanks = False
        self._thanks_left = 0
        self._after_display = False
        self._last_was_kept = False

    def heading(self, text: str) -> None:
        text = _tidy(text)
        self._in_thanks = bool(_ACKNOWLEDGMENTS.match(text) or _DECLARATION.fullmatch(text))
        self._thanks_left = _LONGEST_THANKS if self._in_thanks else 0
        self.in_list = is_back_matter(text) and not self._in_thanks
        self._after_display = self._last_was_kept = False
        if opens_abstract(text):
            self._begin_abstract()

    def paragraph(self, text: str, *, certain: bool = False) -> None:
        """Add a paragraph; `certain` says that it cannot be part of the title page."""
        text = _tidy(text)
        if not any(character.isalnum() for character in text):
            return
        continues = self._after_display and not text[0].isupper()
        self._after_display = self._last_was_kept = False
        text = self._running_text(text)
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

    def _running_text(self, text: str) -> str:
        """The paragraph without its label, or nothing if it is not running text."""
        if not text[0].islower():
            if label := _ABSTRACT.match(text):
                self.heading(label[0])
                return text[label.end() :]
            if is_back_matter(text) or _ACKNOWLEDGMENTS.match(text) or _APPENDIX.fullmatch(text):
                self.heading(text)
                return ""
            if _DECLARATION.match(text):
                return ""
        # The heading that ends thanks or a list may go unnoticed, which must not cost the paper.
        if self._thanks_left:
            self._thanks_left -= 1
            return ""
        self._in_thanks = self._in_thanks and _ANY_THANKS.search(text) is not None
        self.in_list = self.in_list and not _is_narrative(text)
        if self._in_thanks or self.in_list or _CLASSIFICATION.match(text) or _is_thanks(text):
            return ""
        label = STATEMENT_LABEL.match(text) or ITEM_LABEL.match(text)
        return "" if _is_roll_call(text) else text[label.end() if label else 0 :]

    def _begin_abstract(self) -> None:
        if not self._had_abstract:
            prose = filter(reads_as_prose, self._paragraphs)
            if sum(len(text.split()) for text in prose) < _FURTHEST_ABSTRACT:
                self._paragraphs.clear()
        self._had_abstract = True


def _may_open_paper(text: str) -> bool:
    """False of a title, a name, and a footnote to either."""
    return reads_as_prose(text) and text[0] not in "*∗†‡"


def _is_narrative(text: str) -> bool:
    """Too long and too plain for an entry in a list."""
    words = text.split()
    is_entry = re.search(r"^(?:\W?\d|\[|Fig|FIG)|\b(?:19|20)\d\d\b", text)
    return not is_entry and sum(word.islower() for word in words) > max(40, 0.7 * len(words))


def _is_thanks(text: str) -> bool:
    """Thanks without a heading: they open the paragraph, or recur all through it."""
    if _UNMARKED_THANKS.match(text):
        return True
    phrases = len(_GRATITUDE.findall(text))
    return phrases > 1 and text.count(" ") < _WORDS_BETWEEN_THANKS * phrases


def _is_roll_call(text: str) -> bool:
    """An address, or a collaboration's list of members."""
    words = text.split()
    if "@" in text and len(words) < 40 and _EMAIL.search(text):
        return True
    if 3 * sum(map(str.islower, words)) >= len(words):
        return False
    if _INSTITUTION.search(text) and (not ends_sentence(text) or text.count(",") > 2):
        return True
    if sum(_INITIALS.fullmatch(word) is not None for word in words) >= max(4, len(words) / 5):
        return True
    return (
        len(words) > 60
        and 5 * sum(word[0].islower() for word in words) < len(words)
        and (2 * sum(word[0].isupper() for word in words) > len(words))
    )


def _tidy(text: str) -> str:
    text = " ".join(_INVISIBLE.sub("", text).split())
    return unicodedata.normalize("NFC", re.sub(r"(?<=\S) (?=[.,;](?: |$))(?<!\. )", "", text))
