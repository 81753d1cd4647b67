"""The manual's pages as blocks, commands, links and anchors."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def commands(self):
        """Of a shell block, without comments. A pipeline is one command."""
        lines = (re.sub(r"(^|\s)#.*", "", line) for line in self.text.splitlines())
        joined = re.sub(r"\s*\\\n\s*", " ", "\n".join(lines))
        return [each.strip() for each in re.split(r"\n|&&", joined) if each.strip()]


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    found = list(_FENCED.finditer(text))
    assert 2 * len(found) == len(re.findall(r"^ *```", text, re.MULTILINE)), page
    return [Block(page, text.count("\n", 0, m.start()) + 1, m[1], dedent(m[2])) for m in found]


def words_of(command):
    """The first program and its arguments, without `sudo`, variables or redirections."""
    first = re.split(r"\s(?:\||\d?>>?|<)\s", command)[0]
    return shlex.split(re.sub(r"^(?:sudo\s+|[A-Z_]+=\S*\s+)*", "", first))


def prose_of(page):
    return _FENCED.sub("", page.read_text(encoding="utf-8"))


def spans_of(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(page))]


def links_of(page):
    targets = re.findall(r"\]\(([^)\s]+)\)|(?:src|href)=\"([^\"]+)\"", prose_of(page))
    return [link for link in map("".join, targets) if not re.match(r"[a-z]+:", link)]


def anchors_of(page):
    """As GitHub makes them."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE):
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1
