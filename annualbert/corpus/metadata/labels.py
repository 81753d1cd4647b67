"""The categories or labels in one cell of a table."""

import re
import unicodedata
from functools import lru_cache

from annualbert.corpus.categories import canonical, is_arxiv_category
from annualbert.corpus.metadata.source import encodable

_QUOTED = r"""(?:"([^"]*)"|'([^']*)')"""
# A list as pandas and R write it into a CSV cell.
_WRITTEN_LIST = re.compile(rf"(?:\[|c\()(?:\s*{_QUOTED},?)*+\s*[\])]")


def read_labels(value: object, separator: str | None, of_arxiv: bool) -> tuple[str, ...]:
    if isinstance(value, str):
        return _split(value.strip(), separator, of_arxiv)
    if isinstance(value, list):
        return canonical(label for item in value for label in _of_item(item, of_arxiv))
    return _of_item(value, of_arxiv)


def _of_item(item: object, of_arxiv: bool) -> tuple[str, ...]:
    if isinstance(item, str):
        return _arxiv_categories(item, of_arxiv) or _tidy([item])
    if item is None or item != item:
        return ()
    if isinstance(item, int | float):
        return (str(item).removesuffix(".0"),)
    if isinstance(item, dict):
        for key in ("term", "name", "display_name", "label"):
            if isinstance(item.get(key), str):
                return _tidy([item[key]])
    raise ValueError("the categories are neither text nor a list of texts")


@lru_cache(maxsize=1 << 14)
def _split(text: str, separator: str | None, of_arxiv: bool) -> tuple[str, ...]:
    if _WRITTEN_LIST.fullmatch(text):
        return _tidy([double or single for double, single in re.findall(_QUOTED, text)])
    if separator:
        return _tidy(text.split(separator))
    # Commas and spaces stand inside labels such as "Chemistry, Physical".
    return _arxiv_categories(text, of_arxiv) or _tidy(re.split(r"[;|]", text))


def _arxiv_categories(text: str, of_arxiv: bool) -> tuple[str, ...]:
    words = re.findall(r"[^\s,;|]+", text)
    # An archive that opened after this release must not hide the known ones beside it.
    enough = any if of_arxiv else all
    return _tidy(words) if enough(map(is_arxiv_category, words)) else ()


def _tidy(labels: list[str]) -> tuple[str, ...]:
    spaced = (" ".join(label.split()) for label in labels if label.strip())
    return canonical(unicodedata.normalize("NFC", encodable(label)) for label in spaced)
