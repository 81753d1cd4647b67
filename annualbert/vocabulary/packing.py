"""Each year's text as flat files of ids, with [SEP] after each paper or passage."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from annualbert.corpus.shards import read_papers, row_name
from annualbert.parallel import prefetched
from annualbert.storage.files import file_digest, write_json

FORMAT = 1
SUMMARY = "tokens.json"


def write_tokens(
    corpus: dict[int, Path], tokenizer: Tokenizer, budget: int | None, folder: Path
) -> None:
    """A budget keeps a random sample of papers, by their ids."""
    allowance = within_budget(corpus, tokenizer, budget) if budget else None
    totals = {year: {"tokens": 0, "unknown": 0} for year in corpus}
    unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>")

    def counted() -> Iterator[tuple[bool, list[int]]]:
        for year, shards in corpus.items():
            for paper, ids in encoded_papers([shards], tokenizer):
                totals[year]["tokens"] += len(ids) - 1
                totals[year]["unknown"] += 0 if unknown is None else ids.count(unknown)
                if allowance is not None and not paper["heldout"]:
                    ids = ids[: allowance.get(row_name(paper), 0)]
                yield paper["heldout"], ids

    files = write_ids(counted(), tokenizer.get_vocab_size(), folder)
    write_json(folder / SUMMARY, {"format": FORMAT, **files, "years": totals})


def id_type(words: int) -> str:
    return "<u2" if words <= 2**16 else "<u4"


def write_ids(papers: Iterable[tuple[bool, list[int]]], words: int, folder: Path) -> dict[str, Any]:
    """Each paper goes to heldout.bin or else to train.bin. Returns what a job needs of both."""
    folder.mkdir(exist_ok=True)
    dtype = id_type(words)
    files = {part: folder / f"{part}.bin" for part in ("train", "heldout")}
    with files["train"].open("wb") as train, files["heldout"].open("wb") as heldout:
        for is_heldout, ids in papers:
            (heldout if is_heldout else train).write(np.array(ids, dtype).tobytes())
    width = np.dtype(dtype).itemsize
    parts = {
        part: {"tokens": file.stat().st_size // width, "digest": file_digest(file)}
        for part, file in files.items()
    }
    return {"dtype": dtype, **parts}


def encoded_papers(
    years: Iterable[Path], tokenizer: Tokenizer
) -> Iterator[tuple[dict[str, Any], list[int]]]:
    def encoded(papers: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[Encoding]]:
        texts = [" ".join(paper["sentences"]) for paper in papers]
        return papers, tokenizer.encode_batch_fast(texts, add_special_tokens=False)

    separator = tokenizer.encode("").ids[-1]
    columns = ["id", "passage", "year", "heldout", "sentences"]
    batches = chain.from_iterable(read_papers(folder, columns, batch=256) for folder in years)
    # The tokenizer's threads work on one batch while Python reads the next and unpacks the last.
    for papers, encodings in prefetched(map(encoded, prefetched(batches))):
        for paper, encoding in zip(papers, encodings, strict=True):
            yield paper, [*encoding.ids, separator]


def within_budget(corpus: dict[int, Path], tokenizer: Tokenizer, budget: int) -> dict[str, int]:
    """How many tokens of each paper to keep, so that they sum to the budget exactly."""
    drawn = sorted(
        (hashlib.sha256(b"budget " + row_name(paper).encode()).digest(), row_name(paper), len(ids))
        for paper, ids in encoded_papers(corpus.values(), tokenizer)
        if not paper["heldout"]
    )
    allowance = {}
    for _, identifier, length in drawn:
        allowance[identifier] = min(length, budget)
        budget -= allowance[identifier]
    return allowance
