"""A text in the form that a model was trained on: with our markers, or as people write it."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from annualbert.corpus.citations import with_cite_markers
from annualbert.corpus.markers import ANY_MARKER, MARKERS
from annualbert.corpus.terms import reads_tex
from annualbert.corpus.tex.abstract import abstract_text
from annualbert.storage.layout import PROVENANCE
from annualbert.training.provenance import read_provenance

_TREEBANK = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_ESCAPE = re.compile(f"-({'|'.join(_TREEBANK)})-")
# Data sets that were split into words have spaces where writers put none.
_LOOSE_SPACE = re.compile(r"(?<=\() | (?=[),.;:?!](?: |$))")


def unescaped(word: str) -> str:
    return _ESCAPE.sub(lambda found: _TREEBANK[found[1]], word)


def without_markers(text: str) -> str:
    """The corpus does not keep the text that a marker replaced, so the marker is dropped."""
    return _LOOSE_SPACE.sub("", " ".join(ANY_MARKER.sub(" ", text).split()))


def knows_markers(folder: Path, tokenizer: Any) -> bool:
    return (folder / PROVENANCE).exists() or MARKERS[0] in tokenizer.get_added_vocab()


def wording_of(folder: Path, tokenizer: Any) -> Callable[[str], str]:
    """For a task's texts. Cleaning one in full could take the marks that the task is about."""
    if not knows_markers(folder, tokenizer):
        return lambda text: without_markers(_as_written(text))
    tex = (folder / PROVENANCE).exists() and reads_tex(
        read_provenance(folder)["job"].get("data", {})
    )

    def ours(text: str) -> str:
        text = _as_written(text)
        return with_cite_markers(abstract_text(text) if tex and text.count("$") > 1 else text)

    return ours


def unknown_share(tokenizer: Any, texts: Sequence[str], by_text: bool = False) -> float:
    """The share of tokens that are [UNK] or, with `by_text`, of texts that hold one."""
    rows = (
        tokenizer(list(texts), add_special_tokens=False, verbose=False).input_ids if texts else []
    )
    unknown = [row.count(tokenizer.unk_token_id) for row in rows]
    found, among = (
        (sum(map(bool, unknown)), len(rows)) if by_text else (sum(unknown), sum(map(len, rows)))
    )
    return found / max(among, 1)


def _as_written(text: str) -> str:
    return _LOOSE_SPACE.sub("", unescaped(text))
