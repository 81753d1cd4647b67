"""What masking must know of a vocabulary: its control tokens, and which pieces form one word."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from annualbert.corpus.markers import MARKERS
from annualbert.training.job import Job
from annualbert.vocabulary.reserved import CLS, FIRST_WORD, MASK, PAD, SEP


@dataclass(frozen=True)
class TokenKinds:
    """Each array has a truth value for every id."""

    predicted: np.ndarray
    ends_in_a_word: np.ndarray
    goes_on: np.ndarray  # with a letter or digit, and no space before it
    cls: int = CLS
    sep: int = SEP
    pad: int = PAD
    mask: int = MASK

    @staticmethod
    def whole_words(size: int) -> "TokenKinds":
        never = np.zeros(size, bool)
        return TokenKinds(np.arange(size) >= FIRST_WORD, never, never)

    @staticmethod
    def of(job: Job, root: Path) -> "TokenKinds":
        if not (job.start and job.borrows_tokenizer):
            return TokenKinds.whole_words(job.vocabulary_size)
        from tokenizers import Tokenizer  # not every environment that reads a job has it

        tokenizer = Tokenizer.from_file(str(root / job.tokenizer / "tokenizer.json"))
        texts = _after_a_word(tokenizer, job.vocabulary_size)
        predicted = np.array([bool(text) for text in texts])
        predicted[[*job.start.special.values(), *_not_words(tokenizer)]] = False
        starts = [_in_a_word(text[:1]) for text in texts]
        ends = [_in_a_word(text[-1:]) or text == " " for text in texts]  # a word's own space
        return TokenKinds(predicted, predicted & ends, predicted & starts, **job.start.special)

    @cached_property
    def words(self) -> np.ndarray:
        return np.flatnonzero(self.predicted)

    def first_pieces(self, rows: np.ndarray) -> np.ndarray:
        """For each position, the one in its row where its word begins."""
        within = self.goes_on[rows] & self.ends_in_a_word[np.roll(rows, 1, axis=1)]
        return np.maximum.accumulate(np.where(within, 0, np.arange(rows.shape[1])), axis=1)


def _after_a_word(tokenizer: Any, size: int) -> list[str]:
    """Only decoding shows whether a piece has a space before it, whatever marks that."""
    vocabulary = tokenizer.get_vocab()
    word = min(index for token, index in vocabulary.items() if token.isascii() and token.isalpha())
    alone = len(tokenizer.decode([word], skip_special_tokens=False))
    pairs = tokenizer.decode_batch([[word, n] for n in range(size)], skip_special_tokens=False)
    return [pair[alone:] for pair in pairs]


def _not_words(tokenizer: Any) -> list[int]:
    added = tokenizer.get_added_tokens_decoder().items()
    return [index for index, token in added if token.special or token.content in MARKERS]


def _in_a_word(letter: str) -> bool:
    return letter.isalnum() or letter == "\ufffd"  # part of a character's bytes
