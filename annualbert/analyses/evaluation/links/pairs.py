"""The pairs of papers that are trained and tested on, and the graph that may be seen for each.

Links are always hidden from the graph before they are used as examples, in training as in testing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.random import Generator, default_rng

HIDDEN_IN_TRAINING = 0.1  # of the links at a time, so that the graph stays like that of the test
NEW_IN_TRAINING = 0.6  # of the papers at a time, for a model that will meet new ones
MOST_PASSES = 20  # over the links of a small graph
TRIES = 50  # at a non-link
# The protocols of the temporal setting.
OLD, MATCHED = "old", "matched"
_FOLDS, _TEST, _TRAINING, _FUTURE = range(4)


@dataclass(frozen=True)
class Examples:
    papers: int
    graph: np.ndarray  # the links that a predictor may see
    links: np.ndarray  # in random order, and each a random way round
    non_links: np.ndarray  # one for each link
    left_out: int = 0  # links for which no non-link was found

    @property
    def pairs(self) -> np.ndarray:
        return np.concatenate([self.links, self.non_links])

    @property
    def labels(self) -> np.ndarray:
        return np.repeat([True, False], len(self.links))

    def first(self, count: int | None) -> Self:
        links, non_links = self.links[:count], self.non_links[:count]
        return type(self)(self.papers, self.graph, links, non_links, self.left_out)


def keys(pairs: np.ndarray) -> np.ndarray:
    """One number for a pair, whichever way round it is."""
    first, second = pairs.T
    return np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)


def distinct(pairs: np.ndarray) -> np.ndarray:
    ordered = np.sort(keys(pairs))
    once = ordered[np.diff(ordered, prepend=-1) != 0]
    return np.column_stack([once >> 32, once & 0xFFFFFFFF]).astype(np.int32)


def held_out(links: np.ndarray, fold: int, folds: int, seed: int) -> Examples:
    """The test of one fold, from 1."""
    hidden = default_rng([seed, _FOLDS]).permutation(len(links))[fold - 1 :: folds]
    random = default_rng([seed, _TEST, fold])
    return _hide(links, hidden, int(links.max()) + 1, np.sort(keys(links)), random)


def training_rounds(links: np.ndarray, test: Examples, count: int, seed: int) -> Iterator[Examples]:
    """`count` links in all, from the graph that `test` leaves."""
    papers, random = int(links.max()) + 1, default_rng([seed, _TRAINING])
    # A test's non-link that was trained on could be told from its links by memory alone.
    taken = np.sort(keys(np.concatenate([links, test.non_links])))
    graph = test.graph
    for _ in range(MOST_PASSES):
        for share in np.array_split(random.permutation(len(graph)), round(1 / HIDDEN_IN_TRAINING)):
            if count <= 0:
                return
            examples = _hide(graph, share[:count], papers, taken, random)
            count -= len(share)
            if len(examples.links):
                yield examples


def newcomer_rounds(links: np.ndarray, count: int, seed: int) -> Iterator[Examples]:
    """Training as a later year is tested: some papers lose all their links, which are predicted."""
    papers, random = int(links.max()) + 1, default_rng([seed, _TRAINING])
    taken = np.sort(keys(links))
    for _ in range(MOST_PASSES):
        is_new = random.random(papers) < NEW_IN_TRAINING
        hidden = random.permuted(links[is_new[links].any(axis=1)], axis=1)
        hidden = random.permutation(np.where(is_new[hidden[:, :1]], hidden, hidden[:, ::-1]))
        graph = links[~is_new[links].any(axis=1)]
        peer = _peers(_is_linked(graph, papers), random)
        examples = _examples(papers, graph, hidden[:count], partial(_other_end, peer), taken)
        if len(examples.links):
            yield examples
        if (count := count - len(hidden)) <= 0:
            return


def _other_end(peer: Callable[[np.ndarray], np.ndarray], pairs: np.ndarray) -> np.ndarray:
    return np.column_stack([pairs[:, 0], peer(pairs[:, 1])])


def future(
    graph: np.ndarray, links: np.ndarray, years: np.ndarray, t0: int, protocol: str, seed: int
) -> Examples:
    """A later year's links to earlier years, each with its newer paper first.

    A non-link keeps that paper. Its other is any of t0 or before (OLD), or is of the same year as
    the link's (MATCHED).
    """
    random = default_rng([seed, _FUTURE, int(years.max())])
    links = random.permuted(links[random.permutation(len(links))], axis=1)
    links = np.where((years[links[:, 0]] < years[links[:, 1]])[:, None], links[:, ::-1], links)
    old = np.flatnonzero(years <= t0)
    peer = _peers(2 * years.astype(int) + _is_linked(graph, len(years)), random)
    other = peer if protocol == MATCHED else lambda papers: random.choice(old, len(papers))
    # Every link between a paper of this year and one no newer is among this year's.
    taken, earlier = np.sort(keys(links)), links[years[links[:, 1]] < years[links[:, 0]]]
    return _examples(len(years), graph, earlier, partial(_other_end, other), taken)


def _hide(
    links: np.ndarray, hidden: np.ndarray, papers: int, taken: np.ndarray, random: Generator
) -> Examples:
    graph = np.delete(links, hidden, axis=0)
    # A paper with no link in sight is in the graph because of a hidden one. That would give the
    # label away, unless non-links have such papers just as often as links do.
    peer = _peers(_is_linked(links, papers) + _is_linked(graph, papers), random)
    return _examples(papers, graph, random.permuted(links[hidden], axis=1), peer, taken)


def _is_linked(links: np.ndarray, papers: int) -> np.ndarray:
    linked = np.zeros(papers, np.int8)
    linked[links] = 1
    return linked


def _peers(groups: np.ndarray, random: Generator) -> Callable[[np.ndarray], np.ndarray]:
    """A function that replaces each paper with a random one of its group."""
    members, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    return lambda papers: members[starts[groups[papers]] + random.integers(sizes[groups[papers]])]


def _examples(
    papers: int,
    graph: np.ndarray,
    links: np.ndarray,
    propose: Callable[[np.ndarray], np.ndarray],
    taken: np.ndarray,
) -> Examples:
    non_links, wanting = np.empty_like(links), np.arange(len(links))
    for _ in range(TRIES):
        if not len(wanting):
            break
        non_links[wanting] = drawn = propose(links[wanting])
        found = taken.take(np.searchsorted(taken, keys(drawn)), mode="clip") == keys(drawn)
        wanting = wanting[found | (drawn[:, 0] == drawn[:, 1])]
    links, non_links = (np.delete(each, wanting, axis=0) for each in (links, non_links))
    return Examples(papers, graph, links, non_links, len(wanting))
