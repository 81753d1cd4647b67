"""Entities in columns: a word a line with its tag, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from annualbert.analyses.evaluation.tasks.examples import Example
from annualbert.analyses.evaluation.tasks.spans import spans_of
from annualbert.corpus.metadata.containers import open_sources
from annualbert.corpus.record import Unreadable
from annualbert.errors import UserError

_TAG = re.compile(r"O|[BIESLU]-.+")


def read_conll(files: Iterable[Path], tag_column: int = -1) -> Iterator[Example]:
    for source in (source for file in files for source in open_sources(file)):
        words: list[str] = []
        tags: list[str] = []
        for item in [*source.lines(), (0, "")]:
            if isinstance(item, Unreadable):
                raise UserError(f"{item.file}, {item.place}: {item.reason}.")
            number, line = item
            cells = line.split()
            if not cells or cells[0] == "-DOCSTART-":
                if words:
                    yield Example(words, spans=spans_of(tags))
                words, tags = [], []
            elif len(cells) > max(tag_column, 1) and _TAG.fullmatch(cells[tag_column]):
                words.append(cells[0])
                tags.append(cells[tag_column])
            elif words or not line.startswith("#"):  # comments stand above a sentence
                raise UserError(
                    f"{source.name}, line {number}: {line.strip()[:60]!r} is not a word with a tag "
                    "such as O, B-Task or I-Task. Separate the columns with spaces or tabs."
                )


def read_science_exam(files: Iterable[Path]) -> Iterator[Example]:
    """A word has up to seven tags, and the first is taken."""
    return read_conll(files, tag_column=5)
