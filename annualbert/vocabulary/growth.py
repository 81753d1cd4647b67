"""The vocabulary only grows: a word's id is fixed in the year that it enters."""

from collections import Counter
from collections.abc import Iterable, Mapping

from annualbert.config.schema import Vocab


def grow(counts: Iterable[tuple[int, Mapping[str, int]]], settings: Vocab) -> dict[str, int]:
    """Map each word, in id order, to the first year that its running count reaches `min_count`.

    Under a cap the most frequent candidates enter, and the others try again the next year.
    """
    entered: dict[str, int] = {}
    waiting: Counter[str] = Counter()
    for index, (year, of_year) in enumerate(counts):
        waiting.update({word: count for word, count in of_year.items() if word not in entered})
        ready = [word for word, count in waiting.items() if count >= settings.min_count]
        ready.sort(key=lambda word: (-waiting[word], word))
        if settings.max_words:
            del ready[settings.max_words - len(entered) :]
        if settings.max_new_words and index > 0:
            del ready[settings.max_new_words :]
        for word in sorted(ready):
            entered[word] = year
            del waiting[word]
    return entered
