"""The tasks that are drawn from the corpus itself: seeded, and with no paper in two splits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import ceil
from random import Random
from typing import Any

from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, write_splits
from annualbert.config.evaluation import ArxivTasks
from annualbert.corpus.categories import is_cross_field, major
from annualbert.corpus.sampling import papers_in, sampled

LABELS: dict[str, Callable[[Sequence[str]], str]] = {
    "major": lambda categories: major(categories[0]),
    "sub": lambda categories: categories[0],
    "cross_field": lambda categories: "cross-field" if is_cross_field(categories) else "one field",
}
PAIRS = "pairs"
PAPERS_AT_ONCE = 100_000

Paper = dict[str, Any]


def draw_tasks(
    context: TaskContext, corpus: list[Source], sizes: ArxivTasks, seed: int
) -> dict[str, Any]:
    """All four from one sample. The series has read no text of a held-out test."""
    shares = {split: getattr(sizes, split) for split in SPLITS}
    test: list[Paper] = []
    if sizes.heldout_test:
        test = _heldout_test(corpus, sizes, seed)
        del shares["test"]
    taken = {paper[same] for paper in test for same in ("abstract", "id")}
    others = (p for p in _usable(corpus) if taken.isdisjoint([p["abstract"], p["id"]]))
    rest = _distinct(sampled(others, sum(shares.values()), "tasks", seed))
    tasks = {}
    for name, label in LABELS.items():
        own, held = (
            [Example([p["abstract"]], label(p["categories"])) for p in some]
            for some in (rest, test)
        )
        differ = len({each.label for each in own}) > 1
        tasks[name] = {"test": held} | stratified(own if differ else [], shares)
    tasks[PAIRS] = {
        split: paired(examples, Random(f"{seed} {split}"))
        for split, examples in tasks["major"].items()
    }
    return {name: write_splits(context.folder / name, splits) for name, splits in tasks.items()}


def _heldout_test(corpus: list[Source], sizes: ArxivTasks, seed: int) -> list[Paper]:
    """At most the test's share of the documents, since every long one has a held-out passage."""
    papers, wanted = _usable(corpus), sizes.train + sizes.dev + sizes.test
    drawn: list[Paper] = []
    test: list[Paper] = []
    while batch := list(islice(papers, PAPERS_AT_ONCE)):
        drawn = sampled(drawn + batch, wanted, "tasks", seed)
        test = sampled(test + [p for p in batch if p["heldout"]], sizes.test, "tasks", seed)
    return _distinct(test)[: ceil(len(_distinct(drawn)) * sizes.test / wanted)]


def _usable(corpus: list[Source]) -> Iterator[Paper]:
    papers = papers_in((year.path for year in corpus), "abstract", "categories", "heldout")
    return (paper for paper in papers if paper["categories"] and paper["abstract"])


def _distinct(papers: list[Paper]) -> list[Paper]:
    """One abstract in two papers, or two passages of one document, would leak into the test."""
    for same in ("abstract", "id"):
        papers = list({paper[same]: paper for paper in papers}.values())
    return papers


def stratified(examples: Sequence[Example], shares: dict[str, float]) -> dict[str, list[Example]]:
    """Deal each label's examples, in their order, to the split that is furthest below its share.

    Unlike scikit-learn's splitter it takes labels that occur once, which go to the largest split.
    """
    splits: dict[str, list[Example]] = {split: [] for split in shares}
    dealt: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        counts = dealt[example.label]
        split = min(shares, key=lambda split: (counts[split] + 0.5) / shares[split])
        counts[split] += 1
        splits[split].append(example)
    return splits


def paired(papers: Sequence[Example], random: Random) -> list[Example]:
    """As many pairs as papers, half of them within one field.

    Fields are drawn so that each is as common in one kind of pair as in the other. Otherwise the
    largest field would fill the same-field pairs, and one abstract alone would give the answer.
    """
    fields: dict[str, list[str]] = defaultdict(list)
    for paper in papers:
        fields[paper.label].append(paper.texts[0])
    usable = [paper for paper in papers if len(fields[paper.label]) > 1]
    others = {name: [paper for paper in usable if paper.label != name] for name in fields}
    pairs = []
    for paper in usable[: len(usable) // 2] if all(others.values()) else []:
        both = random.sample([paper, random.choice(others[paper.label])], 2)
        pairs.append(Example([each.texts[0] for each in both], "different"))
        pairs.append(Example(random.sample(fields[both[0].label], 2), "same"))
    return pairs
