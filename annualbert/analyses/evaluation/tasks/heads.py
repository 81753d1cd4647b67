"""The paper's three heads and the stock one, each on its own copy of an encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.stock_classifier import new_classifier
from annualbert.analyses.evaluation.tasks.examples import LEADING, Example, Form
from annualbert.analyses.evaluation.tasks.scores import counts_of
from annualbert.analyses.evaluation.tasks.spans import OUTSIDE, tags_of

DROPOUT = 0.1


class Item(NamedTuple):
    """An example as the encoder reads it."""

    rows: list[list[int]]  # of token ids
    reads: list[tuple[int, int]]  # the row and position of each vector that the head takes
    targets: list[int]  # -1 for a label that training never showed

    @property
    def length(self) -> int:
        return max(map(len, self.rows))


class Classifier(nn.Module):
    """An MLP on the [CLS] vector."""

    form: Form = "classification"
    metric = LEADING
    vectors = 1

    def __init__(self, encoder: Path, train: Sequence[Example], max_length: int) -> None:
        super().__init__()
        self.tokenizer = loading.load_tokenizer(encoder)
        self.max_length = loading.longest_input(self.tokenizer, max_length)
        self.labels = sorted({label for example in train for label in self.labels_of(example)})
        self._ids = {label: index for index, label in enumerate(self.labels)}
        self.build(encoder)

    def build(self, encoder: Path) -> None:
        self.encoder = loading.load_model(encoder)
        self.head = self.make_head(self.encoder.config.hidden_size)

    def make_head(self, width: int) -> nn.Module:
        hidden, output = nn.Linear(self.vectors * width, width), nn.Linear(width, len(self.labels))
        return nn.Sequential(nn.Dropout(DROPOUT), hidden, nn.ReLU(), output)

    def labels_of(self, example: Example) -> list[str]:
        return [example.label]

    def targets(self, example: Example) -> list[int]:
        return [self._ids.get(label, -1) for label in self.labels_of(example)]

    def items(self, examples: Sequence[Example]) -> list[Item]:
        texts = [text for example in examples for text in example.texts]
        rows = iter(loading.token_ids(self.tokenizer, texts, self.max_length))
        items = []
        for example in examples:
            own = [next(rows) for _ in example.texts]
            items.append(Item(own, [(row, 0) for row in range(len(own))], self.targets(example)))
        return items

    def features(self, vectors: Tensor) -> Tensor:
        return vectors

    def forward(self, items: Sequence[Item]) -> Tensor:
        """A row of logits for each target."""
        rows: list[list[int]] = []
        reads: list[tuple[int, int]] = []
        for item in items:
            reads += [(len(rows) + row, position) for row, position in item.reads]
            rows += item.rows
        device = self.encoder.device
        inputs = loading.padded(rows, self.tokenizer.pad_token_id, device)
        states = self.encoder(**inputs).last_hidden_state
        row, position = torch.tensor(reads, device=device).unbind(1)
        return self.head(self.features(states[row, position]))

    def scores(self, examples: Sequence[Example], predicted: list[list[str]]) -> dict[str, float]:
        return counts_of(examples, predicted, self.form).scores()


class StockClassifier(Classifier):
    """The head of the encoder's own architecture, so that it saves as a stock folder."""

    metric = "macro_f1"

    def build(self, encoder: Path) -> None:
        self.encoder = new_classifier(encoder, self.labels)

    def forward(self, items: Sequence[Item]) -> Tensor:
        rows, pad = [item.rows[0] for item in items], self.tokenizer.pad_token_id
        return self.encoder(**loading.padded(rows, pad, self.encoder.device)).logits


class DualTower(Classifier):
    """An MLP on u, v and |u - v|, the [CLS] vectors of two texts."""

    vectors = 3

    def features(self, vectors: Tensor) -> Tensor:
        u, v = vectors[0::2], vectors[1::2]
        return torch.cat([u, v, (u - v).abs()], dim=1)


class Tagger(Classifier):
    """A linear layer on the first token of each word."""

    form = "ner"

    def make_head(self, width: int) -> nn.Module:
        return nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(width, len(self.labels)))

    def labels_of(self, example: Example) -> list[str]:
        return tags_of(example.spans, len(example.texts)) or [OUTSIDE]

    def items(self, examples: Sequence[Example]) -> list[Item]:
        words = sorted({word for example in examples for word in example.texts})
        # With its space, a word gets the tokens that byte-level models give it inside a sentence.
        options: dict[str, Any] = {"add_special_tokens": False, "split_special_tokens": True}
        pieces = self.tokenizer([f" {word}" for word in words], **options)["input_ids"]
        ids = {
            word: each or [self.tokenizer.unk_token_id]
            for word, each in zip(words, pieces, strict=True)
        }
        start, *_, end = self.tokenizer("a")["input_ids"]
        items = []
        for example in examples:
            rows, reads = [[start]], []
            for word in example.texts:
                tokens = ids[word][: self.max_length - 2]
                if len(rows[-1]) + len(tokens) >= self.max_length:  # go on in a row of its own
                    rows.append([start])
                reads.append((len(rows) - 1, len(rows[-1])))
                rows[-1] += tokens
            items.append(Item([[*row, end] for row in rows], reads, self.targets(example)))
        return items


HEADS = {"classification": Classifier, "pairs": DualTower, "ner": Tagger}
