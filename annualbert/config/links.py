"""The settings of citation link prediction."""

from typing import Annotated

from pydantic import Field

from annualbert.config.values import BelowOne, Count, Pooling, Positive, Section, Year


class PageRank(Section):
    restart: Annotated[BelowOne, Field(gt=0)] = 0.15
    tolerance: Positive = 1e-5
    links: Count | None = 20_000


class GraphSage(Section):
    width: Count = 256
    fan_out: Count = 10
    train_links: Count = 2_000_000
    batch_size: Count = 1024
    learning_rate: Positive = 1e-3
    pooling: Pooling = "mean"
    similarity: bool = True


class Temporal(Section):
    t0: Year | None = 2014
    horizon: Count = 6


class Links(Section):
    folds: Annotated[int, Field(ge=2)] = 5
    test_links: Count | None = None
    pagerank: PageRank = PageRank()
    graphsage: GraphSage = GraphSage()
    temporal: Temporal = Temporal()
