"""`surprise` and `prescience` of any texts."""

from collections.abc import Iterator, Sequence

import numpy as np
from transformers import AutoModelForMaskedLM

from annualbert.analyses.encoders.word_losses import word_losses
from annualbert.analyses.mining.intervals import over_replicates
from annualbert.analyses.mining.surprise import UNSCORED, Expectation, Surprise, by_word, summary
from annualbert.errors import UserError
from annualbert.series.models import Models

Read = tuple[list[str], Surprise]  # a text's words, and their surprise


def read(models: Models, texts: Sequence[str], readers: Sequence[int | None]) -> dict[int, Read]:
    """By the text's place, under the model that `readers` names for it."""
    found = {}
    for year in sorted(set(filter(None, readers))):
        places = [place for place, reader in enumerate(readers) if reader == year]
        tokenizer, own = models.lookup(year).tokenizer, [texts[place] for place in places]
        replicates = models.replicates(year, AutoModelForMaskedLM)
        scored = [word_losses(tokenizer, model, own) for model in replicates]
        expected = Expectation(models.history, year, bool(models.start))
        for place, *each in zip(places, *scored, strict=True):
            words, losses = each[0].words, np.array([one.losses for one in each])
            found[place] = words, expected.surprise(words, losses)
    return found


def gained(before: dict[int, Read], later: dict[int, Read]) -> dict[int, Read]:
    if any(words != before[place][0] for place, (words, _) in later.items()):
        raise UserError(
            "These models cannot score the same words of a text, so they do not compare."
        )
    return {place: (words, before[place][1].less(own)) for place, (words, own) in later.items()}


def text_rows(
    about: Sequence[tuple[object, ...]], found: dict[int, Read]
) -> Iterator[Sequence[object]]:
    for place, start in enumerate(about):
        if place in found:
            yield *start, len(found[place][0]), *summary(found[place][1])
        else:
            yield *start, None, *UNSCORED


def word_rows(
    about: Sequence[tuple[object, ...]], found: dict[int, Read]
) -> Iterator[Sequence[object]]:
    """Each text's words, from the one that adds most to its total."""
    for place, (words, own) in sorted(found.items()):
        totals = by_word(words, own)
        for word in sorted(totals, key=lambda word: -totals[word][1].mean()):
            uses, sums = totals[word]
            yield *about[place], word, uses, *over_replicates(sums / uses)
