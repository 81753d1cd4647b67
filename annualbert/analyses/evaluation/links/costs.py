"""Rough minutes and memory of the cached tasks on a cluster, scaled from benchmarks/links.py."""

from annualbert.config.links import GraphSage, PageRank


def local_minutes(links: int) -> float:
    return 0.02 + links / 5e6


def pagerank_minutes(links: int, settings: PageRank) -> float:
    sample = min(settings.links or links, links)
    return local_minutes(links) + sample / settings.tolerance / 1e9


def graphsage_minutes(links: int, settings: GraphSage) -> float:
    return scoring_minutes(links) + min(settings.train_links, 20 * links) / 100_000


def scoring_minutes(links: int) -> float:
    return 0.02 + links / 2e6


def memory_mb(links: int, papers_with_vectors: int = 0) -> int:
    return 4000 + links // 4000 + papers_with_vectors // 200
