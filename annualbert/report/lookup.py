"""Every word's entry year, uses and neighbours, packed for the page's search (`lookup.js`)."""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from annualbert.analyses.mining.words.history import History
from annualbert.report.facts import Facts
from annualbert.report.section import Section
from annualbert.storage import layout

NEIGHBOURS = 5
MOST_SEARCHED = 65_000  # words whose neighbours are looked for: the time grows with their number
SIMILARITIES_AT_ONCE = 16_000_000
EXAMPLES = 6


def lookup_section(facts: Facts) -> Section:
    return Section(
        "Look up a word",
        f"When a word entered the vocabulary, how often each year's {facts.terms.counted} used it, "
        "and the words nearest to it in each year's model. "
        + (
            f"Similarities are means over {len(facts.whole_chains)} replicates."
            if len(facts.whole_chains) > 1
            else "These are of one chain, and another seed would give partly other words."
        ),
        lookup=True,
    )


@dataclass(frozen=True)
class Lookup:
    """The words are in order of use, so what does not fit is cut from the end."""

    words: list[str]
    entry_years: np.ndarray
    counts: dict[int, np.ndarray]
    models: list[int]
    neighbours: np.ndarray  # word, model, rank: a place in `words`, or -1
    similarities: np.ndarray  # in hundredths

    @classmethod
    def of(cls, results: Path, models: Sequence[int], chains: Sequence[int] = (1,)) -> "Lookup":
        history = History(results)
        words = list(history.entry_years)
        entered = np.array(list(history.entry_years.values()), int)
        counts = {year: np.array([*each.values()], int) for year, each in history.counts.items()}
        order = np.argsort(-sum(counts.values(), np.zeros(len(words), int)), kind="stable")
        place = np.append(np.argsort(order), -1)
        searched, ids = order[:MOST_SEARCHED], np.array([each or 0 for each in history.ids], int)
        neighbours = np.full((len(searched), len(models), NEIGHBOURS), -1, np.int32)
        similarities = np.zeros(neighbours.shape, np.int8)
        for column, year in enumerate(models):
            rows = [word_rows(layout.model(layout.model_name(year, n), results)) for n in chains]
            # Under `vocab.through`, a model has rows for words that have not entered yet.
            known = np.flatnonzero((entered <= year) & (ids > 0) & (ids < len(rows[0])))
            asked = np.flatnonzero(np.isin(searched, known))
            found, cosines = nearest(
                [own[ids[known]] for own in rows], np.searchsorted(known, searched[asked])
            )
            neighbours[asked, column] = place[np.append(known, -1)[found]]
            similarities[asked, column] = np.round(100 * cosines)
        return cls(
            [words[index] for index in order],
            entered[order],
            {year: each[order] for year, each in counts.items()},
            list(models),
            neighbours,
            similarities,
        )

    def within(self, size: int) -> str:
        """Packed in `size` letters. The rarest words lose their neighbours, then their place."""
        listed, searched = len(self.words), len(self.neighbours)
        bare = self._packed(listed, 0)
        while len(bare) > size and listed:
            listed, searched = int(0.95 * listed * max(size, 0) / len(bare)), 0
            bare = self._packed(listed, 0)
        while searched and len(packed := self._packed(listed, searched)) > size:
            searched = int(0.99 * searched * (size - len(bare)) / (len(packed) - len(bare)))
        return packed if searched > 0 else bare

    def _packed(self, listed: int, searched: int) -> str:
        """A line of JSON, each neighbour's place plus one in `width` bytes, the similarities."""
        width = (len(self.words).bit_length() + 7) // 8
        about = {
            "words": self.words[:listed],
            "entryYears": self.entry_years[:listed].tolist(),
            "counts": {year: each[:listed].tolist() for year, each in self.counts.items()},
            "totals": {year: int(each.sum()) for year, each in self.counts.items()},
            "examples": [index for index in self._examples() if index < listed],
            "vocabulary": len(self.words),
            "models": self.models,
            "searched": searched,
            "top": NEIGHBOURS,
            "width": width,
        }
        places = (self.neighbours[:searched] + 1).astype("<u4").reshape(-1, 1).view(np.uint8)
        parts = [json.dumps(about, separators=(",", ":")).encode(), b"\n"]
        parts += [places[:, :width].tobytes(), self.similarities[:searched].tobytes()]
        return base64.b64encode(gzip.compress(b"".join(parts), 6, mtime=0)).decode()

    def _examples(self) -> list[int]:
        """The most used words of letters that entered after the first year, or else of any."""
        first = min(self.entry_years.tolist(), default=0)
        plain = (n for n, word in enumerate(self.words) if word.isalpha() and len(word) > 3)
        return sorted(plain, key=lambda n: self.entry_years[n] == first)[:EXAMPLES]


def word_rows(model: Path) -> np.ndarray:
    """The rest of the model stays on disk."""
    size = json.loads((model / "config.json").read_bytes())["vocab_size"]
    with safe_open(model / layout.WEIGHTS, "np") as weights:
        tables = (key for key in list(weights.keys()) if "embed" in key and "position" not in key)
        shapes = {key: weights.get_slice(key).get_shape() for key in tables}
        return weights.get_tensor(next(key for key, own in shapes.items() if own[:-1] == [size]))


def nearest(replicates: Sequence[np.ndarray], asked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What `Series.neighbors` gives for one word, for many at once; -1 where rows run out."""
    found = np.full((len(asked), NEIGHBOURS), -1)
    cosines = np.zeros(found.shape, np.float32)
    if len(replicates[0]) < 2:
        return found, cosines
    centred = [own - own.mean(axis=0) for own in replicates]
    # Side by side, the unit rows give the mean of the replicates' cosines.
    rows = np.hstack(
        [own / np.maximum(np.linalg.norm(own, axis=1)[:, None], 1e-12) for own in centred]
    )
    rows /= len(replicates) ** 0.5
    step = max(1, SIMILARITIES_AT_ONCE // len(rows))
    for start in range(0, len(asked), step):
        block = slice(start, start + step)
        scores, taken = rows[asked[block]] @ rows.T, asked[block]
        each = np.arange(len(scores))
        # For so few, repeated passes are several times as fast as a partition.
        for rank in range(min(NEIGHBOURS, len(rows) - 1)):
            scores[each, taken] = -np.inf
            taken = scores.argmax(axis=1)
            found[block, rank], cosines[block, rank] = taken, scores[each, taken]
    return found, cosines
