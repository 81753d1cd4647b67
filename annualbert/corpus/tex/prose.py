"""From all that a paper prints to its prose.

Many authors, and nearly all before 2000, set titles, headings and theorems by hand, so these are
also known by their wording and their type.
"""

import re
from collections.abc import Iterable, Iterator

from annualbert.corpus.tex.symbols import typeset

# Signs that the reader leaves in the printed text. No source can hold them: tokens have no controls.
BODY, ABSTRACT, END_ABSTRACT, HEADING, ITEM, BOLD, END_BOLD, DISPLAY = map(chr, range(1, 9))
LABEL = "\x0e"

_MAX_FRONT_MATTER_CHARS = 6000
_MAX_HEADING_WORDS = 16
_MAX_THANKS_PARAGRAPHS = 3

_NUMBER = r"(?:§ ?)?(?:(?:\d+|[IVX]+|[A-Z])(?:\.\d+)*[.):]? )?"
_PREAMBLE_ABSTRACT = re.compile(f"{ABSTRACT}[^{ABSTRACT}{END_ABSTRACT}]*{END_ABSTRACT}")
_RUN_IN = re.compile(rf"[\s{ITEM}]*((?:[\d.§]+ *)?{BOLD}[^{END_BOLD}]{{0,200}}{END_BOLD}[.:]?)(.*)")
_ABSTRACT = re.compile(r"(?:a ?b ?s ?t ?r ?a ?c ?t|summary$)(?: ?[.:—–-]+ ?|$)", re.I)
_THANKS = re.compile(
    _NUMBER
    + r"(?i:ac?knowledge?ments?|remerciements?|danksagung|funding(?= ?[.:]|$))(?: ?[.:—–-]+|$| (?=[A-Z]|and ))"
)
_UNHEADED_THANKS = re.compile(
    r"(?:We|I|The authors?|One of us(?: \S+)?) (?:\w+ly |also |would |like |wish(?:es)? |want |to |are |am |is |very )*"
    r"(?:thanks?|acknowledges?(?! that)|grateful|indebted)\b"
    r"|Th(?:is|e) (?:work|research|project|study) (?:\w+ ){1,5}(?:supported|funded) (?:in part )?by"
)
_REFERENCES = re.compile(
    _NUMBER
    + r"(?i:r[eé]f[eé]rences?(?: cited| and \w+)?|bibliograph(?:y|ie)|literature?(?: cited)?"
    r"|(?:figure|table) (?:captions?|legends?)|(?:table of )?contents|figures|tables)[.:]?$"
)
_INDEX_TERMS = re.compile(
    r"(?i:key ?-?words?(?: and phrases)?|index terms|subject headings?) ?[.:—–-]|PACS\b|MSC\b|E-?mail"
    r"|(?:\(?\d{4}\)? )?(?i:(?:AMS|math\w*\.?|JEL) (?:\S+ )?(?:subject |subj\. )?classif)"
    r"|(?:Fig(?:ure|\.)|FIG\.|Table|TABLE) ?\d+[a-z]?(?::|\. [A-Z])"
)
_STATEMENT = (
    r"(?:[\d.]+ )?(?:Main )?(?=[A-Z])(?i:theorem|lemma|proposition|corollary|definition|remarks?"
    r"|examples?|claim|conjecture|(?:sketch of (?:the )?)?proof)"
)
_STATEMENT_NAME = re.compile(_STATEMENT + r"\b")
_STATEMENT_LABEL = re.compile(
    _STATEMENT
    + r"(?: of (?:the )?\w+)?(?: ?(?:[A-Z]?[\d.]*\d|[A-Z]|\[REF\]))?(?: \([^()]{0,80}\))?"
    r" ?[.:](?: |$)"
)
_APPENDIX = re.compile(r"(?:Appendix|APPENDIX)\b[^.]{0,3}(?:[.:].{0,80})?$")
_ITEM_LABEL = re.compile(r"[•·*–—-] |\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\) ")
_DISPLAY_STOP = re.compile(rf"[,;: ]*{DISPLAY}[ {DISPLAY}]*(?=[.,;])")
_STOP_AFTER_STOP = re.compile(rf"(?<=[.?!]) *{DISPLAY}[.,;]")
_WORD = re.compile(r"[^\W\d_]{2}(?![A-Z]{0,2}\])")
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[^\W\dA-Z_]{2,}(?![^\s,.;:])")
_SPACE_BEFORE_STOP = re.compile(r" ([.,;])(?= |$)")


def paragraphs(printed: str) -> list[str]:
    preamble, has_body, body = printed.partition(BODY)
    if has_body:
        # Some classes take the abstract before the document begins.
        printed = "\n".join([*_PREAMBLE_ABSTRACT.findall(preamble), body])
    blocks = [block for line in printed.split("\n") if line.strip() for block in _blocks(line)]
    return list(_without_back_matter(_without_front_matter(blocks)))


def _clean(line: str) -> str:
    if DISPLAY in line:
        line = _DISPLAY_STOP.sub("", _STOP_AFTER_STOP.sub("", " ".join(line.split())))
    return _SPACE_BEFORE_STOP.sub(r"\1", typeset(line.replace(DISPLAY, " ")))


def _blocks(line: str) -> Iterator[tuple[str, str]]:
    """The line as (kind, text): ABSTRACT where that starts, HEADING, or BODY for a paragraph."""
    if ABSTRACT in line:
        yield ABSTRACT, ""
    text = _clean(line)
    if HEADING in line or (len(text) < 100 and (_REFERENCES.match(text) or _APPENDIX.match(text))):
        yield (ABSTRACT if text.lower() == "abstract" else HEADING), text
        return
    if BOLD in line and (run_in := _RUN_IN.match(line)):
        head, rest = _clean(run_in[1]), _clean(run_in[2])
        if _STATEMENT_NAME.match(head) and len(head.split()) < 9 and not rest[:1].islower():
            text = rest.lstrip(".: ")
        elif _ABSTRACT.match(head) or _THANKS.match(head):
            text = f"{head}: {rest}" if rest and head[-1].isalpha() else text
        elif not rest and len(head.split()) <= _MAX_HEADING_WORDS:
            yield HEADING, head
            return
    if label := _ABSTRACT.match(text):
        yield ABSTRACT, ""
    elif thanks := _THANKS.match(text):
        if len(text) - thanks.end() < 30:
            yield HEADING, text
        return
    else:
        label = _STATEMENT_LABEL.match(text) or _ITEM_LABEL.match(text)
    text = text[label.end() :] if label else text
    if _WORD.search(text) and not _INDEX_TERMS.match(text):
        yield BODY, text.lstrip(".,;: ")


def _is_prose(text: str) -> bool:
    words = len(_LOWER_CASE_WORD.findall(text))
    return words > 0.4 * len(text.split()) and (words > 15 or text.rstrip(")”")[-1:] in ".:?!")


def _without_front_matter(blocks: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Drops what precedes the abstract, and the names and addresses before the first section."""
    start = length = 0
    for index, (kind, text) in enumerate(blocks):
        length += len(text)
        if length > _MAX_FRONT_MATTER_CHARS or (len(text) > 400 and _is_prose(text)):
            break
        if kind == ABSTRACT:
            start = index
            break
    blocks = blocks[start:]
    first = next(
        (i for i, (kind, text) in enumerate(blocks) if kind == BODY and _is_prose(text)), 0
    )
    headings = [index for index, (kind, _) in enumerate(blocks[: first + 1]) if kind != BODY]
    # An abstract that is marked as one needs no other proof.
    return (
        blocks
        if headings and blocks[0][0] == ABSTRACT
        else [block for index, block in enumerate(blocks) if index >= first or block[0] == HEADING]
    )


def _without_back_matter(blocks: Iterable[tuple[str, str]]) -> Iterator[str]:
    to_drop = 0.0
    is_list = False
    for kind, text in blocks:
        if kind != BODY:
            is_list = bool(_REFERENCES.match(text))
            to_drop = _MAX_THANKS_PARAGRAPHS if _THANKS.match(text) else 0
        elif to_drop:
            to_drop -= 1
        elif is_list and not (len(text) > 300 and _is_prose(text) and not _is_caption(text)):
            continue
        elif not _UNHEADED_THANKS.match(text):
            is_list = False
            yield text


def _is_caption(text: str) -> bool:
    return text.lstrip("[(").lower().startswith(("fig", "table", *"0123456789"))
