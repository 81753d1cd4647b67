"""Telling a notice of withdrawal from a paper that only speaks of one."""

import re

_PAPER = (
    r"(?:paper|article|submission|manuscript|preprint|e-?print|version|work|comment|note|draft"
    r"|letter|report|entry|identifier|reply|posting)s?"
)
_ADVERB = r"(?:(?:\w+ly|now|hereby|therefore|thus|also) )?"
_IS = (
    rf"{_ADVERB}(?:(?:ha[sd]|have) {_ADVERB}(?:been )?|(?:is|was|are) (?:being )?"
    r"|(?:will|must|needs? to|has to) be |been )?"
)
_WITHDRAWN = rf"{_IS}{_ADVERB}withdrawn?\b"
_CLAUSE = r"(?:^\W*|[.;:!?,(\[] ?|\b(?:so|and|thus|hence|therefore) )"
_NOTICE = re.compile(
    "|".join(
        [
            rf"\b(?:this|the present|the current) (?:version of the |arxiv )?{_PAPER} {_WITHDRAWN}",
            rf"{_CLAUSE}(?:the |our |my )?{_PAPER} {_WITHDRAWN}",
            # The bare word, but not "Withdrawn drugs are ...".
            rf"(?:^\W*|[.;:!(\[] ?|\band so ){_ADVERB}withdrawn"
            r"(?: ?(?:[^\w\s-]|-+ |$)| (?:by|due|because|for|as|since|at|owing|pending|in|to)\b)",
            r"\b(?:pages?|figures?|tables?), withdrawn\b",
            rf"\bwithdraw(?:n|ing)? (?:this|our|my|the present|the current) {_PAPER}\b",
            rf"\b(?:we|i|authors?) (?:\w+ ){{0,4}}withdraw(?:n|ing)? the {_PAPER}\b",
            r"\bit is being withdrawn (?:since|because|due|by the author)",
            r"\breasons? for (?:the )?withdrawal(?::| continued)",
            r"^\W*(?:(?:it|this) )?(?:has been|is) withdrawn\b",
        ]
    )
)
# What follows shows that a journal, or another paper, is meant.
_ELSEWHERE = re.compile(r" from (?!(?:the )?arxiv|publication)| (?:arxiv:|\d{4}\.\d|[a-z-]+/\d)")
# What precedes shows that another version is meant.
_EARLIER = re.compile(r"\b(?:v\d+|previous\w*|earlier|replaces|supersedes)\W*$|\d{4}(?:v\d+)? ?$")


def is_withdrawn(*texts: str) -> bool:
    """Whether a title, an abstract or a comment says that this very paper is withdrawn."""
    for text in texts:
        if "ithdraw" not in text and "ITHDRAW" not in text:
            continue
        plain = " ".join(text.lower().split())
        for notice in _NOTICE.finditer(plain):
            start, end = notice.span()
            before = plain[max(0, start - 20) : start]
            about_another = plain[start] in "([," and _EARLIER.search(before)
            if not about_another and not _ELSEWHERE.match(plain, end):
                return True
    return False
