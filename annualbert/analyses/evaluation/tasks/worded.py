"""A task's examples in the form that one encoder reads."""

from pathlib import Path

from annualbert.analyses.encoders.loading import load_tokenizer
from annualbert.analyses.encoders.wording import unescaped, unknown_share, wording_of
from annualbert.analyses.evaluation.tasks.examples import SPLITS, Example, Form, read_split


def worded_splits(data: Path, form: Form, encoder: Path) -> tuple[list[list[Example]], float]:
    """With the share of the test's tokens that are [UNK], or of its entities that hold one."""
    tokenizer = load_tokenizer(encoder)
    wording = unescaped if form == "ner" else wording_of(encoder, tokenizer)
    splits = [
        [each._replace(texts=[*map(wording, each.texts)]) for each in read_split(data, split)]
        for split in SPLITS
    ]
    texts = [text for each in splits[-1] for text in each.texts]
    if form == "ner":
        texts = [" ".join(each.texts[a:b]) for each in splits[-1] for a, b, _ in each.spans]
    return splits, unknown_share(tokenizer, texts, by_text=form == "ner")
