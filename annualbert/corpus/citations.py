"""Citations as they look in print."""

import re

from annualbert.corpus.markers import CITE

_NUMBERED_CITATION = re.compile(
    r"(?<![Tt]he )\[[1-9]\d{0,2}(?: ?[,–−-] ?\d{1,3})*(?:, [A-Zp][^\[\]]{1,30})?\]"
)
_NAME = r"(?:(?:van|von|de[rnl]?) )*[A-ZÀ-Þ][\w’'-]++"
_AUTHORS = rf"{_NAME}(?:(?:,? (?:and|&) |, | ){_NAME}){{0,4}}(?: et al\.?)?"
_YEARS = r"(?:19|20)\d\d[a-z]?(?:, ?(?:(?:19|20)\d\d[a-z]?|[a-z]\b))*"
_WORK = rf"{_AUTHORS},? {_YEARS}"
_MONTH = r"(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber"
_NAMED_CITATION = re.compile(
    rf"[(\[](?!{_MONTH})(?:(?:see|also|e\.g\.|cf\.),? )*{_WORK}(?:[;,] {_WORK})*[)\]]"
)
_NARRATIVE_CITATION = re.compile(
    rf"(?<![\w’'-])(?!{_MONTH}){_NAME}(?: (?:and|&) {_NAME})?(?: et al\.?)? \({_YEARS}\)"
)


def with_cite_markers(text: str) -> str:
    text = _NUMBERED_CITATION.sub(CITE, " ".join(text.split()))
    return _NARRATIVE_CITATION.sub(CITE, _NAMED_CITATION.sub(CITE, text))
