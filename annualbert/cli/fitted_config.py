"""`annualbert init --corpus`: a short config that fits a corpus, with the reason for each line."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from annualbert.chain.completeness import last_month_if_cut
from annualbert.chain.periods import sufficient_years
from annualbert.config.inputs import input_files
from annualbert.config.schema import Corpus, Training, Years
from annualbert.corpus.survey import Survey, survey
from annualbert.errors import UserError
from annualbert.training.defaults import MOST_EPOCHS, TOKENS_A_WEIGHT

FEWEST_WORDS = 25_000  # of a period
SIZES = [(2, 4, 128, 128), (4, 4, 256, 128), (8, 8, 512, 256), (12, 12, 768, 512)]
HELDOUT_ROWS, HELDOUT_SHARES = 50, (0.01, 0.02, 0.05)
MIN_COUNTS = {3e6: 5, 30e6: 10, float("inf"): 50}  # by the most words in a corpus


class Setting(NamedTuple):
    key: str
    value: object
    reason: str


def fitted_config(corpus: str) -> tuple[str, Years]:
    path = Path(corpus).expanduser().absolute()
    found = survey(input_files("metadata", [str(path)]))
    _require_usable(found, corpus)
    years, why = _years(found)
    lines = [
        f"# For {found.documents:,} documents of {min(found.words)} to {max(found.words)}, with "
        f"{found.words.total():,} words.",
        "# Every other setting has its default: see docs/reference/configuration.md.",
    ]
    if bad := found.first_unreadable:
        lines.append(
            f"# {found.unreadable:,} cannot be read and are left out, such as {bad.file!r}."
        )
    section = None
    for key, value, reason in _settings(found, path, years, why):
        head, _, name = key.partition(".")
        lines += ["", f"{head}:"] * (head != section)
        lines.append(f"  {name}: {json.dumps(value, ensure_ascii=False)} # {reason}")
        section = head
    return "\n".join(lines) + "\n", years


def _require_usable(found: Survey, corpus: str) -> None:
    bad, read = found.first_unreadable, found.documents + found.unreadable
    if bad and found.unreadable > Corpus().max_unreadable * read:
        raise UserError(
            f"{found.unreadable:,} of the {read:,} records cannot be read. The first is "
            f"{bad.file}, {bad.place}: {bad.reason}. `annualbert inspect` lists them all."
        )
    if len(found.words) == 1 and found.words.total() >= 2 * FEWEST_WORDS:
        raise UserError(
            f"All of {corpus} is dated {min(found.words)}, and a series needs several years. "
            "`annualbert inspect` shows each document's year."
        )
    if found.words.total() < 2 * FEWEST_WORDS:
        raise UserError(
            f"{corpus} has {found.words.total():,} words, and a series needs "
            f"{2 * FEWEST_WORDS:,} or more. Add documents, or see `annualbert inspect` for how "
            "they are read."
        )


def _words_to_fill(layers: int, hidden: int) -> float:
    return 12 * layers * hidden**2 * TOKENS_A_WEIGHT / MOST_EPOCHS


def _years(found: Survey) -> tuple[Years, str]:
    """Also says why the series ends where it does."""
    words, why = dict(found.words), "the last year with enough text"
    years = _sufficient(words)
    months = {year: {"months": counts} for year, counts in found.months.items()}
    if years.modelled[1:] and years.last in words and last_month_if_cut(years.last, months):
        why = f"{years.last} lacks its final months"
        years = _sufficient({year: count for year, count in words.items() if year < years.last})
    if later := found.words.total() - _through(words, years.last):
        why += f"; the {later:,} words after it are left out"
    early = years.modelled[: len(years.modelled) // 4 + 1]
    base = next((y for y in early if _through(words, y) >= _words_to_fill(2, 128)), early[-1])
    fold = [year for year in years.fold if year > base]
    return years.model_copy(update={"base": base, "fold": fold}), why


def _sufficient(words: dict[int, int]) -> Years:
    # Years before most of the text, such as a stray 1900, join the first model.
    start = min(year for year in words if _through(words, year) >= 0.01 * sum(words.values()))
    every_year = Years(base=start, last=max(words))
    return sufficient_years(words, FEWEST_WORDS, every_year) or every_year


def _through(by_year: dict[int, int], last: int) -> int:
    return sum(count for year, count in by_year.items() if year <= last)


def _settings(found: Survey, path: Path, years: Years, why_last: str) -> Iterator[Setting]:
    def smallest(by_year: dict[int, int]) -> int:
        ends = [0, *years.modelled]
        return min(_through(by_year, b) - _through(by_year, a) for a, b in pairwise(ends))

    base_words, of_arxiv = _through(found.words, years.base), 2 * found.of_arxiv > found.documents
    yield Setting("inputs.metadata", str(path), "the corpus")
    yield Setting("years.base", years.base, f"the first model reads {base_words:,} words up to it")
    yield Setting("years.last", years.last, why_last)
    enough = f"each model has {FEWEST_WORDS:,} words or more of its own"
    yield Setting("years.step", years.step, f"years from one model to the next, so that {enough}")
    if years.fold:
        yield Setting("years.fold", years.fold, "too thin for a model, so each joins the next")
    name = re.sub(r"[^A-Za-z0-9]+", "-", path.name.partition(".")[0]).strip("-") or "corpus"
    yield Setting("corpus.name", "arxiv" if of_arxiv else name, "its name in results/ and reports")
    if not of_arxiv:
        yield Setting("corpus.noun", "document", "what reports call one: speech, article, patent")
    if found.long_documents:
        cut = f"the {found.long_documents:,} long documents are cut into passages of this size"
        yield Setting("corpus.passage_words", Corpus().passage_words, cut)
    rows = smallest(found.rows)
    share = next((s for s in HELDOUT_SHARES if s * rows >= HELDOUT_ROWS), HELDOUT_SHARES[-1])
    held = f"the smallest period keeps about {round(share * rows):,} texts to measure on"
    yield Setting("corpus.heldout", share, held)
    if columns := found.columns.model_dump(exclude_none=True):
        guess = "check these: the column with the most text, and the one with the latest dates"
        yield Setting("corpus.table", {"columns": columns}, guess)
    min_count = next(count for most, count in MIN_COUNTS.items() if found.words.total() < most)
    yield Setting("vocab.min_count", min_count, "uses that a word needs, for a corpus of this size")
    yield from _model(base_words, smallest(found.words))
    if not of_arxiv:
        tasks = ["arxiv_sub"] * bool(found.labelled)
        reason = "predicting your labels" if tasks else "the corpus has no labels to predict"
        yield Setting("evaluation.tasks", tasks, reason)
        yield Setting(
            "evaluation.baselines", [], "other models to compare with: docs/guides/evaluation.md"
        )
        sentence = 'your own, such as ["The main risk is [MASK]."]'
        yield Setting("mining.sentences", [], sentence)
    middle = years.modelled[len(years.modelled) // 2] if found.labelled else None
    yield Setting("mining.interpolation_year", middle, "a year amid the series; it needs labels")
    if base_words >= _words_to_fill(8, 512):
        return
    yield Setting("mining.prescience", {"papers": 200}, "texts a year: few enough for a CPU")
    if found.labelled:
        probes = {"train": 400, "test": 100, "runs": 4, "trees": 25, "pool": 600}
        yield Setting("mining.probes", probes, "small enough for a CPU")


def _model(base_words: int, fewest_words: int) -> Iterator[Setting]:
    fitting = [size for size in SIZES if _words_to_fill(size[0], size[2]) <= base_words]
    layers, heads, hidden, length = (fitting or SIZES[:1])[-1]
    reason = "the largest with no more weights than the first model has words"
    yield Setting("model.layers", layers, reason if fitting else "the smallest size, for few words")
    yield Setting("model.hidden", hidden, "its width; 128 and 256 train on a laptop")
    yield Setting("model.heads", heads, "attention heads")
    yield Setting("model.max_length", length, "the most words that it reads at once")
    if hidden < 768:
        yield Setting("training.recipe", "fast", "it reaches a lower loss at small sizes")
    if fewest_words < Training().fewest_tokens:
        least = FEWEST_WORDS * 4 // 5
        reason = f"the smallest period has {fewest_words:,} words, so its model will be noisy"
        yield Setting("training.min_tokens", least, reason)
