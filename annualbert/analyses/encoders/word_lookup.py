"""The whole words that one model knows, whatever its tokenizer."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from annualbert.analyses.encoders.loading import load_tokenizer
from annualbert.corpus.markers import MARKERS
from annualbert.errors import UserError

PIECE = "##"


class Entry(NamedTuple):
    word: str  # as the model spells it, such as in lower case
    status: Literal["known", "absent", "split"]
    ids: Sequence[int] = ()  # none for an absent word; several for a phrase or a split word

    @property
    def id(self) -> int | None:
        return self.ids[0] if len(self.ids) == 1 else None


class WordLookup:
    def __init__(self, folder: Path, later_words: Iterable[str] = ()) -> None:
        """`later_words` may have a row, under `vocab.through`, but have not entered yet."""
        try:
            self.tokenizer = load_tokenizer(folder)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise UserError(f"{folder} is not a whole Hugging Face model: {cause}") from error
        # Without its files, transformers builds a tokenizer that knows only the special tokens.
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise UserError(f"{folder} has no tokenizer. Copy the tokenizer's files into it.")
        self._backend = self.tokenizer.backend_tokenizer
        self._not_words = {
            *self.tokenizer.all_special_ids,
            *map(self._backend.token_to_id, [*MARKERS, *later_words]),
        } - {None}

    def ids(self, text: str) -> list[int]:
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]

    def look_up(self, word: str, spaced: bool = True) -> Entry:
        """`spaced` is whether a space comes before it, which byte-level tokenizers keep."""
        encoding = self.tokenizer(" " * spaced + word, add_special_tokens=False)
        ids, normalizer = encoding["input_ids"], self._backend.normalizer
        spelling = (normalizer.normalize_str(word) if normalizer else word).strip()
        if not ids or self._not_words.intersection(ids):
            return Entry(spelling, "absent")
        return Entry(spelling, "known" if len({*encoding.word_ids()}) == len(ids) else "split", ids)

    def is_one_word(self, word: str) -> bool:
        return len({*self.tokenizer(word, add_special_tokens=False).word_ids()}) == 1

    def spell(self, index: int, spaced: bool = True) -> str:
        """An entry that cannot stand alone as a word is marked as a piece."""
        text = self.tokenizer.decode([index]).strip()
        stands_alone = self.ids(" " * spaced + text) == [index]
        return text if stands_alone else PIECE + text.removeprefix(PIECE)

    @cached_property
    def words(self) -> np.ndarray:
        """The ids that an answer may hold."""
        return np.setdiff1d(np.arange(len(self.tokenizer)), list(self._not_words))

    def ranked(self, scores: np.ndarray) -> np.ndarray:
        """Those ids from the highest score down."""
        words = self.words[self.words < len(scores)]
        return words[np.argsort(-scores[words], kind="stable")]
