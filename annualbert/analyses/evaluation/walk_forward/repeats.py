"""Which labelled texts a model has read, word for word, in its corpus."""

import re
from collections import defaultdict

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.walk_forward.rows import read_rows
from annualbert.corpus.sampling import papers_in

OPENING = 3  # words by which a text is looked for; a shorter one is never counted


def plain_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.lower()))


def first_read(context: TaskContext, data: Source, corpus: dict[int, Source]) -> list[int | None]:
    """For each row, the first year whose training text holds it."""
    texts = [plain_words(row.text) for row in read_rows(data.path)]
    sought, found = defaultdict(set), dict[tuple[str, ...], int]()
    for words in texts:
        sought[words[:OPENING]].add(words)
    for year, folder in sorted(corpus.items()):
        for paper in papers_in([folder.path], "sentences", "heldout"):
            words = () if paper["heldout"] else plain_words(" ".join(paper["sentences"]))
            for at in range(len(words) - OPENING + 1):
                for text in sought.get(words[at : at + OPENING], ()):
                    if words[at : at + len(text)] == text:
                        found.setdefault(text, year)
    return [found.get(words) for words in texts]
