"""Each model's guesses at the configured sentences, for every word that some year ranks high."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel
from transformers import AutoModelForMaskedLM

from annualbert.analyses.encoders.fill_mask import (
    Guess,
    MaskedSentence,
    Question,
    guess,
    log_probabilities,
)
from annualbert.analyses.encoders.loading import load_model
from annualbert.analyses.encoders.word_lookup import Entry, WordLookup
from annualbert.analyses.engine.cached_tasks import Source, TaskContext
from annualbert.config.mining import Sentence
from annualbert.errors import UserError


class Reader(BaseModel):
    name: str
    folders: list[Source]  # one for each replicate
    through: int | None = None  # the last year that it has read, for the series' own
    yearly: bool = False


class Answer(NamedTuple):
    guess: Guess
    followed: dict[str, tuple[Entry, list[float]]]


def fill_sentences(
    context: TaskContext,
    readers: list[Reader],
    sentences: list[Sentence],
    top: int,
    early: dict[str, int],
) -> dict[str, Any]:
    """A row has each replicate's log probability, from which the analysis takes the interval."""
    answers: list[dict[str, Answer]] = [{} for _ in sentences]
    notes: list[str] = []
    for reader in readers:
        later = [word for word, year in early.items() if year > (reader.through or year)]
        lookup = WordLookup(reader.folders[0].path, later)
        models = [load_model(folder.path, AutoModelForMaskedLM) for folder in reader.folders]
        for number, sentence in enumerate(sentences):
            try:
                answers[number][reader.name] = _answer(lookup, models, sentence)
            except UserError as error:
                notes.append(f"Sentence {number + 1} is left out of a model's rows. {error}")
    yearly = {reader.name for reader in readers if reader.yearly}
    rows = [
        {"sentence": sentence.text, **row}
        for sentence, by_model in zip(sentences, answers, strict=True)
        for row in _rows(by_model, yearly, top)
    ]
    return {"rows": rows, "notes": list(dict.fromkeys(notes))}


def _answer(lookup: WordLookup, models: list[Any], sentence: Sentence) -> Answer:
    masked, tokenizer, followed = MaskedSentence.of(sentence.text), lookup.tokenizer, {}
    for word in sentence.words:
        entry = lookup.look_up(word, masked.spaced)
        asked = [Question.in_sentence(tokenizer, masked, entry)]
        logs = [log_probabilities(tokenizer, model, asked)[0] for model in models if entry.ids]
        followed[entry.word] = (entry, logs)
    return Answer(Guess.joined([guess(lookup, model, masked) for model in models]), followed)


def _rows(answers: dict[str, Answer], yearly: set[str], top: int) -> Iterator[dict[str, Any]]:
    favoured = [
        w for name in answers if name in yearly for w, _ in answers[name].guess.likeliest(top)
    ]
    for name, (found, followed) in answers.items():
        best = [
            Entry(found.lookup.spell(n, found.spaced), "known", [n]) for n in found.ranked[:top]
        ]
        others = [found.lookup.look_up(word, found.spaced) for word in favoured * (name in yearly)]
        listed = {e.word: (e, found.logs[:, list(e.ids)].ravel().tolist()) for e in best + others}
        for word, (entry, logs) in (listed | followed).items():
            yield {
                "model": name,
                "word": word,
                "followed": word in followed,
                "status": entry.status,
                "logs": logs,
                "rank": found.rank(entry),
                "unknown_words": found.unknown_words,
            }
