"""What one model expects at the [MASK] of a sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch

from annualbert.analyses.encoders import loading
from annualbert.analyses.encoders.word_lookup import Entry, WordLookup
from annualbert.errors import UserError
from annualbert.training.pretrained import logits_at

_MASK = re.compile(r"\[MASK\]|<mask>", re.IGNORECASE)


@dataclass(frozen=True)
class MaskedSentence:
    before: str
    after: str

    @classmethod
    def of(cls, sentence: str) -> "MaskedSentence":
        if not isinstance(sentence, str):
            raise UserError(f"Give one sentence as text, not a {type(sentence).__name__}.")
        parts = _MASK.split(sentence)
        if len(parts) != 2:
            raise UserError(
                f"The sentence has {len(parts) - 1 or 'no'} masks. Write [MASK] once, in place of "
                'the word to predict, as in "We train a neural [MASK]."'
            )
        return cls(*parts)

    @property
    def spaced(self) -> bool:
        return self.before[-1:].isspace()


@dataclass(frozen=True)
class Guess:
    lookup: WordLookup
    spaced: bool
    logs: np.ndarray  # by replicate and id: the log probabilities of the whole vocabulary
    unknown_words: int  # of the sentence, which the model read as [UNK]

    @classmethod
    def joined(cls, replicates: Sequence["Guess"]) -> "Guess":
        return replace(replicates[0], logs=np.vstack([each.logs for each in replicates]))

    @cached_property
    def ranked(self) -> list[int]:
        return self.lookup.ranked(self.logs.mean(axis=0)).tolist()

    def likeliest(self, count: int) -> list[tuple[str, float]]:
        """With the geometric mean of the replicates' probabilities."""
        return [
            (self.lookup.spell(index, self.spaced), float(np.exp(self.logs[:, index].mean())))
            for index in self.ranked[:count]
        ]

    def rank(self, entry: Entry) -> int | None:
        """A phrase has none."""
        return None if entry.id is None else 1 + self.ranked.index(entry.id)


@torch.inference_mode()
def guess(lookup: WordLookup, model: Any, masked: MaskedSentence) -> Guess:
    ids, place = masked_ids(lookup.tokenizer, masked)
    logits = model(input_ids=torch.tensor([ids], device=model.device)).logits
    logs = logits[:, place].double().log_softmax(-1).cpu().numpy()
    return Guess(lookup, masked.spaced, logs, ids.count(lookup.tokenizer.unk_token_id))


def masked_ids(tokenizer: Any, masked: MaskedSentence, width: int = 1) -> tuple[list[int], int]:
    """The sentence's ids with `width` masks, and the place of the first."""
    if tokenizer.mask_token is None:
        raise UserError(f"{tokenizer.name_or_path} has no mask token, so it cannot fill a [MASK].")
    # A byte-level tokenizer keeps a word's space in the word, and so in the mask.
    ids = tokenizer(masked.before.rstrip() + tokenizer.mask_token + masked.after)["input_ids"]
    place = ids.index(tokenizer.mask_token_id)
    ids[place : place + 1] = [tokenizer.mask_token_id] * width
    if len(ids) > tokenizer.model_max_length:
        raise UserError(
            f"The sentence has {len(ids):,} tokens, and the model reads at most "
            f"{tokenizer.model_max_length}. Shorten it."
        )
    return ids, place


class Question(NamedTuple):
    """`ids[span]` are the tokens to predict."""

    ids: list[int]
    span: slice

    @classmethod
    def in_sentence(cls, tokenizer: Any, masked: MaskedSentence, entry: Entry) -> "Question":
        ids, place = masked_ids(tokenizer, masked, len(entry.ids))
        span = slice(place, place + len(entry.ids))
        ids[span] = entry.ids
        return cls(ids, span)


@torch.inference_mode()
def log_probabilities(tokenizer: Any, model: Any, questions: Sequence[Question]) -> np.ndarray:
    """A phrase is predicted from left to right, with its later tokens still masked."""
    steps = [
        (number, [*ids[:n], *[tokenizer.mask_token_id] * (span.stop - n), *ids[span.stop :]], n)
        for number, (ids, span) in enumerate(questions)
        for n in range(span.start, span.stop)
    ]
    device, totals = model.device, np.zeros(len(questions))
    for batch in loading.by_length([len(s[1]) for s in steps], loading.TOKENS_A_BATCH[device.type]):
        numbers, rows, places = zip(*(steps[index] for index in batch), strict=True)
        inputs = loading.padded(rows, tokenizer.pad_token_id, device)
        chosen = torch.zeros_like(inputs["input_ids"], dtype=torch.bool)
        chosen[range(len(rows)), places] = True
        # In full precision: the years differ by less than bf16 resolves.
        logs = logits_at(model, inputs, chosen).log_softmax(-1)
        answers = [questions[number].ids[n] for number, n in zip(numbers, places, strict=True)]
        np.add.at(totals, list(numbers), logs[range(len(rows)), answers].cpu().numpy())
    return totals
