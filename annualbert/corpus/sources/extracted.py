"""Reading the extracted text by year."""

from collections.abc import Iterator, Set
from pathlib import Path

from annualbert.config.schema import Fulltext
from annualbert.corpus.sources import text_files
from annualbert.corpus.sources.rows import read_rows
from annualbert.corpus.sources.text_files import ExtractedPaper, TextFile
from annualbert.errors import UserError

_RANK = {None: 0, "pdf": 1, "html": 2, "latex": 3, "latexml": 4}


class ExtractedText:
    """All text extracted by the route of `settings`, whether or not its sources still exist."""

    def __init__(self, text_dir: Path, settings: Fulltext) -> None:
        self.text_dir = text_dir
        self._route = settings.route
        self._text_files = text_files.read_text_files(text_dir / settings.route)
        self._by_year = text_files.distinct_text_files(self._text_files)
        self._left: dict[int, list[tuple[TextFile, str]]] = {}
        left = text_files.left_on_other_routes(text_dir, settings.route, self._text_files)
        for text_file, name in left:
            for year in text_file.years:
                self._left.setdefault(year, []).append((text_file, name))

    def years(self) -> list[int]:
        return sorted({*self._by_year, *self._left})

    def tars(self) -> dict[str, TextFile]:
        """Each extracted tar, by its name without `.tar`."""
        return {each.folder.name: each for each in self._text_files if each.is_tar}

    def digest(self, year: int) -> str:
        """The same for the same papers, however they were split into tars and batches."""
        self._require_whole(year)
        return self.digest_at_hand(year)

    def papers(self, year: int) -> Iterator[ExtractedPaper]:
        """In no set order. A paper comes once for each file that held it: see `preference`."""
        self._require_whole(year)
        return self.papers_at_hand(year)

    def digest_at_hand(self, year: int) -> str:
        return text_files.year_digest(self._by_year.get(year, []), year)

    def papers_at_hand(self, year: int, only: Set[str] | None = None) -> Iterator[ExtractedPaper]:
        """What this route has, even of a frozen year that was extracted by another."""
        rows = (row for each in self._by_year.get(year, []) for row in read_rows(each, only))
        return (row.paper for row in rows if row.year == year)

    def _require_whole(self, year: int) -> None:
        if left := self._left.get(year):
            text_file, name = left[0]
            other = text_file.folder.parent.parent
            raise UserError(
                f"{year} would be shorter with fulltext.route: {self._route}. {len(left):,} of its "
                f"source files, such as {name}{'.tar' if text_file.is_tar else ''}, were "
                f"extracted only by the route {other.name}. Bring them back into inputs.sources, "
                f"or set fulltext.route: {other.name}, or give them up by deleting {other}."
            )


def preference(paper: ExtractedPaper) -> tuple[int, int, int, list[str], str]:
    """The greatest is a paper's one text: LaTeX over HTML over PDF over none, then the longest.

    Of equal texts the earliest dated wins, since it shows that the text is that old. Of the
    reasons for having none, a withdrawal does.
    """
    return (
        _RANK[paper.route] if paper.route or paper.reason == "withdrawn" else -1,
        sum(map(len, paper.sentences)),
        -(paper.revised or 9999),
        paper.sentences,
        paper.reason or "",
    )
