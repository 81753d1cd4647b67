"""`embed`: each text's vector from its year's model, in the space of the first."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save
from transformers import AutoModel

from annualbert.analyses.encoders import embedding, loading
from annualbert.analyses.mining import alignment
from annualbert.analyses.mining.alignment import ByPooling
from annualbert.config.values import Pooling
from annualbert.errors import UserError, warn
from annualbert.series.corpus import Corpus
from annualbert.series.models import Models, or_plainly

MOST_UNKNOWN = 0.25
MAPS = "alignment"  # in an export, which has no text to fit them on


class Vectors:
    def __init__(self, models: Models, corpus: Corpus) -> None:
        self._models, self._corpus = models, corpus
        self._anchors: dict[tuple[str, ...], dict[int, ByPooling]] = {}

    def raw(self, texts: Sequence[str], year: int, pooling: Pooling) -> np.ndarray:
        tokenizer, model = self._reader(year)
        rows = loading.whole_ids(tokenizer, texts)
        unknown = sum(row.count(tokenizer.unk_token_id) for row in rows)
        if unknown > MOST_UNKNOWN * sum(map(len, rows)):
            warn(f"The model of {year} lacks over {MOST_UNKNOWN:.0%} of its texts' words.")
        room = loading.longest_input(tokenizer) - 2
        if pooling == "cls" and (cut := sum(len(row) > room for row in rows)):
            warn(
                f"{cut:,} text(s) are longer than the model reads, and [CLS] has only their start."
            )
        return embedding.embed(tokenizer, model, rows, pooling)

    def of(
        self,
        texts: Sequence[str],
        readers: np.ndarray,
        pooling: Pooling,
        aligned: bool,
        anchors: Sequence[str] | None,
    ) -> np.ndarray:
        """`readers` has the year of each text's model."""
        first, years = self._models.years[0], np.unique(readers).tolist()
        parts, improvised = [], False
        for year in years:
            own = [texts[n] for n in np.flatnonzero(readers == year).tolist()]
            parts.append(self.raw(own, year, pooling))
            if not aligned or year == first:
                continue
            maps = self._fit(year, first, anchors) if anchors else self.maps(year)
            improvised |= not maps
            if not maps and (earlier := np.flatnonzero(readers < year).tolist()):
                spread = earlier[:: math.ceil(len(earlier) / alignment.ANCHORS)]
                maps = self._fit(year, years[0], [texts[n] for n in spread])
            parts[-1] = alignment.mapped(parts[-1], maps[pooling]) if maps else parts[-1]
        if len({part.shape[1] for part in parts}) > 1:
            raise _other_widths()
        if improvised:
            warn(
                f"This series has no text to align on. These vectors are in the space of {years[0]}"
                ", each year aligned on your texts before it, which takes hundreds to be good. "
                f"Give {alignment.ANCHORS} texts from {first} or earlier as `anchors`."
            )
        return np.concatenate(parts)[np.argsort(np.argsort(readers, kind="stable"))]

    def maps(self, year: int) -> ByPooling | None:
        """The series' own: kept in an export, or fitted on a project's corpus."""
        if (file := map_file(self._models.folder, year)).is_file():
            with or_plainly(f"{file} cannot be read"):
                return load_file(file)
        first = self._models.years[0]
        return self._fit(year, first, self._base_texts) if self._corpus.shards else None

    @cached_property
    def _base_texts(self) -> list[str]:
        years = self._corpus.periods[self._models.years[0]]
        return alignment.draw_anchors(self._corpus.shards[year] for year in years)

    def _fit(self, year: int, first: int, anchors: Sequence[str]) -> ByPooling:
        read = self._anchors.setdefault(tuple(anchors), {})
        for each in [each for each in (year, first) if each not in read]:
            read[each] = alignment.anchor_vectors(*self._reader(each), anchors)
        if read[year]["mean"].shape != read[first]["mean"].shape:
            raise _other_widths()
        return {name: alignment.fit_map(own, read[first][name]) for name, own in read[year].items()}

    def _reader(self, year: int) -> tuple[Any, Any]:
        models = self._models
        return models.lookup(year).tokenizer, models.load(models.first[year], AutoModel)


def save_maps(results: Path, export: Path) -> None:
    models = Models(results)
    vectors = Vectors(models, Corpus(models))
    for year in models.years[1:]:
        if not (maps := vectors.maps(year)):
            return warn(f"{results} lacks the corpus, so the export has no maps for `embed`.")
        map_file(export, year).parent.mkdir(exist_ok=True)
        map_file(export, year).write_bytes(save(maps, {"annualbert_format": "1"}))


def map_file(series: Path, year: int) -> Path:
    return series / MAPS / f"M_{year}.safetensors"


def _other_widths() -> UserError:
    return UserError("These years' models differ in width. Embed a year at a time, not aligned.")
