"""One file in, one text out: which reader is tried, and what it falls back to."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from annualbert.config.schema import Fulltext
from annualbert.corpus.fulltext.eprint import Eprint, Unusable, open_eprint
from annualbert.corpus.fulltext.html import html_paragraphs
from annualbert.corpus.fulltext.latexml import latexml_paragraphs, require_latexml
from annualbert.corpus.fulltext.pdf import pdf_sentences
from annualbert.corpus.sentences import split_sentences
from annualbert.corpus.tex.document import tex_paragraphs
from annualbert.corpus.tex.inputs import may_hold_prose
from annualbert.corpus.tex.mainfile import input_names
from annualbert.errors import UserError

Route = Literal["latex", "latexml", "html", "pdf"]

# Under this a text is a cover page or a notice, and the abstract says more.
MIN_WORDS = 50
_NOTICE_WORDS = 150
_NOTICE = re.compile(
    r"\b(?:paper|article|manuscript|preprint|submission|version)\b[^.]{0,40}\bwithdrawn\b", re.I
)

# Faults of the machine, which must stop the job instead of being kept as a paper's.
_NOT_THE_PAPER = (UserError, ImportError, OSError)

log = logging.getLogger(__name__)


class Extraction(NamedTuple):
    route: Route | None
    sentences: list[str]
    reason: str | None = None  # why there is no text, or why a better route gave none


def extract_paper(data: bytes, settings: Fulltext) -> Extraction:
    """The sentences of an e-print, HTML page or PDF, by the best route that yields a body."""
    try:
        eprint = open_eprint(data)
    except _NOT_THE_PAPER:
        raise
    except Exception as error:
        return Extraction(None, [], _reason(error))
    if eprint.main and eprint.files[eprint.main[0]] == data:
        _warn_of_inputs(data)
    reasons: list[tuple[Route, str]] = []
    for route, read in _readers(eprint, settings):
        try:
            sentences = _body(read())
        except _NOT_THE_PAPER:
            raise
        except Exception as error:
            if _reason(error) == "withdrawn":
                return Extraction(None, [], "withdrawn")
            reasons.append((route, _reason(error)))
        else:
            return Extraction(route, sentences, "; ".join(map(": ".join, reasons)) or None)
    # The first reader that every run tries says most about the paper.
    told = [reason for route, reason in reasons if route != "latexml"]
    return Extraction(None, [], told[0] if told else "no main file")


def prepare(settings: Fulltext) -> None:
    """Load what the first paper would, so that it counts against no paper's time limit."""
    if settings.route == "latexml":
        require_latexml()
    split_sentences("Only an abbreviation such as Fig. 1 needs the splitter.")


def seconds_allowed(settings: Fulltext) -> float:
    """The time for all of a paper's routes: LaTeXML may use up its own and still fall back."""
    return settings.seconds_per_paper * (3 if settings.route == "latexml" else 1)


def _warn_of_inputs(source: bytes) -> None:
    """An e-print is whole, but a bare TeX file may have been taken from its folder."""
    if names := list(dict.fromkeys(filter(may_hold_prose, input_names(source)))):
        log.warning(
            "A bare TeX file is read alone, so the text of the files that it inputs is missing "
            "(%s). Give its whole folder as one archive: tar czf paper.tar.gz -C FOLDER .",
            ", ".join(names[:5]) + (", ..." if len(names) > 5 else ""),
        )


def _readers(eprint: Eprint, settings: Fulltext) -> Iterator[tuple[Route, Callable[[], list[str]]]]:
    if eprint.main:
        if settings.route == "latexml":
            yield "latexml", lambda: _split(latexml_paragraphs(eprint, settings.seconds_per_paper))
        yield "latex", lambda: _split(tex_paragraphs(eprint))
    if html := eprint.html:
        yield "html", lambda: _split(html_paragraphs(html))
    if pdf := eprint.pdf or _typeset_copy(eprint):
        yield "pdf", lambda: pdf_sentences(pdf)


def _typeset_copy(eprint: Eprint) -> bytes | None:
    """The main file's own PDF, or else the largest that no source names, as it would a figure."""
    pdfs = {name[:-4]: data for name, data in eprint.files.items() if name.lower().endswith(".pdf")}
    for main in eprint.main:
        if own := pdfs.get(main.rpartition(".")[0]):
            return own
    sources = [
        data for name, data in eprint.files.items() if name in eprint.main or name.endswith(".tex")
    ]
    for stem in sorted(pdfs, key=lambda stem: (-len(pdfs[stem]), stem)):
        if not any(stem.rpartition("/")[2].encode() in source for source in sources):
            return pdfs[stem]
    return None


def _split(paragraphs: Iterable[str]) -> list[str]:
    return [sentence for paragraph in paragraphs for sentence in split_sentences(paragraph)]


def _body(sentences: list[str]) -> list[str]:
    # A lone surrogate, as from a PDF's broken character map, cannot be stored.
    sentences = [sentence.encode(errors="ignore").decode() for sentence in sentences]
    words = sum(sentence.count(" ") + 1 for sentence in sentences)
    if words < _NOTICE_WORDS and any(map(_NOTICE.search, sentences)):
        raise Unusable("withdrawn")
    if words < MIN_WORDS:
        raise Unusable("body too short")
    return sentences


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, Unusable) else f"reader failed ({type(error).__name__})"
