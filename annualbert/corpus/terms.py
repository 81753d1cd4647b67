"""What the report, the cards and the methods paragraph call the texts of a corpus."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Self


class Terms(NamedTuple):
    """The defaults are arXiv's, in which 0.2.0 described every model."""

    paper: str = "paper"
    papers: str = "papers"
    of_arxiv: bool = True
    in_passages: bool = False

    @classmethod
    def of(cls, noun: str | tuple[str, str] | None, years: Collection[Mapping[str, Any]]) -> Self:
        papers, rows, of_arxiv = (
            sum(summary[key] for summary in years) for key in ("papers", "rows", "of_arxiv")
        )
        noun = noun or ("paper" if 2 * of_arxiv >= papers else "document")
        one, many = (noun, _plural(noun)) if isinstance(noun, str) else noun
        return cls(one, many, 2 * of_arxiv >= papers, rows > papers)

    @property
    def row(self) -> str:
        """What is held out, sampled and dated."""
        return "passage" if self.in_passages else self.paper

    @property
    def rows(self) -> str:
        return "passages" if self.in_passages else self.papers

    @property
    def samples(self) -> str:
        """The texts that the probes and the search for shifts of meaning read."""
        return "abstracts" if self.of_arxiv else self.rows

    @property
    def counted(self) -> str:
        """Where words are counted."""
        return "abstracts" if self.of_arxiv else self.papers

    @property
    def example(self) -> str:
        return "We train a neural [MASK]." if self.of_arxiv else "It was a good [MASK]."

    def amount(self, papers: int) -> str:
        return f"{papers:,} {self.paper if papers == 1 else self.papers}"

    def fill(self, template: str) -> str:
        """`{papers}` and the like. `{Papers}` gives a capital."""

        def word(name: re.Match[str]) -> str:
            found = getattr(self, name[1].lower())
            return found[0].upper() + found[1:] if name[1].istitle() else found

        return re.sub(r"\{(\w+)\}", word, template)


def terms_of(data: Mapping[str, Any]) -> Terms:
    """From a job's description of its data."""
    return Terms(**data.get("terms", {}))


def reads_tex(data: Mapping[str, Any]) -> bool:
    """Whether a job's corpus was cleaned as TeX."""
    if "settings" not in data:
        return False
    of_arxiv = terms_of(data).of_arxiv if "terms" in data else data["name"] == "arxiv"
    return data["settings"]["corpus.table"].get("tex", of_arxiv)


def _plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")
