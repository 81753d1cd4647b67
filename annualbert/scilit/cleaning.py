"""One abstract made plain, and the reasons to drop it."""

import html
import re
import unicodedata
from collections import Counter
from functools import cache
from html.entities import html5

from annualbert.corpus.cleaning import INVISIBLE
from annualbert.corpus.metadata.markup import without_markup

LONGEST = 50_000  # characters
MOST_PASSES = 10
NOTICE_REACH = 400  # characters from the end

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_BREAK = re.compile(r"<(?:br|p) ?/?>", re.IGNORECASE)
_HEADING = re.compile(r"(?:(?:Abstract|ABSTRACT|Summary|SUMMARY)(?:[:.] ?| (?=[A-Z])))+")
_YEAR = r"(?:19|20)\d\d\b"
_NOTICE = re.compile(
    rf"""(?:Crown\ )?(?:[Cc]opyright|COPYRIGHT):?\ ?(?:©|\([Cc]\)|{_YEAR})
    | (?<![\w)])[©Ⓒⓒ]
    | (?<!\S)\([Cc]\),?\ ?(?:{_YEAR}|(?:The\ )?Author|Elsevier|Academic\ Press)
    | (?<!\S)(?:Published\ (?:by\ [A-Z]|{_YEAR}\.)|All\ [Rr]ights\ [Rr]eserved)
    | This\ article\ is\ protected\ by\ copyright""",
    re.VERBOSE,
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_KEPT_SCRIPTS = (
    *("LATIN", "GREEK", "COMBINING", "MODIFIER", "MATHEMATICAL", "MICRO", "SUPERSCRIPT", "SCRIPT"),
    *("DOUBLE-STRUCK", "BLACK-LETTER", "PLANCK", "ALEF", "MASCULINE", "FEMININE", "CARON"),
)
_ENGLISH = frozenset(
    {"the", "of", "and", "to", "is", "that", "for", "with", "this", "are", "we", "was", "by", "in"}
)
# The commonest short words of Spanish, Portuguese, French, German, Italian, Dutch, Indonesian,
# Turkish and Polish that English abstracts do not use.
_OTHER_LANGUAGES = frozenset(
    re.findall(
        r"\w+",
        "de la el los las que y en una por para con se da em um uma não com le les des du une est "
        "dans pour der und das von mit den ist zu di il che della het een dan yang dengan untuk "
        "ini ve bir bu ile için w z na się oraz",
    )
)


def clean(text: str) -> str:
    """Without markup, entities, a copyright line or the letters of other scripts.

    Removing one of them can uncover another, so this goes on until nothing changes.
    """
    for _ in range(MOST_PASSES):
        if text == (text := _cleaned_once(text)):
            return text
    return ""


def _cleaned_once(text: str) -> str:
    text = _ENTITY.sub(_decoded, _BREAK.sub(" ", without_markup(text)))
    text = INVISIBLE.sub("", text)
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda match: _kept(match[0]), unicodedata.normalize("NFC", text))
    text = " ".join(text.split())
    if heading := _HEADING.match(text):
        text = text[heading.end() :]
    notice = _NOTICE.search(text, max(len(text) - NOTICE_REACH, len(text) // 3))
    return text[: notice.start()] if notice else text


def _decoded(match: re.Match[str]) -> str:
    """Only with its semicolon, or "R&sect" would lose its word."""
    return html.unescape(f"&{match[1]}") if _is_entity(match) else match[0].replace("amp;", "")


def _is_entity(match: re.Match[str]) -> bool:
    return match[1].startswith("#") or match[1] in html5


def has_entities(text: str) -> bool:
    return "&" in text and any(map(_is_entity, _ENTITY.finditer(text)))


@cache
def _kept(character: str) -> str:
    name, kind = unicodedata.name(character, ""), unicodedata.category(character)
    if "LIGATURE" in name or "FULLWIDTH" in name:
        return unicodedata.normalize("NFKC", character)
    if kind[0] == "C" or character == "\ufffd":
        return " " * character.isspace()
    return "" if kind[0] in "LM" and not name.startswith(_KEPT_SCRIPTS) else character


def is_english(raw: str, cleaned: str) -> bool:
    """Not mostly in another script, and not richer in another language's short words."""
    letters = _ENTITY.sub(_decoded, without_markup(raw)) if "&" in raw or "<" in raw else raw
    if not letters.isascii():
        counts = Counter(letters)
        foreign = sum(n for letter, n in counts.items() if letter.isalpha() and letter > "\u036f")
        if 2 * foreign > sum(n for letter, n in counts.items() if letter.isalpha()):
            return False
    words = cleaned.lower().split()
    other = sum(map(_OTHER_LANGUAGES.__contains__, words))
    return other < 5 or other <= sum(map(_ENGLISH.__contains__, words))
