"""Personalized PageRank between pairs of papers, by pushing from both ends."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

# Side by side, so that a visit to a paper reads one line of the cache.
RESIDUE, LIMIT = range(2)
_SEEN = 1e-30  # in place of a residue of 0, which marks a paper that the walk has not reached


def personalized_pagerank(
    graph: csr_array, pairs: np.ndarray, restart: float, tolerance: float
) -> np.ndarray:
    """The v-th entry for a walk that restarts at u, to within `tolerance` × degree(v).

    Pushing from u settles some of the walk's mass and leaves a residue at each paper z. What that
    would bring to v follows from a push from v, as degree(z) PPR_z(v) = degree(v) PPR_v(z).
    The mass that neither push settles is taken to be spread by degree over their component.
    """
    degrees = np.maximum(np.diff(graph.indptr), 1)
    _, components = connected_components(graph, directed=False)
    walks = np.zeros((2, len(degrees), 2), np.float32)
    walks[..., LIMIT] = tolerance * degrees
    order = np.argsort(pairs[:, 0], kind="stable")  # pairs with one start share its push
    found = np.empty((len(pairs), 3))
    found[order] = _walk(graph.indptr, graph.indices, walks, pairs[order].astype(int), restart)
    (u, v), (direct, through, left) = pairs.T, found.T
    rest = (1 - restart) * left / np.bincount(components, degrees)[components[u]]
    return direct + degrees[v] * (through + rest * (components[u] == components[v]))


@njit
def _walk(
    starts: np.ndarray, others: np.ndarray, walks: np.ndarray, pairs: np.ndarray, restart: float
) -> np.ndarray:
    """For each pair: u's settled mass at v, what its residue brings, and both residues' product."""
    papers, found = walks.shape[1], np.zeros((len(pairs), 3))
    settled, queue = np.zeros((2, papers)), np.empty(papers + 1, np.int32)
    reached, counts = np.empty((2, papers), np.int32), np.zeros(2, np.int64)
    left = np.zeros(2)
    for row in range(len(pairs)):
        for end in range(2):
            if end == 0 and row and pairs[row, 0] == pairs[row - 1, 0]:
                continue
            for paper in reached[end, : counts[end]]:
                walks[end, paper, RESIDUE], settled[end, paper] = 0, 0
            counts[end], left[end] = _push(
                starts,
                others,
                pairs[row, end],
                restart,
                walks[end],
                settled[end],
                reached[end],
                queue,
            )
        through = 0.0
        for paper in reached[1, : counts[1]]:
            arriving = settled[1, paper] + restart * walks[1, paper, RESIDUE]
            degree = max(starts[paper + 1] - starts[paper], 1)
            through += walks[0, paper, RESIDUE] * arriving / degree
        found[row] = settled[0, pairs[row, 1]], through, left[0] * left[1]
    return found


@njit
def _push(
    starts: np.ndarray,
    others: np.ndarray,
    start: int,
    restart: float,
    walk: np.ndarray,
    settled: np.ndarray,
    reached: np.ndarray,
    queue: np.ndarray,
) -> tuple[int, float]:
    """Andersen, Chung and Lang's. Gives the count of papers reached, and the residue left."""
    walk[start, RESIDUE], reached[0], queue[0] = 1, start, start
    count, left, head, tail = 1, 1.0, 0, int(walk[start, LIMIT] < 1)
    while head != tail:
        paper, head = queue[head], (head + 1) % len(queue)
        mass, neighbours = walk[paper, RESIDUE], others[starts[paper] : starts[paper + 1]]
        walk[paper, RESIDUE] = _SEEN
        settled[paper] += restart * mass
        left -= restart * mass if len(neighbours) else mass
        share = np.float32((1 - restart) * mass / max(len(neighbours), 1))
        for other in neighbours:
            before, limit = walk[other, RESIDUE], walk[other, LIMIT]
            walk[other, RESIDUE] = before + share
            if before == 0:
                reached[count], count = other, count + 1
            if before <= limit < before + share:
                queue[tail], tail = other, (tail + 1) % len(queue)
    return count, left
