"""Front and back matter, known by its wording in English.

A heading or first word that also serves the body, such as "Literature" or "Keywords", is believed
only if its place in the paper or the text after it agrees.
"""

import re
from collections.abc import Callable

_NUMBER = r"(?:(?:\d{1,2}|[IVX]{1,5}|[A-Z])(?:\.\d{1,2})*[.):]?\s+)?"
_LABEL_END = r"(?:(?!-(?-i:[a-z]))\s*[.:—–-]+\s*|\s*$|(?P<unmarked>\s+(?-i:(?=[A-Z]))))"
_THANKS = r"acknowledge?ments?(?: and [\w ]{1,40}?(?=[.:]|$))?"
# What journals ask authors to state beside their thanks.
_DECLARED = (
    r"(?:(?P<doubtful>(?:conflicts? of|competing) interests?|funding"
    r"|(?:data|code) (?:availability|sharing)"
    r"|availability of data|informed consent|disclosures?|declarations)"
    r"|(?:declarations? of )?(?:conflicts? of|competing(?: financial)?) interests?"
    r"|data and code (?:availability|sharing)|availability of data and materials?"
    r"|author(?:s?['’]s?|s)? contributions?|credit authorship contribution|human and animal rights"
    r"|funding information|consent for publication|ethics approval(?: and consent to participate)?"
    r"|statements and declarations|(?:open access|institutional review board)(?= statement))"
    r"(?P<statement> statements?)?"
)
DECLARATION = re.compile(rf"{_NUMBER}{_DECLARED}\s*(?:[.:—–]|$)", re.I)
_DECLARES = re.compile(
    r"\b(?:(?:the|all|corresponding|first|second) authors?|declares?|^(?:no|none|nothing)"
    r"|no (?:\w+ ){0,2}(?:data\w*|conflicts?|competing|fund\w*)|not applicable"
    r"|(?:available|accessible) (?:at|from|in|on|online|upon|via|within)|(?:made|\w+ly) available"
    r"|request|repository|deposited|https?|www|\w+\.(?:org|com|edu|gov)|doi|github|zenodo"
    r"|this (?:article|paper|study|work|manuscript|research|project)|^all (?:\w+ )?data"
    r"|be (?:found|downloaded|accessed|obtained|released|shared)|open access funding"
    r"|(?:funded|supported|sponsored|financed|paid|provided) (?:\w+ ){0,2}(?:by|through)"
    r"|acknowledges?|grant|foundation|was obtained|received"
    r"|employee|consult\w+|shareholder|(?:co-?)?founder|patents?|(?-i:[A-Z]\.[A-Z]))\b",
    re.I,
)
_CONCLUSION = re.compile(
    rf"{_NUMBER}(?:summary|(?:.* and )?(?:conclu(?:sions?|ding)|discussions?|outlook)\b.*)", re.I
)
ABSTRACT = re.compile(rf"(?:abstract|a b s t r a c t){_LABEL_END}", re.I)
_ACKNOWLEDGMENTS = re.compile(rf"{_NUMBER}{_THANKS}{_LABEL_END}", re.I)
LIST = re.compile(
    rf"{_NUMBER}(?:(?P<doubtful>references?|literature|contents)|references? (?:and notes|cited)"
    r"|bibliography|literature cited|table of contents|(?:foot|end)notes"
    r"|figure (?:captions?|legends?))\W*",
    re.I,
)
CHECKLIST = re.compile(
    rf"{_NUMBER}(?P<named>(?:neurips |paper |reproducibility |ethics )+)?checklist\W*", re.I
)
_ASKS_AUTHORS = re.compile(r"For all authors|Did you |check if you|checklist (?:follows|is des)")
_BACK_MATTER = re.compile(rf"{_NUMBER}(?:{_THANKS}|funding)\W*", re.I)
_CLASSIFICATION = re.compile(
    r"\W?(?:key ?-?words?(?: and phrases)?(?=\s*[.:—–])|keywords\b|index terms\b|pacs\b"
    r"|subject headings?(?=\s*:)|e-?mail(?: address(?:es)?)?(?=\s*:)"
    r"|(?:\d{4} )?(?:msc\b|(?:ams |mathematics )+subject class\w*))"
    r"(?P<marked>(?: numbers?| nos?| codes?| class\w*| ?\(?\d{4}\)?|\(s\))*\s*[.:—–])?",
    re.I,
)
_CLAUSE = re.compile(
    r"\b(?:[Ww]e|[Ll]et|is|are|was|were|has|have|had|can|may|must|will|does|holds?|gives?|yields?"
    r"|shows?|follows|implies)\b"
)
_UNMARKED_THANKS = re.compile(
    r"(?:(?:We|I|The authors?|(?:[A-Z]\. ?){2,3}) ?"
    r"(?:also |would |wish |wishes |like |to |gratefully |warmly )*"
    r"(?:thanks?|(?P<verb>acknowledges?)(?!,? (?:however, )?that)"
    r"|(?:am|is|are) (?:\w+ )?(?:grateful|indebted))"
    r"|This (?:[Ww]ork|[Rr]esearch) (?:was|is|has been) (?:\w+ ){0,2}"
    r"(?:(?P<passive>supported)|funded|financed))\b"
)
_BENEFACTOR = re.compile(
    r"[^.]*?(?: [A-Z]|support|fund|grant|financ|fellowship|discussion|conversation|help|hospitality"
    r"|referee|reviewer|comments|assistance|useful|contract|project)"
)
_GRATITUDE = re.compile(
    r" (?:thank (?!you)|grateful (?:to|for) |acknowledges? (?:\w+ ){0,2}(?:support|hospitality)"
    r"|(?:work|research) (?:was|is|has been) (?:\w+ ){0,2}(?:supported|funded)"
    r"|research has (?:also )?made use of|Supported by |[Gg]rants? (?:[Nn]os?\.|number))"
)
ANY_THANKS = re.compile(r"thank|grateful|acknowledg|support|fund|grant|made use of", re.I)
_THANKS_SOMEONE = re.compile(
    r"thank|grat[ei]|indebted|support|fund|grant|help|discussion|\b(?:authors?|acknowledges?)\b",
    re.I,
)
_OF_PROTOCOLS = re.compile(r"\b(?:N?ACKs?|[Aa]cknowledge?ments?|packets?|sender|receiver)\b")
_INITIALS = re.compile(r"(?:[A-Z]\.-?){1,3}")
_EMAIL = re.compile(r"e-?mail(?: address)?\s*:\s*\S+@", re.I)
_INSTITUTION = re.compile(r"Universi|Institut|Laborato|D[eé]parte?ment|Dipartimento|Academy")
_POSTAL = re.compile(r"@|\b(?!19|20)\d{4}|\d{5}|\d-\d|(?:is|are) (?:\w+ )?with|address|leave")
_PLAIN_WORD = re.compile(
    r"(?<!\S)(?!(?:and|the|for|de[lrs]\w{0,2}|degli|und|van|von|voor|rue|via|des|les|fur|per)\b)"
    r"[a-z]{3,}[.,]?(?!\S)"
)
_ENTRY = re.compile(r"\W?\d|\[(?![A-Z]+\] [a-z])|Fig|FIG")
_NAME_FIRST = re.compile(r"(?!However|Here|First|Recently)[A-Z][\w'’-]+(?:,| [A-Z]{1,2}\b| et al)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SENTENCE_END = re.compile(r"[.?!][\"'”’)\]]*$")
_WORDS_BETWEEN_THANKS = 50
_WORDS_BETWEEN_DECLARING = 50


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def has_clause(text: str) -> bool:
    """Whether the first sentence has one of the verbs and subjects that no list of terms has."""
    return _CLAUSE.search(text.partition(". ")[0]) is not None


def is_back_matter(heading: str) -> bool:
    return bool(LIST.fullmatch(heading) or _BACK_MATTER.fullmatch(heading))


def opens_abstract(text: str) -> bool:
    """False of a heading such as "Abstract Syntax"."""
    label = ABSTRACT.match(text)
    if not label or not label["unmarked"]:
        return label is not None
    return any(word.islower() for word in text.split()[:12]) and text.count(" ") > 3


def opens_thanks(text: str) -> bool:
    """False of "Acknowledgment Frames"."""
    label = _ACKNOWLEDGMENTS.match(text)
    if not label or _is_about_protocols(text[label.end() :]):
        return False
    return not label["unmarked"] or _THANKS_SOMEONE.search(text, label.end()) is not None


def _is_about_protocols(text: str) -> bool:
    return bool(_OF_PROTOCOLS.search(text)) and not _THANKS_SOMEONE.search(text)


def opens_other_matter(text: str) -> bool:
    """Whether the text starts with a label such as "Keywords:" or "Acknowledgments."."""
    if text[:1].islower():
        return False
    labelled = DECLARATION.match(text) or is_classification(text)
    return bool(labelled) or opens_abstract(text) or opens_thanks(text)


def is_conclusion(heading: str) -> bool:
    return len(heading) < 100 and _CONCLUSION.fullmatch(heading) is not None


def body_test(heading: str) -> Callable[[str], bool] | None:
    """If the body, too, may have this heading: what tells so from the first paragraph."""
    if label := DECLARATION.fullmatch(heading):
        return (lambda first: not declares(first)) if is_doubtful(label) else None
    if label := LIST.fullmatch(heading):
        return (lambda first: not _could_open_list(first)) if is_doubtful(label) else None
    if label := CHECKLIST.fullmatch(heading):
        return None if label["named"] else lambda first: not _ASKS_AUTHORS.search(first)
    return _is_about_protocols if _BACK_MATTER.fullmatch(heading) else None


def is_doubtful(label: re.Match[str]) -> bool:
    """Whether a section of the body might have this declaration's or list's heading."""
    return bool(label["doubtful"]) and not label.groupdict().get("statement")


def declares(text: str) -> bool:
    return _WORDS_BETWEEN_DECLARING * len(_DECLARES.findall(text.strip())) > text.count(" ")


def is_classification(text: str) -> bool:
    """Keywords, subject codes or an e-mail address, and not a sentence that opens with the word."""
    label = _CLASSIFICATION.match(text)
    if not label:
        return False
    rest = text[label.end() :].strip()
    if has_clause(rest):
        return False
    words = rest.split()
    is_list = 4 * sum(map(rest.count, ",;·")) > len(words)
    flows = 2 * sum(map(str.islower, words)) > len(words) > 2 and not is_list
    return bool(label["marked"]) or not (flows and (ends_sentence(rest) or rest.endswith(":")))


def is_narrative(text: str) -> bool:
    """Too long and too plain for an entry in a list."""
    words = text.split()
    is_entry = _ENTRY.match(text) or _YEAR.search(text)
    return not is_entry and sum(word.islower() for word in words) > max(40, 0.7 * len(words))


def _could_open_list(text: str) -> bool:
    """Whether this could be the first entry under "References", "Literature" or "Contents"."""
    words = text.split()
    if _ENTRY.match(text) or any(map(_INITIALS.fullmatch, words[:4])):
        return True
    plain = sum(word.islower() for word in words)
    if plain < max(5, 0.6 * len(words)) or not (ends_sentence(text) or text.endswith(":")):
        return True
    is_dated_or_named = _YEAR.search(text) or _NAME_FIRST.match(text)
    return bool(is_dated_or_named) and plain < 25 and not _CLAUSE.search(text)


def is_thanks(text: str) -> bool:
    """Thanks without a heading: they open the paragraph, or recur all through it."""
    if opening := _UNMARKED_THANKS.match(text):
        is_plain = opening["verb"] or opening["passive"]  # "We acknowledge two limits."
        if not is_plain or "grateful" in opening[0] or _BENEFACTOR.match(text, opening.end()):
            return True
    phrases = len(_GRATITUDE.findall(text))
    return phrases > 1 and text.count(" ") < _WORDS_BETWEEN_THANKS * phrases


def is_address_or_author_list(text: str) -> bool:
    words = text.split()
    if "@" in text and len(words) < 40 and _EMAIL.search(text):
        return True
    if 3 * sum(map(str.islower, words)) >= len(words):
        return False
    is_sentence = len(words) < 60 and ends_sentence(text) and _PLAIN_WORD.search(text)
    if is_sentence and not _POSTAL.search(text):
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
