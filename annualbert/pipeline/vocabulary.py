"""From each year's word counts, grow the word list and save the tokenizers."""

import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from logging import getLogger
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annualbert.pipeline.run import Run
from annualbert.storage import layout
from annualbert.storage.files import digest, file_digest
from annualbert.storage.manifests import by_year, read_manifest
from annualbert.storage.published import publish_copy, publishing, unpublish_years
from annualbert.storage.series_record import SeriesRecord
from annualbert.storage.store import Store, derived, short
from annualbert.training.start import Start
from annualbert.vocabulary.counting import FORMAT, read_counts
from annualbert.vocabulary.growth import grow
from annualbert.vocabulary.reserved import FIRST_WORD
from annualbert.vocabulary.tokenizer import load_for_corpus, save_tokenizer

log = getLogger(__name__)


def build_vocabulary(run: Run) -> None:
    config, store = run.config, run.store
    manifest = read_manifest("corpus")
    corpus = by_year(manifest["years"])
    counted = {year: each["entry"] for year, each in by_year(manifest["counts"]).items()}
    frozen = SeriesRecord.load(store).frozen(config.frozen_through)

    def software(year: int) -> str:
        """A frozen year keeps what the software of its time made, even after an upgrade."""
        pinned = frozen[year].vocabulary_software if year in frozen else None
        return pinned or run.software["vocabulary"]

    def counts(model_year: int, column: str) -> Counter[str]:
        total: Counter[str] = Counter()
        for year, entry in counted.items():
            if config.years.model_of(year) == model_year:
                store.require(entry)
                total.update(read_counts(store / entry, column))
        return total

    entered = grow(((year, counts(year, "count")) for year in config.years.modelled), config.vocab)
    vocabularies: dict[int, dict[str, Any]] = {}
    start, setting, inherited = None, config.training.start, list[str]()
    if run.start and setting:
        store.require(run.start)
        start = Start.load(store, run.start, setting, config.years.modelled)
        ids = load_for_corpus(start.folder(store)).get_vocab()
        inherited = sorted(ids, key=ids.__getitem__)[FIRST_WORD:]
    for year in config.years.modelled:
        known_through = max(year, config.vocabulary_through)
        words = [word for word, entry_year in entered.items() if entry_year <= known_through]
        if start and not start.whole_words:
            tokenizer = _borrowed(start, software(year), store)
        else:
            tokenizer = _own([*dict.fromkeys(inherited + words)], year, software(year), store)
        vocabularies[year] = {
            **tokenizer,
            "known": len(words),
            "new": sum(entry_year == year for entry_year in entered.values()),
            "software": software(year),
        }

    folders = {layout.VOCABULARY / str(year): each["entry"] for year, each in vocabularies.items()}
    unpublish_years(layout.VOCABULARY, but=vocabularies)
    for folder, entry in folders.items():
        publish_copy(store / entry, folder)
    with publishing(layout.WORD_TABLE) as draft:
        columns = {year: _column(entered, counts(year, "uses")) for year in config.years.modelled}
        last = store / vocabularies[config.years.last]["entry"]
        own_ids = range(FIRST_WORD, FIRST_WORD + len(entered))
        _write_word_table(entered, _ids(entered, last) if start else own_ids, columns, draft)
    log.info(f"The vocabulary holds {len(entered):,} words by {config.years.last}.")
    run.finish(
        "vocabulary",
        file_digest(layout.manifest("corpus")),
        [*folders.values(), *filter(None, [run.start])],
        [*folders, layout.WORD_TABLE],
        start=start and start.model_dump(),
        years=vocabularies,
        tokens={
            model: {
                year: _tokens_entry(run, year, corpus, vocabularies[config.cutoff(model)]["entry"])
                for year in config.years_of(model)
            }
            for model in config.model_names
        },
    )


def _own(words: list[str], year: int, software: str, store: Store) -> dict[str, Any]:
    entry = derived("tokenizers", year, digest(words), software)
    store.make(entry, partial(save_tokenizer, words))
    return {"entry": entry, "words": digest(words), "size": FIRST_WORD + len(words)}


def _borrowed(start: Start, software: str, store: Store) -> dict[str, Any]:
    """With the config, which the trainer builds the model from."""

    def copy(entry: Path) -> None:
        for file in start.folder(store).glob("*.json"):
            shutil.copyfile(file, entry / file.name)

    entry = f"tokenizers/start-{short(digest([start.entry, software]))}"
    store.make(entry, copy)
    words = file_digest(store / entry / "tokenizer.json")
    return {"entry": entry, "words": words, "size": start.vocabulary_size}


def _ids(words: Iterable[str], tokenizer: Path) -> list[int | None]:
    """None for a word that the tokenizer splits or lacks."""
    reader = load_for_corpus(tokenizer)
    never = reader.get_added_tokens_decoder()
    found = reader.encode_batch_fast([f" {word}" for word in words], add_special_tokens=False)
    return [ids[0] if len(ids := each.ids) == 1 and ids[0] not in never else None for each in found]


def _tokens_entry(run: Run, year: int, corpus: dict[int, Any], tokenizer: str) -> str:
    own = (each for each in corpus if run.config.years.model_of(each) == year)
    texts = {each: corpus[each]["text"] for each in own}
    return derived("tokens", year, texts, tokenizer, run.config.training.tokens_per_year)


def _column(entered: Mapping[str, int], counts: Counter[str]) -> list[int]:
    return [counts[word] for word in entered]


def _write_word_table(
    entered: dict[str, int], ids: Sequence[int | None], counts: dict[int, list[int]], file: Path
) -> None:
    numbers = {
        "id": ids,
        "entry_year": list(entered.values()),
        "count": [sum(of_word) for of_word in zip(*counts.values(), strict=True)],
        **{f"count_{year}": column for year, column in counts.items()},
    }
    columns = {name: pa.array(values, pa.int64()) for name, values in numbers.items()}
    table = pa.table({"word": pa.array(list(entered), pa.string()), **columns}, metadata=FORMAT)
    pq.write_table(table, file)
