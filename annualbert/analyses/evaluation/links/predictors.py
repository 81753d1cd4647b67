"""The paper's five topological scores s(u, v) that look at neighbours alone."""

import numpy as np
from scipy.sparse import csr_array

ENTRIES_AT_ONCE = 8_000_000


def adjacency(links: np.ndarray, papers: int) -> csr_array:
    rows, columns = np.concatenate([links, links[:, ::-1]]).T
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(papers, papers))


def local_scores(graph: csr_array, pairs: np.ndarray) -> dict[str, np.ndarray]:
    degrees = np.diff(graph.indptr).astype(float)
    shared = np.maximum(degrees, 2)  # the least that a common neighbour has
    weights = np.column_stack([np.ones_like(shared), 1 / np.log(shared), 1 / shared])
    first, second = degrees[pairs].T
    # Hubs make some pairs thousands of times dearer than others, so batches go by degree.
    cuts = np.flatnonzero(np.diff(np.cumsum(first + second) // ENTRIES_AT_ONCE)) + 1
    sums = [
        graph[some[:, 0]].multiply(graph[some[:, 1]]) @ weights for some in np.split(pairs, cuts)
    ]
    common, adamic_adar, resource_allocation = np.concatenate(sums).T
    return {
        "common_neighbors": common,
        "jaccard": common / np.maximum(first + second - common, 1),
        "preferential_attachment": first * second,
        "adamic_adar": adamic_adar,
        "resource_allocation": resource_allocation,
    }
