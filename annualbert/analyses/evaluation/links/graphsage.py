"""The paper's Eqs. 2 to 4: two GraphSAGE layers and an MLP on pairs, on a GPU if there is one."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, embedding_bag

from annualbert.analyses.evaluation.links.pairs import Examples
from annualbert.analyses.evaluation.links.predictors import adjacency
from annualbert.config.links import GraphSage
from annualbert.errors import UserError

PAIRS_TO_START = 20_000
PAPERS_AT_ONCE = 4096  # their features stay in a CPU's cache


class Neighbourhoods:
    def __init__(self, examples: Examples, fan_out: int, device: torch.device) -> None:
        graph, self._fan_out = adjacency(examples.graph, examples.papers), fan_out
        self._starts = torch.from_numpy(graph.indptr).long().to(device)
        self._others = torch.from_numpy(np.append(graph.indices, 0)).long().to(device)

    def of(self, papers: Tensor) -> tuple[Tensor, Tensor]:
        """Each paper and up to `fan_out` of its neighbours, in one list, and where each begins.

        They are drawn at even steps from a random offset, so none comes twice.
        """
        first = self._starts[papers, None]
        degrees = self._starts[papers + 1, None] - first
        drawn = degrees.clamp(max=self._fan_out)
        steps = torch.arange(self._fan_out, device=papers.device)
        offsets = torch.randint_like(degrees, 2**62) % degrees.clamp(min=1)
        places = torch.where(
            steps < drawn, first + (steps * degrees + offsets) // drawn.clamp(1), -1
        )
        members = torch.cat([papers[:, None], self._others[places]], 1)
        kept = torch.cat([degrees >= 0, steps < drawn], 1)
        sizes = 1 + drawn[:, 0]
        return members[kept], sizes.cumsum(0) - sizes


class Network(nn.Module):
    centre: Tensor
    scale: Tensor

    def __init__(self, inputs: int, width: int, similarity: bool) -> None:
        super().__init__()
        self.similarity = similarity
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(()))
        self.first, self.second = nn.Linear(inputs, width), nn.Linear(width, width)
        for layer in (self.first, self.second):
            nn.init.xavier_uniform_(layer.weight, nn.init.calculate_gain("relu"))
            nn.init.zeros_(layer.bias)
        read = (3 if similarity else 2) * width
        hidden = nn.Linear(read, width)
        self.mlp = nn.Sequential(hidden, nn.ReLU(), nn.Linear(width, 1))
        # The product's weights start at zero, or its noise would slow the first steps.
        nn.init.zeros_(hidden.weight[:, 2 * width :])
        self.by_cosine = nn.Linear(1, 1)

    def standardised(self, rows: Tensor) -> Tensor:
        return rows.float().sub_(self.centre).div_(self.scale)

    def cosines(self, features: Tensor) -> Tensor:
        return cosine_similarity(*self.standardised(features))[:, None]

    def first_states(self, features: Tensor, graph: Neighbourhoods, papers: Tensor) -> Tensor:
        parts = map(graph.of, papers.split(PAPERS_AT_ONCE))
        means = (embedding_bag(members, features, starts) for members, starts in parts)
        return torch.cat([self.first(self.standardised(each)).relu_() for each in means])

    def log_odds(self, states: Tensor, features: Tensor) -> Tensor:
        """Both are by end and pair. The mean of both ways round, as links have no direction."""
        u, v = states
        more = [u * v] * self.similarity
        forth, back = (self.mlp(torch.cat([*pair, *more], 1))[:, 0] for pair in ((u, v), (v, u)))
        log_odds = (forth + back) / 2
        if self.similarity:
            log_odds = log_odds + self.by_cosine(self.cosines(features))[:, 0]
        return log_odds


class GraphSageModel:
    def __init__(self, features: np.ndarray, settings: GraphSage, seed: int) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._features = torch.from_numpy(features).to(self._device)
        self._settings, self._seed = settings, seed
        torch.manual_seed(seed)
        self._network = Network(features.shape[1], settings.width, settings.similarity)
        self._network.to(self._device)

    def fit(self, rounds: Iterable[Examples]) -> int:
        """Returns the number of steps."""
        network, settings, steps = self._network, self._settings, 0
        optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
        for examples in rounds:
            if not steps:
                self._start(examples.first(PAIRS_TO_START // 2))
            graph = Neighbourhoods(examples, settings.fan_out, self._device)
            count = len(examples.links)
            for batch in np.array_split(np.arange(count), math.ceil(count / settings.batch_size)):
                ends = self._ends(
                    np.concatenate([examples.links[batch], examples.non_links[batch]])
                )
                papers, places = ends.unique(return_inverse=True)
                members, starts = graph.of(papers)
                near, members = members.unique(return_inverse=True)
                first = network.first_states(self._features, graph, near)
                states = network.second(embedding_bag(members, first, starts))
                paired = states.index_select(0, places.flatten()).unflatten(0, places.shape)
                log_odds = network.log_odds(paired, self._features[ends])
                labels = torch.arange(len(log_odds), device=self._device) < len(batch)
                optimizer.zero_grad()
                binary_cross_entropy_with_logits(log_odds, labels.float()).backward()
                optimizer.step()
                steps += 1
            if not all(weights.isfinite().all() for weights in network.parameters()):
                raise UserError(
                    "GraphSAGE's loss is not finite. Lower "
                    "`evaluation.links.graphsage.learning_rate`."
                )
        return steps

    @torch.no_grad()
    def log_odds(self, examples: Examples) -> np.ndarray:
        """Layer by layer, so that each paper is embedded once."""
        torch.manual_seed(self._seed)
        network, features = self._network, self._features
        graph = Neighbourhoods(examples, self._settings.fan_out, self._device)
        every = torch.arange(examples.papers, device=self._device)
        first = network.first_states(features, graph, every)
        second = torch.empty_like(first)
        for papers in every.split(PAPERS_AT_ONCE):
            members, starts = graph.of(papers)
            second[papers] = network.second(embedding_bag(members, first, starts))
        batches = self._ends(examples.pairs).split(PAPERS_AT_ONCE, dim=1)
        return torch.cat([network.log_odds(second[e], features[e]) for e in batches]).cpu().numpy()

    def save(self, file: Path) -> None:
        save_file(self._network.state_dict(), file)

    def load(self, file: Path) -> None:
        self._network.load_state_dict(load_file(file))

    def _ends(self, pairs: np.ndarray) -> Tensor:
        return torch.from_numpy(pairs.T).long().contiguous().to(self._device)

    @torch.no_grad()
    def _start(self, examples: Examples) -> None:
        """Standardise the features, and begin at the best prediction by their cosine alone."""
        network, ends = self._network, self._ends(examples.pairs)
        # Encoders' vectors differ in length, and most of each is shared by all texts.
        sample = self._features[ends.unique()].float()
        network.centre.copy_(sample.mean(0))
        network.scale.fill_(float((sample - sample.mean(0)).square().mean().sqrt()) or 1.0)
        cosines = network.cosines(self._features[ends]).cpu().numpy()
        if not np.isfinite(cosines).all():
            raise UserError("A model's vectors are not finite. Leave that model out of the links.")
        alone = LogisticRegression().fit(cosines, examples.labels)
        network.by_cosine.weight.fill_(alone.coef_.item())
        network.by_cosine.bias.fill_(alone.intercept_.item())
