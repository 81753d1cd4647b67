"""The one form that every data set is read into."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from annualbert.analyses.encoders.texts import read_lines, write_lines

Form = Literal["classification", "pairs", "ner"]
SPLITS = ("train", "dev", "test")
LEADING = "weighted_f1"  # the score that dev selects by, and that the report compares
RESAMPLED = "resampled.npy"
Span = tuple[int, int, str]  # first word, the word after the last, type


class Example(NamedTuple):
    texts: list[str]  # one text, two texts, or a sentence's words
    label: str = ""
    spans: list[Span] = []  # noqa: RUF012


def write_splits(folder: Path, splits: dict[str, list[Example]]) -> dict[str, Any]:
    """Returns their sizes."""
    for split, examples in splits.items():
        write_lines(folder / f"{split}.jsonl", map(tuple, examples))
    words = sum(len(text.split()) for example in splits["train"] for text in example.texts)
    return {"words": words, **{split: len(examples) for split, examples in splits.items()}}


def read_split(folder: Path, split: str) -> list[Example]:
    return [
        Example(texts, label, [(start, end, kind) for start, end, kind in spans])
        for texts, label, spans in read_lines(folder / f"{split}.jsonl")
    ]
