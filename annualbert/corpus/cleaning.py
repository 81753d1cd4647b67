"""From a record and its full text, if any, to rows of the corpus or a reason to drop it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from annualbert.corpus.heldout import is_heldout
from annualbert.corpus.passages import in_passages, is_long, paragraphs
from annualbert.corpus.placement import latest_version
from annualbert.corpus.record import Record
from annualbert.corpus.residue import INVISIBLE, without_notices, without_residue
from annualbert.corpus.sentences import every_sentence, is_trained_on, split_sentences
from annualbert.corpus.tex.abstract import abstract_text

ABSTRACT_ONLY = "abstract"
_NOT_LETTERS = re.compile(r"\[[A-Z]+\]|[\W\d_]+")


class Body(NamedTuple):
    """What the sources gave for one paper: a route and sentences, or a reason for neither."""

    route: str | None = None
    sentences: Sequence[str] = ()
    reason: str | None = None
    revised: int | None = None


class Paper(NamedTuple):
    """A row of the shards: a whole paper, or one passage of a long document."""

    id: str
    year: int  # of first posting; the year of its text is that of the shard
    title: str
    abstract: str
    categories: list[str]
    sentences: list[str]
    route: str
    heldout: bool
    revised: int | None
    passage: int | None = None  # from 1; None for a whole paper


class Selection(NamedTuple):
    heldout_share: float
    revised_limit: int | None = None  # what was revised after this year belongs to a later one
    passage_words: int | None = None
    also_heldout: str | None = None


def clean_rows(record: Record, body: Body, selection: Selection) -> list[Paper]:
    """Which passages are held out is decided later, over the whole year."""
    if body.sentences or not selection.passage_words or not is_long(record.abstract):
        return [clean_paper(record, body, selection)]
    whole = clean_paper(record._replace(abstract=""), body, selection)._replace(heldout=False)
    cleaned = [_prose(each, record.tex) for each in paragraphs(record.abstract.strip())]
    for end in {0, len(cleaned) - 1}:
        cleaned[end] = without_notices(cleaned[end])
    sentences = (sentence for paragraph in cleaned for sentence in every_sentence(paragraph))
    rows = []
    for number, passage in enumerate(in_passages(sentences, selection.passage_words), 1):
        head = whole if number == 1 else whole._replace(title="", sentences=[])
        trained = [*head.sentences, *filter(is_trained_on, passage)]
        rows.append(head._replace(abstract=" ".join(passage), sentences=trained, passage=number))
    return rows or [whole]


def clean_paper(record: Record, body: Body, selection: Selection) -> Paper:
    title, abstract = (clean_text(raw, record.tex) for raw in (record.title, record.abstract))
    sentences = split_sentences(title) + split_sentences(abstract)
    if body.sentences:
        # Most bodies open with the abstract again.
        opening = {_letters(sentence) for sentence in sentences}
        reach = 2 * len(sentences) + 10
        sentences += [each for each in body.sentences[:reach] if _letters(each) not in opening]
        sentences += body.sentences[reach:]
    return Paper(
        id=record.id,
        year=record.year,
        title=title,
        abstract=abstract,
        categories=list(record.categories),
        sentences=sentences,
        route=body.route or ABSTRACT_ONLY,
        heldout=record.id == selection.also_heldout
        or is_heldout(record.id, selection.heldout_share),
        revised=latest_version(record.revised, body.revised, body.route is not None),
    )


def reason_to_drop(
    record: Record, body: Body, rows: list[Paper], selection: Selection
) -> str | None:
    if record.withdrawn or (body.route is None and body.reason == "withdrawn"):
        return "withdrawn"
    if selection.revised_limit and (rows[0].revised or 0) > selection.revised_limit:
        return "revised later"
    return None if any(row.sentences for row in rows) else "no text"


def clean_text(raw: str, tex: bool) -> str:
    return without_notices(_prose(raw, tex))


def _prose(raw: str, tex: bool) -> str:
    raw = INVISIBLE.sub("", raw)
    text = abstract_text(raw) if tex else " ".join(unicodedata.normalize("NFC", raw).split())
    return without_residue(text, tex)


def _letters(sentence: str) -> str:
    return _NOT_LETTERS.sub("", sentence).lower()
