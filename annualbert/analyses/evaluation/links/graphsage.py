"""The paper's Eqs. 2 to 4: two GraphSAGE layers and an MLP on pairs. Only this module needs DGL."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from annualbert.analyses.evaluation.links.features import Vectors
from annualbert.analyses.evaluation.links.pairs import Examples
from annualbert.analyses.evaluation.links.predictors import adjacency
from annualbert.config.links import GraphSage
from annualbert.errors import UserError

os.environ["DGLBACKEND"] = "pytorch"  # or its first import writes a file in the home folder

import dgl
from dgl.nn import SAGEConv

PAPERS_FOR_SCALE = 20_000
PAPERS_AT_ONCE = 16_384


class Network(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(()))
        self.first = SAGEConv(inputs, width, "gcn", activation=torch.relu)
        self.second = SAGEConv(width, width, "gcn")
        self.mlp = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def initial(self, vectors: Vectors, papers: Tensor) -> Tensor:
        rows = torch.from_numpy(vectors(papers.numpy())).float()
        return rows.sub_(self.centre).div_(self.scale)

    def log_odds(self, u: Tensor, v: Tensor) -> Tensor:
        """The mean of both ways round, as links have no direction."""
        return (self.mlp(torch.cat([u, v], 1)) + self.mlp(torch.cat([v, u], 1)))[:, 0] / 2


class GraphSageModel:
    def __init__(self, vectors: Vectors, settings: GraphSage, seed: int, cores: int) -> None:
        self._vectors, self._settings, self._seed, self._cores = vectors, settings, seed, cores
        torch.set_num_threads(cores)
        torch.manual_seed(seed)
        self._network = Network(vectors(np.arange(1)).shape[1], settings.width)

    def fit(self, rounds: Iterable[Examples]) -> int:
        """Returns the number of steps."""
        network, settings, steps = self._network, self._settings, 0
        optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate)
        self._seed_sampling()
        for examples in rounds:
            if not steps:
                self._set_scale(examples)
            graph, count = _graph(examples), len(examples.links)
            for batch in np.array_split(np.arange(count), math.ceil(count / settings.batch_size)):
                pairs = np.concatenate([examples.links[batch], examples.non_links[batch]])
                papers, ends = torch.from_numpy(pairs).long().unique(return_inverse=True)
                inner = self._block(graph, papers)
                outer = self._block(graph, inner.srcdata[dgl.NID])
                initial = network.initial(self._vectors, outer.srcdata[dgl.NID])
                states = network.second(inner, network.first(outer, initial))
                log_odds = network.log_odds(*(states.index_select(0, end) for end in ends.T))
                labels = (torch.arange(len(pairs)) < len(batch)).float()
                loss = nn.functional.binary_cross_entropy_with_logits(log_odds, labels)
                if not loss.isfinite():
                    raise UserError(
                        "GraphSAGE's loss is not finite. Lower "
                        "`evaluation.links.graphsage.learning_rate`."
                    )
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                steps += 1
        return steps

    @torch.no_grad()
    def log_odds(self, examples: Examples) -> np.ndarray:
        """Layer by layer, so that each paper is embedded once."""
        network, graph = self._network, _graph(examples)
        self._seed_sampling()
        first, second = (torch.empty(examples.papers, self._settings.width) for _ in range(2))
        for papers in torch.arange(examples.papers).split(PAPERS_AT_ONCE):
            block = self._block(graph, papers)
            initial = network.initial(self._vectors, block.srcdata[dgl.NID])
            first[papers] = network.first(block, initial)
        for papers in torch.arange(examples.papers).split(PAPERS_AT_ONCE):
            block = self._block(graph, papers)
            second[papers] = network.second(block, first[block.srcdata[dgl.NID]])
        batches = torch.from_numpy(examples.pairs).long().split(PAPERS_AT_ONCE)
        return torch.cat([network.log_odds(*second[pairs.T]) for pairs in batches]).numpy()

    def save(self, file: Path) -> None:
        save_file(self._network.state_dict(), file)

    def load(self, file: Path) -> None:
        self._network.load_state_dict(load_file(file))

    def _set_scale(self, examples: Examples) -> None:
        """Encoders' vectors differ in length, and most of each is shared by all texts."""
        papers = np.unique(examples.pairs[:: max(1, len(examples.pairs) // PAPERS_FOR_SCALE)])
        sample = torch.from_numpy(self._vectors(papers)).float()
        self._network.centre.copy_(sample.mean(0))
        self._network.scale.fill_(float((sample - sample.mean(0)).square().mean().sqrt()) or 1.0)

    def _seed_sampling(self) -> None:
        dgl.seed(self._seed % 2**31)

    def _block(self, graph: Any, papers: Tensor) -> Any:
        """`papers` with their sampled neighbours, drawn by one thread so that the seed decides."""
        dgl.utils.set_num_threads(1)
        sampler = dgl.dataloading.NeighborSampler([self._settings.fan_out])
        _, _, (block,) = sampler.sample_blocks(graph, papers)
        dgl.utils.set_num_threads(self._cores)
        return block


def _graph(examples: Examples) -> Any:
    graph = adjacency(examples.graph, examples.papers)
    columns = [torch.from_numpy(each).long() for each in (graph.indptr, graph.indices)]
    return dgl.graph(("csc", (*columns, torch.arange(graph.nnz))), num_nodes=examples.papers)
